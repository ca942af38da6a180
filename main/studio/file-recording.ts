import { join, resolve } from 'node:path';
import { ProblemError } from '#shared/base/problem.ts';
import { startRecording } from '../sources/command-recording.ts';
import { type DataClient, startDataWorker } from './data/data-client.ts';
import { studioHome } from '../system/home.ts';
import { followSettings, openLibrary } from './features/library.ts';
import { SettingsStore } from './core/settings-store.ts';

/** Once the worker has stopped, queries are refused and not left waiting. */
const endingWith = (data: DataClient, ended?: AbortController) => ({
  service: data.service,
  stop: () =>
    data.stop().finally(() => {
      ended?.abort();
      data.service.$close(new ProblemError({ kind: 'session-lost', title: 'The recording has ended' }));
    }),
});

/** Records a command's link into one new file, through the same recorder and store as a window's. */
export function recordToFile(path: string, dataWorker: URL, token: string | undefined) {
  const data = startDataWorker(dataWorker);
  return startRecording(endingWith(data), { file: resolve(path) }, token, {
    title: `Cannot record to ${path}`,
    advice: 'Name a new file in a folder that you can write to; a recording is never overwritten.',
  });
}

/** The same into the flight recorder, under the budget that the user has set. */
export async function recordToLibrary(dataWorker: URL, token: string | undefined) {
  const [data, home] = [startDataWorker(dataWorker), studioHome()];
  const settings = await SettingsStore.open(join(home, 'settings.json'));
  // A library that cannot be tidied fails the recording too, which is reported.
  openLibrary(home, settings, data).catch(() => undefined);
  const ended = new AbortController();
  followSettings(settings, data, ended.signal);
  return startRecording(endingWith(data, ended), 'library', token, {
    title: `Cannot record in ${home}`,
    advice: 'Set AWP_STUDIO_HOME to a folder that you can write to.',
  });
}
