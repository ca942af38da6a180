import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { chromium } from '@playwright/test';
import { ELECTRON_FLAGS } from '../support/electron-flags.ts';
import { ROOT } from '../support/environment.ts';
import { runToEnd, scratchFolder } from '../support/processes.ts';
import { expect, panel, test } from './fixtures.ts';

const FUSES = {
  RunAsNode: false,
  EnableNodeOptionsEnvironmentVariable: false,
  EnableNodeCliInspectArguments: false,
  EnableEmbeddedAsarIntegrityValidation: true,
  OnlyLoadAppFromAsar: true,
  EnableCookieEncryption: true,
  GrantFileProtocolExtraPrivileges: false,
};

test('the packaged app has its fuses set, cannot be run as Node, and shows the demo', async ({ later }) => {
  test.skip(process.platform !== 'linux', 'Only a Linux package is configured.');
  const folder = scratchFolder();
  const { code, stdout } = await runToEnd(process.execPath, [
    join(ROOT, 'node_modules/electron-builder/cli.js'),
    `--projectDir=${ROOT}`,
    `--config.directories.output=${folder}`,
    `--config.electronDist=${dirname(createRequire(import.meta.url)('electron'))}`,
  ]);
  expect(code, stdout).toBe(0);
  const unpacked = readdirSync(folder).find((name) => name.endsWith('unpacked'));
  const program = join(folder, unpacked, 'awp-studio');

  const wire = await getCurrentFuseWire(program);
  const isOn = (name) => String.fromCharCode(wire[FuseV1Options[name]]) === '1';
  expect(Object.fromEntries(Object.keys(FUSES).map((name) => [name, isOn(name)]))).toEqual(FUSES);

  const [script, proof] = [join(folder, 'script.cjs'), join(folder, 'it-ran')];
  writeFileSync(script, `require('fs').writeFileSync(${JSON.stringify(proof)}, '')`);
  const app = spawn(program, [script, ...ELECTRON_FLAGS, '--inspect=0', '--remote-debugging-port=0'], {
    env: {
      ...process.env,
      ELECTRON_RUN_AS_NODE: '1',
      NODE_OPTIONS: `--require ${script}`,
      AWP_STUDIO_HOME: scratchFolder(),
      AWP_STUDIO_LAUNCH: JSON.stringify({ demo: 'streaming' }),
    },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const ended = once(app, 'exit');
  later(() => (app.kill(), ended));
  let log = '';
  app.stderr.on('data', (text) => (log += text));
  await expect.poll(() => log).toMatch(/DevTools listening on \S+\n/);
  const browser = await chromium.connectOverCDP(/DevTools listening on (\S+)/.exec(log)[1]);
  later(() => browser.close());
  const [context] = browser.contexts();
  const page = context.pages()[0] ?? (await context.waitForEvent('page'));

  await expect(panel(page, 'camera')).toContainText(/\d+×\d+/, { timeout: 30_000 });
  expect(log).not.toContain('Debugger listening');
  expect(existsSync(proof)).toBe(false);
});
