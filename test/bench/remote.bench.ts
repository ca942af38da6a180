import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { startFileServer } from '../support/file-server.ts';
import { runStudio, scratchFolder } from '../support/processes.ts';
import { report, under } from './figures.ts';
import { test } from './fixtures.ts';
import { writeForeignLog } from './load/foreign-log.ts';
import { writeReferenceRecording } from './load/reference-recording.ts';

/** Each `write`s a file of about 150 MB. `flags` say how one second from the middle of it is exported. */
const FILES = {
  'our recording': {
    write: (path) => writeReferenceRecording(path, 276),
    flags: ['--format', 'mcap', '--from', '138', '--to', '139'],
  },
  'a foreign file': {
    write: (path) =>
      writeForeignLog(path, { seconds: 276, points: 2500, videoSize: '640x360', videoRate: '1M' }),
    flags: ['--format', 'mcap', '--from', '138.5', '--to', '139.5'],
  },
};

async function exported(address, flags) {
  const out = join(scratchFolder(), 'out');
  expect(await runStudio(['export', address, '--out', out, ...flags])).toMatchObject({ code: 0 });
  return readFileSync(out);
}

for (const [name, { write, flags }] of Object.entries(FILES))
  test(`export one second over HTTP: ${name}`, async ({ later }) => {
    const path = join(scratchFolder(), 'run.mcap');
    await write(path);
    const server = await startFileServer(readFileSync(path));
    later(server.close);
    const [remote, local] = [await exported(server.url, flags), await exported(path, flags)];
    expect(remote.equals(local)).toBe(true);

    const work = `\`export\` of one second over HTTP, of ${Math.round(server.bytes.length / 1e6)} MB: ${name}`;
    report(`${work}, share read`, '%', (100 * server.sentBytes) / server.bytes.length, {
      target: under(3, '%'),
    });
    report(`${work}, requests`, '', server.requests.length, { target: under(30) });
  });
