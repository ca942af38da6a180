import { test } from '@playwright/test';

export function percentile(values, share) {
  if (values.length === 0) throw new Error('Nothing was measured');
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}
export const median = (values) => percentile(values, 0.5);

/** Runs each measurement in turn, `rounds` times, so that a noisy minute falls on all of them. Gives lists by name. */
export async function inTurns(rounds, measurements) {
  const results = Object.fromEntries(Object.keys(measurements).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++)
    for (const [name, measure] of Object.entries(measurements)) results[name].push(await measure());
  return results;
}

export const atMost = (ratio) => ({
  text: `≤ ${ratio}×`,
  isMet: (ours, baseline) => ours <= ratio * baseline,
});
export const atLeast = (ratio) => ({
  text: `≥ ${ratio}×`,
  isMet: (ours, baseline) => ours >= ratio * baseline,
});
export const under = (limit, unit = '') => ({
  text: `≤ ${limit} ${unit}`.trim(),
  isMet: (ours) => ours <= limit,
});

/** Adds a row to the run's table. A missed target is a result, and fails nothing. */
export function report(
  work,
  unit,
  ours,
  { baseline = undefined, against = undefined, target = undefined } = {},
) {
  const row = {
    work,
    unit,
    ours,
    baseline,
    against,
    target: target?.text,
    isMet: target?.isMet(ours, baseline),
  };
  test.info().annotations.push({ type: 'figure', description: JSON.stringify(row) });
}
