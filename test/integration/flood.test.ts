import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readWhole } from '#test/support/files.ts';
import { treePssBytes } from '#test/support/process-memory.ts';
import { runStudio, scratchFolder, spawnStudio } from '#test/support/processes.ts';
import { end, startLoadWorld } from '../bench/load/start-world.ts';
import { cloudChannel, signalChannel } from '../bench/load/terms.js';
import { asLog, chained, smallAudit } from '../support/logs.ts';

const MB = 1e6;

/** `flood` resolves with the recorder's memory once the frames have left the world. */
async function recording(channel) {
  const [world, file] = [await startLoadWorld([channel]), join(scratchFolder(), 'flood.mcap')];
  const { child, ended } = spawnStudio(['record', world.url, '--out', file]);
  onTestFinished(() => Promise.all([world.stop(), end(child)]).then(() => rmSync(file)));
  await world.streaming();
  return {
    flood: (count, bytes) => world.flood(count, bytes).then(() => treePssBytes(child.pid)),
    async info() {
      await world.drained();
      child.kill('SIGINT');
      await ended;
      return JSON.parse((await runStudio(['info', file, '--json'])).stdout);
    },
  };
}

test.runIf(process.platform === 'linux')(
  'records 5,000,000 frames of 40 bytes in memory that levels off',
  { timeout: 300_000 },
  async () => {
    const { flood, info } = await recording(signalChannel(1e7));
    const early = await flood(1_500_000, 40);
    // An object for each frame would take 200 MB more.
    expect((await flood(3_500_000, 40)) - early).toBeLessThan(70 * MB);
    expect((await info()).channels).toMatchObject([{ frames: 5_000_000 }]);
  },
);

test('slows a stream that outruns the disk, and loses none of it', { timeout: 120_000 }, async () => {
  const { flood, info } = await recording(cloudChannel(1e4));
  await flood(1000, 1.2 * MB);
  expect((await info()).channels).toMatchObject([{ frames: 1000 }]);
});

test('reads a large log in a second thread as it reads any other', async () => {
  const records = smallAudit();
  const frames = Array.from({ length: 40_000 }, (_, at) => ({
    ...records[8],
    body: { ...records[8].body, seq: at + 4 },
  }));
  const path = asLog(chained([...records, ...frames]).with(30_000, '{"cut'));
  const { stdout } = await runStudio(['info', path, '--json']);
  expect(JSON.parse(stdout)).toEqual(JSON.parse(JSON.stringify((await readWhole(path)).info)));
  expect(JSON.parse(stdout).skipped_lines).toEqual([30_001]);
});
