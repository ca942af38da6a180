import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cellReader } from '#main/analysis/exports/csv-cells.ts';
import { valueAt } from '#shared/base/json.ts';
import { ProblemError } from '#shared/base/problem.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { formatMomentLink, parseMomentLink } from '#shared/data/moment-link.ts';
import { holds } from './holds.ts';
import { mutatedBytes, mutatedJson } from './mutations.ts';

test('a damaged link is refused in words, or names no world and no credential, and can be written again', () => {
  const links = ['/runs/a b.mcap', 'https://logs.example/a.mcap', 's3://runs/a/'].map((source) =>
    Buffer.from(
      formatMomentLink({
        source,
        atNs: 5e8,
        range: { fromNs: 1, toNs: 9e9 },
        session: 's#2',
        action: { id: 'a&1', submittedNs: 7 },
      }),
    ),
  );
  const property = fc.property(mutatedBytes(fc.constantFrom(...links)), (bytes) => {
    let link;
    try {
      link = parseMomentLink(bytes.toString());
    } catch (error) {
      if (error instanceof ProblemError) return;
      throw error;
    }
    expect(link.source).toMatch(/^([\\/]|[a-z]:[\\/]|(https?|s3):\/\/[^?]*$)/i);
    expect(parseMomentLink(formatMomentLink(link))).toEqual(link);
  });
  return holds(property, 1000);
});

test('a payload’s cells in a CSV are its own values, whatever the payload before it was', () => {
  const valid = { q: [1.5, -2e-7, 30], pose: { x: 0, 'y, "z"': 4 }, phase: 'a,\n"b"', isOn: true };
  const property = fc.property(mutatedJson(fc.constant(valid)), (payload) => {
    const cellsOf = cellReader();
    cellsOf(undefined, Buffer.from(JSON.stringify(valid)));
    const [cells, value] = [cellsOf(undefined, payload), tryDecodeJson(payload)];
    expect(cells === undefined).toBe(value === undefined);
    if (!cells) return;
    const row = Buffer.from(cells.write(cells.keys)).toString();
    const fields = Array.from(
      row.matchAll(/,(?:"((?:[^"]|"")*)"|([^,"\r\n]*))/gy),
      ([, quoted, plain]) => plain ?? quoted.replaceAll('""', '"'),
    );
    expect(fields).toHaveLength(cells.keys.length);
    for (const [at, key] of cells.keys.entries()) {
      const leaf = valueAt(value, JSON.parse(`${key}]`));
      if (typeof leaf === 'string')
        expect([leaf, `'${leaf}`].map((text) => text.toWellFormed())).toContain(fields[at]);
      else expect(JSON.parse(fields[at])).toBe(leaf);
    }
  });
  return holds(property, 1000);
});
