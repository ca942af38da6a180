import { percentile } from '../expressions/aggregates.ts';

/** The normal quantile of a two-sided 95% interval. */
const Z = 1.959963984540054;

/** Wilson's 95% interval for a rate, which unlike the usual one holds at 0 of n and n of n. */
export function wilsonInterval(successes: number, count: number): [low: number, high: number] {
  if (count === 0) return [0, 1];
  const centre = (successes + Z ** 2 / 2) / (count + Z ** 2);
  const reach = (Z / (count + Z ** 2)) * Math.sqrt((successes * (count - successes)) / count + Z ** 2 / 4);
  return [successes === 0 ? 0 : centre - reach, successes === count ? 1 : centre + reach];
}

export interface Spread {
  /** How many runs have a value. */
  count: number;
  mean: number;
  /** The sample standard deviation, which one value does not have. */
  sd: number | null;
  min: number;
  q1: number;
  median: number;
  q3: number;
  max: number;
}

export function spreadOf(values: number[]): Spread | null {
  const count = values.length;
  if (count === 0) return null;
  const sorted = Float64Array.from(values).sort();
  const mean = sorted.reduce((sum, value) => sum + value, 0) / count;
  const squares = sorted.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  const at = (share: number) => percentile(sorted, share);
  const sd = count > 1 ? Math.sqrt(squares / (count - 1)) : null;
  return { count, mean, sd, min: at(0), q1: at(0.25), median: at(0.5), q3: at(0.75), max: at(1) };
}

export interface Tally {
  runs: number;
  successes: number;
}

/** The chance of each count, from `least` on. */
interface Chances {
  least: number;
  of: number[];
}

/** Chances below this share of the largest are left out, which keeps the work small for many runs. */
const NEGLIGIBLE = 1e-40;

/** How many of all the successes would fall to `now`, if they fell at random: the hypergeometric distribution. */
function chancesOf(now: Tally, before: Tally): Chances {
  const successes = now.successes + before.successes;
  const [least, most] = [Math.max(0, successes - before.runs), Math.min(now.runs, successes)];
  const logs = [0];
  for (let count = least; count < most; count++) {
    const ratio =
      ((now.runs - count) * (successes - count)) / ((count + 1) * (before.runs - successes + count + 1));
    logs.push((logs.at(-1) ?? 0) + Math.log(ratio));
  }
  const top = logs.reduce((a, b) => Math.max(a, b));
  const weights = logs.map((log) => Math.exp(log - top));
  const total = weights.reduce((a, b) => a + b);
  return trimmed({ least, of: weights.map((weight) => weight / total) });
}

function trimmed({ least, of }: Chances): Chances {
  const matters = (chance: number) => chance > NEGLIGIBLE;
  const first = of.findIndex(matters);
  return { least: least + first, of: of.slice(first, of.findLastIndex(matters) + 1) };
}

function added(a: Chances, b: Chances): Chances {
  const of = Array.from({ length: a.of.length + b.of.length - 1 }, () => 0);
  for (let i = 0; i < a.of.length; i++)
    for (let j = 0; j < b.of.length; j++) of[i + j] = (of[i + j] ?? 0) + (a.of[i] ?? 0) * (b.of[j] ?? 0);
  return trimmed({ least: a.least + b.least, of });
}

/** In halves, so that most sums are of short lists. */
function sumOf(all: Chances[]): Chances {
  if (all.length <= 1) return all[0] ?? { least: 0, of: [1] };
  const half = all.length >> 1;
  return added(sumOf(all.slice(0, half)), sumOf(all.slice(half)));
}

/**
 * The chance of so few successes now or fewer, if nothing had changed: the one-sided exact test over strata. With one
 * stratum it is Fisher's test, and with a pair of runs in each it is McNemar's.
 */
export function chanceOfFall(strata: { now: Tally; before: Tally }[]): number {
  const { least, of } = sumOf(strata.map(({ now, before }) => chancesOf(now, before)));
  const seen = strata.reduce((sum, { now }) => sum + now.successes, 0);
  if (seen >= least + of.length - 1) return 1;
  return Math.min(
    1,
    of.slice(0, Math.max(0, seen - least + 1)).reduce((a, b) => a + b, 0),
  );
}
