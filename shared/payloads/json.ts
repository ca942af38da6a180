import { parseJson } from '../json.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Throws on bytes that are not UTF-8 JSON. */
export const decodeJson = (payload: Uint8Array): unknown => parseJson(utf8.decode(payload));

const LONG_INTEGER = /\d{16}/;

/** For showing to a person: an integer that a double would round, such as epoch nanoseconds, becomes a `bigint`. */
export function decodeJsonExactly(payload: Uint8Array): unknown {
  const text = utf8.decode(payload);
  const value = parseJson(text);
  if (!LONG_INTEGER.test(text)) return value;
  return JSON.parse(text, (_, parsed: unknown, { source = '' }: { source?: string } = {}) =>
    typeof parsed === 'number' && !Number.isSafeInteger(parsed) && /^-?\d+$/.test(source)
      ? BigInt(source)
      : parsed,
  );
}

/** For readers that pass over a bad frame; the channel's own viewer says what is wrong with it. */
export function tryDecodeJson(payload: Uint8Array): unknown {
  try {
    return decodeJson(payload);
  } catch {
    return undefined;
  }
}

export const isNumbers = <Tuple extends number[]>(value: unknown, length: Tuple['length']): value is Tuple =>
  Array.isArray(value) && value.length === length && value.every(Number.isFinite);
