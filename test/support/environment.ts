import { join, resolve } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');
export const DIST = join(ROOT, 'dist');
export const CLI = join(DIST, 'node/cli.js');

/** The virtual environment that holds awp-sim and awp-conformance. */
const PEERS = resolve(ROOT, process.env.AWP_PEERS ?? '.venv');
export const peer = (command) => join(PEERS, process.platform === 'win32' ? 'Scripts' : 'bin', command);
