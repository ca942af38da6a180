import type { ActionRow, TimePair } from './comparison.ts';
import { countAtMost } from '../tables/table.ts';

/** Sorts pairs of moments, and leaves out those that would take either run backwards. */
export function risingAnchors(pairs: TimePair[]): TimePair[] {
  const anchors: TimePair[] = [];
  for (const pair of pairs.toSorted((x, y) => x[0] - y[0])) {
    const [aNs, bNs] = anchors.at(-1) ?? [-1, -1];
    if (pair[0] > aNs && pair[1] > bNs) anchors.push(pair);
  }
  return anchors;
}

/** The time in B for one in A: in proportion between two anchors, and at the same pace outside them. */
export function timeInB(anchors: TimePair[], aNs: number): number {
  const count = countAtMost(anchors.length, (index) => anchors[index]?.[0] ?? Infinity, aNs);
  const [before, after] = [anchors[count - 1], anchors[count]];
  const [fromA, fromB] = before ?? after ?? [0, 0];
  const pace = before && after ? (after[1] - fromB) / (after[0] - fromA) : 1;
  return Math.max(0, Math.round(fromB + (aNs - fromA) * pace));
}

/** The time in A for one in B. */
const timeInA = (anchors: TimePair[], bNs: number) =>
  timeInB(
    anchors.map(([inA, inB]): TimePair => [inB, inA]),
    bNs,
  );

/** Where to show a row in each run: at the action's end, or where the run that lacks it stood when it was sent. */
export function momentsOf({ a, b }: ActionRow, anchors: TimePair[]): TimePair {
  if (a && b) return [a.endedNs ?? a.submittedNs, b.endedNs ?? b.submittedNs];
  if (a) return [a.submittedNs, timeInB(anchors, a.submittedNs)];
  const bNs = b?.submittedNs ?? 0;
  return [timeInA(anchors, bNs), bNs];
}
