import { join, resolve } from 'node:path';
import { worldKey } from '#shared/api/preferences.ts';
import type { QueryResult } from '#shared/api/queries.ts';
import { formatProblem } from '#shared/base/problem.ts';
import { bindingsEntry, modelsEntry } from '../recording/carried-robots.ts';
import { startRecording, type CommandRecording } from '../sources/command-recording.ts';
import { DataClient } from './data/data-client.ts';
import { studioHome } from '../system/home.ts';
import { followSettings, openLibrary } from './features/library.ts';
import { SettingsStore } from './core/settings-store.ts';

function startData(dataWorker: URL, home: string): DataClient {
  const data = new DataClient(dataWorker, home);
  data.live.start();
  data.events.on('onStall', () => {
    const { stall } = data.live;
    console.error(stall ? formatProblem(stall) : 'Recording goes on.');
  });
  return data;
}

/** Ends the recording with the robots that the user has bound to its world, as a window's would have them. */
function withRobots(recording: CommandRecording, home: string): CommandRecording {
  async function addRobots(): Promise<void> {
    const world = (await recording.query('manifest', {}, 'live')) as QueryResult<'manifest'>;
    const settings = await SettingsStore.peek(join(home, 'settings.json'));
    const robots = world && settings?.preferences[worldKey(world.manifest)]?.robots;
    if (!robots?.length) return;
    recording.record(await modelsEntry(robots, home));
    recording.record(bindingsEntry(robots));
  }
  // What keeps the robots out, such as a store that has failed, is for `close` to tell.
  return { ...recording, close: () => addRobots().then(recording.close, recording.close) };
}

/** Records a command's link into one new file, through the same recorder and store as a window's. */
export async function recordToFile(path: string, dataWorker: URL, token: string | undefined) {
  const home = studioHome();
  const data = startData(dataWorker, home);
  const recording = await startRecording(
    { service: data, stop: () => data.stop() },
    { file: resolve(path) },
    token,
    {
      title: `Cannot record to ${path}`,
      advice: 'Name a new file in a folder that you can write to; a recording is never overwritten.',
    },
  );
  return withRobots(recording, home);
}

/** The same into the flight recorder, under the budget that the user has set. */
export async function recordToLibrary(dataWorker: URL, token: string | undefined) {
  const home = studioHome();
  const data = startData(dataWorker, home);
  const { service } = data.live;
  const settings = await SettingsStore.open(join(home, 'settings.json'));
  // A library that cannot be tidied fails the recording too, which is reported.
  openLibrary(home, settings, service).catch(() => undefined);
  const ended = new AbortController();
  followSettings(settings, (bytes) => service.setBudget(bytes), ended.signal);
  const stop = () => data.stop().finally(() => ended.abort());
  const recording = await startRecording({ service: data, stop }, 'library', token, {
    title: `Cannot record in ${home}`,
    advice: 'Set AWP_STUDIO_HOME to a folder that you can write to.',
  });
  return withRobots(recording, home);
}
