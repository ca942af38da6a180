import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readMcap, unpackedBytes } from '../support/mcap.ts';
import { runStudio, scratchFolder, startStudio } from '../support/processes.ts';

/** An Electron that aborts at once, as it does where user namespaces are blocked. */
const aborting = scratchFolder();
writeFileSync(join(aborting, 'electron'), '#!/bin/sh\necho "$@" >> "$0.args"\nkill -KILL $$\n', {
  mode: 0o755,
});
const asUser = (uid) => ({
  DISPLAY: ':99',
  ELECTRON_OVERRIDE_DIST_PATH: aborting,
  AWP_STUDIO_ELECTRON_FLAGS: '',
  NODE_OPTIONS: `--import=data:text/javascript,process.getuid=()=>${uid}`,
});

it.runIf(process.platform === 'linux').each([
  ['There is no display', { DISPLAY: '', WAYLAND_DISPLAY: '' }],
  ['No Electron binary could be had', { DISPLAY: ':99', ELECTRON_OVERRIDE_DIST_PATH: scratchFolder() }],
  ['Electron could not start (see docs/install.md)', asUser(1000)],
])('says “%s” and serves the demo to a browser', async (reason, env) => {
  const studio = await startStudio(['demo'], env);
  const page = await fetch(studio.url).then((response) => response.text());
  const { code, stderr } = await studio.stop('SIGINT');
  expect(stderr.split('\n')[0]).toBe(`${reason}, so the studio is served to a browser instead.`);
  expect([code, page]).toEqual([0, expect.stringContaining('<title>AWP Studio</title>')]);
});

it.runIf(process.platform === 'linux')('never tries Electron again without its sandbox', async () => {
  await (await startStudio(['demo'], asUser(1000))).stop();
  expect(readFileSync(join(aborting, 'electron.args'), 'utf8')).toMatch(/^(\S+desktop\.js\n)+$/);
});

it.each([
  [['srve']],
  [['serve', '--port', 'abc']],
  [['serve', '--demo', 'ws://127.0.0.1:1']],
  [['demo', '--mode', 'fast']],
])('exits 2 on %j', async (args) => {
  expect(await runStudio(args)).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('error:'),
  });
});

it('records a run to a new file, without its credentials', async () => {
  const token = 'a-bearer-of-some-length';
  const world = await startStudio(['world', '--port', '0', '--token', token]);
  const [script, out] = ['stop.json', 'run.mcap'].map((name) => join(scratchFolder(), name));
  writeFileSync(
    script,
    JSON.stringify({
      embodiment: 'robot_01',
      steps: [{ submit: { type: 'stop', params: {} }, expect: 'completed' }],
    }),
  );
  const run = () => runStudio(['run', world.url, '--script', script, '--out', out, '--token', token]);
  const [first, second] = [await run(), await run()];
  await world.stop();

  expect(first.code).toBe(0);
  expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining('never overwritten') });
  const { messages } = await readMcap(out);
  const control = messages
    .filter(({ topic }) => topic === 'control')
    .map(({ data }) => JSON.parse(Buffer.from(data)));
  expect(control[0]).toMatchObject({ kind: 'connection', event: 'dialling' });
  expect(control.some(({ redacted }) => redacted?.includes('/result/session_token'))).toBe(true);
  expect(control.some(({ text }) => text?.includes('"completed"'))).toBe(true);
  expect(messages.some(({ topic }) => topic === 'channels/proprio')).toBe(true);
  expect(unpackedBytes(out).includes(token)).toBe(false);
});
