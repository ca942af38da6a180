import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { parse, stringify } from 'lossless-json';
import type { WorldAddress } from '#shared/api/link.ts';
import { isObject, valueAt } from '#shared/base/json.ts';
import { streamObjection } from '../../awp/link/address.ts';

const MAX_ROUTES = 4096;
const URL_MEMBER = /("url"\s*:\s*)("[^"\\]*(?:\\.[^"\\]*)*")/g;

/** Numbers keep their spelling, so that an agent still meets the world's faults. */
function keepEndpoints(text: string, isKept: (index: number) => boolean): string {
  const message = parse(text, null, { onDuplicateKey: ({ newValue }) => newValue });
  const ready = valueAt(message, ['result']);
  if (!isObject(ready)) return text;
  const kept = [ready.stream_endpoints].flat().filter((_, index) => isKept(index));
  ready.stream_endpoints = kept.length > 0 ? kept : [{ binding: 'inline' }];
  return stringify(message) ?? text;
}

/** The tap's own addresses for the stream endpoints that the world has named. It dials no others. */
export class StreamRoutes {
  readonly #world: WorldAddress;
  readonly #urlByPath = new LRUCache<string, string>({ max: MAX_ROUTES });

  constructor(world: WorldAddress) {
    this.#world = world;
  }

  find(path: string): string | undefined {
    return this.#urlByPath.get(path);
  }

  /**
   * Points the endpoints of `ready`, the result in `text`, at the tap. One that the tap cannot relay is taken out,
   * since frames on it would pass the recording and a stop; `withheld` says why. Otherwise no other character changes.
   */
  rewrite(text: string, ready: unknown, tapHost: string): { text: string; withheld: string[] } {
    const given = valueAt(ready, ['session_token']);
    const token = typeof given === 'string' ? given : JSON.stringify([given]);
    const replacements = new Map<unknown, string>();
    const withheld = new Map<number, string>();
    for (const [index, endpoint] of [valueAt(ready, ['stream_endpoints'])].flat().entries()) {
      if (!isObject(endpoint) || endpoint.binding === 'inline') continue;
      const { binding, url } = endpoint;
      if (binding !== 'ws' || typeof url !== 'string') {
        withheld.set(index, 'The tap relays only ws endpoints that have an address.');
        continue;
      }
      const objection = streamObjection(this.#world, url, token);
      if (objection !== undefined) {
        withheld.set(index, objection);
        continue;
      }
      const path = `/stream/${hash('sha256', url).slice(0, 16)}`;
      this.#urlByPath.set(path, url);
      replacements.set(url, `ws://${tapHost}${path}`);
    }
    const replace = (member: string, key: string, literal: string) => {
      const url = replacements.get(JSON.parse(literal));
      return url === undefined ? member : key + JSON.stringify(url);
    };
    const offered = withheld.size > 0 ? keepEndpoints(text, (index) => !withheld.has(index)) : text;
    return { text: offered.replace(URL_MEMBER, replace), withheld: [...withheld.values()] };
  }
}
