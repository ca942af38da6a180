import { parseJson } from '../json.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Throws on bytes that are not UTF-8 JSON. */
export const decodeJson = (payload: Uint8Array): unknown => parseJson(utf8.decode(payload));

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
