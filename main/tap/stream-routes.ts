import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { WorldAddress } from '#shared/api/link.ts';
import { isObject, valueAt } from '#shared/json.ts';
import { streamObjection } from '../link/address.ts';

const MAX_ROUTES = 4096;
const URL_MEMBER = /("url"\s*:\s*)("[^"\\]*(?:\\.[^"\\]*)*")/g;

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
   * Points the endpoints of `ready`, the result in `text`, at the tap, and changes no other character.
   * `bypasses` says why each remaining endpoint was left as it is.
   */
  rewrite(text: string, ready: unknown, tapHost: string): { text: string; bypasses: string[] } {
    const given = valueAt(ready, ['session_token']);
    const token = typeof given === 'string' ? given : JSON.stringify([given]);
    const replacements = new Map<unknown, string>();
    const bypasses: string[] = [];
    for (const { binding, url } of [valueAt(ready, ['stream_endpoints'])].flat().filter(isObject)) {
      if (binding === 'inline') continue;
      if (binding !== 'ws' || typeof url !== 'string') {
        bypasses.push('The tap relays only ws endpoints that have an address.');
        continue;
      }
      const objection = streamObjection(this.#world, url, token);
      if (objection !== undefined) {
        bypasses.push(objection);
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
    return { text: text.replace(URL_MEMBER, replace), bypasses };
  }
}
