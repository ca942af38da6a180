// Starts the studio and Rerun as a user does, each in a window of one size.
import { execFileSync, spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { ELECTRON_FLAGS } from '../support/electron-flags.ts';
import { DIST, peer } from '../support/environment.ts';
import { HEIGHT, WIDTH } from './screen.ts';

export const ELECTRON = createRequire(import.meta.url)('electron');

export function launchStudio(file, home) {
  const env = { ...process.env, AWP_STUDIO_HOME: home, AWP_STUDIO_LAUNCH: JSON.stringify({ files: [file] }) };
  return spawn(ELECTRON, [...ELECTRON_FLAGS, join(DIST, 'node/desktop.js')], { env, stdio: 'ignore' });
}

/** Returns what starts the native viewer on a file, without Python's wrapper, and the environment that it has. */
export function prepareRerun(folder) {
  const env = { ...process.env, HOME: folder, XDG_RUNTIME_DIR: folder };
  const find = 'import rerun_cli, os; print(os.path.dirname(rerun_cli.__file__))';
  const viewer = join(execFileSync(peer('python'), ['-c', find], { encoding: 'utf8' }).trim(), 'rerun');
  execFileSync(viewer, ['analytics', 'disable'], { env });
  const flags = ['--bind', '127.0.0.1', '--port', 'auto', '--window-size', `${WIDTH}x${HEIGHT}`];
  return { env, launch: (file) => spawn(viewer, [...flags, file], { env, stdio: 'ignore' }) };
}
