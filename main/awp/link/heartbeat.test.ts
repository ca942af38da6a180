import { expect, test } from 'vitest';
import { ManualClock } from '#test/support/manual-clock.ts';
import { keepAlive } from './heartbeat.ts';

function start(intervalMs, watchdogMs) {
  const [clock, life, pingsMs] = [new ManualClock(), new AbortController(), []];
  const connection = {
    lastHeardNs: 0,
    socket: { signal: life.signal, cut: () => life.abort() },
    request: (_, { origin_ns }) => new Promise(() => pingsMs.push(origin_ns / 1e6)),
  };
  keepAlive(connection, clock, { intervalMs, watchdogMs, lastStatusSeq: () => 0, onSample() {} });
  return { clock, connection, pingsMs };
}

test.for([
  [5000, 600, 300],
  [500, undefined, 500],
])(
  'with an interval of %s ms and a watchdog of %s ms, pings within %s ms',
  async ([interval, watchdog, limit]) => {
    const { clock, pingsMs } = start(interval, watchdog);
    await clock.advance(1000);
    expect(pingsMs.length).toBeGreaterThanOrEqual(4);
    await clock.advance(400);
    expect(Math.max(...pingsMs.map((at, index) => (pingsMs[index + 1] ?? 1400) - at))).toBeLessThan(limit);
  },
);

test('cuts the connection three intervals after the last message, and pings no more', async () => {
  const { clock, connection, pingsMs } = start(1000);
  await clock.advance(2500);
  connection.lastHeardNs = clock.nowNs();
  await clock.advance(2999);
  expect(connection.socket.signal.aborted).toBe(false);
  await clock.advance(10_000);
  expect(connection.socket.signal.aborted).toBe(true);
  expect(pingsMs.at(-1)).toBeLessThan(5502);
});

test('cuts a silent connection within a second of waking from a sleep', async () => {
  const { clock, connection } = start(5000);
  clock.sleepThrough(60_000);
  await clock.advance(1001);
  expect(connection.socket.signal.aborted).toBe(true);
});
