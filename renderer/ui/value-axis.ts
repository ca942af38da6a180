// uPlot steps an axis in decimal digits, and loops for ever or draws nothing once a double has too few of them.
import { formatNumber } from '#shared/base/format.ts';

const LARGEST_PLAIN = 1e7;
const SMALLEST_PLAIN = 1e-6;
/** Values that differ by less than this share of their size are drawn as a constant. */
const LEAST_RELATIVE_SPAN = 1e-11;

/** The power of ten that an axis counts in, so that what it is given is of an ordinary size. */
export function axisExponent(series: Iterable<number>[]): number {
  let largest = 0;
  for (const values of series)
    for (const value of values) if (Math.abs(value) > largest) largest = Math.abs(value);
  const isPlain = largest === 0 || (largest >= SMALLEST_PLAIN && largest < LARGEST_PLAIN);
  return isPlain ? 0 : Math.max(-300, Math.floor(Math.log10(largest)));
}

/** A constant signal gets a range around its value, and none at all gets one around zero. */
export function constantRange(min: number | null, max: number | null): [number, number] | undefined {
  if (min === null || max === null) return [-1, 1];
  return max - min <= Math.abs(max) * LEAST_RELATIVE_SPAN ? [min - 1, max + 1] : undefined;
}

export const axisLabel = (value: number, exponent: number) =>
  exponent === 0 || value === 0 ? formatNumber(value) : `${formatNumber(value)}e${exponent}`;
