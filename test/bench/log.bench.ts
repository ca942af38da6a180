import { on } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '../e2e/fixtures.ts';
import { runToEnd, scratchFolder } from '../support/processes.ts';
import { atLeast, atMost, inTurns, median, report } from './figures.ts';
import { script, test } from './fixtures.ts';
import { STYLES, writeAuditLog } from './load/audit-log.js';
import { builtDataClient } from './load/reference-recording.ts';

for (const [style, stringify] of Object.entries(STYLES))
  test(`index a 1 GB audit log, ${style}`, async () => {
    const log = join(scratchFolder(), 'audit.jsonl');
    const written = writeAuditLog(log, { bytes: 1e9, stringify });
    let home;

    /** As the window opens it, in a new data worker: until it is read, and its whole timeline is answered. */
    async function open() {
      const service = builtDataClient(home);
      const news = on(service.events, 'onFile');
      const startMs = performance.now();
      let { status } = await service.open('log', log);
      while (status.phase === 'reading') ({ status } = (await news.next()).value[1]);
      const { fromNs, toNs } = await service.query('log', 'extent', { withFailure: true }, 'live');
      await service.query('log', 'lanes', { fromNs, toNs, columns: 1200 }, 'live');
      const tookMs = performance.now() - startMs;

      expect(status).toMatchObject({ isComplete: true, chain: { status: 'intact' } });
      expect(await service.query('log', 'channels', {}, 'live')).toMatchObject([{ frames: written.frames }]);
      expect(await service.query('log', 'actions', { limit: 1 }, 'live')).toMatchObject({
        total: written.actions,
      });
      expect(await service.query('log', 'findings', {}, 'live')).toEqual([]);
      await service.close('log');
      await service.stop();
      return tookMs;
    }

    const times = await inTurns(3, {
      bare: async () =>
        Number((await runToEnd(process.execPath, [script('baselines/parse-log.js'), log])).stdout),
      first: () => ((home = scratchFolder()), open()),
      second: () => open().finally(() => rmSync(home, { recursive: true })),
    });
    rmSync(log);
    const [bareMs, firstMs, secondMs] = Object.values(times).map(median);
    const rate = (ms) => written.bytes / 1000 / ms;
    report(`First index of a 1 GB audit log ${style}, chain verified`, 'MB/s', rate(firstMs), {
      baseline: rate(bareMs),
      against: '`readline` + `JSON.parse`',
      target: atLeast(0.8),
    });
    report('… a second open', 'ms', secondMs, {
      baseline: firstMs,
      against: 'the first',
      target: atMost(0.1),
    });
  });
