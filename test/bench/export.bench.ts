import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { McapIndexedReader, TempBuffer } from '@mcap/core';
import { runStudio, scratchFolder, startSim } from '../support/processes.ts';
import { atMost, inTurns, median, report } from './figures.ts';
import { test } from './fixtures.ts';
import { writeOverlappingSessions } from './load/many-sessions.ts';
import { signalChannel } from './load/terms.js';

/** Times the command in an empty home, in seconds. */
const exporting =
  (file, flags, check = undefined) =>
  async () => {
    const home = scratchFolder();
    const [out, startMs] = [join(home, 'out'), performance.now()];
    const { code } = await runStudio(['export', file, '--out', out, ...flags], {
      AWP_STUDIO_HOME: home,
    });
    const tookS = (performance.now() - startMs) / 1000;
    expect(code).toBe(0);
    check?.(out);
    rmSync(home, { recursive: true });
    return tookS;
  };

test('export one second', async ({ reference: { once, tenfold } }) => {
  const flags = ['--format', 'mcap', '--from', '300', '--to', '301'];
  const times = await inTurns(5, { once: exporting(once, flags), tenfold: exporting(tenfold, flags) });
  report('`export` of one second at 10× the length', 's', median(times.tenfold), {
    baseline: median(times.once),
    against: 'our 1×',
    target: atMost(1.3),
  });
});

test('export overlapping sessions as Parquet', async () => {
  async function of(count) {
    const file = join(scratchFolder(), 'many.mcap');
    await writeOverlappingSessions(file, count);
    return exporting(file, ['--format', 'parquet'], (out) =>
      expect(readdirSync(join(out, 'actions'))).toHaveLength(count),
    );
  }
  const times = await inTurns(3, { few: await of(100), many: await of(1000) });
  report('Parquet of 1,000 overlapping sessions', 's', median(times.many), {
    baseline: median(times.few),
    against: 'of 100',
    target: atMost(10),
  });
});

/** Version 1 had the same chunks, uncompressed, and no tables. */
async function sizeInVersion1(file) {
  const reader = await McapIndexedReader.Initialize({ readable: new TempBuffer(readFileSync(file)) });
  const saved = reader.chunkIndexes.reduce(
    (sum, { uncompressedSize, compressedSize, compression }) =>
      sum + Number(uncompressedSize - compressedSize) - 2 * compression.length,
    0,
  );
  return statSync(file).size + saved - Number(reader.attachmentIndexes[0].length);
}

test('size of a recording of JSON', async ({ loadWorld, later }) => {
  const [load, sim] = [await loadWorld([signalChannel(1000)]), await startSim()];
  later(sim.stop);
  const worlds = { '8 signals at 1 kHz': load, 'awp-sim': sim };
  const recorded = Object.entries(worlds).map(async ([name, { url }]) => {
    const file = join(scratchFolder(), 'run.mcap');
    expect((await runStudio(['record', url, '--out', file, '--seconds', '30'])).code).toBe(0);
    return { name, file };
  });
  await load.streaming();
  await load.play();
  for (const { name, file } of await Promise.all(recorded)) {
    report(`Size of 30 s of JSON: ${name}`, 'kB', statSync(file).size / 1000, {
      baseline: (await sizeInVersion1(file)) / 1000,
      against: 'as version 1',
      target: atMost(0.35),
    });
  }
});
