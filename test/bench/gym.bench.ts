import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { WebSocket } from 'ws';
import { decodeFrame } from '#shared/awp/frames.ts';
import { SUBPROTOCOL } from '#shared/awp/methods.ts';
import { mujocoPeer } from '../support/environment.ts';
import { openAgent, startGym } from '../support/gym.ts';
import { unmet } from '../tiers/needs.js';
import { atLeast, inTurns, median, report } from './figures.ts';
import { script, test } from './fixtures.ts';
import { end } from './load/start-world.ts';

const STEPS = 1000;
const STEP_RESULT = ['observation', 'reward', 'termination', 'info'];
const SUBSCRIPTIONS = { 'what `step` returns': STEP_RESULT, 'also joints, transforms and scene': undefined };

/** From the submission until the last frame has come, on the stream binding. */
async function tickRate(url, channels, actions) {
  const agent = await openAgent(url, channels);
  const headers = { Authorization: `Bearer ${agent.ready.session_token}` };
  const stream = new WebSocket(agent.ready.stream_endpoints[0].url, SUBPROTOCOL, { headers });
  await once(stream, 'open');
  await agent.reset(1);
  const lastChannel = agent.ready.granted.channels.at(-1).channel_id;
  const allFrames = new Promise((resolve) =>
    stream.on('message', (bytes) => {
      const { channel_id, tick } = decodeFrame(bytes);
      if (tick === STEPS && channel_id === lastChannel) resolve();
    }),
  );
  const startMs = performance.now();
  await agent.submit('play', { actions: actions.map((action) => ({ action })) });
  await Promise.all([agent.tick(STEPS), allFrames]);
  const rate = (1000 * STEPS) / (performance.now() - startMs);
  await agent.call('session.close');
  return rate;
}

for (const [id, motors] of [
  ['Ant-v5', 8],
  ['Pusher-v5', 7],
])
  test(`a batch of lockstep ticks of ${id}`, async ({ later }) => {
    const [lack] = await unmet(['mujoco']);
    if (lack) throw new Error(lack);
    const python = mujocoPeer('python');
    const bridge = await startGym(python, id, ['--mode', 'lockstep', '--no-camera']);
    const loop = spawn(python, [script('baselines/gym_loop.py'), id]);
    later(() => Promise.all([bridge.stop(), end(loop)]));
    const actions = Array.from({ length: STEPS }, (_, step) =>
      Array.from({ length: motors }, (_, motor) => Math.sin(step / 3 + motor)),
    );

    const { plain, ...bridged } = await inTurns(15, {
      plain: async () => {
        loop.stdin.write(`${JSON.stringify(actions)}\n`);
        return Number((await once(loop.stdout, 'data'))[0]);
      },
      ...Object.fromEntries(
        Object.entries(SUBSCRIPTIONS).map(([name, channels]) => [
          name,
          () => tickRate(bridge.url, channels, actions),
        ]),
      ),
    });
    for (const [name, rates] of Object.entries(bridged))
      report(`Lockstep ticks of ${id}: ${name}`, 'ticks/s', median(rates), {
        baseline: median(plain),
        against: 'plain Gymnasium',
        target: atLeast(0.5),
      });
  });
