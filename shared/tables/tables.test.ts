import fc from 'fast-check';
import Type from 'typebox';
import { expect, it } from 'vitest';
import { PageStore } from '#main/recording/page-store.ts';
import { Spool } from '#main/recording/spool.ts';
import { imageOf, openImage } from '#main/recording/table-image.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { incompressible } from '#test/support/recorded-session.ts';
import { countAtMostNear } from './table.ts';
import { Keyed, Tables } from './tables.ts';

/** The same tables, as another studio reads them from a file. */
function reopened(tables) {
  const spool = new Spool();
  const facts = { recordingId: '', records: 0, segments: [] };
  for (const piece of imageOf(tables.pages, () => ({ root: tables.save(), ...facts })).pieces)
    spool.append([piece]);
  const { pages, description } = openImage(spool, spool.size);
  return new Tables(new PageStore(undefined, pages), description.root);
}

const step = fc.oneof(
  fc.record({ add: fc.integer({ min: 1, max: 3000 }) }),
  fc.record({ change: fc.nat(), stride: fc.integer({ min: 1, max: 600 }) }),
  fc.constant({ saves: true }),
  fc.constant({ reopens: true }),
);

it('holds what an array would, however it is changed, saved and opened again', () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 25, size: 'max' }), (steps) => {
      let tables = new Tables(new PageStore());
      let table = tables.table('t', 'key', 'value');
      const values = [];
      for (const { add = 0, change, stride, saves, reopens } of steps) {
        for (let count = 0; count < add; count++)
          table.append({ key: 2 * values.length, value: values.push(values.length + 1) });
        for (let row = change % values.length; row < values.length; row += stride)
          table.set(row, 'value', (values[row] = -change));
        if (saves) reopened(tables);
        if (reopens) table = (tables = reopened(tables)).table('t', 'key', 'value');
        const key = (7919 * values.length) % (2 * values.length + 1);
        expect(table.countUpTo('key', key)).toBe(Math.min(values.length, Math.floor(key / 2) + 1));
      }
      expect(table.column('value').join()).toBe(values.join());
    }),
    { seed: 1, numRuns: 30 },
  );
});

it('keeps values, numbers and keyed parts, and those that were never opened', () => {
  const tables = new Tables(new PageStore());
  const notes = tables.jsonHistory('notes', Type.Object({ text: Type.String() }));
  notes.append(1, { text: 'é'.repeat(50_000) });
  notes.get(notes.begin(2, { text: 'begun' })).text = 'changed';
  tables.numbers('marks', { low: -Infinity, none: NaN });
  new Keyed(tables.group('keyed'), (all, key) => all.table(key, 'n')).open('__proto__').append({ n: 3 });

  const again = reopened(reopened(tables));
  expect(again.jsonHistory('notes', Type.Object({})).upTo(2)).toEqual([
    { text: 'é'.repeat(50_000) },
    { text: 'changed' },
  ]);
  expect(again.numbers('marks', { low: 0, none: 0 })).toEqual({ low: -Infinity, none: NaN });
  const keyed = new Keyed(again.group('keyed'), (all, key) => all.table(key, 'n'));
  expect([keyed.keys, keyed.get('__proto__').row(0), keyed.get('other')]).toEqual([
    ['__proto__'],
    { n: 3 },
    undefined,
  ]);
});

it.for([
  ['other columns', (tables) => tables.table('t', 'other')],
  ['a value of another shape', (tables) => tables.jsonHistory('h', Type.Number()).at()],
  ['a row that points nowhere', (tables) => tables.jsonHistory('stray', Type.String()).at()],
  ['a part that is missing', (tables) => tables.json('absent', Type.String())],
])('refuses tables from a file that have %s', ([, use]) => {
  const tables = new Tables(new PageStore());
  tables.table('t', 'n').append({ n: 1 });
  tables.jsonHistory('h', Type.String()).append(1, 'text');
  tables.table('stray', 'timeNs', 'ref').append({ timeNs: 1, ref: 1e9 });
  expect(() => use(reopened(tables))).toThrow('tables');
});

it.for([
  ['a scratch file', scratchFolder],
  ['memory, if that cannot be made', () => '/dev/null/scratch'],
])('keeps many pages in %s', ([, folderOf]) => {
  const pages = new PageStore(folderOf());
  const written = Array.from({ length: 40 }, (_, mark) => incompressible(100_000, mark));
  const refs = written.map((bytes) => pages.write(bytes));
  expect(refs.every((ref, at) => pages.readBytes(ref).equals(written[at]))).toBe(true);
  pages.close();
});

it('samples one row in each part of a crowded range, and every row of a sparse one', () => {
  const table = new Tables(new PageStore()).table('t', 'timeNs');
  for (const timeNs of [0, 1, 2, 3, 50, 51, 99]) table.append({ timeNs });
  expect(table.sample('timeNs', 0, 100, 4)).toEqual([0, 4, 6]);
  expect(table.sample('timeNs', 2, 60, 4)).toEqual([2, 3, 4, 5]);
});

it('samples mostly the same rows of a range that has moved, and still one in each part', () => {
  const table = new Tables(new PageStore()).table('t', 'timeNs');
  for (let row = 0; row < 20_000; row++) table.append({ timeNs: 7 * row });
  const [before, after] = [0, 333].map((from) => table.sample('timeNs', from, from + 99_999, 100));
  expect(after.map((row) => Math.floor((7 * row - 333) / 999.99))).toEqual([...Array(100).keys()]);
  expect(after.filter((row) => before.includes(row)).length).toBeGreaterThan(90);
});

it('counts the same from any guess', () => {
  const small = fc.integer({ min: -5, max: 60 });
  fc.assert(
    fc.property(fc.array(small, { maxLength: 50, size: 'max' }), small, small, (values, guess, limit) => {
      values.sort((a, b) => a - b);
      const count = countAtMostNear(guess, values.length, (index) => values[index], limit);
      expect(count).toBe(values.filter((value) => value <= limit).length);
    }),
    { seed: 2 },
  );
});
