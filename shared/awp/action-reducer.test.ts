import { expect, it } from 'vitest';
import { reduceAction } from './action-reducer.ts';

/** The state after each event, such as `submitted` or `executing 2`, or a dash where it was no news. */
function follow(events) {
  let known;
  return events
    .split(', ')
    .map((words) => {
      const [name, seq] = words.split(' ');
      const next = reduceAction(
        known,
        seq ? { kind: 'reported', state: name, statusSeq: Number(seq) } : { kind: name },
      );
      known = next ?? known;
      return next?.state ?? '-';
    })
    .join(' ');
}

it.each([
  [
    'takes a retry for no news',
    'submitted, submitted, accepted 1, submitted, refused',
    'submitted - accepted - -',
  ],
  ['frees an id that was refused', 'submitted, refused, submitted', 'submitted rejected submitted'],
  [
    'keeps an id that was admitted and rejected',
    'submitted, queued 1, rejected 2, submitted',
    'submitted queued rejected -',
  ],
  [
    'ignores a report that was overtaken or is repeated',
    'executing 2, accepted 1, executing 2',
    'executing - -',
  ],
  [
    'takes an end whatever its number, but once',
    'executing 5, failed 4, failed 4, executing 5',
    'executing failed - -',
  ],
  ['believes that an action runs again after its end', 'completed 3, executing 4', 'completed executing'],
  [
    'loses only what has not ended',
    'lost, submitted, lost, completed 1, lost',
    '- submitted unknown completed -',
  ],
])('%s', (_, events, states) => {
  expect(follow(events)).toBe(states);
});
