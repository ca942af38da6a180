const SEARCHED_DEPTH = 3;
const SEARCHED_CHILDREN = 32;

/** The keys that lead to each number near the top of a payload: what a person is likely to plot. */
export function numberPaths(value: unknown, depth = SEARCHED_DEPTH, keys: string[] = []): string[][] {
  if (typeof value === 'number') return [keys];
  if (typeof value !== 'object' || value === null || keys.length >= depth) return [];
  const children: [string, unknown][] = Object.entries(
    Array.isArray(value) ? value.slice(0, SEARCHED_CHILDREN) : value,
  );
  return children
    .slice(0, SEARCHED_CHILDREN)
    .flatMap(([key, child]) => numberPaths(child, depth, [...keys, key]));
}
