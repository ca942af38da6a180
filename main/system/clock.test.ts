import { expect, it } from 'vitest';
import { clockThatCountsSleep } from './clock.ts';

it.each([
  ['a sleep that the monotonic clock misses', { uptimeMs: 60_000, wallMs: 60_000 }, 60_000],
  ['a sleep that it sees, once', { awakeMs: 60_000, uptimeMs: 60_000, wallMs: 60_000 }, 60_000],
  ['nothing for a wall clock that is set ahead', { wallMs: 3600_000 }, 0],
  ['nothing for a wall clock that is set back', { wallMs: -3600_000 }, 0],
])('counts %s', (_, steps, countedMs) => {
  const machine = { awakeMs: 0, uptimeMs: 5e6, wallMs: 1.79e12 };
  const nowNs = clockThatCountsSleep({
    awakeMs: () => machine.awakeMs,
    uptimeMs: () => machine.uptimeMs,
    wallMs: () => machine.wallMs,
  });
  const startNs = nowNs();
  for (const times of [1, 2]) {
    for (const [clock, byMs] of Object.entries(steps)) machine[clock] += byMs;
    expect((nowNs() - startNs) / 1e6).toBe(times * countedMs);
  }
});
