import { clamp } from '#shared/base/clamp.ts';
import type { TimeRange } from '#shared/data/time-range.ts';

const MIN_SPAN_NS = 2000;
const TICK_STEPS_NS = [
  ...[1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9].flatMap((power) => [power, 2 * power, 5 * power]),
  ...[10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 86_400].map((seconds) => seconds * 1e9),
];

export const spanOf = ({ fromNs, toNs }: TimeRange) => Math.max(1, toNs - fromNs);

export const shifted = ({ fromNs, toNs }: TimeRange, byNs: number) => ({
  fromNs: fromNs + byNs,
  toNs: toNs + byNs,
});

/** Where a stretch of time stands in a lane. What reaches far outside is cut, since layout has limits. */
export function placeIn(view: TimeRange, fromNs: number, toNs = fromNs) {
  const percent = (timeNs: number) => clamp((100 * (timeNs - view.fromNs)) / spanOf(view), -2, 102);
  return { left: `${percent(fromNs)}%`, width: `${percent(toNs) - percent(fromNs)}%` };
}

/** Scales a view about a time and moves it, within `whole`. Nothing once it shows the whole. */
export function zoomed(
  view: TimeRange,
  whole: TimeRange,
  aboutNs: number,
  factor: number,
  panNs = 0,
): TimeRange | undefined {
  const spanNs = Math.max(MIN_SPAN_NS, spanOf(view) * factor);
  if (spanNs >= spanOf(whole)) return undefined;
  const wantedNs = aboutNs - ((aboutNs - view.fromNs) * spanNs) / spanOf(view) + panNs;
  const fromNs = Math.round(Math.max(whole.fromNs, Math.min(whole.toNs - spanNs, wantedNs)));
  return { fromNs, toNs: Math.round(fromNs + spanNs) };
}

/** Round times, at most `count` of them. */
export function rulerTicks(view: TimeRange, count: number): { stepNs: number; timesNs: number[] } {
  const leastNs = spanOf(view) / Math.max(1, count);
  const stepNs = TICK_STEPS_NS.find((step) => step >= leastNs) ?? Math.ceil(leastNs / 86_400e9) * 86_400e9;
  const first = Math.ceil(Math.max(0, view.fromNs) / stepNs);
  const length = Math.max(0, Math.floor(view.toNs / stepNs) - first + 1);
  return { stepNs, timesNs: Array.from({ length }, (_, index) => (first + index) * stepNs) };
}

/** Whether a view reaches the end of what there is, and so moves on with it while the cursor is live. */
export const isAtEnd = (view: TimeRange, { toNs }: TimeRange) => view.toNs >= toNs - 1;
