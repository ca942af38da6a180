import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatMomentLink, parseMomentLink } from './moment-link.ts';

const SOURCES = [
  '/runs/a b+c&at=9#%41.mcap',
  'C:\\runs\\é.mcap',
  'https://logs.example/a%20b.mcap',
  's3://runs/a',
];

it('reads back what it writes, to the nanosecond', () => {
  const [time, text] = [fc.integer({ min: 0, max: 7 * 86_400e9 }), fc.string({ unit: 'grapheme' })];
  const link = fc.record({
    source: fc.constantFrom(...SOURCES),
    atNs: time,
    range: time.map((fromNs) => ({ fromNs, toNs: fromNs + 1 })),
    session: text,
    action: fc.record({ id: text, submittedNs: time }),
  });
  fc.assert(
    fc.property(link, (each) => void expect(parseMomentLink(formatMomentLink(each))).toEqual(each)),
    { seed: 1 },
  );
});

it('writes a link that a person can read, and reads one that a person wrote', () => {
  expect(formatMomentLink({ source: 's3://runs/a.mcap', atNs: 120e9 })).toBe(
    'awp-studio://open?source=s3://runs/a.mcap&at=120',
  );
  expect(parseMomentLink(' AWP-Studio://open/?source=/a&at=1:04.5&later=1\n')).toEqual({
    source: '/a',
    atNs: 64.5e9,
  });
});

it('writes no link to a signed URL', () => {
  expect(() => formatMomentLink({ source: 'https://logs.example/a?sig=hush' })).toThrow(/cannot be opened/);
});

it.each([
  ['source=ws://127.0.0.1:8710', 'never connects'],
  ['source=file://server/share/a', 'neither an absolute path'],
  ['source=--tap', 'neither an absolute path'],
  ['source=https://logs.example/a%3Fsig=hush', 'query or a password'],
  ['source=https://logs.example:hush@other.example/a', 'query or a password'],
  ['source=/a%E2%80%AEpacm.exe', 'cannot be shown'],
  ['source=/a%00', 'cannot be shown'],
  ['source=/a&source=/b', 'twice'],
  ['source=/a" --tap "hush', 'not of the form'],
  ['at=1', 'no source'],
  ['source=/a&at=-1', 'not a time'],
  [`source=/a&at=${'9'.repeat(30)}`, 'not a time'],
  ['source=/a&from=2&to=1', 'not make a range'],
  ['source=/a&from=2', 'not make a range'],
  [`source=/${'a'.repeat(8000)}`, 'more than 8000'],
])('refuses link %#, without quoting it', (query, reason) => {
  expect(() => parseMomentLink(`awp-studio://open?${query}`)).toThrow(
    expect.objectContaining({
      problem: expect.objectContaining({
        detail: expect.stringMatching(new RegExp(`^(?!.*hush).*${reason}`)),
      }),
    }),
  );
});
