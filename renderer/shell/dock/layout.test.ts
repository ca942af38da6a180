import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from '#test/support/environment.ts';
import { MAX_LAYOUT_BYTES, parseLayout, toLayoutFile } from './layout.ts';

const VERSION_1 = readFileSync(join(ROOT, 'test/formats/layout-v1.json'), 'utf8');

function problemWith(text) {
  try {
    return parseLayout(text);
  } catch ({ problem }) {
    return JSON.stringify(problem);
  }
}

it('opens version 1 whole', () => {
  expect(toLayoutFile(parseLayout(VERSION_1))).toEqual(JSON.parse(VERSION_1));
});

it('neither exports nor imports a panel of another source', () => {
  const [own, other] = [{ kind: 'plot' }, { kind: 'plot', source: { id: 'b', name: 'bag.mcap' } }];
  const tabs = (...specs) => ({ share: 1, tabs: specs, active: specs.length - 1 });
  const root = { share: 1, children: [tabs(other, own), { share: 1, children: [tabs(other)] }] };
  const file = toLayoutFile({ root });
  expect(file.root).toEqual({ share: 1, children: [tabs(own)] });
  expect(parseLayout(JSON.stringify({ ...file, root })).root).toEqual(file.root);
});

it.each([
  ['text', 'hello', 'not JSON'],
  ['another kind of file', '{"version": 1}', 'not a layout'],
  ['a newer version', VERSION_1.replace('"version": 1', '"version": 2'), 'version 2'],
  ['a wrong value', VERSION_1.replace('"share": 250', '"share": "wide"'), '/root/children/0/share'],
  ['a width of nothing', VERSION_1.replace('"root"', '"widthPx": 0, "root"'), '/widthPx'],
  ['a file past the limit', VERSION_1 + ' '.repeat(MAX_LAYOUT_BYTES), '1 MiB'],
  [
    'too many panels',
    JSON.stringify(toLayoutFile({ root: { share: 1, active: 0, tabs: Array(201).fill({ kind: 'wire' }) } })),
    '200 panels',
  ],
])('refuses %s, and says why', (_, text, cause) => {
  expect(problemWith(text)).toContain(cause);
});
