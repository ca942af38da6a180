import { expect, test } from 'vitest';
import { rpcError } from '#shared/awp/errors.ts';
import { ManualClock } from '#test/support/manual-clock.ts';
import { Condition, deferred } from '../../system/waiting.ts';
import { Refusal } from './failures.ts';
import { TickTracker } from './tick-tracker.ts';
import { Ticker } from './ticker.ts';

/** `answer` plays the world; without it, the test settles each call itself. */
function start(channels, answer) {
  const [clock, tracker, condition, calls, published] = [
    new ManualClock(),
    new TickTracker(),
    new Condition(),
    [],
    [],
  ];
  const request = (_, { expected_tick }) => {
    calls.push({ expected_tick, atMs: clock.nowNs() / 1e6, ...deferred() });
    return answer?.(expected_tick) ?? calls.at(-1).promise;
  };
  const publish = (ticking) => published.push(ticking);
  const ticker = new Ticker({
    clock,
    tracker,
    condition,
    request: () => request,
    hasEnded: () => false,
    publish,
  });
  const deliver = (channel, tick) => {
    tracker.onFrame({ channel_id: channels.indexOf(channel), tick });
    condition.changed();
  };
  tracker.regrant(channels.map((channel, channel_id) => ({ channel, channel_id, rate_hz: null })));
  for (const channel of channels) deliver(channel, 0);
  return { clock, tracker, ticker, calls, published, deliver };
}

test('an advance needs its result and every frame, and says which it lacks', async () => {
  const { clock, ticker, calls, published, deliver } = start(['camera', 'lidar']);
  const plan = { count: 2 };
  void ticker.advance(plan);
  await clock.advance(499);
  expect(published).toEqual([{ plan }]);
  await clock.advance(2000);
  calls[0].resolve({ tick: 1 });
  deliver('camera', 1);
  await clock.advance(2000);
  expect(calls).toHaveLength(1);
  deliver('lidar', 1);
  await clock.advance();

  expect(calls.map(({ expected_tick }) => expected_tick)).toEqual([0, 1]);
  expect(published.map(({ stalled }) => stalled)).toEqual([
    undefined,
    { tick: 1, awaitsResult: true, awaitsChannels: [] },
    { tick: 1, awaitsResult: false, awaitsChannels: ['lidar'] },
    undefined,
  ]);
});

test('a rate keeps its period, and does not make up for a stall in a burst', async () => {
  const { clock, ticker, calls } = start([], (tick) =>
    tick === 2 ? undefined : Promise.resolve({ tick: tick + 1 }),
  );
  void ticker.advance({ rateHz: 10 });
  await clock.advance(1000);
  calls[2].resolve({ tick: 3 });
  await clock.advance(250);
  expect(calls.map(({ atMs }) => atMs)).toEqual([0, 100, 200, 1000, 1100, 1200]);
});

test('gives up on a world that is never at the tick it names', async () => {
  const mismatch = (tick) => Promise.reject(new Refusal(rpcError('AWP_TICK_MISMATCH', { tick: tick + 1 })));
  const { ticker, published } = start([], mismatch);
  await expect(ticker.advance({ count: 1 })).rejects.toThrow('The world is at another tick');
  expect(published.at(-1)).toBeUndefined();
});

test('a new plan replaces the running one, and takes over its call', async () => {
  const { clock, ticker, calls, published } = start([]);
  const first = ticker.advance({ rateHz: 1 });
  await clock.advance();
  const second = ticker.advance({ count: 1 });
  await first;
  expect(published.at(-1)).toEqual({ plan: { count: 1 } });
  calls[0].resolve({ tick: 1 });
  await second;
  expect(calls).toHaveLength(1);
});

test('follows a reset whose frames overtake the result before it', () => {
  const { tracker, deliver } = start(['camera']);
  deliver('camera', 11);
  deliver('camera', 0);
  tracker.tick = 11;
  tracker.onResetting();
  expect([tracker.tick, tracker.hasAllFrames]).toEqual([0, true]);
});

test.for([{ count: 0 }, { count: 1.5 }, { rateHz: 0 }, { rateHz: NaN }])(
  'declines the plan %o',
  async (plan) => {
    await expect(start([]).ticker.advance(plan)).rejects.toMatchObject({
      problem: { kind: 'invalid-input' },
    });
  },
);

test('gives up on a frame that never comes, and names its channel', async () => {
  const { clock, ticker, deliver } = start(['camera', 'lidar'], (tick) =>
    Promise.resolve({ tick: tick + 1 }),
  );
  let failure;
  ticker.advance({ count: 2 }).catch((error) => (failure = error));
  await clock.advance(1);
  deliver('camera', 1);
  await clock.advance(29_000);
  expect(failure).toBeUndefined();
  await clock.advance(2000);
  expect(failure.message).toBe('The world sent no frame of lidar for tick 1');
});
