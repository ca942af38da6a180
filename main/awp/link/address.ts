// Which addresses may be dialled, and which may be shown a credential.
import type { WorldAddress } from '#shared/api/link.ts';
import { isCleartext, isLoopback } from '#shared/base/cleartext.ts';
import type { Problem } from '#shared/base/problem.ts';
import { holdsCredential, isSearchable, patternOf } from '../../system/secrets.ts';

const mentions = (text: string, token: string | undefined) =>
  isSearchable(token) && patternOf(token).test(text);

function parseWebSocketUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url && ['ws:', 'wss:'].includes(url.protocol) && !url.hash ? url : undefined;
}

/** Why a world must not be dialled like this. The address is never quoted, since it may hold a secret. */
export function addressProblem(address: WorldAddress, token: string | undefined): Problem | undefined {
  const url = parseWebSocketUrl(address.url);
  if (!url) {
    return {
      kind: 'bad-address',
      title: 'That is not a WebSocket address',
      advice: 'Give one such as ws://127.0.0.1:8710 or wss://robot.example, with no #fragment.',
    };
  }
  if (holdsCredential(url) || mentions(url.pathname + url.search, token)) {
    return {
      kind: 'bad-address',
      title: 'The address holds a credential',
      detail: 'AWP forbids that, because addresses end up in logs (AWP-SEC-006).',
      advice:
        'Take it out of the address and give it as the token. A long value that is no secret passes under a name such as `id`.',
    };
  }
  if (token === undefined) return undefined;
  if (!/^[\x21-\x7e]+$/.test(token)) {
    return {
      kind: 'invalid-input',
      title: 'The token cannot be sent',
      detail: 'It holds a space, a line break or a character outside ASCII.',
      advice: 'Copy it again, without “Bearer” in front.',
    };
  }
  return cleartextProblem(address);
}

/** Why no credential may be sent to a valid address. */
export function cleartextProblem(address: WorldAddress): Problem | undefined {
  const url = new URL(address.url);
  if (!isCleartext(url.href) || address.allowCleartextToken) return undefined;
  return {
    kind: 'needs-consent',
    title: 'The token would cross the network unencrypted',
    detail: `${url.hostname} is another machine, and anyone on the way can read ws://.`,
    advice: 'Use wss://, or allow a cleartext token if you trust the network.',
  };
}

const LOCALHOST = ['localhost', '127.0.0.1', '[::1]'];
const portOf = ({ port, protocol }: URL) => port || (protocol === 'wss:' ? '443' : '80');

function isSameListener(a: URL, b: URL): boolean {
  const names = [a.hostname, b.hostname];
  const isAlias = names.includes('localhost') && names.every((name) => LOCALHOST.includes(name));
  return portOf(a) === portOf(b) && (a.hostname === b.hostname || isAlias);
}

/** Why the session token must not go to a stream endpoint that the world named. */
export function streamObjection(
  address: WorldAddress,
  streamUrl: string,
  sessionToken: string,
): string | undefined {
  const control = new URL(address.url);
  const stream = parseWebSocketUrl(streamUrl);
  if (!stream) return 'Its address is not a WebSocket URL.';
  if (holdsCredential(stream) || mentions(streamUrl, sessionToken)) {
    return 'Its address holds a credential (AWP-SEC-006).';
  }
  if (stream.hostname !== control.hostname && !(isLoopback(stream) && isLoopback(control))) {
    return `It is on ${stream.hostname}, and the session token goes only to ${control.hostname}.`;
  }
  // Through a tunnel, the world's loopback is not this machine's, where anything may listen on that port.
  if (isLoopback(stream) && !isSameListener(stream, control)) {
    return `It is on ${stream.host}, which need not be the world that answers on ${control.host}.`;
  }
  if (control.protocol === 'wss:' && stream.protocol === 'ws:') {
    return 'It would downgrade from wss:// to ws://.';
  }
  if (isCleartext(stream.href) && !address.allowCleartextToken) {
    return 'The session token would cross the network unencrypted.';
  }
  return undefined;
}
