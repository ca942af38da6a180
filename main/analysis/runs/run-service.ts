// What a thread that reads runs does. It is cancelled by being ended.
import { noTrace, type RunOffers, type RunRef, type RunTrace, type Traced } from '#shared/api/runs.ts';
import { declined, ProblemError } from '#shared/base/problem.ts';
import type { Inspection, Typing } from '#shared/expressions/inspection.ts';
import type { Scoring } from '#shared/runs/run.ts';
import { TablesFault } from '../../recording/page-store.ts';
import { pacer, startTimeSlice } from '../../system/time-slice.ts';
import { deferred } from '../../system/waiting.ts';
import { findSession } from '../queries/one-session.ts';
import { withRecording, type Recording } from '../recording.ts';
import { fileRuns, type FileRun } from './file-runs.ts';
import { runEvaluator } from './run-evaluator.ts';
import { scoreFile } from './score-file.ts';

export type RunService = ReturnType<typeof createRunService>;

type Traces = typeof import('./trace-run.ts');

const GONE = declined('The file no longer has this run');

export function createRunService() {
  const { signal } = new AbortController();
  const read = <Result>(address: string, use: (recording: Recording) => Promise<Result>) =>
    withRecording(address, { usesTables: 'always' }, use);

  /** In the order of `refs`. A run that the file no longer has gives nothing. */
  function withRuns<Result>(
    address: string,
    refs: RunRef[],
    use: (run: FileRun, traces: Traces) => Promise<Result>,
  ) {
    return read(address, async ({ source }) => {
      const traces = await import('./trace-run.ts');
      const rows = refs.flatMap(({ session }) =>
        session === null ? [] : source.fold.sessions.countUpTo(findSession(source, session).openedNs) - 1,
      );
      const results: (Result | undefined)[] = refs.map(() => undefined);
      for await (const run of fileRuns(source, signal, [...new Set(rows)])) {
        const at = refs.findIndex(
          ({ session, episode }) => session === (run.ref ?? null) && episode === run.episode.number,
        );
        if (at >= 0) results[at] = await use(run, traces);
      }
      return results;
    });
  }

  let held: { key: string; found: Promise<{ run: FileRun; traces: Traces }>; release(): void } | undefined;
  /** Keeps a run open until another is asked for. */
  function hold(ref: RunRef) {
    const key = JSON.stringify(ref);
    if (held?.key === key) return held.found;
    held?.release();
    const [found, released] = [deferred<{ run: FileRun; traces: Traces }>(), deferred()];
    held = { key, found: found.promise, release: released.resolve };
    withRuns(ref.file, [ref], (run, traces) => {
      found.resolve({ run, traces });
      return released.promise;
    }).then(() => found.reject(GONE), found.reject);
    return held.found;
  }

  return {
    score: (address: string, scoring: Scoring, isGrowing = false) =>
      read(address, (recording) => scoreFile(recording, scoring, isGrowing, signal)),

    async trace(address: string, refs: RunRef[], traced: Traced): Promise<RunTrace[]> {
      const found = await withRuns(address, refs, (run, { traceRun }) =>
        traceRun(run, traced, pacer(signal)).catch((error: unknown) => {
          if (error instanceof ProblemError && !(error instanceof TablesFault)) return noTrace(error.problem);
          throw error;
        }),
      );
      return found.map((trace) => trace ?? noTrace(GONE.problem));
    },

    async offers(ref: RunRef): Promise<RunOffers> {
      const { run, traces } = await hold(ref);
      return traces.runOffers(run, pacer(signal));
    },

    async inspect(ref: RunRef, typing: Typing): Promise<Inspection> {
      const { inspect } = await import('#shared/expressions/inspection.ts');
      return inspect(runEvaluator((await hold(ref)).run), typing, startTimeSlice());
    },
  };
}
