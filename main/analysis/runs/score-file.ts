import { truncate } from '#shared/base/format.ts';
import { ExpressionError } from '#shared/expressions/error.ts';
import type { Evaluator, Result } from '#shared/expressions/evaluator.ts';
import { ALL_TIME, isDamage } from '#shared/model/losses.ts';
import { failuresOf } from '#shared/model/outcome.ts';
import { RUN_LIMITS, type FileScore, type Run, type Scoring } from '#shared/runs/run.ts';
import { inOneLine } from '#shared/runs/run-words.ts';
import { requireReadable } from '../../recording/disk-file.ts';
import { paced, pacer, type Pace } from '../../system/time-slice.ts';
import type { Recording } from '../recording.ts';
import { fileRuns, type FileRun } from './file-runs.ts';
import { runEvaluator } from './run-evaluator.ts';
import { runFacts, usageMetrics } from './run-facts.ts';

const NO_PAYLOADS = 'The log has only the hashes of its frames.';
const OF_A_SHADOW = 'It is a shadow run, so what the world did is not this agent’s doing.';

/** Scores the runs of one file. */
class FileScorer {
  readonly attempts = new Map<string, FileScore['attempts'][number][1]>();
  readonly units = new Map<string, string>();
  readonly #recording: Recording;
  readonly #scoring: Scoring;
  readonly #isGrowing: boolean;
  readonly #pace: Pace;

  constructor(recording: Recording, scoring: Scoring, isGrowing: boolean, signal: AbortSignal) {
    [this.#recording, this.#scoring, this.#isGrowing] = [recording, scoring, isGrowing];
    this.#pace = pacer(signal);
  }

  /** What is being recorded has no end yet, which is no fault. */
  lossIn(range = ALL_TIME): string | undefined {
    return this.#recording.source.fold.losses.within(range).find((loss) => !this.#isGrowing || isDamage(loss))
      ?.detail;
  }

  async score(run: FileRun): Promise<Run> {
    const { metrics, success: condition } = this.#scoring;
    const { id, ...facts } = runFacts(run, this.#recording.evidenceId);
    const problems: string[] = [];
    const evaluator = runEvaluator(run);
    const expressions = [...metrics.map(({ expression }) => expression), condition ?? []].flat();
    if (expressions.length > 1) for (const text of expressions) announce(evaluator, text);

    const results: [name: string, result: Result][] = [];
    for (const { name, expression } of metrics) {
      const result = await this.#evaluate(run, evaluator, expression, `The metric “${name}”`, problems);
      if (result.unit) this.units.set(name, result.unit);
      results.push([name, result]);
    }
    const verdict: Result =
      condition === undefined
        ? { value: facts.outcome === 'unknown' ? null : facts.outcome === 'completed' }
        : await this.#evaluate(run, evaluator, condition, 'The success condition', problems, 'condition');
    if (condition === undefined && verdict.value === null)
      problems.push('Another program’s file has no outcome, so it needs a success condition.');
    const isUnderWay = this.#isGrowing && run.session?.isOpen && run.outerRange.toNs >= run.whole.endNs;
    const whyNot = isUnderWay
      ? 'It is still being recorded.'
      : facts.outcome === 'shadow'
        ? OF_A_SHADOW
        : undefined;
    const doubt = whyNot ?? this.lossIn(run.outerRange);
    if (doubt !== undefined) problems.unshift(doubt);
    // A vector of conditions holds if each does.
    const parts = [verdict.value].flat();
    const success = doubt !== undefined || parts.includes(null) ? null : parts.every((part) => part === true);

    const moments = results.flatMap(([name, { momentNs }]) =>
      momentNs === undefined ? [] : [[name, momentNs / 1e9] as const],
    );
    const [failure] = success === true ? [] : failuresOf(run.source.fold, run.episode);
    const worstNs =
      success === false ? (verdict.momentNs ?? failure?.timeNs) : (failure?.timeNs ?? verdict.momentNs);
    return {
      ...{ id, file: this.#recording.path, ...facts, tags: [], success },
      metrics: {
        ...usageMetrics(run),
        ...Object.fromEntries(results.map(([name, { value }]) => [name, cellOf(value)])),
      },
      metric_times_s: Object.fromEntries(moments),
      worst_s: worstNs === undefined ? (moments[0]?.[1] ?? facts.to_s) : worstNs / 1e9,
      problems,
    };
  }

  async #evaluate(
    run: FileRun,
    evaluator: Evaluator,
    text: string,
    subject: string,
    problems: string[],
    type?: 'condition',
  ) {
    try {
      const result = await paced(evaluator.value(text, run.episode, type), this.#pace);
      this.attempts.set(text, true);
      if ([result.value].flat().includes(null)) problems.push(`${subject} has no value.`);
      return result;
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      const problem =
        error.isAbsent && run.source.lacksPayloads
          ? { ...error.problem, advice: NO_PAYLOADS }
          : error.problem;
      if (!this.attempts.has(text)) this.attempts.set(text, problem);
      problems.push(`${subject} has no value: ${inOneLine({ ...problem, detail: undefined })}`);
      return { value: null };
    }
  }
}

/** Expressions that are all described first share one reading of the frames. */
function announce(evaluator: Evaluator, text: string): void {
  try {
    evaluator.describe(text, {}, () => false);
  } catch (error) {
    // It is met again when the expression is evaluated.
    if (!(error instanceof ExpressionError)) throw error;
  }
}

const cellOf = (value: Result['value']) =>
  typeof value === 'string' ? truncate(value, RUN_LIMITS.textCharacters) : value;

export async function scoreFile(
  recording: Recording,
  scoring: Scoring,
  isGrowing: boolean,
  signal: AbortSignal,
): Promise<FileScore> {
  const [scorer, pace] = [new FileScorer(recording, scoring, isGrowing, signal), pacer(signal)];
  const runs: Run[] = [];
  for await (const run of fileRuns(recording.source, signal)) {
    runs.push(await scorer.score(run));
    if (pace.isDue()) await pace.rest();
  }
  await requireReadable(recording.source);
  const loss = scorer.lossIn();
  const isEmpty = runs.length === 0 && loss === undefined;
  return {
    runs,
    fault: isEmpty ? 'It holds no session.' : loss,
    isEmpty,
    units: [...scorer.units],
    attempts: [...scorer.attempts],
  };
}
