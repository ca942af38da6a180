import { afterEach, beforeEach, expect, it, vi } from 'vitest';

const machine = vi.hoisted(() => ({ awakeMs: 0, uptimeMs: 5e6, wallMs: 1.79e12 }));
vi.mock('node:os', () => ({ uptime: () => machine.uptimeMs / 1000 }));

beforeEach(() => {
  vi.spyOn(performance, 'now').mockImplementation(() => machine.awakeMs);
  vi.spyOn(Date, 'now').mockImplementation(() => machine.wallMs);
  vi.resetModules();
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.resetModules();
});

it.each([
  ['a sleep that the monotonic clock misses', { uptimeMs: 60_000, wallMs: 60_000 }, 60_000],
  ['a sleep that it sees, once', { awakeMs: 60_000, uptimeMs: 60_000, wallMs: 60_000 }, 60_000],
  ['nothing for a wall clock that is set ahead', { wallMs: 3600_000 }, 0],
  ['nothing for a wall clock that is set back', { wallMs: -3600_000 }, 0],
])('counts %s', async (_, steps, countedMs) => {
  const { nowNs } = await import('./clock.ts');
  const startNs = nowNs();
  for (const times of [1, 2]) {
    for (const [clock, byMs] of Object.entries(steps)) machine[clock] += byMs;
    expect((nowNs() - startNs) / 1e6).toBe(times * countedMs);
  }
});
