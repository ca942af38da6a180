import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { peer } from '#test/support/environment.ts';
import { bridgedRun, openAgent, plainRun, startGym } from '#test/support/gym.ts';
import { runStudio } from '#test/support/processes.ts';

const PYTHON = peer('python');
const [RAISE, HANG, CRASH] = [1, 2, 3];
const ACTION = { arm_0: [-0.5, 2], arm_1: [1, 0], gears: [-1, 7], trick: 0 };

async function serve(id, flags, env = {}) {
  const bridge = await startGym(PYTHON, id, ['--mode', 'lockstep', ...flags], env);
  onTestFinished(() => bridge.stop());
  return { bridge, agent: await openAgent(bridge.url) };
}
const serveEcho = () => serve('gym_cases:Echo-v0', ['--no-camera'], { AWP_APPROVER_TOKEN: 'secret' });

test('CartPole gives what plain Gymnasium gives, over several episodes, and says what its camera lacks', async () => {
  const [{ bridge, agent }, { actions, steps }] = await Promise.all([
    serve('CartPole-v1', []),
    plainRun(PYTHON, 'CartPole-v1', 7, 200),
  ]);
  expect(await bridgedRun(agent, 7, actions)).toEqual(steps);
  const endings = agent.notices('world.event').filter(({ event }) => event.endsWith('episode_ended'));
  expect(endings.length).toBeGreaterThan(2);
  expect(endings.length).toBe(steps.filter(({ terminated }) => terminated).length);

  await agent.tick(3);
  const idle = agent.values('observation').slice(-4);
  expect(idle, 'no discrete action is neutral').toEqual(idle.map(() => idle[0]));
  const { code, stderr } = await bridge.stop();
  expect(stderr).toMatch(/no camera\n.*pygame.*\n.*-m pip install "gymnasium\[classic.control\]"/);
  expect(code).toBe(0);
});

test('every kind of space goes there and back through noise, an exception lasts until a reset, and a crash is named', async () => {
  const { bridge, agent } = await serveEcho();
  await agent.submit('step', ACTION);
  await agent.tick();
  expect(agent.values('observation').at(-1)).toEqual({
    action_arm_0: [-0.5, 2],
    action_arm_1: [1, 0],
    action_gears: [-1, 7],
    action_trick: 0,
  });
  expect([...agent.payloads('observation.view').at(-1)]).toEqual([...Array(216).keys()]);
  expect(agent.values('info')).toEqual([
    { pid: expect.any(Number), token: null },
    { tick_: null, thing: '<object>' },
  ]);
  await expect(agent.submit('step', { ...ACTION, arm_0: [0, -1] })).rejects.toThrow('arm_0[1] is -1');

  const endOf = async (type, params, ticks) => {
    await agent.submit(type, params);
    await agent.tick(ticks);
    return agent.notices('action.status').at(-1);
  };
  const failed = {
    state: 'failed',
    detail: expect.stringMatching(/gears jammed .*gym_cases.py, line.*reset/),
  };
  expect(await endOf('play', { actions: [ACTION, { ...ACTION, trick: RAISE }, ACTION] }, 5)).toMatchObject(
    failed,
  );
  expect(await endOf('step', ACTION, 1)).toMatchObject(failed);
  expect(agent.values('reward').at(-1).return).toBe(1);
  await agent.reset();
  expect(await endOf('step', { ...ACTION, steps: 3 }, 9)).toMatchObject({ state: 'completed', tick: 3 });

  await agent.submit('step', { ...ACTION, trick: CRASH });
  agent.tick().catch(() => undefined);
  const { code, stdout, stderr } = await bridge.ended;
  expect([code, stdout]).toEqual([2, `${bridge.url}\n`]);
  expect(stderr).toMatch(/noise from native code[^]*Traceback[^]*Python ended with code 7/);
});

test.runIf(process.platform === 'linux')(
  'Python ends with a bridge that is killed, even while it hangs',
  async () => {
    const { bridge, agent } = await serveEcho();
    await agent.submit('step', { ...ACTION, trick: HANG });
    void agent.tick();
    while (!bridge.output.stderr.includes('hanging')) await once(bridge.child.stderr, 'data');
    const stateOfPython = () => {
      try {
        return readFileSync(`/proc/${agent.values('info')[0].pid}/stat`, 'utf8').split(' ')[2];
      } catch {
        return 'Z'; // It has been reaped too.
      }
    };
    expect(stateOfPython()).not.toBe('Z');
    await bridge.stop('SIGKILL');
    // No event tells of the end of another process's child.
    await vi.waitUntil(() => stateOfPython() === 'Z', 30_000);
  },
);

test.concurrent.for([
  ['CartPole-v1', 'no-such-python', /Python cannot be started\n.*not found.*\n.*--python/],
  ['Cartpole-v1', PYTHON, /no environment Cartpole-v1\n.*Did you mean: `CartPole`/],
  ['Ant-v5', PYTHON, /package is missing\n.*MuJoCo.*\n.*python -m pip install "gymnasium\[mujoco\]"/],
])('%s in %s is refused with the cure', async ([id, python, message], { expect }) => {
  const { code, stdout, stderr } = await runStudio(['gym', id, '--python', python, '--port', '0']);
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(message);
});
