// `names` in the JSON Schema of an array says what its elements are called, such as the joints of an arm.
import { valueAt } from './json.ts';

const MOST_NAME_LENGTH = 80;

/** The names of the elements of the array that `keys` lead to, in a value that `schema` describes. */
export function elementNames(schema: unknown, keys: readonly (string | number)[]): (string | undefined)[] {
  const array = keys.reduce(
    (parent, key) => valueAt(parent, ['properties', String(key)]) ?? valueAt(parent, ['items']),
    schema,
  );
  const names = valueAt(array, ['names']);
  return (Array.isArray(names) ? names : []).map((name: unknown) =>
    typeof name === 'string' && name !== '' ? name.slice(0, MOST_NAME_LENGTH) : undefined,
  );
}

/** The name of the element that `keys` lead to. */
export const elementName = (schema: unknown, keys: readonly (string | number)[]): string | undefined =>
  elementNames(schema, keys.slice(0, -1))[Number(keys.at(-1))];
