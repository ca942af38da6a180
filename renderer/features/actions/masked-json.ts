// Passwords in the JSON editor, where they are hidden as they are in the form.
import { isObject, textAt, valueAt } from '#shared/base/json.ts';

const DOT = '•';
const MASK = DOT.repeat(8);

/** The names of the properties that a schema marks as passwords, at any depth. */
export function passwordNames(schema: unknown): string[] {
  if (typeof schema !== 'object' || schema === null) return [];
  return Object.entries(schema).flatMap(([name, part]) =>
    textAt(part, 'format') === 'password' ? name : passwordNames(part),
  );
}

type Keys = (string | number)[];

function mapPasswords(
  value: unknown,
  names: string[],
  change: (text: string, keys: Keys) => unknown,
  keys: Keys = [],
): unknown {
  const visit = (part: unknown, key: string | number) => mapPasswords(part, names, change, [...keys, key]);
  if (Array.isArray(value)) return value.map(visit);
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, visit(part, key)]));
  return typeof value === 'string' && names.includes(String(keys.at(-1))) ? change(value, keys) : value;
}

export const masked = (value: unknown, names: string[]) => mapPasswords(value, names, () => MASK);

/** Puts back what each mask stands for. It throws for a mask that was edited or moved, or its dots would be sent. */
export const unmasked = (typed: unknown, before: unknown, names: string[]) =>
  mapPasswords(typed, names, (text, keys) => {
    if (!text.includes(DOT)) return text;
    const hidden = valueAt(before, keys);
    if (text === MASK && typeof hidden === 'string') return hidden;
    throw new Error(`Replace all of the dots in “${keys.at(-1)}”, or type it in the form.`);
  });
