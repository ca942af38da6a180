import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ELECTRON_FLAGS } from '../support/electron-flags.ts';
import { DIST } from '../support/environment.ts';
import { runToEnd, scratchFolder, spawnStudio } from '../support/processes.ts';
import { auditedRequests } from './arm-walk.ts';
import { expect, test } from './fixtures.ts';

test('awp-studio URL opens the desktop app as an observer, and SIGINT closes its session', async ({
  sim,
  later,
}) => {
  const world = await sim('--token', 'dev');
  const { child, ended } = spawnStudio([world.url], {
    AWP_TOKEN: 'dev',
    AWP_STUDIO_ELECTRON_FLAGS: ELECTRON_FLAGS.join(' '),
  });
  later(() => child.kill());
  await expect.poll(() => auditedRequests(world, 'obs.report').length).toBeGreaterThan(0);

  child.kill('SIGINT');
  // Browser mode would have printed its address.
  expect(await ended).toMatchObject({ code: 0, stdout: '' });
  expect(auditedRequests(world, 'session.open')).toEqual([
    expect.not.objectContaining({ embodiment: 'arm_01' }),
  ]);
  expect(auditedRequests(world, 'session.close')).toHaveLength(1);
});

test('the app answers --help and bad arguments with no display, before a thread that could abort its exit', async () => {
  const script = join(scratchFolder(), 'watched.mjs');
  writeFileSync(
    script,
    `const { exit, moduleLoadList } = process;
    process.exit = (code) => (console.log('tls: ' + moduleLoadList.includes('NativeModule tls')), exit(code));
    await import(${JSON.stringify(pathToFileURL(join(DIST, 'node/desktop.js')))});`,
  );
  const electron = createRequire(import.meta.url)('electron');
  const run = (arg) =>
    runToEnd(electron, ['--no-sandbox', script, arg], { DISPLAY: '', WAYLAND_DISPLAY: '' });
  expect(await run('--help')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Usage:[^]*tls: false/m),
  });
  expect(await run('dmeo')).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('tls: false'),
    stderr: expect.stringContaining('neither a command'),
  });
});
