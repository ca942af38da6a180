// What an agent's upgrade request holds that a world might quote, and no record may keep.
import type { IncomingMessage } from 'node:http';
import { unescape } from 'node:querystring';
import { isCredential } from '../../system/secrets.ts';
import { bearersOf } from '../../system/upgrade-request.ts';

const HARMLESS_HEADER =
  /^(host|connection|upgrade|origin|user-agent|accept.*|cache-control|pragma|content-.*|sec-.*|traceparent)$/;

export interface AgentSecret {
  text: string;
  /** Otherwise it is only a value that the studio cannot judge. */
  isCertain: boolean;
}

/** A header, and the parts of it that may be quoted alone. */
function partsOf(name: string, value: string): [name: string, value: string][] {
  const [, scheme = '', proof = ''] = /^(\S+) +(\S+)$/.exec(value) ?? [];
  const parts = [value, proof];
  if (/^basic$/i.test(scheme))
    parts.push(
      Buffer.from(proof, 'base64')
        .toString()
        .replace(/^[^:]*:/, ''),
    );
  const cookies = name === 'cookie' ? [...value.matchAll(/([^=;\s]+)="?([^;"]*)/g)] : [];
  return [
    ...parts.map((part): [string, string] => [name, part]),
    ...cookies.flatMap(([, key = '', text = '']) =>
      [text, unescape(text)].map((part): [string, string] => [key, part]),
    ),
  ];
}

/** Any value in a query may be a credential, although AWP forbids that (AWP-SEC-006). */
export function secretsOf(request: IncomingMessage, query: string): AgentSecret[] {
  const inHeaders = Object.entries(request.headers)
    .filter(([name]) => !HARMLESS_HEADER.test(name))
    .flatMap(([name, values = []]) => [values].flat().flatMap((value) => partsOf(name, value)));
  const inQuery = [...new URLSearchParams(query)].map(([name, value]) => [name, value || name] as const);
  return [
    ...bearersOf(request).map((text) => ({ text, isCertain: true })),
    ...[...inHeaders, ...inQuery].map(([name, text]) => ({ text, isCertain: isCredential(name, text) })),
  ].filter(({ text }) => text !== '');
}
