import type { Decision, Latitude } from '../../data/decision.ts';
import type { ParamRow } from './inbox.ts';
import { unitAt } from '../../awp/units.ts';
import { isObject, toPointer } from '../../base/json.ts';

/** To be shown before one is granted. */
export const STANDING_WARNING =
  'AWP cannot revoke a standing approval. It lasts until it expires or the requester’s session ends, and you will not be told when it is used.';

/** A session's clock counts nanoseconds up to 2^53 − 1, which is 104 days. */
const LONGEST_DAYS = 100;

/** Why it cannot be given, if it cannot. */
export function standingObjection({
  latitude,
  durationMs,
}: NonNullable<Decision['standing']>): string | undefined {
  for (const [path, room] of Object.entries(latitude)) {
    if (room === 'any') continue;
    if (![room.min, room.max].every(Number.isFinite))
      return `The range of ${path} needs a number at each end.`;
    if (room.min > room.max)
      return `The range of ${path} is back to front: ${room.min} is above ${room.max}.`;
  }
  if (!(durationMs > 0)) return 'It needs an expiry, above 0 minutes.';
  return durationMs > LONGEST_DAYS * 86_400_000
    ? `It can last ${LONGEST_DAYS} days at most, since a session’s clock counts little further.`
    : undefined;
}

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

/** What a `standingPredicate` admits, a row for each value. */
export function predicateRows(predicate: unknown, keys: (string | number)[] = []): ParamRow[] {
  if (!isObject(predicate)) return [];
  const { prefixItems, properties, minimum, maximum } = predicate;
  if (Array.isArray(prefixItems))
    return prefixItems.flatMap((item, at) => predicateRows(item, [...keys, at]));
  if (isObject(properties))
    return Object.entries(properties).flatMap(([key, each]) => predicateRows(each, [...keys, key]));
  const row = (text: string, unit?: string) => [{ path: toPointer(keys), text, unit }];
  if ('const' in predicate) return row(JSON.stringify(predicate.const), unitAt(keys));
  return minimum === undefined
    ? row('anything')
    : row(`between ${JSON.stringify(minimum)} and ${JSON.stringify(maximum)}`, unitAt(keys));
}
