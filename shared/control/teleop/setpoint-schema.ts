// The values of a command channel's payload, read from its schema.
import type { Channel, WorldManifest } from '../../awp/schemas/manifest.ts';
import { isServo } from '../../awp/tables/modalities.ts';
import { unitAt } from '../../awp/units.ts';
import { isObject, numberAt, valueAt } from '../../base/json.ts';
import { resolveSchema } from '../../forms/field.ts';
import type { FieldPlace } from './field-roles.ts';
import { MAX_FIELDS, MAX_MEMBER_DEPTH, MAX_VECTOR_LENGTH } from './mapping.ts';

/** Bounds the work on a schema that refers to itself. */
const MAX_VISITS = 4 * MAX_FIELDS;

export interface SetpointValue extends FieldPlace {
  as?: 'integer' | 'boolean';
  min?: number;
  max?: number;
}

const resolverOf =
  (manifest: WorldManifest, { schema }: Channel) =>
  (part: unknown) =>
    resolveSchema(part, [manifest, schema]) ?? {};

/** The top-level keys of a channel's payload, in either style of schema. */
export function fieldNames(manifest: WorldManifest, channel: Channel): string[] {
  const { fields, properties } = resolverOf(manifest, channel)(channel.schema);
  if (Array.isArray(fields)) return fields.filter((name) => typeof name === 'string');
  return isObject(properties) ? Object.keys(properties) : [];
}

/** Whether a JSON Schema describes the payload. */
export const hasJsonSchema = (manifest: WorldManifest, channel: Channel) =>
  isObject(resolverOf(manifest, channel)(channel.schema).properties);

/** A payload that a JSON Schema describes is taken to be JSON, whatever its modality. */
export const takesSetpoints = (manifest: WorldManifest, channel: Channel) =>
  isServo(channel) || hasJsonSchema(manifest, channel);

const upTo = (length: number) => Array.from({ length: Math.min(length, MAX_VECTOR_LENGTH) }, (_, at) => at);

/** A bare list gives no lengths, so a joint count or a frame has to. */
function listedValues({ schema }: Channel, field: string): SetpointValue[] {
  const length = numberAt(schema, 'joints') ?? ('frame' in schema && unitAt([field]) ? 3 : undefined);
  return length === undefined ? [{ field }] : upTo(length).map((index) => ({ field, index }));
}

function scalarValue(place: FieldPlace, schema: Record<string, unknown>): SetpointValue[] {
  if ('const' in schema || 'enum' in schema) return [];
  const type: unknown = [schema.type ?? 'number'].flat().find((name) => name !== 'null');
  if (type === 'boolean') return [{ ...place, as: type, min: 0, max: 1 }];
  if (type !== 'number' && type !== 'integer') return [];
  // Just inside a bound that is itself excluded.
  const inside = (key: string, sign: number) => {
    const bound = numberAt(schema, key);
    const step = type === 'integer' ? 1 : Math.max(Math.abs(bound ?? 0) / 1000, Number.EPSILON);
    return bound === undefined ? undefined : bound + sign * step;
  };
  const min = numberAt(schema, 'minimum') ?? inside('exclusiveMinimum', 1);
  const max = numberAt(schema, 'maximum') ?? inside('exclusiveMaximum', -1);
  return [{ ...place, min, max, ...(type === 'integer' && { as: type }) }];
}

/** Every number and switch that a control could set, in the schema's order. */
export function setpointValues(manifest: WorldManifest, channel: Channel): SetpointValue[] {
  const resolve = resolverOf(manifest, channel);
  const { properties } = resolve(channel.schema);
  let visits = 0;
  function valuesAt(place: FieldPlace, part: unknown): SetpointValue[] {
    if (++visits > MAX_VISITS) return [];
    const schema = resolve(part);
    const { field, member = [] } = place;
    if (isObject(schema.properties))
      return Object.entries(member.length < MAX_MEMBER_DEPTH ? schema.properties : {}).flatMap(
        ([key, child]) => valuesAt({ field, member: [...member, key] }, child),
      );
    if (schema.type !== 'array') return scalarValue(place, schema);
    const tuple: unknown[] | undefined = Array.isArray(schema.prefixItems) ? schema.prefixItems : undefined;
    const length = tuple?.length ?? numberAt(schema, 'minItems') ?? numberAt(schema, 'maxItems') ?? 3;
    return upTo(length).flatMap((index) =>
      scalarValue({ ...place, index }, resolve(tuple?.[index] ?? schema.items)),
    );
  }
  return fieldNames(manifest, channel)
    .slice(0, MAX_FIELDS)
    .flatMap((field) => {
      const declared = valueAt(properties, [field]);
      return declared === undefined ? listedValues(channel, field) : valuesAt({ field }, declared);
    })
    .slice(0, MAX_FIELDS);
}

export function requiredKeys(manifest: WorldManifest, channel: Channel): string[] {
  const { required } = resolverOf(manifest, channel)(channel.schema);
  return Array.isArray(required) ? required.map(String) : [];
}

/** What the required keys that no control sets must hold, where the schema leaves no choice or has a default. */
export function setpointConstants(manifest: WorldManifest, channel: Channel): Record<string, unknown> {
  const resolve = resolverOf(manifest, channel);
  const { properties } = resolve(channel.schema);
  const driven = new Set(setpointValues(manifest, channel).map(({ field }) => field));
  const keys = requiredKeys(manifest, channel).filter((key) => !driven.has(key));
  return Object.fromEntries(
    keys.flatMap((key) => {
      const schema = resolve(valueAt(properties, [key]));
      const choices: unknown[] = Array.isArray(schema.enum) ? schema.enum : [];
      const value = schema.const ?? schema.default ?? (choices.length === 1 ? choices[0] : undefined);
      return value === undefined ? [] : [[key, value]];
    }),
  );
}
