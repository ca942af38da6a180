// How far apart two sampled curves are, where neither their instants nor their delays agree.
import { exceeds } from '#shared/model/value-changes.ts';

export interface Point {
  /** Its record. */
  timeNs: number;
  /** Since the action began. */
  atNs: number;
  /** NaN is a gap. */
  values: ArrayLike<number>;
}

/** One run's samples around an action. It yields nothing wherever it may be paused. */
export interface Curve {
  points(): Iterable<Point | undefined>;
  /** The samples outside the action only serve as neighbours. */
  lengthNs: number;
}

/** Where one element of two curves is furthest apart. */
export interface Deviation {
  element: number;
  gap: number;
  atNs: number;
  times: [aNs: number, bNs: number];
  values: [inA: number, inB: number];
}

const NOISE_SAMPLES = { least: 16, most: 256 };
/** The median second difference of white noise is 1.65 σ, so this allows over 6 σ. */
const NOISE_FACTOR = 4;
const SHARE_OF_RANGE = 0.1;

/** What one pass learns of an element. */
class Extent {
  least = Infinity;
  most = -Infinity;
  largestStep = 0;
  deviation: Deviation | undefined;
  #bends: number[] = [];
  #previous = [NaN, NaN];

  get noise(): number {
    const bends = this.#bends.toSorted((x, y) => x - y);
    return bends.length < NOISE_SAMPLES.least ? 0 : NOISE_FACTOR * (bends[bends.length >> 1] ?? 0);
  }

  add(value: number): void {
    [this.least, this.most] = [Math.min(this.least, value), Math.max(this.most, value)];
    const [before = NaN, last = NaN] = this.#previous;
    this.largestStep = Math.max(this.largestStep, Math.abs(value - last) || 0);
    if (!Number.isNaN(before) && this.#bends.length < NOISE_SAMPLES.most)
      this.#bends.push(Math.abs(value - 2 * last + before));
    this.#previous = [last, value];
  }
}

/** The sample nearest in value, unless the curve passes through `value` somewhere in the window. */
function nearestOutside(window: Point[], element: number, value: number): Point | undefined {
  let [nearest, nearestGap, side] = [undefined as Point | undefined, Infinity, 0];
  for (const point of window) {
    const gap = (point.values[element] ?? NaN) - value;
    if (gap === 0 || gap * side < 0) return undefined;
    if (Math.abs(gap) < nearestGap) [nearest, nearestGap, side] = [point, Math.abs(gap), Math.sign(gap)];
  }
  return nearest;
}

/** Holds each sample of `own` to what `other` does within `slackNs` of it. */
function* measure(own: Curve, other: Curve, slackNs: number): Generator<undefined, Extent[]> {
  const extents: Extent[] = [];
  const others = other.points()[Symbol.iterator]();
  const window: Point[] = [];
  let hasMore = true;
  for (const point of own.points()) {
    if (!point) yield;
    if (!point || point.atNs < 0) continue;
    if (point.atNs > own.lengthNs) break;
    // With one sample on each side, a slow channel's window is never empty.
    while (hasMore && (window.at(-1)?.atNs ?? -Infinity) < point.atNs + slackNs) {
      const next = others.next();
      hasMore = !next.done;
      if (next.done) break;
      if (next.value) window.push({ ...next.value, values: Array.from(next.value.values) });
      else yield;
    }
    while ((window[1]?.atNs ?? Infinity) <= point.atNs - slackNs) window.shift();
    for (let element = 0; element < point.values.length; element++) {
      const value = point.values[element] ?? NaN;
      if (Number.isNaN(value)) continue;
      const extent = (extents[element] ??= new Extent());
      extent.add(value);
      const nearest = nearestOutside(window, element, value);
      const theirs = nearest?.values[element] ?? value;
      const gap = Math.abs(theirs - value);
      if (nearest && gap > (extent.deviation?.gap ?? 0))
        extent.deviation = {
          element,
          gap,
          atNs: point.atNs,
          times: [point.timeNs, nearest.timeNs],
          values: [value, theirs],
        };
    }
  }
  return extents;
}

export interface Tolerances {
  /** How much earlier or later one curve may do what the other does. */
  slackNs: number;
  tolerance: number;
  /**
   * What a gap may be on top of the tolerance. `sampling` is the noise and one sample's change, and `likeness` the noise
   * and a tenth of the range that the element's vector covers.
   */
  allows: 'nothing' | 'sampling' | 'likeness';
  /** For each element, the vector that it belongs to. */
  vectors: string[];
}

/** The largest deviation that is beyond the leeway, if there is one. Memory depends on `slackNs`, and not on the length. */
export function* furthestApart(
  a: Curve,
  b: Curve,
  { slackNs, tolerance, allows, vectors }: Tolerances,
): Generator<undefined, Deviation | undefined> {
  const [inA, inB] = [yield* measure(a, b, slackNs), yield* measure(b, a, slackNs)];
  const ranges = new Map<string, number>();
  vectors.forEach((vector, at) => {
    const range = Math.max(
      0,
      ...[inA[at], inB[at]].map((extent) => (extent ? extent.most - extent.least : 0)),
    );
    ranges.set(vector, Math.max(ranges.get(vector) ?? 0, range));
  });
  const allowanceOf = ({ element }: Deviation) => {
    const [a, b] = [inA[element], inB[element]];
    const share = SHARE_OF_RANGE * (ranges.get(vectors[element] ?? '') ?? 0);
    const step = allows === 'sampling' ? Math.max(a?.largestStep ?? 0, b?.largestStep ?? 0) : Infinity;
    // The quieter run sets the noise, so that one which shakes is not excused by that.
    const noise = Math.min(a?.noise ?? 0, b?.noise ?? 0);
    return tolerance + (allows === 'nothing' ? 0 : noise + Math.min(share, step));
  };
  const swapped = ({ times: [bNs, aNs], values: [ofB, ofA], ...rest }: Deviation): Deviation => ({
    ...rest,
    times: [aNs, bNs],
    values: [ofA, ofB],
  });
  return [
    ...inA.flatMap(({ deviation }) => deviation ?? []),
    ...inB.flatMap(({ deviation }) => (deviation ? swapped(deviation) : [])),
  ]
    .filter((deviation) => exceeds(deviation.gap, allowanceOf(deviation)))
    .sort((x, y) => y.gap - x.gap)[0];
}
