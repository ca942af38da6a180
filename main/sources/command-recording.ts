import type { Moment } from '#shared/model/moment.ts';
import { describeDroppedMessages, Recorder, type RecordingPlace, type RecordStore } from './recorder.ts';
import { type Problem, ProblemError, toProblem } from '#shared/base/problem.ts';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { studioHome } from '../system/home.ts';
import { describeDrop } from '#shared/model/losses.ts';
import { sleep, systemClock } from '../system/timing.ts';

const DISK_CHECK_MS = 1000;

const onDrop = () => console.error('The disk cannot keep up, so frames are being left out of the recording.');

export type CommandRecording = Awaited<ReturnType<typeof startRecording>>;

/** Records one link of a command. `stop` ends the data worker, which is this recording's own. */
export async function startRecording(
  data: { service: RecordStore; stop(): Promise<unknown> },
  place: RecordingPlace,
  token: string | undefined,
  refused: Pick<Problem, 'title' | 'advice'>,
) {
  const id = randomUUID();
  const recorder = new Recorder({ id, service: data.service, place, onDrop });
  recorder.redactor.protect(token);

  const refusal = await recorder.created.catch(toProblem);
  if (refusal) {
    await data.stop();
    throw new ProblemError({ kind: 'invalid-input', ...refused, detail: refusal.detail });
  }
  return {
    /** The file, or the folder of its segments. */
    place: place === 'library' ? join(studioHome(), 'recordings', id) : place.file,
    record: recorder.record,
    room: recorder.room,
    redactor: recorder.redactor,
    query: recorder.query.bind(recorder),
    /** Resolves with why the file is no longer being written, or with nothing once `signal` aborts. */
    async failed(signal: AbortSignal): Promise<Problem | undefined> {
      while (await sleep(systemClock, DISK_CHECK_MS, signal)) {
        // If the recording was closed meanwhile, `close` says how that went.
        const moment = (await recorder.query('moment', {}, 'live').catch(() => undefined)) as
          | Moment
          | undefined;
        if (moment?.storeProblem) return moment.storeProblem;
      }
      return undefined;
    },
    /** Throws if the file lacks anything that was recorded. */
    close: async (): Promise<void> => {
      const problem = await recorder.close().finally(() => data.stop());
      if (problem) throw new ProblemError(problem);
      const { dropped, droppedMessages } = recorder;
      const losses = [
        dropped.frames > 0 ? describeDrop(dropped) : [],
        droppedMessages.count > 0 ? describeDroppedMessages(droppedMessages) : [],
      ].flat();
      if (losses.length > 0)
        throw new ProblemError({
          kind: 'internal',
          title: 'The recording is not complete',
          detail: losses.join(' '),
          advice: 'The rest of it can be read. Record to a faster disk, or subscribe to less.',
        });
    },
  };
}
