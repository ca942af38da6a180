import { isJsonModality } from '../awp/tables/modalities.ts';
import { parseJson } from '../base/json.ts';
import { LIMITS } from '../base/limits.ts';
import { unlessFlaggedDelta, type Codec, type Role } from './codec.ts';
import { faultOf } from './messages/message-type.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Throws on bytes that are not UTF-8 JSON, or are past a limit. */
export const decodeJson = (payload: Uint8Array, maxValues: number = LIMITS.documentValues): unknown =>
  parseJson(utf8.decode(payload), maxValues);

const LONG_INTEGER = /\d{16}/;

/** For showing to a person: an integer that a double would round, such as epoch nanoseconds, becomes a `bigint`. */
export function decodeJsonExactly(payload: Uint8Array): unknown {
  const text = utf8.decode(payload);
  const value = parseJson(text, LIMITS.documentValues);
  if (!LONG_INTEGER.test(text)) return value;
  return JSON.parse(text, (_, parsed: unknown, { source = '' }: { source?: string } = {}) =>
    typeof parsed === 'number' && !Number.isSafeInteger(parsed) && /^-?\d+$/.test(source)
      ? BigInt(source)
      : parsed,
  );
}

/** For readers that pass over a bad frame; the channel's own viewer says what is wrong with it. */
export function tryDecodeJson(payload: Uint8Array, maxValues?: number): unknown {
  try {
    return decodeJson(payload, maxValues);
  } catch {
    return undefined;
  }
}

const STRING_OR_NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\b(?:nan|inf|infinity)\b)/gi;

/** The first `NaN` or `Infinity` outside a string, which some encoders write although JSON has neither. */
export function findNonFinite(text: string): string | undefined {
  if (!/^\s*([{[]|-?\w+\s*$)/.test(text)) return undefined;
  for (const [, word] of text.matchAll(STRING_OR_NON_FINITE)) if (word) return word;
  return undefined;
}

export const isNumbers = <Tuple extends number[]>(value: unknown, length: Tuple['length']): value is Tuple =>
  Array.isArray(value) && value.length === length && value.every(Number.isFinite);

const ROLES: Record<string, Role> = { 'proprio/json': 'proprioception', 'text/event+json': 'events' };

export const json: Codec<'values'> = {
  kind: 'values',
  matches: ({ encoding, schema }) =>
    isJsonModality(encoding) || (encoding === 'json' && !faultOf({ schema })),
  isKeyframe: unlessFlaggedDelta,
  decoder: () => (payload, options) => (options?.isExact ? decodeJsonExactly(payload) : decodeJson(payload)),
  isJson: true,
  role: ({ encoding }) => ROLES[encoding],
};
