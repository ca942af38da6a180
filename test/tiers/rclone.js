// A real S3 server for the tests. Debian 12's rclone is too old to be one, so it comes from conda-forge.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);
const FOLDER = join(import.meta.dirname, '../../.rclone');
const INSTALLED = join(FOLDER, 'bin/rclone');
const ADVICE =
  'install rclone 1.65 or later (https://rclone.org/install/), or micromamba, which then fetches it';

export const rclone = () => (existsSync(INSTALLED) ? INSTALLED : 'rclone');

const servesS3 = () =>
  run(rclone(), ['serve', 's3', '--help']).then(
    ({ stdout }) => stdout.includes('--auth-key'),
    () => false,
  );

/** Installs it, unless one is there. Resolves with what to do if that cannot be done. */
export async function installRclone() {
  if (await servesS3()) return undefined;
  try {
    await run('micromamba', [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      FOLDER,
      '--channel',
      'conda-forge',
      'rclone>=1.65',
    ]);
  } catch (error) {
    return error.code === 'ENOENT'
      ? ADVICE
      : `installing it failed: ${error.stderr?.trim().split('\n').at(-1) || error.message}`;
  }
  return (await servesS3()) ? undefined : ADVICE;
}
