import { expect, test, vi } from 'vitest';
import { ManualClock } from '#test/support/manual-clock.ts';
import { Lease } from './lease.ts';

function start(watchdogMs) {
  const [clock, onLapse] = [new ManualClock(), vi.fn()];
  const lease = new Lease(clock, watchdogMs, onLapse);
  lease.renew();
  return { clock, lease, onLapse };
}

test.for([
  [300, 300],
  [5000, 1000],
  [undefined, 1000],
])('under a watchdog of %s ms, lapses %s ms after the last renewal', async ([watchdogMs, termMs]) => {
  const { clock, lease, onLapse } = start(watchdogMs);
  await clock.advance(termMs - 1);
  lease.renew();
  await clock.advance(termMs - 1);
  expect(onLapse).not.toHaveBeenCalled();
  await clock.advance(1);
  expect(onLapse).toHaveBeenCalledOnce();
});

test('lapses once for each silence, and not after it has ended', async () => {
  const { clock, lease, onLapse } = start(300);
  await clock.advance(10_000);
  lease.renew();
  await clock.advance(10_000);
  lease.renew();
  lease.end();
  lease.renew();
  await clock.advance(10_000);
  expect(onLapse).toHaveBeenCalledTimes(2);
});

test('is not saved by a renewal that comes after a sleep', async () => {
  const { clock, lease, onLapse } = start(300);
  clock.sleepThrough(5000);
  lease.renew();
  expect(onLapse).toHaveBeenCalledOnce();
  await clock.advance(299);
  expect(onLapse).toHaveBeenCalledOnce();
});
