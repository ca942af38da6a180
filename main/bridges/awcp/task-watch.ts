// Waits for an executor's result. Its stream may drop, and its reference implementation can also go quiet for good.
import { setTimeout } from 'node:timers/promises';
import type { ReviewProgress } from '#shared/api/review.ts';
import { clamp } from '#shared/base/clamp.ts';
import { declined, toProblem } from '#shared/base/problem.ts';
import { HttpRefusal, type Executor } from './executor.ts';
import { executorFailure, type TaskEvent } from './messages.ts';

export const POLLING = { besideStreamMs: 15_000, aloneMs: 1000 };

export interface Finished {
  summary: string | undefined;
  snapshotBase64: string | undefined;
}

type OnProgress = (progress: ReviewProgress) => void;

/** AWCP gives progress no unit. */
const shareOf = (progress: number) => clamp(progress > 1 ? progress / 100 : progress, 0, 1);

/** Resolves with nothing if the stream ends without the result, which must then be asked for. */
export async function followStream(
  events: AsyncIterable<TaskEvent> | undefined,
  onProgress: OnProgress,
): Promise<Finished | undefined> {
  let snapshot: Extract<TaskEvent, { type: 'snapshot' }> | undefined;
  let last: TaskEvent | undefined;
  try {
    for await (last of events ?? []) {
      if (last.type === 'done' || last.type === 'error') break;
      if (last.type === 'snapshot') {
        if (last.recommended || !snapshot?.recommended) snapshot = last;
      } else {
        const { message = 'The executor is working.', progress } = last;
        onProgress({ message, share: progress === undefined ? undefined : shareOf(progress) });
      }
    }
  } catch {
    // It was cut, which is as if it had ended.
  }
  if (last?.type === 'error') throw executorFailure(last);
  if (last?.type !== 'done')
    onProgress({ message: 'The executor’s stream has dropped. The studio asks for the result instead.' });
  else if (snapshot && (last.recommendedSnapshotId ?? snapshot.snapshotId) === snapshot.snapshotId)
    return { summary: last.summary, snapshotBase64: snapshot.snapshotBase64 };
  return undefined;
}

/** An executor that cannot be reached may come back, so only what it says ends the waiting. */
export async function pollResult(
  executor: Executor,
  periodMs: number,
  signal: AbortSignal,
  onProgress: OnProgress,
): Promise<Finished> {
  for (;;) {
    await setTimeout(periodMs, undefined, { signal });
    const result = await executor.result(signal).catch((error: unknown) => {
      if (error instanceof HttpRefusal && error.status === 404)
        throw declined('The executor no longer knows this review', {
          detail: 'It may have been restarted.',
          advice: 'Send it again.',
        });
      const { kind, title } = toProblem(error);
      if (kind === 'invalid-input') throw error;
      onProgress({ message: `${title}. The studio asks again until the lease ends.` });
      return undefined;
    });
    if (!result || result.status === 'running') continue;
    const { status, summary, snapshotBase64, error, reason } = result;
    if (status === 'completed') return { summary, snapshotBase64 };
    throw executorFailure(typeof error === 'object' ? error : { message: error ?? reason });
  }
}
