// Scores the runs of many files, for the command, the API and the window alike.
import { declined, messageOf, ProblemError, type Problem } from '#shared/base/problem.ts';
import { parseExpression } from '#shared/expressions/parse.ts';
import { groupRuns, type Group, type GroupKey } from '#shared/runs/groups.ts';
import { compareWithBaseline, type BaselineComparison } from '#shared/runs/regression.ts';
import {
  isMetricName,
  metricNames,
  RUN_LIMITS,
  type FaultyFile,
  type FileScore,
  type Run,
  type Scoring,
} from '#shared/runs/run.ts';
import { inOneLine } from '#shared/runs/run-words.ts';
import type { FoundRecording } from '../../sources/file/find-recordings.ts';
import { shownAddress } from '../../system/file-address.ts';
import { RunWorkers, type WorkerTerms } from './run-workers.ts';

/** Throws, before any file is read, if a name or an expression is wrong in itself. */
export function checkScoring({ metrics, success }: Scoring): void {
  if (metrics.length > RUN_LIMITS.metrics)
    throw declined(`There are more than ${RUN_LIMITS.metrics} metrics`);
  const names = new Set<string>();
  for (const { name, expression } of metrics) {
    if (!isMetricName(name))
      throw declined(`“${name}” cannot be the name of a metric`, {
        advice: `Begin with a letter, and use up to ${RUN_LIMITS.nameCharacters} letters, digits and underscores.`,
      });
    // SQL does not tell a column's name from one in other case.
    if (names.has(name.toLowerCase())) throw declined(`Two metrics are named “${name}”`);
    names.add(name.toLowerCase());
    parseExpression(expression);
  }
  if (success !== undefined) parseExpression(success);
}

export type ScoredRecording = FoundRecording & { isGrowing?: boolean };

/** Gives each file's score as it comes, in any order. A file that cannot be read has one too. */
export function scoreFiles<File extends ScoredRecording>(
  workers: RunWorkers,
  files: File[],
  scoring: Scoring,
  onScore: (file: File, score: FileScore) => void,
): Promise<void> {
  const fail = (file: File, fault: string) => onScore(file, { runs: [], fault, units: [], attempts: [] });
  return workers.each(
    files,
    async (service, file) => {
      if (file.fault === undefined) onScore(file, await service.score(file.address, scoring, file.isGrowing));
      else fail(file, file.fault);
    },
    (file, error) => fail(file, error instanceof ProblemError ? inOneLine(error.problem) : messageOf(error)),
  );
}

export interface RunLibrary {
  /** By the id of each run that has any. */
  readTags(): Promise<Map<string, string[]>>;
  /** Leaves out a library's recordings that hold no run of their own. */
  select(found: FoundRecording[]): Promise<ScoredRecording[]>;
}

export interface RunsRequest extends Scoring {
  places: string[];
  baseline?: string[];
  by: GroupKey[];
  library: RunLibrary;
}

interface Scored {
  runs: Run[];
  groups: Group[];
  /** The files that could not be read at all, and those that lack records. */
  unreadable: FaultyFile[];
  damaged: FaultyFile[];
}

/** What `runs --json` prints. Programs rely on these keys. */
export interface RunsReport extends Scored {
  units: Record<string, string>;
  baseline?: BaselineComparison & Scored;
}

function gather(
  files: FoundRecording[],
  scores: Map<string, FileScore>,
  { by, metrics }: RunsRequest,
  tags: Map<string, string[]>,
): Scored {
  const scored: Scored = { runs: [], groups: [], unreadable: [], damaged: [] };
  for (const { address } of files) {
    const { runs = [], fault } = scores.get(address) ?? {};
    for (const run of runs) scored.runs.push(Object.assign(run, { tags: tags.get(run.id) ?? run.tags }));
    if (fault !== undefined)
      scored[runs.length > 0 ? 'damaged' : 'unreadable'].push({
        file: shownAddress(address),
        problem: fault,
      });
  }
  const names = metricNames(metrics, scored.runs);
  return { ...scored, groups: groupRuns(scored.runs, by, names).map(({ group }) => group) };
}

/** The expressions that no run could work out, as happens when a name is mistyped. */
function uselessExpressions(scores: FileScore[]): Map<string, Problem> {
  const [problems, useful] = [new Map<string, Problem>(), new Set<string>()];
  for (const { attempts } of scores)
    for (const [expression, result] of attempts)
      if (result === true) useful.add(expression);
      else if (!problems.has(expression)) problems.set(expression, result);
  return new Map([...problems].filter(([expression]) => !useful.has(expression)));
}

export async function requireRecordings(
  places: string[],
  signal: AbortSignal,
  library?: RunLibrary,
): Promise<ScoredRecording[]> {
  const { findRecordings } = await import('../../sources/file/find-recordings.ts');
  const all = await findRecordings(places, signal);
  const found = (await library?.select(all)) ?? all;
  if (found.length > 0) return found;
  throw declined(`There is no recording in ${places.map(shownAddress).join(' or ')}`, {
    detail:
      'In a folder or a bucket, the files that count end in .mcap, .jsonl or .ndjson, with or without .gz.',
  });
}

/** `useless` has the expressions that no run could work out. */
export async function scoreRuns(
  request: RunsRequest,
  terms: WorkerTerms,
  signal: AbortSignal,
  onProgress?: (share: number) => void,
): Promise<{ report: RunsReport; useless: Map<string, Problem> }> {
  const { places, baseline, metrics, success, library } = request;
  checkScoring(request);
  const workers = new RunWorkers(terms, signal);
  async function score() {
    const own = await requireRecordings(places, signal, library);
    const earlier = baseline ? await requireRecordings(baseline, signal, library) : [];
    const all = [...new Map([...own, ...earlier].map((file) => [file.address, file])).values()];
    const scores = new Map<string, FileScore>();
    const scored = scoreFiles(workers, all, { metrics, success }, ({ address }, score) => {
      scores.set(address, score);
      onProgress?.(scores.size / all.length);
    });
    const [tags] = await Promise.all([library.readTags(), scored]);
    const inOrder = all.flatMap(({ address }) => scores.get(address) ?? []);
    const now = gather(own, scores, request, tags);
    const report: RunsReport = { ...now, units: Object.fromEntries(inOrder.flatMap(({ units }) => units)) };
    if (baseline) {
      const before = gather(earlier, scores, request, tags);
      report.baseline = { ...compareWithBaseline(now.runs, before.runs), ...before };
    }
    return { report, useless: uselessExpressions(inOrder) };
  }
  return workers.closeAfter(score());
}
