import { hash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isTerminal } from '#shared/awp/tables/lifecycle.ts';
import { depotBench, poseAt } from '#test/support/depot-bench.ts';
import { CLEARANCE, clearanceAt, obstaclesFor } from './actions/route.ts';
import { collision } from './sim/bodies.ts';
import { distance, wrapAngle } from './sim/geometry.ts';
import { PLACES } from './sim/layout.ts';
import { crateOn } from './sim/state.ts';

const SLOW = { timeout: 60_000 };

function withAgent(mode = 'streaming', params = {}) {
  const bench = depotBench(mode);
  const agent = bench.open({ embodiment: 'robot_01', ...params });
  const finish = (id, peer = agent) => {
    while (!isTerminal(peer.status(id).state)) bench.run(500);
    return peer.status(id);
  };
  return { ...bench, agent, finish, perform: (type, it) => finish(agent.submit(type, it)) };
}

const chunk = (count, slot) => ({ slot_ms: 50, slots: Array(count).fill(slot) });

describe('driving', () => {
  test('reaches any free pose without touching anything, with progress that only rises', SLOW, () => {
    const { world, agent, robot, perform } = withAgent();
    const number = (min, max) => fc.integer({ min: min * 10, max: max * 10 }).map((tenths) => tenths / 10);
    const goals = fc
      .record({ x: number(-3, 12), y: number(-5, 5), yaw: number(-3, 3) })
      .filter((goal) => clearanceAt(goal, obstaclesFor(world.state, robot())) >= CLEARANCE);
    for (const goal of fc.sample(goals, { numRuns: 40, seed: 1 })) {
      agent.received = [];
      expect(perform('drive_to', { pose: poseAt(goal.x, goal.y, goal.yaw) }).state).toBe('completed');
      expect(distance(robot(), goal)).toBeLessThan(0.03);
      expect(Math.abs(wrapAngle(robot().yaw - goal.yaw))).toBeLessThan(0.01);
      expect(agent.events('collision')).toEqual([]);
      const progress = agent.notices('action.status').map((status) => status.progress);
      expect(progress).toEqual(progress.toSorted((a, b) => a - b));
    }
  });

  test('keeps to max_speed_mps', () => {
    const { agent, finish } = withAgent('streaming', { channels: ['proprio'] });
    finish(agent.submit('drive_to', { pose: poseAt(3, 0), max_speed_mps: 0.4 }));
    expect(Math.max(...agent.frames('proprio').map(({ payload }) => JSON.parse(payload).v_mps))).toBe(0.4);
  });

  test.each([
    ['outside the hall', poseAt(20, 0), 4002],
    ['inside a rack', poseAt(5, 2.85), 3001],
    ['in another frame', { ...poseAt(1, 0), frame: 'robot_01' }, 3001],
    ['with no rotation', { ...poseAt(1, 0), q: [0, 0, 0, 0] }, 3001],
  ])('refuses a pose %s', (_name, pose, code) => {
    expect(() => withAgent().agent.submit('drive_to', { pose })).toThrow(expect.objectContaining({ code }));
  });
});

describe('collisions', () => {
  test.each([
    ['wall_west', { x: 0, y: 0, yaw: Math.PI }],
    ['rack_a', { x: 5, y: 1.4, yaw: Math.PI / 2 }],
    ['crate_01', { x: 2.1, y: 0, yaw: Math.PI / 2 }],
    ['robot_02', { x: 2, y: -0.7, yaw: 0 }],
  ])('stops a robot driven into %s, reports it once, and lets it drive away', (obstacle, start) => {
    const { world, agent, robot, perform } = withAgent();
    Object.assign(robot(), start);
    perform('input_chunk', chunk(100, { keys: ['KeyW'] }));
    expect(agent.events('collision').map(({ detail }) => detail.entities)).toEqual([['robot_01', obstacle]]);
    expect(distance(robot(), start)).toBeLessThan(3.3);
    expect(collision(world.state, robot())).toBeUndefined();
    expect(perform('drive_to', { pose: poseAt(0, 0) }).state).toBe('completed');
  });

  test.each([
    ['head on', [1, 0], [9, 0], [10, 0], [0, 0]],
    ['trading places', [4, 0], [8, 0], [8, 0], [4, 0]],
    ['in the lane behind a rack', [4, 4.6], [10, 4.6], [12, 4.6], [1, 4.6]],
  ])('lets two robots pass %s', (_name, first, second, firstGoal, secondGoal) => {
    const { world, agent, open, finish } = withAgent();
    const other = open({ embodiment: 'robot_02' });
    [first, second].forEach(([x, y], index) =>
      Object.assign(world.state.robots[index], { x, y, yaw: index * Math.PI }),
    );
    const ids = [
      agent.submit('drive_to', { pose: poseAt(...firstGoal) }),
      other.submit('drive_to', { pose: poseAt(...secondGoal) }),
    ];
    expect([finish(ids[0]).state, finish(ids[1], other).state]).toEqual(['completed', 'completed']);
    expect(agent.events('collision')).toEqual([]);
  });

  test('gives up, and says why, when the other robot is parked on the goal', () => {
    const ending = withAgent().perform('drive_to', { pose: poseAt(5.2, -0.7) });
    expect(ending).toMatchObject({ state: 'failed', reason: 'x-awpstudio.blocked' });
  });
});

describe('crates', () => {
  test('carries every crate to another place, and so reaches into every place', SLOW, () => {
    const { world, agent, perform } = withAgent();
    Object.assign(world.state.robots[1], { x: -3, y: 5 });
    const free = PLACES.filter(({ id }) => !crateOn(world.state, id)).map(({ id }) => id);
    for (const crate of world.state.crates) {
      agent.received = [];
      free.push(crate.support);
      const target = free.shift();
      expect(perform('pick', { entity: crate.id }).state, crate.id).toBe('completed');
      expect(crate.support).toBe('robot_01');
      expect(perform('place', { entity: target }).state, target).toBe('completed');
      expect(crate.support).toBe(target);
      expect(agent.events('collision')).toEqual([]);
    }
  });

  test('backs out of the rack wherever a pick was cut short', SLOW, () => {
    for (let cutMs = 4000; cutMs < 11_000; cutMs += 400) {
      const { agent, run, perform } = withAgent();
      agent.submit('pick', { entity: 'crate_06' });
      run(cutMs);
      expect(perform('drive_to', { pose: poseAt(0, 0) }).state, `${cutMs} ms`).toBe('completed');
    }
  });

  test('says why a pick or a place cannot be done', () => {
    const { perform } = withAgent();
    expect(perform('place', { entity: 'bay_3' })).toMatchObject({
      state: 'failed',
      detail: 'robot_01 carries nothing.',
    });
    perform('pick', { entity: 'crate_01' });
    expect(perform('pick', { entity: 'crate_02' }).detail).toBe('robot_01 already carries crate_01.');
    expect(perform('place', { entity: 'bay_2' }).detail).toBe('crate_02 already stands on bay_2.');
  });
});

describe('device input', () => {
  test('plays one slot per advance', () => {
    const { agent, tick } = withAgent('lockstep');
    const id = agent.submit('input_chunk', chunk(4, { sticks: { left_y: -1 } }));
    const progress = [1, 2, 3, 4].map(() => (tick(agent), agent.status(id).progress));
    expect(progress).toEqual([0.25, 0.5, 0.75, 1]);
    expect(agent.status(id).state).toBe('completed');
  });

  test('hands over at a slot boundary with a held key still down', () => {
    const { agent, run, robot } = withAgent();
    const first = agent.submit('input_chunk', chunk(40, { keys: ['KeyW'] }));
    run(520);
    agent.submit('input_chunk', chunk(40, { keys: ['KeyW'] }));
    for (let ms = 0; ms < 100; ms += 10) {
      run(10);
      expect(robot().speed).toBe(1.2);
    }
    expect(agent.status(first)).toMatchObject({ state: 'preempted', aborted_at_progress: 11 / 40 });
  });

  test('runs beside a drive_to, which then finds its way again', () => {
    const { agent, run, finish } = withAgent();
    const drive = agent.submit('drive_to', { pose: poseAt(3, 0) });
    const input = agent.submit('input_chunk', chunk(20, { keys: ['KeyA', 'KeyS'] }));
    run(500);
    expect([agent.status(drive).state, agent.status(input).state]).toEqual(['executing', 'executing']);
    expect([finish(input).state, finish(drive).state]).toEqual(['completed', 'completed']);
  });

  test.each([
    ['a cancel', ({ agent }, action_id) => agent.call('action.cancel', { action_id }), 'cancelled_by_agent'],
    ['a stop', ({ agent }) => agent.submit('stop'), 'x-awpstudio.stopped'],
    ['the watchdog', ({ agent }) => (agent.isQuiet = true), 'connection_lost'],
  ])('lets go of everything on %s', (_name, interrupt, reason) => {
    const bench = withAgent();
    const id = bench.agent.submit('input_chunk', chunk(100, { keys: ['KeyA'] }));
    bench.run(500);
    expect(bench.robot().turnRate).toBeGreaterThan(1);
    interrupt(bench, id);
    bench.run(2400);
    expect([bench.agent.status(id).reason, bench.robot().turnRate]).toEqual([reason, 0]);
  });
});

describe('determinism', () => {
  const channels = ['camera', 'depth', 'lidar', 'awp.tf', 'scene', 'proprio', 'audio', 'events'];
  const admin = ['reset', 'snapshot', 'restore'];

  function digestOfARun({ agent, tick }) {
    agent.received = [];
    agent.submit('pick', { entity: 'crate_02' });
    tick(agent, 8);
    const payloads = agent.notices('obs.frame').map((frame) => frame.payload_b64);
    expect(payloads).toHaveLength(8 * channels.length);
    return hash('sha256', payloads.join());
  }

  test('gives the same frames for the same seed, watched or not, and others for another', SLOW, () => {
    const [watched, alone, other] = [7, 7, 8].map((seed, index) => {
      const bench = withAgent('lockstep', { channels, admin });
      if (index === 0) bench.open({ channels: ['lidar', 'audio'], seed: 99 });
      bench.agent.call('world.reset', { initial_state: 'shuffled', seed });
      return digestOfARun(bench);
    });
    expect(watched).toBe(alone);
    expect(other).not.toBe(alone);
  });

  test('repeats a run from a snapshot taken in motion', SLOW, () => {
    const bench = withAgent('lockstep', { channels, admin });
    digestOfARun(bench);
    const snapshot = bench.agent.call('world.snapshot').result;
    const original = digestOfARun(bench);
    expect(bench.agent.call('world.restore', snapshot).result).toEqual({ tick: 8 });
    expect(digestOfARun(bench)).toBe(original);
  });
});
