import { expect, test } from 'vitest';
import { startDepot } from '#main/demo/depot.ts';
import { drivenWorld } from '#test/support/driven-world.ts';
import { eventually, openLink, problemOf } from '#test/support/links.ts';
import { DEADMAN, FAST, findingsIn, input, latestOf, operatorOf } from '#test/support/operators.ts';

const FORWARD = { left_y: -1 };

test('moves only while the dead-man is held, and the frame after its release is neutral', async () => {
  const bench = await drivenWorld();
  await bench.arm();
  bench.input = input(FORWARD);
  await bench.run(100);
  expect(new Set(bench.setpoints().map(({ v_mps }) => v_mps))).toEqual(new Set([0]));
  bench.input = input(FORWARD, [DEADMAN]);
  await bench.run(100);
  expect(bench.setpoints().at(-1).v_mps).toBeCloseTo(0.08);

  bench.input = input(FORWARD);
  while (bench.teleop.status.drive.isDeadmanHeld) await bench.clock.advance(1);
  await bench.flush();
  const before = bench.heard.length;
  await bench.run(20);
  expect(bench.heard[before].setpoint).toEqual({ v_mps: 0 });
  expect(bench.teleop.status.phase).toBe('armed');
});

test.each([
  [100, 20],
  [10, 100],
])('sends steadily under a grant of %i Hz, every %i ms', async (rateHz, periodMs) => {
  const bench = await drivenWorld({ rateHz });
  await bench.arm();
  bench.status(bench.heard[0].action_id, {
    state: 'executing',
    stream: { frames_applied: 1, last_seq: 1, clamped_count: 3 },
  });
  await bench.run(400);
  const times = bench.heard.flatMap(({ atMs }) => atMs ?? []);
  expect(new Set(times.slice(1).map((atMs, at) => Math.round(atMs - times[at])))).toEqual(
    new Set([periodMs]),
  );
  expect(bench.teleop.status.drive).toMatchObject({
    watchdogHeadroomMs: 300 - periodMs,
    clampedCount: 3,
    sent: { v_mps: 0 },
  });
});

test.each([
  ['an unconfirmed mapping', (bench) => delete bench.mapping.confirmed, 'The mapping is not confirmed'],
  ['a stick off centre', (bench) => (bench.input = input({ left_y: 0.3 })), 'The controls are not centred'],
  ['a window without focus', (bench) => (bench.input.hasFocus = false), 'Driving could not be armed'],
  [
    'a grant too slow for the watchdog',
    () => undefined,
    'The granted rate is too low for the action’s watchdog',
    { rateHz: 3 },
  ],
  [
    'a neutral that the schema refuses',
    (bench) => bench.mapping.fields.pop(),
    'The mapping’s neutral does not fit the channel’s schema',
    { schema: { properties: { v_mps: {}, w_radps: {} }, required: ['w_radps'] } },
  ],
])('does not arm with %s', async (_, spoil, title, options = {}) => {
  const bench = await drivenWorld(options);
  spoil(bench);
  expect((await problemOf(bench.arm())).title).toBe(title);
  await bench.run(20);
  expect([bench.heard, bench.teleop.status.phase]).toEqual([[], 'disarmed']);
});

const JOINTS = { schema: { fields: ['q_target_rad'], joints: 2, control: 'position' } };

test('starts a position from what is measured, holds it, and never sends zero', async () => {
  const bench = await drivenWorld(JOINTS);
  await bench.arm();
  await bench.run(40);
  bench.observed = { q_rad: [0.49, -1] };
  await bench.run(60);
  expect(new Set(bench.setpoints().map((each) => JSON.stringify(each))).size).toBe(1);
  expect(bench.setpoints().at(-1)).toEqual({ q_target_rad: [0.5, -1] });

  bench.input = input(FORWARD, [DEADMAN, FAST]);
  await bench.run(800);
  // The joint is blocked, so the target stays half a second ahead of it.
  expect(bench.setpoints().at(-1).q_target_rad).toEqual([expect.closeTo(0.59), -1]);
  bench.teleop.disarm();
  await bench.flush();
  expect(bench.setpoints().at(-1)).toEqual({ q_target_rad: [0.49, -1] });
});

test('reads no position from a payload that would take long to parse', async () => {
  const bench = await drivenWorld(JOINTS);
  bench.observed = { q_rad: [0.5, -1], map: Array(20_000).fill(0) };
  await bench.run(10);
  expect((await problemOf(bench.arm())).title).toBe('The position of q_target_rad is not known');
});

test('does not arm a position that is not measured', async () => {
  const bench = await drivenWorld(JOINTS);
  bench.observed = {};
  await bench.run(10);
  expect((await problemOf(bench.arm())).title).toBe('The position of q_target_rad is not known');
});

const others = ({ heard }) => heard.slice(1).filter(({ setpoint }) => !setpoint);
async function hold(bench, ...presses) {
  for (const keys of presses) {
    bench.input = input({}, keys);
    await bench.run(50);
  }
}

test('runs a button’s action once, only under the dead-man, and cancels it on release', async () => {
  const bench = await drivenWorld();
  await bench.arm();
  await hold(bench, ['GamepadSouth'], ['GamepadSouth', DEADMAN]);
  expect(others(bench)).toEqual([]);
  await hold(bench, [DEADMAN], [DEADMAN, 'GamepadNorth'], ['GamepadNorth']);
  expect(others(bench)).toMatchObject([
    { submit: { type: 'grip', params: { width_m: 0.1 } } },
    { cancel: others(bench)[0].action_id },
  ]);
});

test('watches over a button’s action that preempts the drive, then disarms', async () => {
  const bench = await drivenWorld({
    changes: { actions: [{ buttons: ['KeyH'], embodiment: 'arm_01', type: 'wave', params: {} }] },
  });
  await bench.arm();
  await hold(bench, [DEADMAN, 'KeyH']);
  bench.status(bench.heard[0].action_id, { state: 'preempted' });
  await hold(bench, [DEADMAN]);
  expect([others(bench).length, bench.teleop.status.phase]).toEqual([1, 'armed']);
  await hold(bench, []);
  expect(others(bench)[1]).toEqual({ cancel: others(bench)[0].action_id });
  expect(bench.teleop.status.cause).toBe('preempted');
});

test('records episodes from pad buttons, and interrupts one that is left open', async () => {
  const bench = await drivenWorld();
  await bench.arm();
  await hold(
    bench,
    ...['West', 'Start', 'West', 'Start', 'East', 'Start', 'Select', 'Start'].map((name) => [
      `Gamepad${name}`,
    ]),
  );
  bench.teleop.close();
  expect(
    bench
      .events('episode')
      .map(({ episode, mark }) => `${episode} ${mark}`)
      .join(),
  ).toBe('1 start,1 success,2 start,2 failure,3 start,3 discard,4 start,4 interrupted');
});

test.for([
  ['a release', ({ link }) => link.close()],
  ['the world’s shutdown', ({ world }) => world.notify('session.state', { state: 'closed', status_seq: 99 })],
  ['a takeover', ({ event }) => event('embodiment_transferred')],
  ['a reset', ({ event }) => event('world_resetting')],
])('an episode ends at %s, and cannot be saved afterwards', async ([, happen]) => {
  const bench = await drivenWorld();
  const controls = bench.link.controls();
  bench.teleop.markEpisode('start', controls);
  await happen(bench);
  await eventually(() => expect(bench.teleop.status.episode).toBeUndefined());
  bench.teleop.markEpisode('success', controls);
  expect(bench.events('episode').map(({ mark }) => mark)).toEqual(['start', 'interrupted']);
  expect(bench.teleop.status).toMatchObject({ episode: undefined, interruptedEpisode: 1 });
});

test.for([
  ['its cause passes', ({ event }) => event('e_stop_released')],
  ['control is released', ({ link }) => link.close()],
  ['another action is sent', ({ link }) => link.submit({ type: 'wave', params: {} })],
])('a fault stop is news until %s', async ([, happen]) => {
  const bench = await drivenWorld();
  await bench.arm();
  bench.event('e_stop_engaged');
  await bench.run(30);
  expect(bench.teleop.status).toMatchObject({ cause: 'e-stop', isStopCurrent: true });
  await happen(bench);
  await bench.flush();
  expect(bench.teleop.status.cause).toBe('e-stop');
  expect(bench.teleop.status.isStopCurrent).toBeUndefined();
});

test('a fault stop whose cause passes untold is news only for a while', async () => {
  const bench = await drivenWorld();
  await bench.arm();
  bench.input = input({}, [], { pad: undefined });
  await bench.run(40);
  expect(bench.teleop.status).toMatchObject({ cause: 'pad-unplugged', isStopCurrent: true });
  await bench.clock.advance(8000);
  expect(bench.teleop.status).toMatchObject({ cause: 'pad-unplugged', isStopCurrent: undefined });
});

test('a pad that is not calibrated cannot arm, and stops a drive when it appears', async () => {
  const bench = await drivenWorld();
  const unknown = input({}, [], { isPadUncalibrated: true });
  bench.input = unknown;
  expect((await problemOf(bench.arm())).detail).toBe('A gamepad is not calibrated.');
  bench.input = input({}, [], { pad: undefined });
  await bench.arm();
  bench.input = unknown;
  await bench.run(40);
  expect(bench.teleop.status).toMatchObject({ phase: 'disarmed', cause: 'pad-uncalibrated' });
});

test('a dead-man that the window can never report says so, instead of arming', async () => {
  const bench = await drivenWorld({ changes: { deadman: ['ControlLeft'] } });
  await expect(bench.arm()).rejects.toMatchObject({
    problem: { violations: [{ message: expect.stringContaining('cannot drive') }] },
  });
});

test('covers 150 ms with a chunk, keeps its own buttons out, and releases once', async () => {
  const bench = await drivenWorld({ type: 'input_chunk' });
  await bench.arm();
  await hold(bench, [DEADMAN, 'KeyW', 'KeyZ'], [DEADMAN, 'KeyW'], ['KeyW'], [], []);
  const held = { slot_ms: 50, slots: Array(3).fill({ keys: ['KeyW'] }) };
  expect(bench.heard.map(({ submit }) => submit.params)).toEqual([held, held, { slot_ms: 50, slots: [{}] }]);
});

async function inDepot({ onTestFinished }, mode, choices = {}) {
  const depot = await startDepot({ mode, port: 0, commandWatchdogMs: 2000 });
  onTestFinished(() => depot.close());
  const watched = await openLink(depot.url, {
    mode,
    embodiments: ['robot_01'],
    subscribe: [{ channel: 'proprio' }],
    ...choices,
  });
  return { depot, watched, robot: () => latestOf(watched, 'proprio') };
}

test.for([
  ['drive', 'streaming', { inlineOnly: true }],
  ['drive', 'streaming', {}],
  ['input_chunk', 'streaming', {}],
  ['input_chunk', 'lockstep', {}],
])('drives Depot forward and left by %s in %s %j', async ([type, mode, choices], context) => {
  const { depot, watched, robot } = await inDepot(context, mode, choices);
  const { teleop, holdUntil } = operatorOf(watched, 'robot_01', type, { viewChannel: 'proprio' });
  await holdUntil(input({ left_y: -1, left_x: -0.5 }, [DEADMAN, FAST]), () => {
    expect(robot().pose.p_m[0]).toBeGreaterThan(0.1);
    expect(robot().yaw_rad).toBeGreaterThan(0.05);
  });
  if (mode === 'lockstep') {
    const chunks = watched.sent('action.submit');
    expect(new Set(chunks.map(({ params }) => params.params.slots.length))).toEqual(new Set([1]));
    expect(watched.sent('world.tick').length).toBeLessThanOrEqual(chunks.length);
  } else {
    await holdUntil(input({ left_y: -1 }), () => expect(robot().v_mps).toBe(0));
  }
  await holdUntil(input({ left_y: -1 }, [DEADMAN]), () => expect(robot().v_mps).toBeGreaterThan(0));
  depot.setEStop(true);
  await eventually(() => expect(teleop.status.phase).toBe('disarmed'));
  await watched.link.close();
  // The entries have no times, without which rates cannot be judged.
  expect(findingsIn(watched.entries).filter((finding) => !finding.startsWith('AWP-DAT-003'))).toEqual([]);
});
