// Brings a checkout up to date: installs when the lock file changed, builds when a source did.
// It runs before anything is installed, so it uses Node alone.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const SOURCE_FOLDERS = ['app', 'assets', 'main', 'renderer', 'shared'];
const root = join(import.meta.dirname, '..');

/** @param {string} path */
function modifiedMs(path) {
  return statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/**
 * @param {string} product
 * @param {string[]} inputs
 * @param {string} command
 */
function refresh(product, inputs, command) {
  if (inputs.every((input) => modifiedMs(input) < modifiedMs(product))) return;
  console.error(`> ${command}`);
  execSync(command, { cwd: root, stdio: ['ignore', process.stderr, process.stderr] });
}

const installed = 'node_modules/.package-lock.json';
// As npm's `prepare` it is part of an install, and one from git runs it twice.
if (!process.argv.includes('--no-install'))
  refresh(
    installed,
    ['package-lock.json'],
    'npm ci --include=dev --prefer-offline --no-audit --no-fund --loglevel=error',
  );

const sources = SOURCE_FOLDERS.flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((file) => join(folder, file)),
);
// The preload script is built last, so a build that failed part-way is run again.
refresh(
  'dist/preload/preload.cjs',
  [installed, 'package.json', 'vite.config.ts', ...sources],
  'npm run -s build',
);
