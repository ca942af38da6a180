// `names` in the JSON Schema of an array says what its elements are called, such as the joints of an arm.
import { valueAt } from './json.ts';

const MOST_NAME_LENGTH = 80;

/** The name of the element that `keys` lead to, in a value that `schema` describes. */
export function elementName(schema: unknown, keys: readonly (string | number)[]): string | undefined {
  const array = keys
    .slice(0, -1)
    .reduce(
      (parent, key) => valueAt(parent, ['properties', String(key)]) ?? valueAt(parent, ['items']),
      schema,
    );
  const name = valueAt(array, ['names', String(keys.at(-1))]);
  return typeof name === 'string' && name !== '' ? name.slice(0, MOST_NAME_LENGTH) : undefined;
}
