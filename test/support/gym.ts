import { join } from 'node:path';
import { runToEnd, startStudio } from './processes.ts';
import { connectPeer } from './wire-peer.ts';

/** The environments of `gym_cases.py` are registered by importing it. */
const PYTHON_ENV = { PYTHONPATH: import.meta.dirname, PYTHONDONTWRITEBYTECODE: '1' };
export const gymCase = (name) => join(import.meta.dirname, '../cases', name);

export const startGym = (python, id, flags = [], env = {}) =>
  startStudio(['gym', id, '--python', python, '--port', '0', ...flags], { ...PYTHON_ENV, ...env });

const PLAIN_LOOP = `
import gymnasium, json, sys
id, seed, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
env = gymnasium.wrappers.Autoreset(gymnasium.make(id))
env.action_space.seed(seed)
observation, info = env.reset(seed=seed)
steps = [dict(observation=observation, reward=0, terminated=False, truncated=False, info=info)]
actions = [env.action_space.sample() for _ in range(count)]
for action in actions:
    steps.append(dict(zip(steps[0], env.step(action))))
print(json.dumps(dict(actions=actions, steps=steps), default=lambda value: value.tolist()))`;

/** Random actions in plain Gymnasium, and what the reset and each of them gave. */
export async function plainRun(python, id, seed, count) {
  const { code, stdout, stderr } = await runToEnd(python, [
    '-c',
    PLAIN_LOOP,
    id,
    String(seed),
    String(count),
  ]);
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** A session on a bare connection, which keeps every frame. A refused call throws. */
export async function openAgent(url, channels = undefined) {
  const peer = await connectPeer(url);
  const { manifest } = peer;
  const call = async (method, params = {}) => {
    const { result, error } = await peer.call(method, params);
    if (error) throw new Error(`${error.message}: ${error.data?.detail}`);
    return result;
  };
  const subscribe = (channels ?? manifest.observation_channels.map(({ id }) => id)).map((channel) => ({
    channel,
  }));
  const admin = ['reset', 'snapshot', 'restore'];
  const ready = await call('session.open', {
    mode: manifest.time_models[0],
    embodiment: 'agent',
    subscribe,
    admin,
  });
  let { tick } = ready;
  let actions = 0;
  const moving = async (method, params) => void ({ tick } = await call(method, params));
  const payloads = (channel) => {
    const { channel_id } = ready.granted.channels.find((grant) => grant.channel === channel);
    const frames = peer.notices('obs.frame').filter((frame) => frame.channel_id === channel_id);
    return frames.map(({ payload_b64 }) => Buffer.from(payload_b64, 'base64'));
  };
  return {
    ...peer,
    call,
    ready,
    payloads,
    values: (channel) => payloads(channel).map((payload) => JSON.parse(payload)),
    submit: (type, params, more = {}) =>
      call('action.submit', { action_id: `a${++actions}`, type, params, ...more }),
    tick: (count = 1) => moving('world.tick', { expected_tick: tick, count }),
    reset: (seed = undefined) => moving('world.reset', { seed }),
    restore: (snapshot) => moving('world.restore', snapshot),
  };
}

/** What `plainRun` gives as `steps`, through the bridge. The first actions go one by one, and the rest as a batch. */
export async function bridgedRun(agent, seed, actions) {
  const singly = 5;
  await agent.reset(seed);
  for (const action of actions.slice(0, singly)) {
    await agent.submit('step', { action });
    await agent.tick();
  }
  await agent.submit('play', { actions: actions.slice(singly).map((action) => ({ action })) });
  await agent.tick(actions.length - singly);
  const [observations, rewards, ends, infos] = ['observation', 'reward', 'termination', 'info'].map(
    (channel) => agent.values(channel).slice(-actions.length - 1),
  );
  return observations.map(({ observation }, at) => {
    const { terminated, truncated } = ends[at];
    return { observation, reward: rewards[at].reward, terminated, truncated, info: infos[at] };
  });
}

/** JSON from JavaScript has no negative zero. */
export const withoutSignedZeros = (value) => JSON.parse(JSON.stringify(value));
