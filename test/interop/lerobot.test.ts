// The default run has no LeRobot, so Rerun's reader of its format and ffmpeg stand in. The heavy tier has LeRobot itself.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet';
import { expect, onTestFinished, test } from 'vitest';
import { demonstration, numberedJpeg, numberedRgb } from '../support/demonstrations.ts';
import { DIST, peer } from '../support/environment.ts';
import { fileCommand } from '../support/file-commands.ts';
import { plainRun, startGym } from '../support/gym.ts';
import { moveTo, simForTest } from '../support/links.ts';
import { runStudio, runToEnd, scratchFolder } from '../support/processes.ts';
import { numberedVideo, numbersIn, range } from '../support/video.ts';

const VIDEO = 'videos/observation.images.wrist_camera/chunk-000/file-000.mp4';
const JPEG = { modality: 'image/jpeg' };

async function exported(terms, episodes = 2) {
  const demo = demonstration(terms);
  const firsts = range(0, episodes).map(() => demo.episode('success', () => demo.drive(30)));
  const out = join(scratchFolder(), 'dataset');
  const args = ['export', await demo.save(), '--format', 'lerobot', '--out', out];
  // An episode's 15 frames begin with the picture that was the newest at its start.
  const numbers = firsts.flatMap((step) => range(0, 15).map((frame) => (step - 1) / 2 + frame));
  return { out, args, firsts, numbers };
}

const READ_BY_RERUN = `
import json, sys
from rerun.experimental import LeRobotReader
reader = LeRobotReader(sys.argv[1])
episodes = []
for episode in reader.episodes():
    found = {}
    for chunk in reader.stream(episode):
        batch = chunk.to_record_batch()
        for name in batch.schema.names:
            cells = batch[name].to_pylist()
            if name.endswith((':scalars', ':text')):
                found.setdefault(chunk.entity_path, []).extend(cells)
            elif name.endswith(':sample'):
                found['pictures'] = found.get('pictures', 0) + len(cells)
    episodes.append(found)
print(json.dumps(dict(version=reader.version, episodes=episodes)))`;

test('Rerun reads the values, the task and the video of each episode', async () => {
  const { out, args, firsts, numbers } = await exported({ camera: JPEG });
  expect((await fileCommand(...args)).stderr).toBe('Wrote 2 episodes: 30 frames at 25 a second.\n');
  expect(numbersIn(join(out, VIDEO))).toEqual(numbers);
  const { stdout, stderr } = await runToEnd(peer('python'), ['-c', READ_BY_RERUN, out]);
  expect(stdout, stderr).not.toBe('');
  expect(JSON.parse(stdout)).toMatchObject({
    version: 'v3',
    episodes: firsts.map((first) => {
      const steps = range(0, 15).map((frame) => first + 2 * frame);
      return {
        '/action': steps.map((step) => [step + 0.5, 0]),
        '/observation.state': steps.map((step) => [step, step + 1]),
        '/task': expect.arrayContaining([['Stack the cups']]),
        pictures: 15,
      };
    }),
  });
  const { mean, count } = JSON.parse(readFileSync(join(out, 'meta/stats.json'), 'utf8'))[VIDEO.split('/')[1]];
  const white =
    numbers.reduce((sum, number) => sum + number.toString(2).replaceAll('0', '').length / 8, 0) / 30;
  expect({ mean, count }).toEqual({ mean: Array(3).fill([[expect.closeTo(white, 2)]]), count: [30] });
});

test.each(['h264', 'h264 with B-frames', 'vp9'])(
  'a camera that sends %s gives the pictures of its time',
  async (encoding) => {
    const packets = numberedVideo(encoding, { frames: 36 });
    const camera = { modality: `x-test.${encoding.split(' ')[0]}` };
    const { out, args, numbers } = await exported({ camera, pictureOf: (count) => packets[count] });
    expect((await fileCommand(...args)).code).toBe(0);
    const shown = numbersIn(join(out, VIDEO));
    if (!encoding.includes('B-frames')) return expect(shown).toEqual(numbers);
    // A picture that is sent ahead of its turn cannot be shown until those before it have come.
    expect(shown).toHaveLength(30);
    for (const [at, number] of shown.entries()) expect([0, 1, 2, 3]).toContain(numbers[at] - number);
  },
);

test('raw pictures of an odd size lose a row and a column', async () => {
  const camera = { modality: 'image/raw', schema: { format: 'rgb8', width: 65, height: 49 } };
  const { out, args, numbers } = await exported(
    { camera, pictureOf: (count) => numberedRgb(count, 65, 49) },
    1,
  );
  expect((await fileCommand(...args)).stderr).toMatch(/^Wrote/);
  expect(numbersIn(join(out, VIDEO))).toEqual(numbers);
  const { features } = JSON.parse(readFileSync(join(out, 'meta/info.json'), 'utf8'));
  expect(features[VIDEO.split('/')[1]].shape).toEqual([48, 64, 3]);
  const file = await asyncBufferFromFile(join(out, 'meta/episodes/chunk-000/file-000.parquet'));
  expect((await parquetReadObjects({ file }))[0][`videos/${VIDEO.split('/')[1]}/to_timestamp`]).toBe(0.6);
});

const withoutScan = (jpeg) => jpeg.subarray(0, Buffer.from(jpeg).indexOf(Buffer.of(0xff, 0xda)));

test.each([
  [
    'a picture that ffmpeg cannot decode',
    (count) => (count === 7 ? withoutScan(numberedJpeg(count)) : numberedJpeg(count)),
    /Cannot encode observation.images.wrist_camera/,
  ],
  [
    'pictures that change their size',
    (count) => numberedJpeg(count, count < 7 ? 64 : 32),
    /change their size in Episode 1.*64×48 and 32×48/s,
  ],
])('%s would put the video out of step, so nothing is written', async (_, pictureOf, message) => {
  const { out, args } = await exported({ camera: JPEG, pictureOf });
  expect(await fileCommand(...args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  expect(readdirSync(join(out, '..'))).toEqual([]);
});

test('without ffmpeg it says so, and can do without cameras', async () => {
  const { args } = await exported({ camera: JPEG }, 1);
  const env = { AWP_STUDIO_FFMPEG: join(scratchFolder(), 'none') };
  expect((await runStudio(args, env)).stderr).toMatch(/It takes ffmpeg.*Install ffmpeg/s);
  expect((await runStudio([...args, '--no-cameras'], env)).code).toBe(0);
});

/** Records what `act` does, and gives the rows and the features of its runs. */
async function datasetOf(url, options, act) {
  const { connect } = await import(pathToFileURL(join(DIST, 'node/index.js')).href);
  const [record, out] = ['run.mcap', 'dataset'].map((name) => join(scratchFolder(), name));
  const world = await connect(url, { ...options, record });
  await act(world).finally(() => world.close());
  const { code, stderr } = await fileCommand('export', record, '--format', 'lerobot', '--out', out, '--all');
  expect(code, stderr).toBe(0);
  const file = await asyncBufferFromFile(join(out, 'data/chunk-000/file-000.parquet'));
  return {
    rows: await parquetReadObjects({ file }),
    ...JSON.parse(readFileSync(join(out, 'meta/info.json'), 'utf8')),
  };
}

test('in lockstep a frame is a tick: what Gymnasium observed, and the action that was taken on it', async () => {
  const [bridge, ...plain] = await Promise.all([
    startGym(peer('python'), 'Pendulum-v1', ['--mode', 'lockstep', '--no-camera']),
    ...[3, 4].map((seed) =>
      plainRun(peer('python'), 'Pendulum-v1', seed, 12).then((run) => ({ ...run, seed })),
    ),
  ]);
  onTestFinished(() => bridge.stop());
  const { rows } = await datasetOf(bridge.url, { admin: ['reset'] }, async (world) => {
    for (const { seed, actions } of plain) {
      await world.reset({ seed });
      for (const action of actions) await world.act('step', { action });
    }
  });
  expect(rows).toMatchObject(
    plain.flatMap(({ actions, steps }, episode) =>
      actions.map(([action], at) => ({
        ...{ action, 'observation.state': steps[at].observation, episode_index: BigInt(episode) },
        ...{ 'awp.observation_age_s': 0, intervention: false },
      })),
    ),
  );
});

test('a gripper’s opening is part of the action, and is as measured until it is first commanded', async () => {
  const sim = await simForTest('--mode', 'lockstep', '--features', 'gripper');
  const { rows, features } = await datasetOf(
    sim.url,
    { embodiments: ['arm_01', 'gripper_01'] },
    async (world) => {
      const move = (p_m) => world.act('move_to_pose', moveTo(p_m).params, { embodiment: 'arm_01' });
      await move([0.1, 0, 0.4]);
      await world.act('gripper_move', { width_m: 0.02 }, { embodiment: 'gripper_01' });
      await move([0.1, 0.1, 0.4]);
    },
  );
  expect(features.action.names.at(-1)).toBe('actions.gripper_move.width_m');
  const measured =
    rows[0]['observation.state'][
      features['observation.state'].names.findIndex((name) => name.endsWith('width_m'))
    ];
  expect([...new Set(rows.map(({ action }) => action.at(-1)))]).toEqual([measured, Math.fround(0.02)]);
});
