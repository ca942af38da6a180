import { randomUUID } from 'node:crypto';
import { join, resolve } from 'node:path';
import type { Moment } from '#shared/api/queries.ts';
import { describeDrop } from '#shared/model/losses.ts';
import { ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import type { RecordingPlace } from './data/data-service.ts';
import { startDataWorker, type DataClient } from './data-client.ts';
import { studioHome } from '../system/home.ts';
import { followSettings, openLibrary } from './open-library.ts';
import { Recorder } from '../sources/recorder.ts';
import { SettingsStore } from './settings-store.ts';

const onDrop = () => console.error('The disk cannot keep up, so frames are being left out of the recording.');

export type CommandRecording = Awaited<ReturnType<typeof startRecording>>;

async function startRecording(
  data: DataClient,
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
    /** Why the file is no longer being written, if that is so. */
    problem: async () => ((await recorder.query('moment', {}, 'live')) as Moment).storeProblem,
    /** Throws if the file lacks anything that was recorded. */
    async close(): Promise<void> {
      const problem = await recorder.close().finally(() => data.stop());
      data.service.$close(new ProblemError({ kind: 'session-lost', title: 'The recording has ended' }));
      if (problem) throw new ProblemError(problem);
      if (recorder.dropped.frames > 0)
        throw new ProblemError({
          kind: 'internal',
          title: 'The recording is not complete',
          detail: describeDrop(recorder.dropped),
          advice: 'The rest of it can be read. Record to a faster disk, or subscribe to less.',
        });
    },
  };
}

/** Records a command's link into one new file, through the same recorder and store as a window's. */
export function recordToFile(path: string, dataWorker: URL, token: string | undefined) {
  const data = startDataWorker(dataWorker);
  void data.service.keepIndexes(studioHome());
  return startRecording(data, { file: resolve(path) }, token, {
    title: `Cannot record to ${path}`,
    advice: 'Name a new file in a folder that you can write to; a recording is never overwritten.',
  });
}

/** The same into the flight recorder, under the budget that the user has set. */
export async function recordToLibrary(dataWorker: URL, token: string | undefined) {
  const [data, home] = [startDataWorker(dataWorker), studioHome()];
  const settings = await SettingsStore.open(join(home, 'settings.json'));
  // A library that cannot be tidied fails the recording too, which is reported.
  await openLibrary(home, settings, data).catch(() => undefined);
  const ended = new AbortController();
  followSettings(settings, data, ended.signal);
  const stop = () => data.stop().finally(() => ended.abort());
  return startRecording({ ...data, stop }, 'library', token, {
    title: `Cannot record in ${home}`,
    advice: 'Set AWP_STUDIO_HOME to a folder that you can write to.',
  });
}
