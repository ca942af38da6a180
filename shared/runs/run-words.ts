// What the terminal, JUnit and the window all say of runs.
import { formatCount, formatNumber } from '../base/format.ts';
import type { Problem } from '../base/problem.ts';
import type { SuccessRate } from './groups.ts';
import type { BaselineComparison, ChangedSeed } from './regression.ts';
import type { MetricValue, Run, RunOutcome } from './run.ts';

const LISTED_SEEDS = 200;

export const OUTCOME_WORDS: Record<RunOutcome, string> = {
  completed: 'completed',
  failed: 'action failed',
  e_stop: 'e-stop',
  lost: 'session lost',
  unfinished: 'unfinished',
  shadow: 'shadow',
  unknown: 'unknown',
};

export const verdictOf = ({ success }: Pick<Run, 'success'>) =>
  success === null ? 'not judged' : success ? 'pass' : 'fail';

/** Only none and all are 0% and 100%. */
export const formatPercent = (share: number) =>
  `${share > 0 && share < 1 ? Math.min(99, Math.max(1, Math.round(100 * share))) : 100 * share}%`;

export const formatInterval = ({ success_interval: [low, high] }: SuccessRate) =>
  `${formatPercent(low).slice(0, -1)}–${formatPercent(high)}`;

export const formatChance = (chance: number) =>
  chance < 0.001 ? 'p < 0.001' : `p = ${Number(chance.toPrecision(2))}`;

export function formatMetric(value: MetricValue | undefined): string {
  if (Array.isArray(value)) return `[${value.map(formatMetric).join(', ')}]`;
  return typeof value === 'number' ? formatNumber(value) : String(value ?? '–');
}

function listSeeds(seeds: number[]): string {
  const more = seeds.length - LISTED_SEEDS;
  return seeds.slice(0, LISTED_SEEDS).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** The verdict, and then a sentence for each kind of seed that changed. */
export function describeComparison(comparison: BaselineComparison): [verdict: string, ...seeds: string[]] {
  const { regressed, p_value, before, now, changed_seeds, missing_seeds, unmatched_runs } = comparison;
  if (before.runs === 0) return ['No run of the baseline could be judged.'];
  const rates = `from ${before.successes} of ${before.runs} to ${now.successes} of ${now.runs}`;
  const hasFallen = regressed || now.success_rate < before.success_rate;
  const verdict = hasFallen
    ? `Success fell ${rates}, which chance ${regressed ? 'does not explain' : 'could explain'} (${formatChance(p_value)}).`
    : `Success did not fall: ${rates}.`;
  const seeds = (change: ChangedSeed['change']) => [
    ...new Set(changed_seeds.filter((each) => each.change === change).map(({ seed }) => seed)),
  ];
  const lists = [
    ['Seeds that got worse', seeds('worse')],
    ['Seeds that got better', seeds('better')],
    ['Seeds of the baseline that were not run', missing_seeds],
  ] as const;
  const unmatched = `Left out of the test, since the baseline lacks their seeds: ${formatCount(unmatched_runs, 'run')}.`;
  return [
    verdict,
    ...lists.flatMap(([what, all]) => (all.length > 0 ? `${what}: ${listSeeds(all)}.` : [])),
    ...(unmatched_runs > 0 ? [unmatched] : []),
  ];
}

export const inOneLine = ({ title, detail, advice }: Problem) =>
  [`${title}.`, detail, advice].filter(Boolean).join(' ');

/** What tells a run from the others of its file. */
export const runNameOf = ({ session, episode, seed }: Run) =>
  [session, `run ${episode}`, seed !== null && `seed ${seed}`].filter(Boolean).join(', ');
