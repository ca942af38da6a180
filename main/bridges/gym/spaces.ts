// Gymnasium's spaces as JSON: a field for each leaf, which is a number or a flat row-major list.
import type { Leaf } from './protocol.ts';

export interface Field extends Leaf {
  name: string;
  size: number;
  /** Where it starts among the numbers of all the fields. */
  at: number;
  /** What its elements are called. */
  names?: string[];
}

const MOST_NAME_LENGTH = 100;

/** Returns the function that makes any text an AWP identifier, and none twice. */
export function namer(...taken: string[]): (wanted: string) => string {
  const used = new Set(taken);
  return (wanted) => {
    const base = wanted
      .replace(/[^\w.:-]/g, '_')
      .replace(/^(?![A-Za-z_])/, '_')
      .slice(0, MOST_NAME_LENGTH);
    let name = base;
    for (let copy = 2; used.has(name); copy++) name = `${base}_${copy}`;
    used.add(name);
    return name;
  };
}

/** `root` names a space that is one leaf, and the members of a Tuple. */
export function fieldsOf(leaves: Leaf[], root: string): Field[] {
  // `steps` is a param beside an action's fields, and AWP-DAT-007 keeps the next three out of payloads.
  const nameOf = namer('steps', 'tick', 'ts_sim_ns', 'ts_send_ns', '__proto__');
  let end = 0;
  return leaves.map((leaf) => {
    const size = leaf.shape.reduce((product, length) => product * length, 1);
    const path = /^\d*$/.test(leaf.path[0] ?? '') ? [root, ...leaf.path] : leaf.path;
    end += size;
    return { ...leaf, name: nameOf(path.join('_')), size, at: end - size };
  });
}

const isScalar = ({ shape }: Leaf) => shape.length === 0;
const isFinite = (bound: number | null) => bound !== null;

/** `element` is the schema of one number. */
export function fieldSchema(field: Field, element: object): object {
  if (isScalar(field)) return element;
  const { size, shape, names } = field;
  const layout = { ...(shape.length > 1 && { shape }), ...(names && { names }) };
  return { type: 'array', items: element, minItems: size, maxItems: size, ...layout };
}

export const numberType = ({ isInteger }: Leaf) => ({ type: isInteger ? 'integer' : 'number' });

/** The range that holds every element's. */
export const widestBounds = ({ low, high }: Leaf) => ({
  ...(low.length > 0 && low.every(isFinite) && { minimum: Math.min(...low) }),
  ...(high.length > 0 && high.every(isFinite) && { maximum: Math.max(...high) }),
});

/** Each element's own bounds, as annotations, since environments often leave their observation space. */
export const ownBounds = ({ low, high }: Leaf) => ([...low, ...high].some(isFinite) ? { low, high } : {});

export const objectSchema = (properties: [string, object][], more: object = {}) => ({
  type: 'object',
  properties: Object.fromEntries(properties),
  ...more,
});

export const doubleAt = (data: Buffer, index: number) => data.readDoubleLE(8 * index);

/** `first` is the index of the double at which the fields start. */
export function readFields(fields: Field[], data: Buffer, first: number): Record<string, number | number[]> {
  const values: Record<string, number | number[]> = {};
  for (const field of fields) {
    const numbers: number[] = [];
    for (let index = 0; index < field.size; index++) numbers.push(doubleAt(data, first + field.at + index));
    values[field.name] = isScalar(field) ? (numbers[0] ?? NaN) : numbers;
  }
  return values;
}
