// LeRobot needs Python 3.12, and its own list of requirements brings 4 GB of CUDA. So PyTorch comes from conda-forge.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { installPeers } from './python-peers.js';

const run = promisify(execFile);
const BASE = ['python=3.12', 'pip', 'pytorch=*=cpu*', 'torchvision=*=cpu*'];
const LEROBOT = 'lerobot==0.7.1';

/** Installs it with what `list` names. Resolves with what to do if that cannot be done. */
export async function installLerobot(folder, list) {
  const python = join(folder, 'bin/python');
  try {
    if (!existsSync(python))
      await run('micromamba', [
        'create',
        '--yes',
        '--quiet',
        '--prefix',
        folder,
        '--channel',
        'conda-forge',
        ...BASE,
      ]);
    await run(python, ['-m', 'pip', 'install', '--quiet', '--no-deps', LEROBOT]);
  } catch (error) {
    return error.code === 'ENOENT'
      ? 'install micromamba, which fetches PyTorch'
      : `installing it failed: ${error.stderr?.trim().split('\n').at(-1) || error.message}`;
  }
  return installPeers(folder, list);
}
