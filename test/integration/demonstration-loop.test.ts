import { expect, test } from 'vitest';
import { drivenWorld } from '#test/support/driven-world.ts';
import { checkedFold } from '#test/support/folds.ts';
import { DEADMAN, input } from '#test/support/operators.ts';
import { quarry } from '#test/support/shaped-worlds.ts';

const [RESET, START, SUCCESS, DISCARD, REDO] = ['DpadLeft', 'Start', 'West', 'Select', 'DpadDown'].map(
  (name) => `Gamepad${name}`,
);

async function demonstrating(options = { manifest: quarry(), type: 'manual' }) {
  const bench = await drivenWorld(options);
  await bench.arm();
  bench.hold = async (keys, axes = {}, more = {}) => {
    bench.input = input(axes, keys, more);
    await bench.run(40);
  };
  bench.press = async (...buttons) => {
    for (const button of buttons) for (const keys of [[button], []]) await bench.hold(keys);
  };
  bench.resets = () => bench.heard.filter(({ reset }) => reset).length;
  return bench;
}

test('fifty episodes take nothing but the pad, and the world is at rest for each reset', async () => {
  const bench = await demonstrating();
  for (let episode = 0; episode < 50; episode++) {
    await bench.press(RESET, START);
    await bench.hold([DEADMAN], { left_y: -1 });
    await bench.hold([DEADMAN, SUCCESS], { left_y: -1 });
  }
  expect(bench.teleop.status).toMatchObject({ phase: 'armed', saved: { successes: 50, failures: 0 } });
  const told = bench.heard
    .map(({ setpoint, ...other }) => (setpoint ? `v${setpoint.v_mps}` : Object.keys(other)[0]))
    .filter((word, at, all) => word !== all[at - 1]);
  expect(told.join(' ').match(/v0 cancel reset submit v0 v1/g)).toHaveLength(50);
});

test('redo discards the last saved episode, once, and leaves its end where it was', async () => {
  const bench = await demonstrating();
  await bench.press(START, SUCCESS, START, SUCCESS, START, DISCARD, REDO, REDO, START, SUCCESS, REDO);
  expect(bench.teleop.status).toMatchObject({ saved: { successes: 1 }, lastSaved: undefined });
  const fold = checkedFold();
  for (const [timeNs, entry] of bench.events('episode').entries()) fold.apply({ ...entry, timeNs });
  expect(fold.operator.episodes.upTo(Infinity)).toEqual([
    { number: 1, fromNs: 0, toNs: 1, ending: 'success' },
    { number: 2, fromNs: 2, toNs: 3, ending: 'discard' },
    { number: 3, fromNs: 4, toNs: 5, ending: 'discard' },
    { number: 4, fromNs: 7, toNs: 8, ending: 'discard' },
  ]);
});

test.for([
  ['under the dead-man', (bench) => bench.hold([DEADMAN, RESET]), undefined],
  ['within an episode', (bench) => bench.press(START, RESET), 'An episode is being recorded'],
])('does not reset %s', async ([, attempt, title]) => {
  const bench = await demonstrating();
  await attempt(bench);
  expect([bench.resets(), bench.teleop.status.phase, bench.teleop.status.problem?.title]).toEqual([
    0,
    'armed',
    title,
  ]);
});

test('says so when the session has no reset grant', async () => {
  const bench = await demonstrating({});
  await bench.press(RESET);
  expect(bench.teleop.status).toMatchObject({
    phase: 'armed',
    problem: { title: expect.stringContaining('reset grant') },
  });
});

test.for([
  ['with a stick pushed', (bench) => bench.hold([START, DEADMAN], { left_y: -1 }), 'not centred'],
  [
    'before the world is seen again',
    async (bench) => {
      bench.observed = undefined;
      await bench.press(RESET, START);
    },
    'not been seen',
  ],
])('does not arm again %s, but does at the next press', async ([, attempt, words]) => {
  const bench = await demonstrating();
  await bench.press(RESET);
  await attempt(bench);
  expect(bench.teleop.status).toMatchObject({
    phase: 'disarmed',
    episode: undefined,
    problem: { title: expect.stringContaining(words) },
  });
  bench.observed = {};
  await bench.hold([]);
  await bench.press(START);
  expect(bench.teleop.status).toMatchObject({ phase: 'armed', episode: 1 });
});

test.for([
  ['Disarm', (bench) => bench.teleop.disarm()],
  ['an e-stop', (bench) => bench.event('e_stop_engaged')],
  ['a takeover', (bench) => bench.event('embodiment_transferred')],
  ['a loss of focus', (bench) => bench.hold([], {}, { hasFocus: false })],
])('after %s the pad neither arms nor resets', async ([, happen]) => {
  for (const before of [[], [RESET]]) {
    const bench = await demonstrating();
    await bench.press(...before);
    await happen(bench);
    await bench.hold([]);
    await bench.press(START, RESET);
    expect([bench.resets(), bench.events('armed').length]).toEqual([before.length, 1]);
    expect(bench.teleop.status).toMatchObject({ phase: 'disarmed', isStandingBy: false });
  }
});

test('a press that reaches the engine late arms nothing', async () => {
  const bench = await demonstrating();
  await bench.press(RESET);
  bench.sample = () => new Promise((resolve) => bench.clock.after(200, () => resolve(input({}, [START]))));
  await bench.run(500);
  expect(bench.teleop.status).toMatchObject({ phase: 'disarmed', isStandingBy: true });
  expect(bench.teleop.status.problem).toBeUndefined();
});
