import { clamp } from '#shared/base/clamp.ts';
import { elementName } from '#shared/base/element-names.ts';
import { formatCount, formatNumber } from '#shared/base/format.ts';
import { toPointer } from '#shared/base/json.ts';

const PAGE_CHILDREN = 200;
const MAX_ROWS = 20_000;
const PREVIEW_CHARACTERS = 300;
const INLINE_ITEMS = 8;
const OPEN_CHILDREN = 24;

export interface JsonRow {
  pointer: string;
  keys: string[];
  /** What the schema calls this element of an array. */
  name?: string;
  value: unknown;
  /** Absent on a value that has no children. */
  isOpen?: boolean;
  /** Set on the row that stands for children not yet shown. */
  moreCount?: number;
}

/** What the user has changed, by pointer: 0 is folded, and more is how many pages of children to show. */
export type Unfolded = ReadonlyMap<string, number>;

const isContainer = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;
const sizeOf = (container: object) => (Array.isArray(container) ? container : Object.keys(container)).length;
export const isShortTuple = (value: unknown): value is number[] =>
  Array.isArray(value) && value.length <= INLINE_ITEMS && value.every((item) => typeof item === 'number');

/** The visible rows of a tree. The work is bounded by what is unfolded, however large the value. */
export function jsonRows(root: unknown, unfolded: Unfolded, openLevels: number, schema?: unknown): JsonRow[] {
  if (!isContainer(root)) return [{ pointer: '', keys: [], value: root }];
  const rows: JsonRow[] = [];
  const visit = (container: Record<string, unknown>, path: string[], pages: number) => {
    const names = Array.isArray(container) ? undefined : Object.keys(container);
    const count = names?.length ?? (container.length as number);
    const shown = Math.min(count, pages * PAGE_CHILDREN);
    for (let index = 0; index < shown && rows.length < MAX_ROWS; index++) {
      const key = names?.[index] ?? String(index);
      const [keys, value] = [[...path, key], container[key]];
      const pointer = toPointer(keys);
      const isOpenAtFirst =
        keys.length <= openLevels &&
        isContainer(value) &&
        (!isShortTuple(value) || elementName(schema, [...keys, 0]) !== undefined) &&
        sizeOf(value) <= OPEN_CHILDREN;
      const childPages = unfolded.get(pointer) ?? Number(isOpenAtFirst);
      const name = names ? undefined : elementName(schema, keys);
      rows.push({ pointer, keys, name, value, isOpen: isContainer(value) ? childPages > 0 : undefined });
      if (isContainer(value) && childPages > 0) visit(value, keys, childPages);
    }
    if (shown < count)
      rows.push({
        pointer: toPointer(path),
        keys: [...path, '…'],
        value: undefined,
        moreCount: count - shown,
      });
  };
  visit(root, [], unfolded.get('') ?? 1);
  return rows;
}

/** Four digits of a vector's largest part, and the rest to the same place, so that noise takes no room. */
function roundedAlike(vector: number[]): number[] {
  const largest = Math.max(...vector.map(Math.abs));
  const decimals = clamp(3 - Math.floor(Math.log10(largest)), 3, 100);
  return vector.map((part) => Number(part.toFixed(decimals)));
}

/** A value in one line. `isExact` keeps every digit, for messages; live data reads better rounded. */
export function previewJson(value: unknown, isExact: boolean): string {
  const number = isExact ? String : formatNumber;
  if (typeof value === 'number') return number(value);
  if (typeof value === 'bigint') return String(value);
  if (isShortTuple(value))
    return `[${(isExact ? value : roundedAlike(value)).map((item) => number(item)).join(', ')}]`;
  if (Array.isArray(value)) return formatCount(value.length, 'item');
  if (isContainer(value))
    return typeof value.id === 'string'
      ? value.id.slice(0, PREVIEW_CHARACTERS)
      : formatCount(Object.keys(value).length, 'field');
  if (typeof value !== 'string' || value.length <= PREVIEW_CHARACTERS) return JSON.stringify(value);
  return `(${formatCount(value.length, 'character')}) ${JSON.stringify(value.slice(0, PREVIEW_CHARACTERS))}…`;
}
