import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect } from '@playwright/test';
import { treePssBytes } from '../support/process-memory.ts';
import { scratchFolder } from '../support/processes.ts';
import { atMost, inTurns, median, report } from './figures.ts';
import { test, until } from './fixtures.ts';
import { isPictureColor, writeForeignLog } from './load/foreign-log.ts';
import { end } from './load/start-world.ts';
import { launchStudio, prepareRerun } from './programs.ts';

const LEAST_PICTURE_PIXELS = 2000;
/** Each goes on reading after its first picture. It has finished once its memory has not risen by 2% for so long. */
const STEADY_MS = 10_000;

test('open a foreign MCAP file of 2 GB', async ({ display: screen }, info) => {
  const folder = scratchFolder();
  const file = join(folder, 'robot.mcap');
  writeForeignLog(file, { seconds: 330, points: 40_000, videoSize: '1920x1080', videoRate: '4M' });
  expect(statSync(file).size).toBeGreaterThan(2e9);
  const isShown = () => screen.count(isPictureColor) >= LEAST_PICTURE_PIXELS;

  const opening = (name, launch) => async () => {
    await until(() => !isShown(), 50);
    const startMs = performance.now();
    const child = launch();
    try {
      await until(isShown, 50);
      const tookS = (performance.now() - startMs) / 1000;
      let [mostBytes, steadyBytes] = [0, 0];
      for (let risenMs = performance.now(); performance.now() - risenMs < STEADY_MS; await setTimeout(1000)) {
        mostBytes = Math.max(mostBytes, treePssBytes(child.pid));
        if (mostBytes > 1.02 * steadyBytes) [steadyBytes, risenMs] = [mostBytes, performance.now()];
      }
      screen.save(info.outputPath(`${name}.png`));
      return { tookS, megabytes: mostBytes / 1e6 };
    } finally {
      await end(child);
    }
  };
  const rerun = prepareRerun(folder);
  const runs = await inTurns(3, {
    rerun: opening('rerun', () => rerun.launch(file)),
    ours: opening('studio', () => launchStudio(file, scratchFolder())),
  });
  for (const [work, unit, key, target] of [
    ['Launch to the first picture of a foreign MCAP file of 2 GB', 's', 'tookS', 0.25],
    ['… peak memory', 'MB', 'megabytes', 0.5],
  ]) {
    const [ours, baseline] = [runs.ours, runs.rerun].map((list) => median(list.map((run) => run[key])));
    report(work, unit, ours, { baseline, against: 'Rerun', target: atMost(target) });
  }
});
