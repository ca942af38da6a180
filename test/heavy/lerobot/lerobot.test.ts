import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet';
import { expect, onTestFinished, test } from 'vitest';
import { lerobotPeer, mujocoPeer } from '#test/support/environment.ts';
import { startGym } from '#test/support/gym.ts';
import { eventually, openLink } from '#test/support/links.ts';
import { DEADMAN, FAST, input, operatorOf } from '#test/support/operators.ts';
import { runStudio, runToEnd, scratchFolder } from '#test/support/processes.ts';
import { recordedSession } from '#test/support/recorded-session.ts';

const FPS = 20;
const TASK = 'Touch the red dot';
const STICKS = [
  [{ left_y: -0.6 }, { left_x: 0.7 }, { left_y: 0.5, left_x: -0.5 }],
  [{ left_x: -0.8 }, { left_y: 0.6 }, { left_y: -0.5, left_x: 0.4 }],
];

/** Drives Reacher with a scripted pad. Returns the recording, and each frame that was sent or came, with its time. */
async function demonstrate() {
  const bridge = await startGym(mujocoPeer('python'), 'Reacher-v5', [
    '--kwargs',
    '{"width": 128, "height": 96}',
  ]);
  onTestFinished(() => bridge.stop());
  const subscribe = ['observation', 'joints', 'camera'].map((channel) => ({ channel }));
  const watched = await openLink(bridge.url, { embodiments: ['agent'], subscribe });
  const [session, startMs, frames] = [recordedSession(), performance.now(), []];
  const record = (entry) => {
    session.timeNs = Math.max(session.timeNs, Math.round((performance.now() - startMs) * 1e6));
    const timeNs = session.add(entry);
    if (entry.kind === 'frame')
      frames.push({ timeNs, id: entry.frame.channel_id, bytes: Buffer.from(entry.frame.payload) });
  };
  watched.entries.forEach(record);
  watched.entries.push = record;
  const mark = (episode, what) =>
    record({ kind: 'studio', author: 'studio', event: 'episode', episode, mark: what });
  const { teleop, holdUntil } = operatorOf(watched, 'agent', 'drive');
  await eventually(() => expect(watched.link.controls().latest('camera')).toBeDefined());
  await holdUntil(input(), () => setTimeout(200));
  for (const [at, moves] of STICKS.entries()) {
    mark(at + 1, 'start');
    for (const sticks of moves) await holdUntil(input(sticks, [DEADMAN, FAST]), () => setTimeout(500));
    mark(at + 1, 'success');
  }
  const grants = session.query('moment').session.channels;
  await teleop.close();
  await watched.link.close();
  await session.close();
  const latest = (channel, byNs) => {
    const { channel_id } = grants.find((grant) => grant.channel === channel);
    return frames.findLast(({ id, timeNs }) => id === channel_id && timeNs <= byNs).bytes;
  };
  return { file: session.place.file, latest };
}

test('episodes that a pad drove in MuJoCo load in LeRobot as they were recorded, and train', async () => {
  const [{ file, latest }, folder] = [await demonstrate(), scratchFolder()];
  const out = join(folder, 'dataset');
  const { stderr } = await runStudio([
    'export',
    file,
    '--format',
    'lerobot',
    '--out',
    out,
    '--fps',
    String(FPS),
    '--task',
    TASK,
  ]);
  expect(stderr).toContain('Wrote 2 episodes');
  const episodes = await parquetReadObjects({
    file: await asyncBufferFromFile(join(out, 'meta/episodes/chunk-000/file-000.parquet')),
  });
  const expected = episodes.flatMap((episode, episode_index) =>
    Array.from({ length: Number(episode.length) }, (_, frame) => {
      const timeNs = Math.round(episode['awp/from_s'] * 1e9) + (frame * 1e9) / FPS;
      const [{ observation }, joints, { action }] = ['observation', 'joints', 'action'].map((channel) =>
        JSON.parse(latest(channel, timeNs)),
      );
      const state = [...Object.values(joints).flat(), ...observation].map(Math.fround);
      const values = { action: action.map(Math.fround), 'observation.state': state };
      return {
        values: { ...values, episode_index, task: TASK, intervention: true },
        jpeg: latest('camera', timeNs),
      };
    }),
  );
  const jpegs = [...new Set(expected.map(({ jpeg }) => jpeg))];
  for (const [at, jpeg] of jpegs.entries()) writeFileSync(join(folder, `${at}.jpg`), jpeg);
  const pictures = join(folder, 'pictures.json');
  writeFileSync(
    pictures,
    JSON.stringify(expected.map(({ jpeg }) => join(folder, `${jpegs.indexOf(jpeg)}.jpg`))),
  );

  const env = { HF_HUB_OFFLINE: '1', HF_HOME: scratchFolder() };
  const trained = await runToEnd(
    lerobotPeer('python'),
    [join(import.meta.dirname, 'train.py'), out, pictures],
    env,
  );
  expect(trained.code, trained.stderr).toBe(0);
  const { length, frames, inputs, loss, moved } = JSON.parse(trained.stdout.trim().split('\n').at(-1));
  expect(length).toBeGreaterThanOrEqual(60);
  expect(frames).toMatchObject(expected.map(({ values }) => values));
  expect(new Set(frames.map(({ action }) => action.join())).size).toBeGreaterThanOrEqual(6);
  // H.264 loses a little. No other moment of the recording is a better match by more than that noise.
  for (const { distance, others } of frames) {
    expect(distance).toBeLessThan(3);
    expect(distance).toBeLessThan(Math.min(...others) + 0.05);
    expect(Math.max(...others)).toBeGreaterThan(distance + 0.1);
  }
  expect(inputs).toEqual(['observation.images.camera', 'observation.state']);
  expect(loss).toBeGreaterThan(0);
  expect(moved).toBeGreaterThan(0);
});
