import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { DIST, ROOT } from './environment.ts';
import { scratchFolder, start } from './processes.ts';

/** The built package, as a program imports it. */
export const importApi = () => import(/* @vite-ignore */ join(DIST, 'node/index.js'));

/** A folder in which `awp-studio` can be imported. */
export function programFolder() {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/awp-studio'), 'junction');
  return folder;
}

export const startProgram = (code, folder = programFolder()) =>
  start(process.execPath, ['--input-type=module', '-e', code], {}, folder);
