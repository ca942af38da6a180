// Runs every tier of tests that this machine can, and says how to enable the others. Under CI none may be skipped.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import { delimiter, join, resolve } from 'node:path';

const root = join(import.meta.dirname, '..');
const isLinux = process.platform === 'linux';
const onPath = (...names) =>
  process.env.PATH.split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

const peersBin = join(
  resolve(root, process.env.AWP_PEERS ?? '.venv'),
  process.platform === 'win32' ? 'Scripts' : 'bin',
);
const electron = spawnSync(process.execPath, ['--print', 'require("electron")'], {
  cwd: root,
  encoding: 'utf8',
})
  .stdout.trim()
  .split('\n')
  .at(-1);
const chromium = process.env.CHROMIUM_PATH ?? onPath('chromium', 'chromium-browser', 'google-chrome');
const xvfb = isLinux && onPath('xvfb-run');

const NEEDS = {
  peers: {
    isMet: ['awp-conformance', 'awp-conformance.exe'].some((name) => existsSync(join(peersBin, name))),
    enable: `python3 -m venv .venv && ${join(peersBin, 'pip')} install -r test/peers.txt`,
  },
  linux: { isMet: isLinux, enable: 'it reads /proc, so run it on Linux' },
  git: { isMet: onPath('git') && existsSync(join(root, '.git')), enable: 'run it in a git clone' },
  openssl: { isMet: onPath('openssl', 'openssl.exe'), enable: 'sudo apt-get install openssl' },
  electron: {
    isMet: existsSync(electron),
    enable:
      'npx install-electron, or on Debian 12 with no access to GitHub: export ELECTRON_OVERRIDE_DIST_PATH=$(.ci/electron-runtime)',
  },
  display: { isMet: !isLinux || xvfb || process.env.DISPLAY, enable: 'sudo apt-get install xvfb xauth' },
  keyring: {
    isMet: !isLinux || (onPath('gnome-keyring-daemon') && onPath('dbus-daemon')),
    enable: 'sudo apt-get install gnome-keyring libsecret-1-0 dbus-daemon dbus-bin',
  },
  chromium: { isMet: chromium, enable: 'sudo apt-get install chromium, or set CHROMIUM_PATH' },
};

const node = (script, ...args) => [process.execPath, join(root, 'node_modules', script), ...args];
const vitest = (project) => node('vitest/vitest.mjs', 'run', '--project', project);
const playwright = (project) =>
  node('@playwright/test/cli.js', 'test', '--project', project, '--output', `test-results/${project}`);
const onScreen = (command) => (xvfb ? [xvfb, '-a', '-s', '-screen 0 1920x1200x24', ...command] : command);

const TIERS = {
  // It spends minutes waiting out the world's timeouts, so the one tier with no deadline to meet runs meanwhile.
  conformance: { needs: ['peers'], command: vitest('conformance'), sharesTime: true },
  unit: { needs: [], command: vitest('unit'), givesWay: true },
  integration: { needs: [], command: vitest('integration') },
  interop: { needs: ['peers', 'openssl'], command: vitest('interop') },
  desktop: { needs: ['peers', 'openssl', 'electron', 'display'], command: onScreen(playwright('desktop')) },
  keychain: { needs: ['peers', 'electron', 'display', 'keyring'], command: onScreen(playwright('keychain')) },
  browser: { needs: ['peers', 'chromium'], command: playwright('browser') },
  install: {
    needs: ['linux', 'git', 'electron', 'display'],
    command: onScreen(playwright('install')),
    usesRegistry: true,
  },
  soak: {
    needs: ['linux', 'electron', 'display'],
    command: onScreen([process.execPath, join(root, 'test/soak/run.js'), '--minutes', '0.25']),
  },
};

async function run(tier) {
  if (!TIERS[tier])
    return { isFine: false, line: `${tier}: no such tier; there are ${Object.keys(TIERS).join(', ')}` };
  const unmet = TIERS[tier].needs.filter((need) => !NEEDS[need].isMet);
  if (unmet.length > 0) {
    const hints = unmet.map((need) => `\n    needs ${need}: ${NEEDS[need].enable}`).join('');
    return process.env.CI === 'true'
      ? { isFine: false, line: `${tier}: FAILED, since CI may skip nothing${hints}` }
      : { isFine: true, line: `${tier}: skipped${hints}` };
  }
  const startMs = Date.now();
  const [program, ...args] = TIERS[tier].command;
  const env = { ...process.env, CHROMIUM_PATH: chromium };
  // With it, each of the hundreds of Node processes that a tier starts parses every root certificate first.
  if (!TIERS[tier].usesRegistry) delete env.NODE_EXTRA_CA_CERTS;
  const child = spawn(program, args, { cwd: root, stdio: 'inherit', env });
  if (TIERS[tier].givesWay) setPriority(child.pid, constants.priority.PRIORITY_LOW);
  const [status] = await once(child, 'exit');
  const tookS = Math.round((Date.now() - startMs) / 1000);
  return { isFine: status === 0, line: `${tier}: ${status === 0 ? 'passed' : 'FAILED'} in ${tookS} s` };
}

const runs = [];
for (const tier of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TIERS)) {
  runs.push(run(tier));
  if (!TIERS[tier]?.sharesTime) await Promise.all(runs);
}
const outcomes = await Promise.all(runs);

console.log(`\nTest tiers\n${outcomes.map(({ line }) => `  ${line}`).join('\n')}`);
process.exitCode = outcomes.every(({ isFine }) => isFine) ? 0 : 1;
