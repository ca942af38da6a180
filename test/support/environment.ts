import { join, resolve } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');
export const DIST = join(ROOT, 'dist');
export const CLI = join(DIST, 'node/cli.js');
const { AWP_TEST_PRELOAD } = process.env;
/** Node's arguments that run the built command, after `optimizer.js` where that applies. */
export const CLI_ARGS = [...(AWP_TEST_PRELOAD ? ['--import', AWP_TEST_PRELOAD] : []), CLI];

const programIn = (environment) => (command) =>
  join(resolve(ROOT, environment), process.platform === 'win32' ? 'Scripts' : 'bin', command);

/** A program of the virtual environment that holds awp-sim and awp-conformance, or of one of the heavy tiers. */
export const peer = programIn(process.env.AWP_PEERS ?? '.venv');
export const sparkPeer = programIn('.venv-spark');
export const lerobotPeer = programIn('.venv-lerobot');
export const mujocoPeer = programIn('.venv-mujoco');
