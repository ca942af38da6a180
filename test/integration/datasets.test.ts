import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { fileSource } from '#main/datasets/dataset-sources.ts';
import { EpisodeEdits } from '#main/datasets/episode-edits.ts';
import { exportDataset } from '#main/datasets/export-dataset.ts';
import { flawsOf } from '#shared/episodes/episode.ts';
import { demonstration } from '../support/demonstrations.ts';
import { ROOT } from '../support/environment.ts';
import { fileCommand } from '../support/file-commands.ts';
import { scratchFolder } from '../support/processes.ts';

let home;
beforeEach(() => {
  vi.stubEnv('AWP_STUDIO_HOME', (home = scratchFolder()));
  onTestFinished(() => void vi.unstubAllEnvs());
});

async function exported(files, ...flags) {
  const out = join(scratchFolder(), 'dataset');
  const result = await fileCommand(
    'export',
    ...[files].flat(),
    '--format',
    'lerobot',
    '--out',
    out,
    ...flags,
  );
  const table = async (path) => parquetReadObjects({ file: await asyncBufferFromFile(join(out, path)) });
  const json = (name) => JSON.parse(readFileSync(join(out, `meta/${name}.json`), 'utf8'));
  if (result.code !== 0) return { ...result, out };
  const [rows, episodes] = await Promise.all(
    ['data', 'meta/episodes'].map((folder) => table(`${folder}/chunk-000/file-000.parquet`)),
  );
  return { ...result, out, rows, episodes, info: json('info'), stats: json('stats') };
}

const editsOf = () => new EpisodeEdits(home, 'source');
const list = ({ session }) => session.service.runJob('listEpisodes', ['source'], { home });
async function reviewsOf(demo) {
  const ids = (await list(demo)).episodes.map(({ id }) => id);
  const reviews = await demo.session.service.runJob('reviewEpisodes', ['source'], { home, ids });
  return reviews.map(([, review]) => review);
}

test('a frame holds what had come by its time, with its true age and who drove', async () => {
  const demo = demonstration();
  const first = demo.episode('success', () => {
    demo.drive(25);
    demo.disarm();
    demo.drive(25);
  });
  const { rows, info, stats, episodes, stderr } = await exported(await demo.save(), '--fps', '30');
  expect(stderr).toBe('Wrote 1 episode: 30 frames at 30 a second.\n');
  expect(info.features['observation.state'].names).toEqual(['joints.q_rad.shoulder', 'joints.q_rad.elbow']);
  expect(info.features.action.names).toEqual(['servo.dq_radps.shoulder', 'servo.dq_radps.elbow']);
  expect(episodes).toMatchObject([{ tasks: ['Stack the cups'], length: 30n, dataset_to_index: 30n }]);
  for (const [frame, row] of rows.entries()) {
    // The episode began 1 ms after a step.
    const sinceMs = 1 + (1000 * frame) / 30;
    const step = first + Math.floor(sinceMs / 20);
    expect(row).toMatchObject({ 'observation.state': [step, step + 1], action: [step + 0.5, 0] });
    expect(row).toMatchObject({ timestamp: Math.fround(frame / 30), intervention: frame <= 15 });
    expect(row['awp.observation_age_s']).toBeCloseTo(((sinceMs % 20) + 5) / 1000, 5);
  }
  const shoulders = rows.map((row) => row['observation.state'][0]);
  const mean = shoulders.reduce((a, b) => a + b) / 30;
  const std = Math.sqrt(shoulders.reduce((sum, value) => sum + (value - mean) ** 2, 0) / 30);
  expect(stats['observation.state']).toMatchObject({
    ...{ min: [first, first + 1], count: [30] },
    ...{
      mean: [expect.closeTo(mean), expect.closeTo(mean + 1)],
      std: [expect.closeTo(std), expect.closeTo(std)],
    },
  });
});

test('the frame that holds a person’s last command is theirs, though they had disarmed', async () => {
  const demo = demonstration();
  demo.episode('success', () => {
    demo.drive(26);
    demo.disarm();
    demo.drive(25, { isSent: false });
  });
  const { rows } = await exported(await demo.save(), '--fps', '10');
  expect(rows.map((row) => row.intervention)).toEqual(Array(7).fill(true));
});

test('only successes go in, once each, and one with a hole is left out by name', async () => {
  const demo = demonstration();
  const withHole = (hole) => () => [{}, hole, {}].forEach((terms) => demo.drive(30, terms));
  for (const ending of ['success', 'failure', 'discard', 'interrupted']) demo.episode(ending);
  demo.episode('success', withHole({ isSeen: false }));
  demo.episode('success', withHole({ isSent: false }));
  const file = await demo.save();
  const copy = join(scratchFolder(), 'copy.mcap');
  copyFileSync(file, copy);
  const namesIn = ({ episodes }) => episodes.map((each) => each['awp/episode']);

  const plain = await exported([file, copy]);
  expect(namesIn(plain)).toEqual(['Episode 1']);
  expect(plain.stderr).toMatch(/Left out Episode 5 of .*run.mcap: “joints” has a hole of 620/);
  expect(plain.stderr).toMatch(/Left out Episode 6 of .*run.mcap: “servo” has a hole of 620/);
  expect(plain.stderr).toContain('Left out 1 episode: failure.');
  const all = await exported(file, '--all', '--max-gap', '0.7');
  expect(namesIn(all)).toEqual([1, 2, 5, 6].map((number) => `Episode ${number}`));
  expect(Math.max(...all.rows.map((row) => row['awp.observation_age_s']))).toBeGreaterThan(0.58);
});

test.each([
  ['operator', /Wrote 1 episode: 1\d frames/],
  ['stale-view', /Left out Episode 1 of .*“servo” has a hole of/],
])('an episode whose drive ends early, for the cause %s, says %s', async (cause, message) => {
  const demo = demonstration();
  demo.episode('success', () => {
    demo.drive(25);
    demo.disarm(cause);
    demo.drive(50, { isSent: false });
  });
  expect((await exported(await demo.save())).stderr).toMatch(message);
});

test('episodes whose shapes differ are refused by name, unless what both have is chosen', async () => {
  const files = [];
  for (const joints of [
    ['a', 'b'],
    ['a', 'b', 'c'],
    ['b', 'a'],
  ]) {
    const demo = demonstration({ joints, sourceId: joints.join('') });
    demo.episode('success');
    files.push(await demo.save());
  }
  const [wider, turned] = [await exported(files.slice(0, 2)), await exported([files[0], files[2]])];
  expect(wider.code).toBe(2);
  expect(wider.stderr).toContain(`Episode 1 of ${files[1]} differs in shape from Episode 1 of ${files[0]}`);
  expect(wider.stderr).toContain('action has the shape 3, against 2');
  expect(readdirSync(join(wider.out, '..'))).toEqual([]);
  expect(turned.stderr).toContain('servo.dq_radps.b in the place of servo.dq_radps.a');
  const chosen = await exported(files, '--state', '2 * joints.q_rad.a', '--action', 'servo.dq_radps.a');
  expect(chosen.info).toMatchObject({ total_episodes: 3, features: { action: { shape: [1] } } });
  expect(chosen.rows[0]).toMatchObject({ 'observation.state': 2, action: 1.5 });
});

test('a run with no label goes in only if it is judged or asked for', async () => {
  const demo = demonstration({ task: '' });
  demo.drive(50);
  const file = await demo.save();
  expect((await exported(file)).stderr).toMatch(/no episode to put.*1 episode: not labelled.*--success/s);
  expect((await exported(file, '--success', 'last(joints.q_rad[0]) > 99')).code).toBe(2);
  const judged = await exported(file, '--success', 'last(joints.q_rad[0]) > 50', '--task', '=Wave');
  expect(judged.episodes).toMatchObject([
    { tasks: ['=Wave'], 'awp/episode': 'Run 1', 'awp/outcome': 'success' },
  ]);
});

test('a folder is replaced only on request, and only if it is a dataset', async () => {
  const demo = demonstration();
  demo.episode('success');
  const file = await demo.save();
  const { out } = await exported(file);
  const again = (...flags) => fileCommand('export', file, '--format', 'lerobot', '--out', out, ...flags);
  expect((await again()).stderr).toContain('add --force');
  expect((await again('--force', '--fps', '10')).stderr).toContain('10 frames at 10 a second');
  writeFileSync(join(out, 'meta/modality.json'), '{}');
  expect((await again('--force')).stderr).toContain('One is meta/modality.json');
  rmSync(join(out, 'meta/modality.json'));
  writeFileSync(join(out, 'notes.txt'), 'mine');
  expect((await again('--force')).stderr).toContain('holds other files');
  expect(existsSync(join(out, 'notes.txt'))).toBe(true);
  expect((await again('--from', '1')).stderr).toContain('--from is not for --format lerobot');
  expect((await fileCommand('export', file, '--format', 'csv', '--out', out, '--fps', '1')).code).toBe(2);
});

test('of an episode’s copies, the recording goes before its clip', async () => {
  const demo = demonstration();
  demo.drive(50);
  demo.episode('success');
  const [file, clip] = [await demo.save(), join(home, 'clip.mcap')];
  await fileCommand('export', file, '--format', 'mcap', '--from', '0.5', '--out', clip);
  expect((await exported(clip)).episodes).toMatchObject([{ 'awp/recording': 'clip.mcap' }]);
  expect((await exported([clip, file])).episodes).toMatchObject([{ 'awp/recording': 'run.mcap' }]);
});

test('a file that is cut or unreadable is named, and an empty task is none', async () => {
  const demo = demonstration({ task: '' });
  demo.episode('success');
  const [file, cut, empty] = [await demo.save(), join(home, 'cut.mcap'), join(home, 'empty.mcap')];
  writeFileSync(cut, readFileSync(file).subarray(0, -20));
  writeFileSync(empty, '');
  const { stderr, episodes } = await exported(cut, '--task', ' ');
  expect(stderr).toContain(`${cut} is not whole`);
  expect(episodes[0].tasks).toEqual([expect.stringMatching(/\w/)]);
  expect((await exported([file, empty])).stderr).toContain(`Cannot read ${empty}`);
  expect((await exported(file, '--camera', 'top')).stderr).toMatch(/“top”\s+None was recorded/);
});

test('a cancelled export leaves nothing', async () => {
  const demo = demonstration();
  for (let count = 0; count < 3; count++) demo.episode('success');
  const [file, folder, stopping] = [await demo.save(), scratchFolder(), new AbortController()];
  const job = { home, signal: stopping.signal, onProgress: () => stopping.abort() };
  await expect(exportDataset([fileSource(file, {})], { path: join(folder, 'set') }, job)).rejects.toThrow(
    'cancelled',
  );
  expect(readdirSync(folder)).toEqual([]);
});

test('the list says what is wrong with each episode', async () => {
  const demo = demonstration();
  demo.episode('success');
  demo.reportClamps(0);
  demo.episode('success', () => {
    demo.drive(50);
    demo.reportClamps(3);
  });
  demo.episode('success', () => [{}, { ageMs: 90 }].forEach((terms) => demo.drive(25, terms)));
  demo.episode('success', () => demo.drive(100, { speed: (at) => (at % 25 < 5 ? 300 : 1) }));
  demo.episode('success', () => demo.drive(50, { isSeen: false }));
  const reviews = await reviewsOf(demo);
  expect(reviews.map(flawsOf)).toEqual([
    [],
    [expect.stringMatching(/^9\d% clamped$/)],
    [expect.stringMatching(/^4\d% stale$/)],
    ['3 jerks'],
    [],
  ]);
  expect(reviews.map(({ fault }) => fault).slice(3)).toEqual([undefined, expect.stringContaining('a hole')]);
});

test('a steady drive is not idle in the frames between two samples of the state', async () => {
  const demo = demonstration();
  demo.episode('success', () => {
    for (let step = 0; step < 100; step++) demo.drive(1, { speed: () => 1, isSeen: step % 5 === 0 });
  });
  expect(await reviewsOf(demo)).toMatchObject([{ idle: 0, active: undefined }]);
});

test('trims, labels and ranges are filed beside the evidence, and undone', async () => {
  const demo = demonstration();
  const idle = () => demo.drive(50, { speed: () => 0 });
  idle();
  const first = demo.episode('failure', () => [idle, () => demo.drive(50), idle].forEach((part) => part()));
  const [[{ active, idle: share }], { episodes }] = [await reviewsOf(demo), await list(demo)];
  expect(share).toBeCloseTo(2 / 3, 1);
  const { id, fromNs } = episodes[0];
  expect([active.fromNs, active.toNs].map((timeNs) => (timeNs - fromNs) / 1e9)).toEqual([
    expect.closeTo(0.75, 1),
    expect.closeTo(2.25, 1),
  ]);
  await editsOf().add([
    { id, ...active },
    { id, outcome: 'success', task: 'Pour' },
  ]);
  await editsOf().add([{ id: 'cut-1', fromNs: 100e6, toNs: 600e6, outcome: 'success' }]);
  const file = await demo.save();
  const evidence = readFileSync(file);

  const edited = await exported(file, '--fps', '50');
  expect(edited.episodes).toMatchObject([
    { 'awp/episode': 'Range 1', length: 25n },
    { 'awp/episode': 'Episode 1', tasks: ['Pour'] },
  ]);
  expect(edited.rows[25]['observation.state'][0] - first).toBeGreaterThan(35);
  await editsOf().undo();
  expect((await exported(file)).info.total_episodes).toBe(1);
  await editsOf().undo();
  expect((await exported(file)).stderr).toContain('1 episode: failure');
  expect(readFileSync(file).equals(evidence)).toBe(true);
  await expect(editsOf().add([{ id, fromNs: 2, toNs: 1 }])).rejects.toThrow('end after it begins');
});

test('a version-1 recording gives its action’s params and the state that it observed', async () => {
  const { rows, info } = await exported(join(ROOT, 'test/formats/recording-v1.mcap'), '--all');
  expect(info.features.action.names.slice(0, 1)).toEqual(['actions.move_to_pose.pose.p_m[0]']);
  const distances = rows.map(({ action, 'observation.state': state }) =>
    Math.hypot(...[0, 1, 2].map((at) => action[at] - state[at])),
  );
  expect(distances.at(-1)).toBeLessThan(distances[0] / 2);
});

test('the sample of episode edits opens', async () => {
  await editsOf().add([{ id: 'run-1', task: 'x' }]);
  const [name] = readdirSync(join(home, 'episodes'));
  copyFileSync(join(ROOT, 'test/formats/episodes-v1.json'), join(home, 'episodes', name));
  expect(await editsOf().list()).toMatchObject([
    { outcome: 'failure' },
    { fromNs: 1.5e9 },
    { task: 'Stack the cups' },
  ]);
});

test('the sample of a takeover’s episode has its gripper’s opening and command', async () => {
  const { info, stats } = await exported(join(ROOT, 'test/formats/takeover-v2.mcap'), '--max-gap', '60');
  const leastOf = (key, name) => stats[key].min[info.features[key].names.indexOf(name)];
  expect(leastOf('action', 'actions.gripper_move.width_m')).toBe(0);
  expect(leastOf('observation.state', 'gripper_state.width_m')).toBeLessThan(0.07);
});
