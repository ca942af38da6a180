// Other people's programs, which the tests run against. Each list is installed in a virtual environment of its own.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);
/** A system's own build is optimised, and runs the peers nearly twice as fast as a plain one on the PATH may. */
const PYTHONS = ['/usr/bin/python3', 'python3', 'python3.13', 'python3.12', 'python3.11', 'python'];
const IS_SUITABLE = 'import ensurepip, sys, venv; sys.exit(sys.version_info < (3, 11))';

async function findPython() {
  for (const python of PYTHONS) if (await run(python, ['-c', IS_SUITABLE]).catch(() => false)) return python;
  return undefined;
}

/** Installs what `list` names, unless it is there. Resolves with what to do if that cannot be done. */
export async function installPeers(folder, list) {
  const [wanted, stamp] = [readFileSync(list, 'utf8'), join(folder, 'installed.txt')];
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return undefined;
  const own = join(folder, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');
  const python = existsSync(own) ? own : await findPython();
  if (!python) return 'install Python 3.11 or later, on Debian with: sudo apt-get install python3-venv';
  console.error(`> installing ${list} in ${folder}`);
  try {
    if (python !== own) await run(python, ['-m', 'venv', folder]);
    await run(own, [
      '-m',
      'pip',
      'install',
      '--quiet',
      '--no-compile',
      '--disable-pip-version-check',
      '-r',
      list,
    ]);
  } catch (error) {
    return `installing them failed: ${error.stderr?.trim().split('\n').at(-1) || error.message}`;
  }
  writeFileSync(stamp, wanted);
  return undefined;
}
