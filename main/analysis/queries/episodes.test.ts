import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from '#test/support/environment.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { dataService } from '#test/support/recorded-session.ts';
import { reachingAgent, textTask } from '#test/support/scored-runs.ts';
import { summarizeFile } from '../file-summary.ts';
import { withRecording } from '../recording.ts';

const sessionsOf = async (file) => (await withRecording(file, {}, summarizeFile)).sessions;

it('takes a session with no reset for one run, with its seed and its task', async () => {
  const agent = reachingAgent().open({ version: '2.1', seed: 7, task: 'Reach' });
  agent.move([0.5]);
  expect(await sessionsOf(await agent.close())).toMatchObject([
    { agent: 'reacher', agent_version: '2.1', seed: 7, task: 'Reach', runs: [{ episode: 1, seed: 7 }] },
  ]);
});

it('begins a run at each reset, and counts no idle stretch but one with a seed', async () => {
  const agent = reachingAgent().open({ seed: 3 });
  agent.reset().move([0.5]);
  agent.talk.call('task.update', { task: textTask('Second') }, { result: {} });
  agent.reset(8).move([0.4]);
  agent.reset().move([0.3]);
  agent.reset(9).reset();
  const [{ runs }] = await sessionsOf(await agent.close());
  expect(runs.map(({ seed, task }) => [seed, task])).toEqual([
    [3, null],
    [8, 'Second'],
    [null, 'Second'],
    [9, 'Second'],
  ]);
});

it('ends a run after the frames of the step at which a Gymnasium episode ends', async () => {
  const agent = reachingAgent().open();
  const [, lastNs] = agent.reset(1).move([0.5, 0.1], { endsEpisode: true });
  agent.move([1, 0.2], { endsEpisode: true });
  agent.reset(2).move([0.3]);
  const [{ runs }] = await sessionsOf(await agent.close());
  expect(runs.map(({ seed }) => seed)).toEqual([1, null, 2]);
  expect(runs[0].to_s).toBe(lastNs / 1e9);
});

it('gives each of two sessions that run at once its own version and resets', async () => {
  const agent = reachingAgent().open({ session: 'a', version: '1' });
  agent.talk.connection = 2;
  agent.open({ session: 'b', version: '2' }).reset(5).move([0.5]);
  agent.reset(6).leave();
  agent.talk.connection = 1;
  const sessions = await sessionsOf(await agent.close());
  expect(sessions.map(({ agent_version, runs }) => [agent_version, runs.map(({ seed }) => seed)])).toEqual([
    ['1', [null]],
    ['2', [5, 6]],
  ]);
});

it('reads the version from a released recording', async () => {
  for (const name of ['recording-v1.mcap', 'recording-v2.mcap'])
    expect(await sessionsOf(join(ROOT, 'test/formats', name))).toMatchObject([{ agent_version: '0.1.0' }]);
});

it('lists the versions, the seeds and the task of a recording in the library', async () => {
  const service = dataService();
  await service.openLibrary(scratchFolder());
  const agent = reachingAgent({ service, place: 'library' });
  agent.open({ session: 'a', version: '1.0', seed: 4 }).leave();
  agent.open({ session: 'b', version: '1.1', task: 'Reach' }).reset(19).move([0.5]);
  await agent.close();
  expect((await service.library()).entries).toMatchObject([
    { runs: { versions: ['1.0', '1.1'], seeds: { least: 4, most: 19 }, task: 'Reach' } },
  ]);
});
