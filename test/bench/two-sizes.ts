// Times a table of work on a small input and on one ten times as large, in turns with a baseline.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DIST } from '../support/environment.ts';
import { inTurns, median, report } from './figures.ts';

/** The large input is long enough to be timed once. */
const ROUNDS = { small: 3, large: 1 };

export const builtApi = () => import(pathToFileURL(join(DIST, 'node/index.js')).href);

export async function timed(work) {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

/**
 * `works` and `bare` take one of the two `inputs`, and resolve with their milliseconds. Each work gets two rows, both
 * against `bare` on the same input. `what` names the small input.
 */
export async function atTwoSizes(works, { inputs, what, bare, against }) {
  const [small, large] = [{}, {}];
  for (const [medians, input, rounds] of [
    [small, inputs[0], ROUNDS.small],
    [large, inputs[1], ROUNDS.large],
  ]) {
    const turns = Object.entries({ ...works, bare }).map(([name, work]) => [name, () => work(input)]);
    for (const [name, times] of Object.entries(await inTurns(rounds, Object.fromEntries(turns))))
      medians[name] = median(times);
  }
  for (const name of Object.keys(works)) {
    report(`${name}: ${what}`, 'ms', small[name], { baseline: small.bare, against });
    const target = { text: '≤ 10× our 1×', isMet: (ours) => ours <= 10 * small[name] };
    report('… at 10×', 'ms', large[name], { baseline: large.bare, against: 'the same', target });
  }
}
