import { join } from 'node:path';
import { expect } from '../e2e/fixtures.ts';
import { CLI, lerobotPeer } from '../support/environment.ts';
import { runToEnd, scratchFolder } from '../support/processes.ts';
import { unmet } from '../tiers/needs.js';
import { atMost, inTurns, median, report } from './figures.ts';
import { script, test } from './fixtures.ts';
import { EPISODE_FPS, writeEpisodes } from './load/many-episodes.ts';
import { measured } from './measured.ts';

const EPISODES = 5;
const FRAMES = 150;
const newFolder = () => join(scratchFolder(), 'dataset');

const drive = (count) =>
  writeEpisodes(scratchFolder(), Array(count).fill('success'), { frames: FRAMES, size: '640x480' });

async function ours(file, count) {
  const result = await measured(process.execPath, [
    CLI,
    'export',
    file,
    '--format',
    'lerobot',
    '--out',
    newFolder(),
  ]);
  expect(result.stderr).toContain(`Wrote ${count} episodes: ${(count * FRAMES).toLocaleString('en')} frames`);
  return result;
}

test('a LeRobot dataset', async () => {
  const [lack] = await unmet(['lerobot']);
  if (lack) throw new Error(lack);
  const { file, pictures } = await drive(EPISODES);
  const theirs = (way) => async () => {
    const args = [newFolder(), pictures, way, EPISODES, FRAMES, EPISODE_FPS].map(String);
    const env = { HF_HUB_OFFLINE: '1', HF_HOME: scratchFolder() };
    const { code, stdout, stderr } = await runToEnd(
      lerobotPeer('python'),
      [script('baselines/write_lerobot.py'), ...args],
      env,
    );
    expect(code, stderr).toBe(0);
    return Number(stdout.trim().split('\n').at(-1));
  };
  const { studio, plain, tuned } = await inTurns(3, {
    studio: () => ours(file, EPISODES),
    plain: theirs('default'),
    tuned: theirs('tuned'),
  });
  const seconds = median(studio.map(({ tookMs }) => tookMs)) / 1000;
  report('A LeRobot dataset of 5 episodes of 150 frames at 640×480', 's', seconds, {
    ...{ baseline: median(plain), against: 'LeRobot’s writer', target: atMost(0.5) },
  });
  report('… against its streaming encoder, set as ours is', 's', seconds, {
    ...{ baseline: median(tuned), against: 'LeRobot’s writer', target: atMost(0.5) },
  });
  const [some, many] = [await ours((await drive(20)).file, 20), await ours((await drive(60)).file, 60)];
  report('… the most memory, over 60 episodes', 'MB', many.peakMb, {
    ...{ baseline: some.peakMb, against: '20 episodes', target: atMost(1.2) },
  });
});
