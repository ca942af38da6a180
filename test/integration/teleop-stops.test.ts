import { describe, expect, test } from 'vitest';
import { drivenWorld } from '#test/support/driven-world.ts';
import { eventually, problemOf } from '#test/support/links.ts';
import { DEADMAN, FAST, input } from '#test/support/operators.ts';

const FULL_STICK = input({ left_y: -1 }, [DEADMAN, FAST]);
const [MOVING, NEUTRAL] = [{ v_mps: 0.2 }, { v_mps: 0 }];
const never = () => new Promise(() => undefined);

async function driving(options = {}) {
  const bench = await drivenWorld(options);
  await bench.arm();
  bench.input = FULL_STICK;
  await bench.run(100);
  if (!options.type) await eventually(() => expect(bench.setpoints().at(-1)).toEqual(MOVING));
  return bench;
}

/** What provokes each cause, and how long it may take to act. */
const CAUSES = [
  ['operator', 0, (bench) => bench.teleop.disarm()],
  ['pad-unplugged', 20, (bench) => (bench.input = { ...FULL_STICK, pad: undefined })],
  ['focus-lost', 20, (bench) => (bench.input = { ...FULL_STICK, hasFocus: false })],
  ['stale-input', 170, (bench) => (bench.sample = never)],
  ['window-lost', 20, (bench) => (bench.sample = () => Promise.reject(new Error('The port closed')))],
  ['window-lost', 1000, (bench) => (bench.isLeased = false)],
  ['stale-view', 270, (bench) => (bench.observed = undefined)],
  ['stale-view', 270, (bench) => (bench.input = { ...FULL_STICK, shownNs: bench.clock.nowNs() })],
  ['e-stop', 0, (bench) => bench.event('e_stop_engaged')],
  ['safe-state', 0, (bench) => bench.event('safe_state_entered')],
  ['world-reset', 0, (bench) => bench.event('world_resetting')],
];

describe.each(CAUSES)('%s, within %i ms', (cause, withinMs, provoke) => {
  async function stopped(options) {
    const bench = await driving(options);
    const { sample, observed } = bench;
    provoke(bench);
    await bench.run(withinMs);
    expect(bench.teleop.status).toMatchObject({ phase: 'disarmed', cause });
    expect(bench.events('disarmed')).toMatchObject([{ embodiment: 'arm_01', cause }]);

    // With all well again and the stick still held, nothing more may move.
    Object.assign(bench, { sample, observed, input: FULL_STICK, isLeased: true });
    await bench.run(100);
    expect((await problemOf(bench.arm())).title).toBe('The controls are not centred');
    return bench;
  }

  test('gives a neutral setpoint, then a cancel, and needs arming again', async () => {
    const { heard } = await stopped();
    expect(heard.slice(-3)).toMatchObject([
      { setpoint: MOVING },
      { setpoint: NEUTRAL },
      { cancel: heard[0].action_id },
    ]);
  });

  test('gives a neutral input chunk, then cancels every chunk', async () => {
    const { heard } = await stopped({ type: 'input_chunk' });
    const last = heard.findLastIndex(({ submit }) => submit);
    expect(heard[last].submit.params.slots).toEqual([{}]);
    expect(
      heard
        .slice(last + 1)
        .map(({ cancel }) => cancel)
        .sort(),
    ).toEqual(heard.flatMap(({ action_id }) => action_id ?? []).sort());
  });
});

test('counts a sample’s time in a queue, though samples keep coming', async () => {
  const bench = await driving();
  let waitMs = 0;
  bench.sample = () => new Promise((resolve) => bench.clock.after((waitMs += 10), () => resolve(FULL_STICK)));
  await bench.run(600);
  expect(bench.teleop.status.cause).toBe('stale-input');
  expect(bench.setpoints().at(-1)).toEqual(NEUTRAL);
});

test('drives on through a window that answers in 100 ms, unless the watchdog is shorter', async () => {
  for (const [watchdogMs, phase] of [
    [300, 'armed'],
    [90, 'disarmed'],
  ]) {
    const bench = await driving({ watchdogMs });
    bench.sample = () => new Promise((resolve) => bench.clock.after(100, () => resolve(FULL_STICK)));
    await bench.run(300);
    expect(bench.teleop.status.phase).toBe(phase);
  }
});

test('on a stream, holds the cancel back until the neutral has left', async () => {
  const bench = await driving({ onStream: true });
  bench.teleop.disarm();
  await eventually(() => expect(bench.heard.at(-1)).toMatchObject({ setpoint: NEUTRAL }));
  await bench.run(20);
  expect(bench.heard.slice(-2)).toMatchObject([{ setpoint: NEUTRAL }, { cancel: bench.heard[0].action_id }]);
  expect(bench.world.received.filter(({ method }) => method === 'cmd.frame')).toEqual([]);
});

test('cancels when the stream is lost, and records the neutral that could not leave', async () => {
  const bench = await driving({ onStream: true });
  bench.world.streams[0].socket.terminate();
  await eventually(() => expect(bench.heard.at(-1)).toEqual({ cancel: bench.heard[0].action_id }));
  expect(bench.teleop.status.cause).toBe('stream-lost');
  const last = bench.entries.findLast(({ kind, author }) => kind === 'frame' && author === 'agent');
  expect([last.undelivered, JSON.parse(last.frame.payload)]).toEqual([true, NEUTRAL]);
});

async function cutAndResume(bench) {
  bench.world.controls[0].socket.terminate();
  await eventually(() => expect(bench.link.status.phase).toBe('resuming'));
  expect(bench.teleop.status).toMatchObject({ phase: 'disarmed', cause: 'control-lost' });
  const before = bench.heard.length;
  await bench.clock.advance(50);
  await eventually(() => expect(bench.link.status.phase).toBe('open'));
  await bench.run(100);
  return bench.heard.slice(before);
}

test('sends only the cancel after a reconnect', async () => {
  const bench = await driving();
  expect(await cutAndResume(bench)).toEqual([{ cancel: bench.heard[0].action_id }]);
});

test('does not send again a chunk whose answer was lost, nor queue others behind it', async () => {
  const bench = await drivenWorld({ type: 'input_chunk' });
  await bench.arm();
  Object.assign(bench, { isDeaf: true, input: FULL_STICK });
  await bench.run(200);
  expect(bench.heard).toHaveLength(1);
  expect(await cutAndResume(bench)).toEqual([]);
});

test('sends neutral before the session closes', async () => {
  const bench = await driving();
  await bench.link.close();
  expect(bench.setpoints().at(-1)).toEqual(NEUTRAL);
  expect(bench.teleop.status.cause).toBe('session-ended');
});

test('disarms when the world fails the drive, and says why', async () => {
  const bench = await driving();
  bench.status(bench.heard[0].action_id, { state: 'failed', reason: 'watchdog' });
  await bench.run(50);
  expect(bench.teleop.status).toMatchObject({ cause: 'action-ended', problem: { code: 'watchdog' } });
  expect(bench.setpoints().at(-1)).toEqual(NEUTRAL);
});

test('does not arm under an e-stop that was engaged before the session', async () => {
  const bench = await drivenWorld();
  bench.refusal = { code: 3005, message: 'AWP_ESTOP_ACTIVE', data: { retryable: true } };
  expect((await problemOf(bench.arm())).code).toContain('3005');
  expect(bench.teleop.status.cause).toBe('e-stop');
  expect([bench.setpoints(), bench.events('armed')]).toEqual([[], []]);
});

test('cancels a drive that is disarmed before the world has admitted it', async () => {
  const bench = await drivenWorld();
  bench.isDeaf = true;
  const arming = problemOf(bench.arm());
  await bench.run(20);
  bench.teleop.disarm();
  await arming;
  bench.status(bench.heard[0].action_id, { state: 'executing' });
  await bench.run(50);
  expect(bench.heard.slice(1)).toEqual([{ cancel: bench.heard[0].action_id }]);
});
