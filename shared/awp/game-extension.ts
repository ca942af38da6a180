// What a world that stands for an Agent2Game game says about it, beyond plain AWP.
import type { WorldManifest } from './schemas/manifest.ts';
import { isObject, valueAt } from '../base/json.ts';

export const GAME_EXTENSION = 'x-awpstudio.a2g';
export const GAME_CHANNELS = { scene: 'scene', fields: 'fields', status: 'game', exchanges: 'exchanges' };

/** What an action type means to the game. */
export interface OrderKind {
  entity_type: string;
  slot?: string;
  action: string;
}

/** The payload of the `game` channel. */
export interface GameStatus {
  client_id: string;
  silent: boolean;
  mode?: 'native' | 'ai';
  paused?: boolean;
  epoch?: number;
  scene?: string;
  scope?: string;
  last_error?: string;
  /** Why the upstream service gave no answer when it was last asked. */
  upstream_error?: string;
}

const isOrderKind = (value: unknown): value is OrderKind =>
  isObject(value) &&
  [value.entity_type, value.slot ?? '', value.action].every((it) => typeof it === 'string');

/** By action type. Any other world has none. */
export function orderKindsOf(manifest: WorldManifest): Map<string, OrderKind> {
  const orders = valueAt(manifest.extensions, [GAME_EXTENSION, 'orders']);
  const entries = Object.entries(isObject(orders) ? orders : {});
  return new Map(entries.filter((entry): entry is [string, OrderKind] => isOrderKind(entry[1])));
}
