import { join } from 'node:path';
import { decode } from 'jpeg-js';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { expect, onTestFinished, test } from 'vitest';
import { decoderOf } from '#shared/codecs/registry.ts';
import { mujocoPeer, ROOT } from '#test/support/environment.ts';
import { bridgedRun, gymCase, openAgent, plainRun, startGym, withoutSignedZeros } from '#test/support/gym.ts';
import { runToEnd, scratchFolder } from '#test/support/processes.ts';

const PYTHON = mujocoPeer('python');

async function serve(id, flags, env = {}) {
  const bridge = await startGym(PYTHON, id, ['--mode', 'lockstep', ...flags], env);
  onTestFinished(() => bridge.stop());
  return { bridge, agent: await openAgent(bridge.url) };
}

test.for([
  ['Pusher-v5', 250, ['--no-camera']],
  ['Ant-v5', 600, ['--no-camera']],
  ['Ant-v5', 20, []],
  ['Pendulum-v1', 20, []],
])('%s gives what plain Gymnasium gives for %i steps, with %j', async ([id, count, flags]) => {
  const [{ agent }, { actions, steps }] = await Promise.all([
    serve(id, flags),
    plainRun(PYTHON, id, 3, count),
  ]);
  expect(withoutSignedZeros(await bridgedRun(agent, 3, actions))).toEqual(withoutSignedZeros(steps));
});

test('a snapshot brings back the physics, the time limit, the randomness and the picture', async () => {
  const { agent } = await serve('Reacher-v5', [
    '--kwargs',
    '{"max_episode_steps": 6, "width": 100, "height": 70}',
  ]);
  const hold = async (steps) => {
    await agent.submit('step', { action: [0.5, -0.25], steps });
    await agent.tick(steps);
    return agent.manifest.observation_channels.map(({ id }) =>
      agent
        .payloads(id)
        .slice(-steps - 1)
        .map(String),
    );
  };
  await hold(3);
  const snapshot = await agent.call('world.snapshot');
  const first = await hold(12);
  expect(agent.values('termination').filter(({ truncated }) => truncated)).toHaveLength(2);
  await agent.reset(99);
  for (let again = 0; again < 2; again++) {
    await agent.restore(snapshot);
    expect(await hold(12)).toEqual(first);
  }
  const pictures = agent.payloads('camera').slice(-12);
  expect(new Set(pictures.map(String)).size, 'each tick is drawn, and no batch runs ahead').toBe(12);
  expect(decode(pictures[0])).toMatchObject({ width: 100, height: 70 });
});

test('a cancel ends a long batch at the step that its status names', async () => {
  const { agent } = await serve('HalfCheetah-v5', ['--no-camera', '--kwargs', '{"max_episode_steps": -1}']);
  const { action_id } = await agent.submit('step', { action: Array(6).fill(1), steps: 10_000 });
  const ticked = agent.tick(10_000);
  await agent.call('ping', { origin_ns: 0 });
  const { tick } = await agent.call('action.cancel', { action_id });
  await ticked;
  const powered = agent.values('info').filter(({ reward_ctrl }) => reward_ctrl < 0);
  expect(tick).toBeLessThan(10_000);
  expect(powered).toHaveLength(tick);
});

const MESH_CORNERS = `
import json, mujoco, sys
model = mujoco.MjModel.from_xml_path(sys.argv[1])
data = mujoco.MjData(model)
data.qpos = json.loads(sys.argv[2])
mujoco.mj_forward(model, data)
blade = data.geom('blade')
print(json.dumps((model.mesh_vert @ blade.xmat.reshape(3, 3).T + blade.xpos).tolist()))`;

test('joints and actuators have their names, and a mesh lies where MuJoCo puts it', async () => {
  const xml_file = gymCase('mesh-arm.xml');
  const kwargs = JSON.stringify({ xml_file, frame_skip: 2, reset_noise_scale: 0.5 });
  const { agent } = await serve('Swimmer-v5', ['--no-camera', '--kwargs', kwargs]);
  await agent.reset(1);
  const channel = (name) => agent.manifest.observation_channels.find(({ id }) => id === name);
  expect(channel('joints').schema.properties).toMatchObject({
    q_rad: { names: ['shoulder'] },
    q_m: { names: ['reach'] },
  });
  expect(agent.manifest.action_schemas[0].params_schema.properties.action.names).toEqual([
    'shoulder',
    'piston',
  ]);

  const { entities } = decoderOf(channel('scene'), 'scene')(agent.payloads('scene').at(-1));
  expect([...entities.values()]).toMatchObject([
    {
      id: 'sleeve',
      shape: 'capsule',
      size_m: [0.08, 0.08, 0.38],
      color: '#ff0000',
      pose: { frame: 'upper_arm' },
    },
    { id: 'blade', shape: 'mesh', color: '#00ff00' },
  ]);
  const { pose, mesh } = entities.get('blade');
  const worldFromBlade = [...agent.values('awp.tf').at(-1).transforms, pose].reduce(
    (above, { p_m, q }) =>
      above.multiply(new Matrix4().compose(new Vector3(...p_m), new Quaternion(...q), new Vector3(1, 1, 1))),
    new Matrix4(),
  );
  const { q_rad, q_m } = agent.values('joints').at(-1);
  const { stdout } = await runToEnd(PYTHON, [
    '-c',
    MESH_CORNERS,
    xml_file,
    JSON.stringify([...q_rad, ...q_m]),
  ]);
  const corners = JSON.parse(stdout);
  expect(corners).toHaveLength(4);
  for (const [index, corner] of corners.entries()) {
    const ours = new Vector3().fromArray(mesh.vertices, 3 * index).sub(new Vector3(...mesh.centre));
    expect(ours.applyMatrix4(worldFromBlade).distanceTo(new Vector3(...corner))).toBeLessThan(1e-5);
  }
});

test('a renderer that cannot start costs only the camera', async () => {
  const { bridge, agent } = await serve('Reacher-v5', [], { MUJOCO_GL: 'no-such-renderer' });
  expect(agent.manifest.observation_channels.map(({ id }) => id)).not.toContain('camera');
  expect((await bridge.stop()).stderr).toMatch(
    /renderer cannot start.*\n.*MUJOCO_GL.*\n.*apt-get install libegl1/,
  );
});

test('the shim’s types hold', async () => {
  const flags = ['--strict', '--ignore-missing-imports', '--cache-dir', scratchFolder()];
  const { code, stdout } = await runToEnd(PYTHON, [
    '-m',
    'mypy',
    ...flags,
    join(ROOT, 'main/bridges/gym/shim.py'),
  ]);
  expect(code, stdout).toBe(0);
});
