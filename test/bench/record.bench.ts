import { execFileSync, spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readdirSync, readSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { MCAP_MAGIC, Opcode } from '@mcap/core';
import { observing } from '../e2e/fixtures.ts';
import { runStudio, scratchFolder, spawnStudio } from '../support/processes.ts';
import { atLeast, inTurns, median, report, under } from './figures.ts';
import { homeShowing, pane, script, test, until } from './fixtures.ts';
import { end } from './load/start-world.ts';
import { cloudChannel, signalChannel } from './load/terms.js';

const LOADS = [
  { name: '200 B', channel: signalChannel(1e6), payloadBytes: 200, count: 1_500_000 },
  { name: '1 MB', channel: cloudChannel(1e4), payloadBytes: 999_996, count: 2000 },
];
const FRAME_HEADER_BYTES = 40;
/** The last chunk waits for a timer, which says nothing of the rate. */
const TIMED_SHARE = 0.99;

/** How far each file has been walked. */
const walks = new Map();

/** The size of a compressed recording says nothing, so this counts the entries of its message indexes. */
function recordsIn(folder) {
  const prefix = Buffer.alloc(9);
  let count = 0;
  for (const name of readdirSync(folder, { recursive: true }).filter((each) => each.endsWith('.mcap'))) {
    const path = join(folder, name);
    const walk = walks.get(path) ?? { at: MCAP_MAGIC.length, count: 0 };
    const file = openSync(path, 'r');
    while (readSync(file, prefix, 0, prefix.length, walk.at) === prefix.length) {
      const length = Number(prefix.readBigUInt64LE(1));
      if (prefix[0] === Opcode.MESSAGE_INDEX) walk.count += (length - 6) / 16;
      walk.at += prefix.length + length;
    }
    closeSync(file);
    walks.set(path, walk);
    count += walk.count;
  }
  return count;
}

for (const { name, channel, payloadBytes, count } of LOADS) {
  test(`record ${name} frames`, async ({ loadWorld, studio }) => {
    /** `start` begins a recorder that writes under `folder`, and returns what ends it and names its recording. */
    const timed = (framesIn, start) => async () => {
      const [world, home] = [await loadWorld([channel]), scratchFolder()];
      const folder = join(home, 'recordings');
      const stop = await start(world.url, home, folder);
      await world.streaming();
      await setTimeout(1000);
      const startMs = performance.now();
      const flooded = world.flood(count, payloadBytes);
      await until(() => framesIn(folder) >= TIMED_SHARE * count, 20);
      const rate = (1000 * TIMED_SHARE * count) / (performance.now() - startMs);
      await flooded;
      await setTimeout(500);
      const { longestPingMs } = await world.heard();
      const recording = await stop();
      const kept =
        recording && JSON.parse((await runStudio(['info', recording, '--json'])).stdout).channels[0].frames;
      await world.stop();
      rmSync(home, { recursive: true });
      execFileSync('sync');
      return { rate, longestPingMs, lost: count - kept };
    };

    const { bare, command, desktop } = await inTurns(3, {
      bare: timed(
        (folder) => statSync(join(folder, 'frames')).size / (payloadBytes + FRAME_HEADER_BYTES),
        (url, _, folder) => {
          mkdirSync(folder);
          const child = spawn(process.execPath, [script('baselines/record.js'), url, join(folder, 'frames')]);
          return () => end(child);
        },
      ),
      command: timed(recordsIn, (url, home, folder) => {
        const file = join(folder, 'run.mcap');
        const { child } = spawnStudio(['record', url, '--out', file], { AWP_STUDIO_HOME: home });
        return () => end(child, 'SIGINT').then(() => file);
      }),
      desktop: timed(recordsIn, async (url, home, folder) => {
        const { app } = await studio({ ...observing(url), home: homeShowing([pane(1, 'explorer')], home) });
        return () => app.close().then(() => join(folder, readdirSync(folder)[0]));
      }),
    });

    const baseline = median(bare.map(({ rate }) => rate));
    for (const [work, runs] of [
      [`\`record\`, ${name} frames`, command],
      [`Recording in Electron, ${name} frames`, desktop],
    ]) {
      report(work, 'frames/s', median(runs.map(({ rate }) => rate)), {
        baseline,
        against: 'bare `ws`',
        target: atLeast(0.8),
      });
      report('… frames lost', '', Math.max(...runs.map(({ lost }) => lost)), { target: under(0) });
      const stallMs = Math.max(...runs.map(({ longestPingMs }) => longestPingMs));
      report('… longest wire-thread stall', 'ms', stallMs, { target: under(50, 'ms') });
    }
  });
}
