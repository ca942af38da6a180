import { expect, test } from 'vitest';
import { Episodes } from './episodes.ts';

test('counts episodes as the list has labelled them, and offers no redo that a label would overrule', () => {
  const episodes = new Episodes(() => undefined);
  for (const mark of ['start', 'success', 'start', 'discard', 'start', 'failure']) episodes.mark(mark);
  episodes.relabel(
    new Map([
      [1, 'discard'],
      [2, 'success'],
      [3, 'success'],
      ['cut-a', 'success'],
    ]),
  );
  episodes.mark('redo');
  expect(episodes.status).toMatchObject({ saved: { successes: 3, failures: 0 }, lastSaved: undefined });
  episodes.relabel(new Map());
  expect(episodes.status).toMatchObject({ saved: { successes: 1, failures: 1 }, lastSaved: 3 });
});
