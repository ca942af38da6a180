import fc from 'fast-check';
import { expect, it } from 'vitest';
import { distinctLabels } from './path-labels.ts';

it('quotes only the keys that would make two labels the same', () => {
  expect(distinctLabels([['a.b'], ['a', 'b'], ['pan.pos'], ['v[0]'], ['v', 0], [''], ['value']])).toEqual([
    '["a.b"]',
    'a.b',
    'pan.pos',
    '["v[0]"]',
    'v[0]',
    '[""]',
    'value',
  ]);
});

it('never gives two paths one label', () => {
  const key = fc.constantFrom('', 'a', 'value', 'a.a', 'a[0]', '[0]', '["a"]', '["a.a"]', '0', 0);
  const paths = fc.uniqueArray(fc.array(key, { maxLength: 2 }), {
    selector: JSON.stringify,
    maxLength: 40,
    size: 'max',
  });
  fc.assert(
    fc.property(paths, (list) => void expect(new Set(distinctLabels(list)).size).toBe(list.length)),
    { seed: 1, numRuns: 200 },
  );
});
