import { expect, it } from 'vitest';
import { LIMITS } from '#shared/base/limits.ts';
import { formatProblem } from '#shared/base/problem.ts';
import { zipOf } from '#test/support/executors.ts';
import { readAnnotations } from './annotations.ts';

const FILE = 'review/annotations.json';
const RANGE = { fromNs: 2e9, toNs: 10e9 };
const written = (annotations, more = { version: 1 }) => JSON.stringify({ ...more, annotations }, null, 2);
const GOOD = written([{ time_s: 3.25, note: 'Zu früh <b>' }]);

const read = async (files) => readAnnotations(await zipOf(files), RANGE, 'reviewer:1');
const refusalOf = (reading) =>
  reading.then(
    () => 'taken',
    ({ problem }) => formatProblem(problem),
  );

it('reads the annotations file and nothing else, however an editor saved it', async () => {
  for (const text of [GOOD, `\ufeff${GOOD.replaceAll('\n', '\r\n')}\r\n`]) {
    const { markers, notes } = await read([
      ['annotations.json', '{'],
      [FILE, text],
      ['recording/summary.json', 'changed'],
    ]);
    expect([markers, notes]).toMatchObject([
      [{ timeNs: 3.25e9, note: 'Zu früh <b>', author: 'reviewer:1' }],
      [],
    ]);
  }
});

it('takes a rounded end of the range, drops repeats, and says what lies outside it', async () => {
  const { markers, notes } = await read([
    [
      FILE,
      written(
        [10.2, 5, 5, 1, 1e300].map((time_s) => ({ time_s, note: 'x' })),
        {},
      ),
    ],
  ]);
  expect(markers.map(({ timeNs }) => timeNs)).toEqual([5e9, 10e9]);
  expect(notes).toEqual(['Left out: 2 annotations outside the excerpt’s range.']);
});

it('says so if there is no annotations file', async () => {
  expect(await read([['review/notes.md', 'x']])).toEqual({
    markers: [],
    notes: [expect.stringContaining(FILE)],
  });
});

it.each([
  [
    'a path that leaves the folder',
    [
      [FILE, GOOD],
      ['../../.bashrc', 'x'],
    ],
    'invalid relative path: ../../.bashrc',
  ],
  ['a path that leaves it on the way', [['review/../../annotations.json', GOOD]], 'invalid relative path'],
  ['oversized annotations', [[FILE, GOOD.padEnd(LIMITS.annotationsBytes + 1)]], 'at most 1 MiB'],
  [
    'any other oversized entry',
    [
      [FILE, GOOD],
      ['core', Buffer.alloc(LIMITS.resultEntryBytes + 1)],
    ],
    'core is 67.1 MB',
  ],
  [
    'two annotations files',
    [
      [FILE, GOOD],
      [FILE, GOOD],
    ],
    'twice',
  ],
  ['text that is not JSON', [[FILE, '```json']], 'is not JSON'],
  ['a time as text', [[FILE, written([{ time_s: '3', note: 'x' }])]], '/annotations/0/time_s'],
  ['too many annotations', [[FILE, written(Array(201).fill({ time_s: 3, note: 'x' }))]], 'more than 200'],
  ['a newer version', [[FILE, written([], { version: 2 })]], 'newer AWP Studio'],
])('refuses a result with %s', async (_, files, cause) => {
  expect(await refusalOf(read(files))).toContain(cause);
});

it('refuses an entry that is larger than it says, and what is no ZIP', async () => {
  const archive = await zipOf([[FILE, GOOD.padEnd(4 * LIMITS.annotationsBytes)]]);
  archive.writeUInt32LE(100, archive.indexOf('PK\x01\x02') + 24);
  expect(await refusalOf(readAnnotations(archive, RANGE, ''))).toContain('too many bytes');
  expect(await refusalOf(readAnnotations(Buffer.from(GOOD), RANGE, ''))).toContain('unsafe or damaged');
});
