import { isObject } from '#shared/base/json.ts';

/** The JSON Schema that some values have shown. A null or an empty array shows nothing of its own. */
export interface Shape {
  type?: 'number' | 'boolean' | 'string' | 'array' | 'object';
  items?: Shape;
  properties?: Map<string, Shape>;
}

/** Foxglove gives a field one type, so where values disagree the first that is not null stands. */
export function widen(shape: Shape, value: unknown): Shape {
  if (Array.isArray(value)) {
    shape.type ??= 'array';
    for (const item of value) widen((shape.items ??= {}), item);
  } else if (isObject(value)) {
    shape.type ??= 'object';
    const properties = (shape.properties ??= new Map<string, Shape>());
    for (const [key, item] of Object.entries(value))
      properties.set(key, widen(properties.get(key) ?? {}, item));
  } else if (value !== null) {
    shape.type ??= typeof value as Shape['type'];
  }
  return shape;
}

/** Leaves out what never had a value. */
export function toJsonSchema({ type, items = {}, properties }: Shape): object | undefined {
  if (type === 'array') {
    const itemSchema = toJsonSchema(items);
    return itemSchema && { type, items: itemSchema };
  }
  if (type !== 'object') return type && { type };
  const known = [...(properties ?? [])].map(([key, shape]) => [key, toJsonSchema(shape)] as const);
  return { type, properties: Object.fromEntries(known.filter(([, schema]) => schema)) };
}
