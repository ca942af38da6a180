import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import type { Moment } from '#shared/api/queries.ts';
import { ProblemError } from '#shared/problem.ts';
import { startDataWorker } from './data-client.ts';
import { studioHome } from './home.ts';
import { Recorder } from './recorder.ts';

/** Records a command's link into one new file, through the same recorder and store as a window's. */
export async function recordToFile(path: string, dataWorker: URL, token: string | undefined) {
  const data = startDataWorker(dataWorker);
  void data.service.keepIndexes(studioHome());
  const recorder = new Recorder({ id: randomUUID(), service: data.service, place: { file: resolve(path) } });
  recorder.redactor.protect(token);

  const refusal = await recorder.created;
  if (refusal) {
    await data.stop();
    const advice = 'Name a new file in a folder that you can write to; a recording is never overwritten.';
    throw new ProblemError({
      kind: 'invalid-input',
      title: `Cannot record to ${path}`,
      detail: refusal.detail,
      advice,
    });
  }
  return {
    record: recorder.record,
    room: recorder.room,
    redactor: recorder.redactor,
    /** Why the file is no longer being written, if that is so. */
    problem: async () => ((await recorder.query('moment', {}, 'live')) as Moment).storeProblem,
    /** Throws if the file lacks anything that was recorded. */
    async close(): Promise<void> {
      const problem = await recorder.close();
      await data.stop();
      if (problem) throw new ProblemError(problem);
    },
  };
}
