import { expect, test } from 'vitest';
import { TransformHistory } from './transform-history.ts';

const SESSION = { id: 'one', frameTree: { frames: [{ id: 'base', parent: 'world', dynamic: true }] } };
const moved = (frame, x, q = [0, 0, 0, 1]) => ({ frame, parent: 'world', p_m: [x, 0, 0], q });

/** Each message is its capture time and its transforms. They arrive at 1, 2, 3 and so on. */
function historyOf(...messages) {
  const views = messages.map(([ts_mono_ns, ...transforms], index) => ({
    sessionId: SESSION.id,
    timeNs: index + 1,
    ts_mono_ns,
    frame: { payload: new TextEncoder().encode(JSON.stringify({ transforms })) },
  }));
  return new TransformHistory(async ({ afterNs, limit }, cursor) =>
    views.filter(({ timeNs }) => timeNs > afterNs && (cursor === 'live' || timeNs <= cursor)).slice(-limit),
  );
}
const baseX = (history, ts) => history.edgesAt(ts).get('base').transform?.p_m[0];

test('interpolates between samples, and holds beyond them', async () => {
  const history = historyOf([100, moved('base', 0)], [200, moved('base', 4, [0, 0, 1, 0])]);
  await history.moveTo(SESSION, 'live');
  expect([50, 100, 125, 200, 900, undefined].map((ts) => baseX(history, ts))).toEqual([0, 0, 1, 4, 4, 4]);
  expect(history.edgesAt(150).get('base').transform.q[2]).toBeCloseTo(Math.SQRT1_2);
});

test('forgets what came after the cursor, and what belongs to another session', async () => {
  const history = historyOf([100, moved('other', 0)], [200, moved('base', 4)]);
  await history.moveTo(SESSION, 'live');
  await history.moveTo(SESSION, 1);
  expect(baseX(history)).toBeUndefined();
  await history.moveTo(SESSION, 2);
  expect(baseX(history)).toBe(4);
  await history.moveTo({ ...SESSION, id: 'two' }, 2);
  expect(baseX(history)).toBeUndefined();
});

test('follows a clock that is set back', async () => {
  const history = historyOf([100, moved('base', 1)], [200, moved('base', 2)], [0, moved('base', 7)]);
  await history.moveTo(SESSION, 'live');
  expect([baseX(history, 150), baseX(history)]).toEqual([7, 7]);
});

test('finds a declared frame that was last sent long ago', async () => {
  const chatter = Array.from({ length: 1000 }, (_, index) => [index + 1, moved('other', index)]);
  const history = historyOf([0, moved('base', 3)], ...chatter);
  await history.moveTo(SESSION, 'live');
  expect(baseX(history)).toBe(3);
});

test('counts transforms that cannot be read, and keeps the others', async () => {
  const history = historyOf([1, moved('base', 3), moved('other', 1, [0, 0, 0, 0]), null]);
  await history.moveTo(SESSION, 'live');
  expect([baseX(history), history.fault]).toEqual([3, '2 transforms could not be read.']);
});
