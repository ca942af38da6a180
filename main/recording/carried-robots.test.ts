import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readWhole } from '#test/support/files.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { incompressible, recordedSession } from '#test/support/recorded-session.ts';
import { readBatch } from './batch.ts';
import { bindingsEntry, carriedModel, modelsEntry } from './carried-robots.ts';
import { storeModel } from './model-file.ts';
import { Source } from './source.ts';

it('gives the newest robots to a later segment and to a clip from before them, and keeps them off the wire', async () => {
  const [home, folder, bytes] = [scratchFolder(), scratchFolder(), incompressible(1000)];
  const robots = [{ model: await storeModel(home, bytes), name: 'arm', frame: 'base' }];
  const source = new Source({ id: 'run', epochNs: 0n, fromNs: 0 }, { folder, segmentBytes: 200_000 });
  const append = (_, batch) => readBatch(batch, (record) => source.append(record));
  const session = recordedSession({ service: { create() {}, append, close: () => source.close() } }).open();
  const earlyNs = session.frame(incompressible(10));
  for (const entry of [bindingsEntry([]), await modelsEntry(robots, home), bindingsEntry(robots)])
    session.add(entry);
  for (const length of [300_000, 10]) session.frame(incompressible(length));
  await session.close();

  const whole = await readWhole(folder);
  const clip = await whole.export('mcap', { range: { toNs: earlyNs } });
  for (const path of [join(folder, readdirSync(folder).at(-1)), clip.path]) {
    const file = await readWhole(path);
    expect([file.query('robots'), carriedModel(file.source, robots[0].model)]).toEqual([
      robots,
      Buffer.from(bytes),
    ]);
  }
  const { rows } = whole.query('wire', { show: 'all', search: 'robot', expanded: [], start: 0, count: 100 });
  expect(rows).toEqual([]);
  expect(readFileSync((await whole.export('trace')).path, 'utf8')).not.toContain('robot');
});
