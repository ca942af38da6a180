import { expect, it } from 'vitest';
import { align } from './alignment.ts';

const extent = (time, id, offsetNs, zeroMs = undefined, openedNs = 0) => ({
  time,
  fromNs: 0,
  toNs: 10e9,
  sessions: [{ id, offsetNs, openedNs }],
  wall: zeroMs && { zeroMs },
});

it.each([
  [
    'the clock of a shared session, before the wall',
    extent('arrival', 's', -300, 1000),
    extent('session', 's', 0, 5000),
    { by: 'session', offsetNs: 300 },
  ],
  [
    'the wall, for different sessions',
    extent('arrival', 'a', 0, 1000),
    extent('session', 'b', 0, 3000),
    { by: 'wall', offsetNs: 2e9 },
  ],
  [
    'their starts, for runs made minutes apart',
    extent('arrival', 'a', 0, 1000, 3e9),
    extent('arrival', 'b', 0, 300_000, 1e9),
    { by: 'start', offsetNs: 2e9 },
  ],
  [
    'simulated time, for two logs of one lockstep session',
    extent('simulated', 's'),
    extent('simulated', 's'),
    { by: 'session', offsetNs: 0 },
  ],
  [
    'nothing, for simulated time against real time',
    extent('arrival', 's', undefined, 1000),
    extent('simulated', 's'),
    undefined,
  ],
  ['nothing, for a trace', extent('session', 's', 0, 1000), extent('synthetic', 's', 0), undefined],
])('aligns by %s', (_, own, other, expected) => {
  expect(align(own, other)).toEqual(expected);
});
