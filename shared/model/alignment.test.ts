import { expect, it } from 'vitest';
import { align, momentIn } from './alignment.ts';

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

const [FILE, WORLD] = [false, true].map((isGrowing) => ({ fromNs: 2e9, toNs: 10e9, isGrowing }));

it.each([
  ['a file', FILE, 'wall', 9e9, false, { standing: 'within', cursor: 4e9 }],
  ['a file, from the present', FILE, 'wall', 15e9, true, { standing: 'within', cursor: 10e9 }],
  ['a file that begins later', FILE, 'wall', 6e9, false, { standing: 'before', distanceNs: 1e9 }],
  ['a file that has ended', FILE, 'wall', 15.5e9, true, { standing: 'after', distanceNs: 5e8 }],
  ['a world, from the present', WORLD, 'wall', 15.5e9, true, { standing: 'within', cursor: 'live' }],
  ['a world, from the past', WORLD, 'wall', 14.9e9, false, { standing: 'within', cursor: 9.9e9 }],
  ['a world with a manual offset', WORLD, 'manual', 14.9e9, true, { standing: 'within', cursor: 9.9e9 }],
  ['a world that has not come so far', WORLD, 'manual', 18e9, true, { standing: 'after', distanceNs: 3e9 }],
  ['a source on another clock', FILE, undefined, 9e9, false, { standing: 'unaligned' }],
])('finds a moment in %s', (_, other, by, timeNs, isPresent, expected) => {
  expect(momentIn(other, by && { by, offsetNs: 5e9 }, { timeNs, isPresent })).toEqual(expected);
});
