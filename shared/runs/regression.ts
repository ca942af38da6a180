// Whether success has fallen from a baseline by more than chance explains.
import { realRuns, successRateOf, type SuccessRate } from './groups.ts';
import type { Run } from './run.ts';
import { chanceOfFall, type Tally } from './statistics.ts';

/** A fall is a regression if chance would give it this seldom. */
const SIGNIFICANCE = 0.05;

type Compared = Pick<Run, 'world' | 'task' | 'seed' | 'success' | 'outcome'>;

export interface ChangedSeed extends Pick<Run, 'world' | 'task'> {
  seed: number;
  change: 'worse' | 'better';
  before: Tally;
  now: Tally;
}

export interface BaselineComparison {
  regressed: boolean;
  /** One-sided and exact. */
  p_value: number;
  before: SuccessRate;
  now: SuccessRate;
  /** How many seeds both have run, in the same world and with the same task. */
  paired_seeds: number;
  /** How many of the runs now have nothing in the baseline to be held to. */
  unmatched_runs: number;
  changed_seeds: ChangedSeed[];
  /** Those of the baseline that have no run now, where others do. */
  missing_seeds: number[];
}

const emptyStratum = () => ({ now: { runs: 0, successes: 0 }, before: { runs: 0, successes: 0 } });

/**
 * Runs of one seed are held only to each other, which shows a smaller fall. All the others are one pool. A run that was
 * not judged never hides a fall: now it is no pass, and in the baseline it is left out.
 */
export function compareWithBaseline(runs: Compared[], baseline: Compared[]): BaselineComparison {
  const [now, before] = [realRuns(runs), baseline.filter(({ success }) => success !== null)];
  const keyOf = ({ world, task, seed }: Compared) => JSON.stringify([world, task, seed]);
  const seededKeys = (side: Compared[]) => new Set(side.filter(({ seed }) => seed !== null).map(keyOf));
  const [nowKeys, beforeKeys] = [seededKeys(now), seededKeys(before)];
  const pool = emptyStratum();
  const paired = new Map<string, typeof pool & { run: Compared }>();
  for (const [side, each] of [['now', now] as const, ['before', before] as const])
    for (const run of each) {
      const key = keyOf(run);
      if (nowKeys.has(key) && beforeKeys.has(key) && !paired.has(key))
        paired.set(key, { ...emptyStratum(), run });
      const tally = (paired.get(key) ?? pool)[side];
      tally.runs += 1;
      tally.successes += Number(run.success === true);
    }
  const changed = [...paired.values()].flatMap(
    ({ run: { world, task, seed }, ...tallies }): ChangedSeed[] => {
      const gain = tallies.now.successes * tallies.before.runs - tallies.before.successes * tallies.now.runs;
      return gain === 0 || seed === null
        ? []
        : [{ seed, world, task, change: gain < 0 ? 'worse' : 'better', ...tallies }];
    },
  );
  const missing = before.flatMap((run) =>
    nowKeys.has(keyOf(run)) || paired.size === 0 ? [] : (run.seed ?? []),
  );
  const p_value = chanceOfFall([pool, ...paired.values()]);
  return {
    regressed: p_value <= SIGNIFICANCE + Number.EPSILON,
    p_value,
    before: successRateOf(before),
    now: successRateOf(now),
    paired_seeds: paired.size,
    unmatched_runs: pool.before.runs === 0 ? pool.now.runs : 0,
    changed_seeds: changed.sort((a, b) => a.seed - b.seed),
    missing_seeds: [...new Set(missing)].sort((a, b) => a - b),
  };
}
