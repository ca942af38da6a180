import { JsonTokens } from './json-tokens.ts';
import { inFigures, LimitError, LIMITS } from './limits.ts';

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const OPENING_BRACKETS = ['{', '['];

const tooDeep = () => new LimitError(`JSON is nested more than ${LIMITS.jsonDepth} levels deep`);

/** `JSON.parse`, which also throws a `LimitError` on JSON that is too deep or holds too many values. */
export function parseJson(text: string, maxValues: number = LIMITS.messageValues): unknown {
  if (text.length > maxValues) {
    requireWithinLimits(text, maxValues);
    return JSON.parse(text);
  }
  const value: unknown = JSON.parse(text);
  if (mayNestTooDeep(text) && nestsDeeperThan(value, LIMITS.jsonDepth)) throw tooDeep();
  return value;
}

/** Judges text before it is parsed, since parsing cannot be stopped and takes many times the text's memory. */
function requireWithinLimits(text: string, maxValues: number): void {
  const tokens = new JsonTokens(text, maxValues);
  let [values, depth] = [0, 0];
  // An escaped quote costs as much time as a value, and so counts as one.
  const isWithin = () => values + tokens.escapedQuotes <= maxValues;
  for (let token; isWithin() && (token = tokens.next());) {
    if (token === 'comma' || token === 'open') values++;
    if (token === 'open' && ++depth > LIMITS.jsonDepth) throw tooDeep();
    if (token === 'close') depth--;
  }
  if (!isWithin()) throw new LimitError(`JSON holds more than ${inFigures(maxValues)} values`);
}

/** How many values a parsed one consists of, itself included. The count stops soon after `most`. */
export function countValues(value: unknown, most: number): number {
  let count = 1;
  if (typeof value !== 'object' || value === null) return count;
  const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
  for (const child of children) if ((count += countValues(child, most - count)) > most) break;
  return count;
}

/** Each level takes a bracket, so text with few needs no walk. */
function mayNestTooDeep(text: string): boolean {
  if (text.length <= 2 * LIMITS.jsonDepth) return false;
  let count = 0;
  for (const bracket of OPENING_BRACKETS)
    for (let at = -1; (at = text.indexOf(bracket, at + 1)) >= 0;) if (++count > LIMITS.jsonDepth) return true;
  return false;
}

function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  const children: unknown[] = Array.isArray(value) ? value : Object.values(value);
  for (const child of children)
    if (typeof child === 'object' && nestsDeeperThan(child, levels - 1)) return true;
  return false;
}

/** The keys of a JSON pointer (RFC 6901). */
export const pointerKeys = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));

export const toPointer = (keys: readonly (string | number)[]): string =>
  keys.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');

/** The value at a path of own keys, or `undefined`. */
export function valueAt(root: unknown, keys: readonly (string | number)[]): unknown {
  let value = root;
  for (const key of keys) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Record<string | number, unknown>)[key];
  }
  return value;
}

export function numberAt(root: unknown, ...keys: string[]): number | undefined {
  const value = valueAt(root, keys);
  return typeof value === 'number' ? value : undefined;
}

export function textAt(root: unknown, ...keys: string[]): string | undefined {
  const value = valueAt(root, keys);
  return typeof value === 'string' ? value : undefined;
}

const sortKeys = (_: string, value: unknown) =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** The same text for equal JSON values, whatever the order of their keys. */
export const stableJson = (value: object) => JSON.stringify(value, sortKeys);
