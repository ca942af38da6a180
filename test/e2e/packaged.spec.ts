import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { ELECTRON_FLAGS } from '../support/electron-flags.ts';
import { ROOT } from '../support/environment.ts';
import { connectHost } from '../support/mcp-host.ts';
import { runToEnd, start } from '../support/processes.ts';
import { expect, test } from './fixtures.ts';
import { awkwardFolder, demoWindowOf, folderWithRecording, inFront, RECORDING } from './outside.ts';
import { tryMcp } from './shipped/commands.ts';
import { bucketVariables, TRIES_EVERY_FEATURE } from './shipped/samples.ts';
import { tryViews, tryWindowFeatures } from './shipped/window-features.ts';

const FUSES = {
  RunAsNode: false,
  EnableNodeOptionsEnvironmentVariable: false,
  EnableNodeCliInspectArguments: false,
  EnableEmbeddedAsarIntegrityValidation: true,
  OnlyLoadAppFromAsar: true,
  EnableCookieEncryption: true,
  GrantFileProtocolExtraPrivileges: false,
};

test('the unpacked Linux app runs outside the checkout', async ({ later }) => {
  test.slow(TRIES_EVERY_FEATURE);
  const [folder, files] = [awkwardFolder(), folderWithRecording()];
  const env = { AWP_STUDIO_HOME: awkwardFolder(), ...(await bucketVariables(later)) };
  const builder = [
    join(ROOT, 'node_modules/electron-builder/cli.js'),
    '--dir',
    `-c.directories.output=${folder}`,
  ];
  const { code, stdout } = await runToEnd(process.execPath, builder, {}, ROOT);
  expect(code, stdout).toBe(0);
  const unpacked = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith('unpacked')),
  );
  const program = join(unpacked, 'awp-studio');
  const run = (...args) => runToEnd(program, [...ELECTRON_FLAGS, ...args], env, files);

  await test.step('it has its fuses and licences, and no door for a development server', async () => {
    const wire = await getCurrentFuseWire(program);
    const isOn = (name) => String.fromCharCode(wire[FuseV1Options[name]]) === '1';
    expect(Object.fromEntries(Object.keys(FUSES).map((name) => [name, isOn(name)]))).toEqual(FUSES);
    const resource = (path) => readFileSync(join(unpacked, 'resources', path), 'utf8');
    expect(resource('licenses/window.md')).toContain('SIL OPEN FONT LICENSE');
    expect(resource('licenses/engine.md')).toContain('## ws ');
    expect(/DEV_SERVER|serveDevPage/.exec(resource('app.asar'))?.[0]).toBeUndefined();
  });

  const [script, proof] = [join(folder, 'script.cjs'), join(folder, 'it-ran')];
  writeFileSync(script, `require('fs').writeFileSync(${JSON.stringify(proof)}, '')`);
  const asNode = { ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: `--require "${script}"` };
  const flags = [...ELECTRON_FLAGS, '--inspect=0', '--remote-debugging-port=0'];
  const app = start(program, [...flags, 'demo'], { ...env, ...asNode }, folder);
  const page = await demoWindowOf(app, later);

  await test.step('it shows the demo, and cannot be run as Node', () => {
    expect(app.output.stderr).not.toContain('Debugger listening');
    expect(existsSync(proof)).toBe(false);
  });

  await test.step('it is handed a later open, relative to that command’s folder', async () => {
    expect(await run(RECORDING)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('already running'),
    });
    await expect(inFront(page)).toContainText(RECORDING);
  });

  await test.step('it refuses a missing file, and a token among its arguments', async () => {
    expect(await run('missing.mcap')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('missing.mcap'),
    });
    expect(await run('--token', 'in-plain-sight')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('set AWP_TOKEN'),
    });
  });

  await test.step('it serves MCP with no display, beside the running app', async () => {
    const args = ['--no-sandbox', '--', 'mcp', '--recording', `run=${join(files, RECORDING)}`];
    const host = await connectHost('old', { command: program, args, env });
    later(() => host.client.close());
    expect(readFileSync(`/proc/${host.pid}/environ`, 'utf8')).not.toContain('DISPLAY');
    expect(JSON.stringify(await host.call('recording_actions', {}))).toContain('completed');
    expect(host.output.errors).toEqual([]);
  });

  if (TRIES_EVERY_FEATURE) {
    await tryMcp({ command: program, args: ['--no-sandbox', '--'], env }, later);
    await tryViews(page, (target) => run('--', target), later);
  }
  await tryWindowFeatures(page, later);
});
