import { appendFileSync, copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ELECTRON_FLAGS, NO_WEBGL } from '../support/electron-flags.ts';
import { ROOT } from '../support/environment.ts';
import { runToEnd, scratchFolder, start, startServer } from '../support/processes.ts';
import { attach } from '../support/served-studio.ts';
import { expect, test } from './fixtures.ts';
import { awkwardFolder, demoWindowOf, folderWithRecording, RECORDING } from './outside.ts';
import { bundleFaults } from './shipped/bundle.ts';
import { tryCommands, tryMcp } from './shipped/commands.ts';
import { bucketVariables, TRIES_EVERY_FEATURE } from './shipped/samples.ts';
import { tryViews, tryWindowFeatures } from './shipped/window-features.ts';

async function succeed(cwd, command, ...args) {
  const { code, stdout, stderr } = await runToEnd(command, args, {}, cwd);
  expect(code, stderr).toBe(0);
  return stdout;
}

const PROGRAM = `
import { connect, openRecording, serveWorld } from 'awp-studio';
const recording = await openRecording(${JSON.stringify(RECORDING)});
console.log((await recording.info()).format, typeof connect, typeof serveWorld);
await recording.close();
`;

const MISUSE = `
const points: Float32Array | undefined = (await recording.frameAt('lidar', 1, { as: 'cloud' }))?.value.points;
// @ts-expect-error: an action has no such field
(await recording.actions())[0].colour;
`;

const SOURCES = {
  async 'a tarball'() {
    const folder = awkwardFolder();
    // The tests' own build is packed, since building again would pull it from under them.
    await succeed(ROOT, 'npm', 'pack', '--ignore-scripts', '--pack-destination', folder);
    return join(folder, readdirSync(folder)[0]);
  },
  /** The working tree as it is now, committed in a repository of its own. */
  async 'a git URL'() {
    const repository = scratchFolder();
    const identity = [
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.invalid',
      '-c',
      'commit.gpgsign=false',
    ];
    const git = (...args) => succeed(ROOT, 'git', `--git-dir=${repository}`, `--work-tree=${ROOT}`, ...args);
    await succeed(repository, 'git', 'init', '--bare');
    await git('add', '--all');
    await git(...identity, 'commit', '--message', 'The working tree');
    return `git+${pathToFileURL(repository)}`;
  },
};

for (const [source, prepare] of Object.entries(SOURCES)) {
  test(`installed from ${source}, it runs the demo, \`serve\` and \`check\`, and can be imported`, async ({
    later,
  }) => {
    test.slow(TRIES_EVERY_FEATURE);
    const folder = folderWithRecording();
    const env = { AWP_STUDIO_HOME: awkwardFolder(), ...(await bucketVariables(later)) };
    const program = join(folder, 'node_modules/.bin/awp-studio');
    writeFileSync(join(folder, 'package.json'), '{}');
    await succeed(folder, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', await prepare());

    await test.step('it brings its bundles, their licences and Electron, and nothing else', async () => {
      const installed = join(folder, 'node_modules/awp-studio');
      expect(readdirSync(installed).sort()).toEqual(['LICENSE', 'README.md', 'dist', 'package.json']);
      expect(readdirSync(join(installed, 'dist')).sort()).toEqual(['node', 'preload', 'renderer']);
      expect(readFileSync(join(installed, 'dist/renderer/LICENSES.md'), 'utf8')).toContain('SIL OPEN FONT');
      const needed = JSON.parse(await succeed(folder, 'npm', 'query', '#awp-studio > *'));
      expect(needed.map(({ name }) => name)).toEqual(['electron']);
      expect(bundleFaults(join(installed, 'dist'))).toEqual([]);
    });

    await test.step('check', async () => {
      expect(JSON.parse(await succeed(folder, program, 'check', RECORDING, '--json'))).toMatchObject({
        findings: [],
      });
    });

    await test.step('a program imports it', async () => {
      writeFileSync(join(folder, 'program.mjs'), PROGRAM);
      expect(await succeed(folder, process.execPath, 'program.mjs')).toBe('mcap function function\n');
    });

    await test.step('its types need nothing else, and are exact', async () => {
      copyFileSync(join(folder, 'program.mjs'), join(folder, 'program.mts'));
      appendFileSync(join(folder, 'program.mts'), MISUSE);
      const tsc = join(ROOT, 'node_modules/typescript-native/bin/tsc');
      const flags = ['--strict', '--noEmit', '--module', 'nodenext', '--types', ''];
      const { code, stdout } = await runToEnd(process.execPath, [tsc, ...flags, 'program.mts'], {}, folder);
      expect(code, stdout).toBe(0);
    });

    await test.step('serve', async () => {
      const server = await startServer(program, ['serve', join(folder, RECORDING), '--port', '0'], env);
      later(() => server.stop());
      const [, script] = /src="(.+?\.js)"/.exec(await (await fetch(server.url)).text());
      expect((await fetch(new URL(script, server.url))).status).toBe(200);
      const { engine } = await attach(server);
      await expect.poll(async () => (await engine.state()).sources[0]?.file.phase).toBe('read');
      expect((await server.stop()).code).toBe(0);
    });

    await test.step('demo', async () => {
      const flags = [...ELECTRON_FLAGS, ...NO_WEBGL, '--remote-debugging-port=0'].join(' ');
      const desktopEnv = { ...env, AWP_STUDIO_ELECTRON_FLAGS: flags };
      const demo = start(program, ['demo'], desktopEnv, folder);
      const page = await demoWindowOf(demo, later);
      expect(page.url()).toBe('studio://app/index.html');
      if (TRIES_EVERY_FEATURE) {
        await tryViews(page, (target) => runToEnd(program, [target], desktopEnv, folder), later);
        await tryWindowFeatures(page, later);
      }
      demo.child.kill();
      expect((await demo.ended).code).toBe(0);
      expect(readFileSync(join(env.AWP_STUDIO_HOME, 'logs/studio.log'), 'utf8')).toContain('Quitting');
    });

    if (TRIES_EVERY_FEATURE) {
      await tryCommands({ program, folder, env }, later);
      await tryMcp({ command: program, args: [], env }, later);
    }
  });
}
