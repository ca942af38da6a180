// Reads a JSON Schema as the form field that suits it. Whatever has no such field is edited as JSON.
import { Common } from '../awp/schemas/common.ts';
import { canonicalId } from '../awp/schemas/registry.ts';
import { elementName } from '../base/element-names.ts';
import { isObject, pointerKeys, valueAt } from '../base/json.ts';

type Schema = Record<string, unknown>;

interface Property {
  key: string;
  isRequired: boolean;
  field: Field;
}

/** Children are read on demand, since a schema may refer to itself. */
type Shape =
  | { kind: 'number'; isInteger: boolean; range?: string }
  | { kind: 'text'; isSecret: boolean }
  | { kind: 'boolean' | 'json' }
  | { kind: 'choice'; options: unknown[] }
  | { kind: 'vector'; length: number; names?: string[] }
  | { kind: 'pose' }
  | { kind: 'object'; properties(): Property[] }
  | { kind: 'tuple'; items(): Field[] }
  | { kind: 'list'; item(): Field; maxItems: number };

export type Field = Shape & { description?: string; fallback?: unknown; isNullable: boolean };

const MAX_REFERENCE_HOPS = 32;
const MAX_DEPTH = 12;
const MAX_VECTOR_LENGTH = 16;
/** Named elements are a row each, and not side by side. */
const MAX_NAMED_LENGTH = 64;
const MAX_PROPERTIES = 200;

/** `#/$defs/...` points into the manifest (AWP-MAN-002), or failing that into the schema itself. */
export const fieldFor = (schema: unknown, manifest: object): Field => read(schema, [manifest, schema], 0);

function follow(reference: string, roots: unknown[]): unknown {
  const [base, fragment = ''] = reference.split('#');
  const candidates = base === canonicalId('common') ? [Common] : base === '' ? roots : [];
  // A bare `#` is the schema that the form began with.
  if (fragment === '') return candidates.at(-1);
  return candidates.map((root) => valueAt(root, pointerKeys(fragment))).find((found) => found !== undefined);
}

/** Follows `$ref`s, and an `allOf` of one. */
export function resolveSchema(schema: unknown, roots: unknown[]): Schema | undefined {
  let current = schema;
  for (let hops = 0; hops < MAX_REFERENCE_HOPS && isObject(current); hops++) {
    const { $ref, ...beside } = current;
    const { allOf, ...besideAll } = current;
    const isWrapper = Array.isArray(allOf) && allOf.length === 1;
    if (typeof $ref !== 'string' && !isWrapper) return current;
    const target: unknown = typeof $ref === 'string' ? follow($ref, roots) : isWrapper && allOf[0];
    const own = typeof $ref === 'string' ? beside : besideAll;
    // Two sets of properties would have to be merged, which the JSON editor does better.
    if (!isObject(target) || ('properties' in target && 'properties' in own)) return undefined;
    current = { ...target, ...own };
  }
  return undefined;
}

function read(unresolved: unknown, roots: unknown[], depth: number): Field {
  const schema = depth < MAX_DEPTH ? resolveSchema(unresolved, roots) : undefined;
  if (!schema) return { kind: 'json', isNullable: false };
  const description = [schema.description, schema.title].find((text) => typeof text === 'string');

  const { anyOf, oneOf, ...rest } = schema;
  const branches = anyOf ?? oneOf;
  if (Array.isArray(branches) && !('properties' in rest)) {
    const others = branches.filter((branch) => valueAt(branch, ['type']) !== 'null');
    const isNullable = others.length < branches.length;
    const constants = others.map((branch) => valueAt(branch, ['const']));
    const only = others.length === 1 ? read(others[0], roots, depth + 1) : undefined;
    const shape: Shape =
      only ?? (constants.includes(undefined) ? { kind: 'json' } : { kind: 'choice', options: constants });
    return {
      ...shape,
      description: description ?? only?.description,
      fallback: schema.default ?? only?.fallback,
      isNullable,
    };
  }

  const types = [schema.type].flat();
  const [type, ...more] = types.filter((name) => name !== 'null');
  const shape: Shape =
    more.length > 0 ? { kind: 'json' } : shapeOf(schema, type, (child) => read(child, roots, depth + 1));
  return { ...shape, description, fallback: schema.default, isNullable: types.includes('null') };
}

function shapeOf(schema: Schema, type: unknown, child: (schema: unknown) => Field): Shape {
  if ('const' in schema) return { kind: 'choice', options: [schema.const] };
  if (Array.isArray(schema.enum)) return { kind: 'choice', options: schema.enum };
  if (type === 'number' || type === 'integer')
    return { kind: 'number', isInteger: type === 'integer', range: rangeOf(schema) };
  if (type === 'string') return { kind: 'text', isSecret: schema.format === 'password' };
  if (type === 'boolean') return { kind: 'boolean' };
  if (type === 'array') return arrayShape(schema, child);
  return type === 'object' || 'properties' in schema ? objectShape(schema, child) : { kind: 'json' };
}

function arrayShape(schema: Schema, child: (schema: unknown) => Field): Shape {
  const { prefixItems, items, minItems, maxItems } = schema;
  if (Array.isArray(prefixItems))
    return { kind: 'tuple', items: () => prefixItems.slice(0, MAX_PROPERTIES).map(child) };
  const limit = typeof maxItems === 'number' ? maxItems : Infinity;
  const isNamed = elementName(schema, [0]) !== undefined;
  const longest = isNamed ? MAX_NAMED_LENGTH : MAX_VECTOR_LENGTH;
  const isVector = minItems === limit && limit <= longest && child(items).kind === 'number';
  if (!isVector) return { kind: 'list', item: () => child(items), maxItems: limit };
  if (!isNamed) return { kind: 'vector', length: limit };
  const names = Array.from({ length: limit }, (_, at) => elementName(schema, [at]) ?? `[${at}]`);
  return { kind: 'vector', length: limit, names };
}

function objectShape(
  { properties, required, additionalProperties, allOf }: Schema,
  child: (schema: unknown) => Field,
): Shape {
  const entries = Object.entries(isObject(properties) ? properties : {});
  const isOpenMap = entries.length === 0 && additionalProperties !== false;
  const isComposed =
    Array.isArray(allOf) && allOf.some((part) => isObject(part) && ('$ref' in part || 'properties' in part));
  if (isOpenMap || isComposed || entries.length > MAX_PROPERTIES) return { kind: 'json' };

  const requiredKeys: unknown[] = Array.isArray(required) ? required : [];
  const isPose = entries.length === 3 && ['frame', 'p_m', 'q'].every((key) => requiredKeys.includes(key));
  if (isPose) return { kind: 'pose' };
  return {
    kind: 'object',
    properties: () =>
      entries.map(([key, schema]) => ({ key, isRequired: requiredKeys.includes(key), field: child(schema) })),
  };
}

function rangeOf({ minimum, maximum, exclusiveMinimum, exclusiveMaximum }: Schema): string | undefined {
  const isBound = (bound: unknown): bound is number =>
    typeof bound === 'number' && Math.abs(bound) < Number.MAX_SAFE_INTEGER;
  if (isBound(minimum) && isBound(maximum)) return `${minimum} to ${maximum}`;
  const bounds = [
    ['≥', minimum],
    ['>', exclusiveMinimum],
    ['≤', maximum],
    ['<', exclusiveMaximum],
  ] as const;
  return (
    bounds.flatMap(([sign, bound]) => (isBound(bound) ? [`${sign} ${bound}`] : [])).join(', ') || undefined
  );
}
