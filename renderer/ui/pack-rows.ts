/** A row for each span, in order of their starts, so that none overlaps. Past `mostRows` they share the last. */
export function packRows(spans: [from: number, to: number][], mostRows = Infinity): number[] {
  const ends: number[] = [];
  return spans.map(([from, to]) => {
    const free = ends.findIndex((end) => end <= from);
    const row = free >= 0 ? free : Math.min(ends.length, mostRows - 1);
    ends[row] = Math.max(ends[row] ?? to, to);
    return row;
  });
}
