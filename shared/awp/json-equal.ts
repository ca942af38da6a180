import { _, type Ajv2020 } from 'ajv/dist/2020.js';
import ajvEqual from 'ajv/dist/runtime/equal.js';
import { valueAt } from '../base/json.ts';

/** @public Precompiled validators import it. */
export function jsonEqual(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return a === b;
  const keys = Object.keys(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    keys.length === Object.keys(b).length &&
    keys.every((key) => jsonEqual(valueAt(a, [key]), valueAt(b, [key])))
  );
}

/** ajv's own comparison calls `valueOf` and `toString`, and throws on JSON that has fields of those names. */
export function compareAsJson(ajv: Ajv2020): void {
  // Loaders differ on whether they unwrap a CommonJS default export.
  const key = valueAt(ajvEqual, ['default']) ?? ajvEqual;
  ajv.scope.value('func', { key, ref: jsonEqual, code: _`jsonEqual` });
}
