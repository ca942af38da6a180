import { expect, test } from 'vitest';
import { eventually, moveTo, openLink, problemOf, simForTest } from '../support/links.ts';

const ARM = { mode: 'lockstep', subscribe: [{ channel: 'proprio' }] };
const GRIPPER = { mode: 'lockstep', embodiments: ['gripper_01'], subscribe: [{ channel: 'gripper_state' }] };

const lockstepSim = (...args) => simForTest('--mode', 'lockstep', ...args);
const tickOf = ({ frames }) => frames().at(-1).frame.tick;
const payloadOf = ({ frames }) => Buffer.from(frames().at(-1).frame.payload).toString();

test.for(['inline', 'ws'])('only a plan advances the world, with %s frames', async (binding) => {
  const sim = await lockstepSim('--stream-binding', binding);
  const arm = await openLink(sim.url, ARM);
  const { link, sent, statuses } = arm;
  const id = await link.submit(moveTo([0.1, 0, 0.4]));
  expect(sent('world.tick')).toEqual([]);

  await link.advance({ count: 3 });
  expect(tickOf(arm)).toBe(3);
  await link.advance({ untilEnded: id });
  expect(await link.ended(id)).toEqual({ state: 'completed' });
  expect(sent('world.tick')).toHaveLength(tickOf(arm));
  expect(statuses.filter(({ ticking }) => ticking).length).toBeLessThan(tickOf(arm) / 2);
  expect(link.status.ticking).toBeUndefined();
});

test('a long count and a rate both stop when told, and when the client freezes', async () => {
  const sim = await lockstepSim();
  const arm = await openLink(sim.url, ARM);
  const { link, sent, freeze, events } = arm;
  for (const plan of [{ count: 1_000_000 }, { rateHz: 50 }]) {
    const before = sent('world.tick').length;
    const running = link.advance(plan);
    await eventually(() => expect(sent('world.tick').length).toBeGreaterThan(before + 5));
    expect(link.status.ticking.plan).toEqual(plan);
    link.stopTicking();
    await running;
  }
  freeze();
  await link.advance({ rateHz: 50 });
  expect(events('lease_lapsed')).toHaveLength(1);
});

test('a barrier stalls until the other session is ready, and a stopped call is not made twice', async () => {
  const sim = await lockstepSim('--features', 'gripper');
  const [arm, gripper] = [await openLink(sim.url, ARM), await openLink(sim.url, GRIPPER)];
  const alone = arm.link.advance({ count: 1 });
  await eventually(() =>
    expect(arm.link.status.ticking.stalled).toEqual({ tick: 1, awaitsResult: true, awaitsChannels: [] }),
  );
  arm.link.stopTicking();
  await alone;

  await Promise.all([arm.link.advance({ count: 5 }), gripper.link.advance({ count: 5 })]);
  expect([tickOf(arm), tickOf(gripper)]).toEqual([5, 5]);
  expect(arm.sent('world.tick')).toHaveLength(5);
});

test('an observer follows another session’s ticks, and is told that it may not tick', async () => {
  const sim = await lockstepSim();
  const [observer, arm] = [
    await openLink(sim.url, { ...ARM, embodiments: [] }),
    await openLink(sim.url, ARM),
  ];
  await arm.link.advance({ count: 4 });
  await eventually(() => expect(tickOf(observer)).toBe(4));
  expect((await problemOf(observer.link.advance({ count: 1 }))).code).toBe('AWP_TICK_NOT_AUTHORIZED (3006)');
  expect(observer.sent('world.tick')[0].params.expected_tick).toBe(4);
});

test.for([
  ['from its frames', ARM.subscribe, [0, 1, 2, 0]],
  ['from a mismatch, having no channel', [], [0, 1, 2, 3, 0]],
])('an agent learns of another session’s reset %s', async ([, subscribe, expectedTicks]) => {
  const sim = await lockstepSim();
  const arm = await openLink(sim.url, { ...ARM, subscribe });
  const admin = await openLink(sim.url, { ...ARM, embodiments: [], admin: ['reset'] });
  await arm.link.advance({ count: 3 });
  await admin.link.reset({ initial_state: 'home' });
  if (subscribe.length > 0) await eventually(() => expect(tickOf(arm)).toBe(0));
  await arm.link.advance({ count: 1 });
  expect(arm.sent('world.tick').map(({ params }) => params.expected_tick)).toEqual(expectedTicks);
});

test('a restore takes the world back, and the same ticks then give the same frames', async () => {
  const sim = await lockstepSim('--features', 'sim', '--stream-binding', 'ws');
  const arm = await openLink(sim.url, { ...ARM, admin: ['snapshot', 'restore'] });
  const { link, statuses, sent } = arm;
  await link.advance({ count: 2 });
  const handle = await link.snapshot();
  expect(link.status.snapshots).toMatchObject([{ handle, tick: 2 }]);

  const replay = async () => {
    await link.restore(handle);
    expect(tickOf(arm)).toBe(2);
    await link.advance({ count: 5 });
    return [tickOf(arm), payloadOf(arm)];
  };
  await link.advance({ count: 3 });
  expect(await replay()).toEqual(await replay());

  expect(JSON.stringify(statuses)).not.toContain(sent('world.restore')[0].params.snapshot_token);
  expect((await problemOf(link.restore(handle + 1))).kind).toBe('invalid-input');
  expect((await problemOf(link.reset())).title).toBe('This session does not hold the reset grant');
});

test('a seed, at the open or in a reset, decides the noise', async () => {
  const sim = await lockstepSim('--features', 'sim');
  const noiseFor = async (seed) => {
    const arm = await openLink(sim.url, { ...ARM, embodiments: [], seed });
    await eventually(() => expect(arm.frames()).not.toEqual([]));
    await arm.link.close();
    return payloadOf(arm);
  };
  const seven = await noiseFor(7);
  expect(await noiseFor(8)).not.toBe(seven);
  expect(await noiseFor(7)).toBe(seven);

  const arm = await openLink(sim.url, { ...ARM, admin: ['reset'] });
  const id = await arm.link.submit(moveTo([0.3, 0, 0.4]));
  await arm.link.advance({ count: 5 });
  await arm.link.reset({ seed: 7 });
  expect(await arm.link.ended(id)).toEqual({ state: 'cancelled', reason: 'world_reset' });
  expect([tickOf(arm), payloadOf(arm)]).toEqual([0, seven]);
});
