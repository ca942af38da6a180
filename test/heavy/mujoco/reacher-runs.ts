// Two versions of an agent for Reacher, of which the second acts on old observations, and their recorded runs.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DIST, mujocoPeer } from '#test/support/environment.ts';
import { startGym } from '#test/support/gym.ts';

export const SEEDS = Array.from({ length: 20 }, (_, seed) => seed);
/** Reacher's own time limit. */
const STEPS = 50;
/** By version: how many steps old the observation is that it acts on. */
const LAGS = { '1.0': 0, '1.1': 4 };

/** From the fingertip to the target, in metres. */
export const DISTANCE = 'norm([observation.observation[8], observation.observation[9]])';
export const GOAL_M = 0.02;
export const SUCCESS = `last(${DISTANCE}) < ${GOAL_M}`;

const [UPPER_M, LOWER_M] = [0.1, 0.11];
const [STIFFNESS, DAMPING] = [0.6, 0.06];
const clamp = (value, most) => Math.max(-most, Math.min(most, value));

/** Drives the joints to the angles at which the fingertip is on the target. */
function torquesFor([cos0, cos1, sin0, sin1, x, y, speed0, speed1]) {
  const elbow = Math.acos(
    clamp((x ** 2 + y ** 2 - UPPER_M ** 2 - LOWER_M ** 2) / (2 * UPPER_M * LOWER_M), 1),
  );
  const shoulder =
    Math.atan2(y, x) - Math.atan2(LOWER_M * Math.sin(elbow), UPPER_M + LOWER_M * Math.cos(elbow));
  const turn = shoulder - Math.atan2(sin0, cos0);
  const errors = [Math.atan2(Math.sin(turn), Math.cos(turn)), elbow - Math.atan2(sin1, cos1)];
  return [speed0, speed1].map((speed, joint) => clamp(STIFFNESS * errors[joint] - DAMPING * speed, 1));
}

/** One version's policy for one run: it takes each observation, and gives the action. */
function reacher(version) {
  const seen = [];
  return (observation) => torquesFor(seen[Math.max(0, seen.push(observation) - 1 - LAGS[version])]);
}

export const startReacher = () =>
  startGym(mujocoPeer('python'), 'Reacher-v5', ['--mode', 'lockstep', '--no-camera']);

/** Records one session, with a reset for each seed. Returns each run's actions. */
export async function recordReacher(url, version, file, seeds = SEEDS) {
  const { connect } = await import(pathToFileURL(join(DIST, 'node/index.js')).href);
  const world = await connect(url, { name: 'reacher', version, admin: ['reset'], record: file });
  const runs = [];
  try {
    for (const seed of seeds) {
      await world.reset({ seed });
      const [policy, actions] = [reacher(version), []];
      for (let step = 0; step < STEPS; step++) {
        actions.push(policy((await world.observe('observation')).value.observation));
        await world.act('step', { action: actions.at(-1) });
      }
      runs.push({ seed, actions });
    }
  } finally {
    await world.close();
  }
  return runs;
}
