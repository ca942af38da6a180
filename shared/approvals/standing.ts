import type { Latitude } from '../api/approvals.ts';
import { isObject, toPointer } from '../json.ts';

/** To be shown before one is granted. */
export const STANDING_WARNING =
  'AWP cannot revoke a standing approval. It lasts until it expires or the requester’s session ends, and you will not be told when it is used.';

/** A JSON Schema that takes these params, and others only as far as `latitude` says. It admits no further key. */
export function standingPredicate(
  value: unknown,
  latitude: Latitude,
  keys: (string | number)[] = [],
): Record<string, unknown> {
  const given = latitude[toPointer(keys)];
  if (given === 'any') return {};
  // Without the type, bounds would pass anything that is not a number.
  if (given) return { type: 'number', minimum: given.min, maximum: given.max };
  const child = (each: unknown, key: string | number) => standingPredicate(each, latitude, [...keys, key]);
  if (Array.isArray(value) && value.length > 0)
    return { type: 'array', prefixItems: value.map(child), minItems: value.length, maxItems: value.length };
  if (!isObject(value)) return { const: value };
  const properties = Object.fromEntries(Object.entries(value).map(([key, each]) => [key, child(each, key)]));
  return { type: 'object', properties, required: Object.keys(value), additionalProperties: false };
}
