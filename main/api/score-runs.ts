import { declined, ProblemError } from '#shared/base/problem.ts';
import { DEFAULT_GROUPING, GROUP_KEYS, isGroupKey } from '#shared/runs/groups.ts';
import { scoreRuns } from '../analysis/runs/score-runs.ts';
import { runLibrary } from '../library/run-library.ts';
import { studioHome } from '../system/home.ts';
import type { ScoreOptions, Scores } from './types/index.ts';

function placesOf(given: string | string[]): string[] {
  const places = [given].flat();
  if (places.length > 0 && places.every((place) => typeof place === 'string')) return places;
  throw declined('Runs are named by a path or a URL, or by a list of those');
}

export async function scoreRunsForApi(
  paths: string | string[],
  options: ScoreOptions,
  entry: URL,
): Promise<Scores> {
  const {
    metrics = {},
    success,
    by = DEFAULT_GROUPING,
    baseline,
    signal = new AbortController().signal,
  } = options;
  if (!Array.isArray(by) || !by.every(isGroupKey))
    throw declined(`\`by\` is a list of ${Object.keys(GROUP_KEYS).join(', ')}`);
  if (![...Object.values(metrics), success ?? ''].every((text) => typeof text === 'string'))
    throw declined('Each metric, and the success condition, is an expression in a string');
  const request = {
    ...{
      places: placesOf(paths),
      baseline: baseline === undefined ? undefined : placesOf(baseline),
      success,
      by,
    },
    metrics: Object.entries(metrics).map(([name, expression]) => ({ name, expression })),
    library: runLibrary(studioHome()),
  };
  const { report, useless } = await scoreRuns(request, { entry }, signal);
  const [problem] = useless.values();
  if (problem) throw new ProblemError(problem);
  return report;
}
