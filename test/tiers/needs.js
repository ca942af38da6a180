// What a tier may need of the machine. Each resolves with nothing if it is met, and otherwise with how to meet it.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { installLerobot } from './lerobot.js';
import { installPeers } from './python-peers.js';
import { installRclone } from './rclone.js';

export const ROOT = join(import.meta.dirname, '../..');
const isLinux = process.platform === 'linux';

const onPath = (...names) =>
  process.env.PATH.split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);
const unless = (isMet, advice) => (isMet ? undefined : advice);

export const CHROMIUM = process.env.CHROMIUM_PATH ?? onPath('chromium', 'chromium-browser', 'google-chrome');
export const HAS_XVFB = isLinux && onPath('Xvfb') !== undefined;

function hasElectron() {
  const { stdout } = spawnSync(process.execPath, ['--print', 'require("electron")'], { cwd: ROOT });
  return existsSync(String(stdout).trim().split('\n').at(-1));
}

const installHeavyPeers = (name) =>
  installPeers(join(ROOT, `.venv-${name}`), join(ROOT, `test/heavy/${name}/peers.txt`));

const NEEDS = {
  peers: () => installPeers(resolve(ROOT, process.env.AWP_PEERS ?? '.venv'), join(ROOT, 'test/peers.txt')),
  spark: () => installHeavyPeers('spark'),
  mujoco: () => installHeavyPeers('mujoco'),
  lerobot: () => installLerobot(join(ROOT, '.venv-lerobot'), join(ROOT, 'test/heavy/lerobot/peers.txt')),
  egl: () =>
    unless(
      !isLinux || String(spawnSync('/sbin/ldconfig', ['-p']).stdout).includes('libEGL_mesa.so'),
      'sudo apt-get install libegl1 libgl1 libgl1-mesa-dri',
    ),
  rclone: installRclone,
  linux: () => unless(isLinux, 'it reads /proc, so run it on Linux'),
  git: () => unless(onPath('git') && existsSync(join(ROOT, '.git')), 'run it in a git clone'),
  openssl: () => unless(onPath('openssl', 'openssl.exe'), 'sudo apt-get install openssl'),
  ffmpeg: () => unless(onPath('ffmpeg', 'ffmpeg.exe'), 'sudo apt-get install ffmpeg'),
  java: () => unless(onPath('java', 'java.exe'), 'sudo apt-get install openjdk-17-jre-headless'),
  electron: () =>
    unless(
      hasElectron(),
      'npx install-electron, or on Debian 12 with no access to GitHub: export ELECTRON_OVERRIDE_DIST_PATH=$(.ci/electron-runtime)',
    ),
  display: () => unless(!isLinux || HAS_XVFB || process.env.DISPLAY, 'sudo apt-get install xvfb xauth'),
  keyring: () =>
    unless(
      !isLinux || (onPath('gnome-keyring-daemon') && onPath('dbus-daemon')),
      'sudo apt-get install gnome-keyring libsecret-1-0 dbus-daemon dbus-bin',
    ),
  chromium: () => unless(CHROMIUM, 'sudo apt-get install chromium, or set CHROMIUM_PATH'),
};

const asked = new Map();

/** A line for each of these needs that is not met. Each is looked into once. */
export async function unmet(names) {
  for (const name of names) if (!asked.has(name)) asked.set(name, NEEDS[name]());
  const advice = await Promise.all(names.map((name) => asked.get(name)));
  return names.flatMap((name, at) => (advice[at] ? `needs ${name}: ${advice[at]}` : []));
}
