import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { QUIRKS, startFileServer } from '#test/support/file-server.ts';
import { asLog, chained, smallAudit } from '#test/support/logs.ts';
import { recordAgents } from '#test/support/many-agents.ts';
import { runStudio, scratchFolder } from '#test/support/processes.ts';
import { importApi } from '#test/support/programs.ts';
import { incompressible } from '#test/support/recorded-session.ts';

const { openRecording } = await importApi();

const padded = (bytes) => (seq) => incompressible(bytes, seq % 256).toString('base64');
const SMALL = await recordAgents(['ann'], { frames: 40, padding: padded(10_000) });
const LOG = asLog(chained(smallAudit({ isBundle: true })));

async function serve(bytes, quirk = undefined) {
  const server = await startFileServer(bytes, quirk);
  onTestFinished(server.close);
  return server;
}

async function open(address) {
  const recording = await openRecording(address);
  onTestFinished(() => recording.close());
  return recording;
}

async function contentOf(address) {
  const recording = await open(address);
  const info = await recording.info();
  return [info, await recording.actions(), await recording.frameAt(info.channels[0].name, Infinity)];
}

// The server is on this thread, so a reading that blocked it would never end.
test.for([
  ['a recording', SMALL],
  ['a recording, on a server without ranges', SMALL, QUIRKS.ignoresRanges],
  ['a gzipped recording', SMALL, undefined, gzipSync],
  ['a log', LOG],
  ['a gzipped log', LOG, undefined, gzipSync],
])('%s reads as it does from the disk', async ([, path, quirk, pack = (bytes) => bytes]) => {
  const { url } = await serve(pack(readFileSync(path)), quirk);
  const [remote, local] = await Promise.all([url, pathToFileURL(path)].map(contentOf));
  expect(remote).toEqual(local);
});

test('a part of a large recording is read alone, and nothing more once the file has changed', async () => {
  const bytes = readFileSync(await recordAgents(['ann'], { frames: 600, padding: padded(40_000) }));
  const server = await serve(bytes, QUIRKS.namesNoVersion);
  const recording = await open(server.url);
  const { name } = (await recording.info()).channels[0];
  expect((await recording.frameAt(name, 0.304)).value.seq).toBe(300);
  expect(server.sentBytes).toBeLessThan(bytes.length / 8);

  server.bytes = Buffer.from(bytes).reverse();
  await expect(recording.frameAt(name, 0.1)).rejects.toThrow(/changed on the server/);
  await expect(recording.actions()).rejects.toThrow(/changed on the server/);
});

test('a server that fails during a reading is not taken for damage, and no output has the signature', async () => {
  const bytes = readFileSync(SMALL);
  const server = await serve(bytes);
  const [signed, out] = [`${server.url}?sig=hush`, join(scratchFolder(), 'report.html')];
  const exported = await runStudio(['export', signed, '--format', 'report', '--out', out]);
  expect(exported).toMatchObject({ code: 0 });
  expect(readFileSync(out, 'utf8')).toContain(hash('sha256', bytes));

  server.quirk = (answer, context) => {
    const { range } = context.request.headers;
    if (range === 'bytes=0-') return QUIRKS.breaks(answer, context);
    if (!range.startsWith('bytes=0-')) answer.status = 403;
  };
  const checked = await runStudio(['check', signed, '--json']);
  expect(checked.code).toBe(2);
  expect(JSON.parse(checked.stdout).findings).toMatchObject([{ file: server.url, rule: 'FILE-UNREADABLE' }]);
  expect(JSON.stringify([exported, checked, readFileSync(out, 'utf8')])).not.toContain('hush');
});
