import { inFigures } from '../../base/limits.ts';
import { numberPaths } from '../../base/number-paths.ts';

/** A longer run of bytes is a picture or a cloud, which has a viewer of its own. */
const MAX_LISTED_BYTES = 1024;

/** A decoded message as the values that JSON has. With `isExact`, an integer that a double would round stays a `bigint`. */
export function valuesOf(value: unknown, isExact: boolean): unknown {
  if (typeof value === 'bigint')
    return isExact && !Number.isSafeInteger(Number(value)) ? value : Number(value);
  if (typeof value !== 'object' || value === null) return value;
  if ((value instanceof Uint8Array || value instanceof Int8Array) && value.length > MAX_LISTED_BYTES)
    return `${inFigures(value.length)} bytes`;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const items = value as ArrayLike<unknown>;
    const list: unknown[] = [];
    for (let at = 0; at < items.length; at++) list.push(valuesOf(items[at], isExact));
    return list;
  }
  // The readers build each object anew, so it is changed in place.
  const fields = value as Record<string, unknown>;
  for (const key of Object.keys(fields)) fields[key] = valuesOf(fields[key], isExact);
  return fields;
}

const BOOKKEEPING = /^(header|(time)?stamp|\w*covariance|layout)$/;
const MESSAGE_DEPTH = 4;

export const isBookkeeping = (keys: string[]) => keys.some((key) => BOOKKEEPING.test(key));

/** The numbers of a message that a person is likely to plot. */
export const measuredPaths = (values: unknown): string[][] =>
  numberPaths(values, MESSAGE_DEPTH).filter((keys) => !isBookkeeping(keys));
