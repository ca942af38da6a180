import { isObject } from '#shared/base/json.ts';

interface Bounds {
  items: number;
  characters: number;
  depth: number;
}

/** Tried in turn, until the value fits. */
const BOUNDS: Bounds[] = [
  { items: 256, characters: 2000, depth: 16 },
  { items: 64, characters: 1000, depth: 12 },
  { items: 32, characters: 500, depth: 8 },
  { items: 16, characters: 200, depth: 6 },
  { items: 8, characters: 200, depth: 4 },
  { items: 8, characters: 100, depth: 2 },
  { items: 4, characters: 60, depth: 1 },
];

export const sizeOf = (value: unknown): number => JSON.stringify(value ?? null).length;

/** It never cuts inside a run of printable ASCII, since the front of a token would no longer be recognized. */
export function shorten(text: string, characters: number): string {
  if (text.length <= characters) return text;
  let end = characters;
  while (end > 0 && /[!-~\ud800-\udbff]/.test(text.charAt(end - 1))) end--;
  return `${text.slice(0, end)}… ${text.length - end} more characters`;
}

function cut(value: unknown, bounds: Bounds, depth: number): unknown {
  const { items, characters } = bounds;
  if (typeof value === 'string') return shorten(value, characters);
  if (Array.isArray(value)) {
    const kept = depth < bounds.depth ? value.slice(0, items) : [];
    const rest = value.length > kept.length ? [`… ${value.length - kept.length} more items`] : [];
    return [...kept.map((item) => cut(item, bounds, depth + 1)), ...rest];
  }
  if (!isObject(value)) return value;
  const keys = Object.keys(value);
  const kept = depth < bounds.depth ? keys.slice(0, items) : [];
  return Object.fromEntries([
    ...kept.map((key) => [shorten(key, characters), cut(value[key], bounds, depth + 1)] as const),
    ...(keys.length > kept.length ? [['…', `${keys.length - kept.length} more keys`] as const] : []),
  ]);
}

/** A JSON value within about so many characters. Each cut is marked where it was made. */
export function fit(value: unknown, characters: number): { value: unknown; isCut: boolean } {
  if (sizeOf(value) <= characters) return { value, isCut: false };
  for (const bounds of BOUNDS) {
    const smaller = cut(value, bounds, 0);
    if (sizeOf(smaller) <= characters) return { value: smaller, isCut: true };
  }
  return { value: '… too large to show', isCut: true };
}
