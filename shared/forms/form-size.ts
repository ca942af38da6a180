import { LIMITS } from '../base/limits.ts';
import type { Field } from './field.ts';

/** Whether a field's rows, with those of the groups that it requires, are too many for a form. They can multiply. */
export function isTooLargeForForm(root: Field): boolean {
  const open = [root];
  let rows = 0;
  for (let field; rows <= LIMITS.formRows && (field = open.pop());) {
    const items = field.kind === 'tuple' ? field.items() : [];
    const properties = field.kind === 'object' ? field.properties() : [];
    rows += items.length + properties.length;
    open.push(...items, ...properties.filter(({ isRequired }) => isRequired).map((each) => each.field));
  }
  return rows > LIMITS.formRows;
}
