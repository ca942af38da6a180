import { expect, it, vi } from 'vitest';
import { ManualClock } from '#test/support/manual-clock.ts';
import { deferred } from '../system/waiting.ts';
import { watchForHang } from './hang-watch.ts';

function silentProcess() {
  const [clock, pong, choice] = [new ManualClock(), deferred(), deferred()];
  const watched = { ping: vi.fn(() => pong.promise), ask: vi.fn(() => choice.promise), kill: vi.fn() };
  const check = watchForHang(watched, clock);
  void check();
  return { ...watched, clock, check, answer: pong.resolve, choose: choice.resolve };
}

it.each([true, false])('asks once after ten silent seconds, and kills only on a yes: %s', async (isYes) => {
  const { clock, check, ask, choose, kill } = silentProcess();
  void check();
  await clock.advance(9999);
  expect(ask).not.toHaveBeenCalled();
  await clock.advance(60_000);
  expect([ask.mock.calls.length, kill.mock.calls.length]).toEqual([1, 0]);
  choose(isYes);
  await clock.advance();
  expect(kill).toHaveBeenCalledTimes(Number(isYes));
});

it('withdraws the question, and spares a process that answers while it is open', async () => {
  const { clock, ask, answer, choose, kill } = silentProcess();
  await clock.advance(10_000);
  answer();
  await clock.advance();
  expect(ask.mock.calls[0][0].aborted).toBe(true);
  choose(true);
  await clock.advance();
  expect(kill).not.toHaveBeenCalled();
});

it('does not count a sleep of the machine', async () => {
  const { clock, ask } = silentProcess();
  clock.sleepThrough(3_600_000);
  await clock.advance(5000);
  expect(ask).not.toHaveBeenCalled();
});

it('pings a process that answers at most once a second', async () => {
  const { clock, check, answer, ping } = silentProcess();
  answer();
  for (const byMs of [500, 500]) {
    await clock.advance(byMs);
    void check();
  }
  expect(ping).toHaveBeenCalledTimes(2);
});
