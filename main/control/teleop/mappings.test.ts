import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { confirmationOf, confirmMapping, exportMapping, offeredAt } from '#shared/control/teleop/mapping.ts';
import { proposeMappings } from '#shared/control/teleop/proposal.ts';
import { drivenManifest } from '#test/support/driven-world.ts';
import { ROOT } from '#test/support/environment.ts';
import { problemOf } from '#test/support/links.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { importMapping, keepMapping, keptMappings } from './mappings.ts';

const [servo, chunks] = proposeMappings(drivenManifest(), 'arm_01', false);
const confirmed = confirmMapping(servo, drivenManifest(), 'ws://sim');

test('imports what it exported, unconfirmed whatever the file says', () => {
  expect(importMapping(exportMapping(confirmed))).toEqual(servo);
  expect(importMapping(JSON.stringify(confirmed)).confirmed).toBeUndefined();
});

test.each([
  ['{', { title: 'The mapping is not JSON' }],
  ['[]', { title: 'This is not a mapping' }],
  [JSON.stringify({ ...servo, version: 3 }), { title: 'The mapping is from a newer AWP Studio' }],
  [JSON.stringify({ ...servo, deadman: [] }), { violations: [{ path: '/deadman' }] }],
])('says what is wrong with a file: %#', async (text, problem) => {
  expect(await problemOf(Promise.resolve(text).then(importMapping))).toMatchObject(problem);
});

test('opens the mappings of version 1, of which one confirmed with no address counts nowhere', async () => {
  const [kept] = await keptMappings(join(ROOT, 'test/formats/mappings-v1.json'), 'hyperduality/awp-sim');
  expect(confirmationOf(kept, drivenManifest(), 'ws://127.0.0.1:8710')).toBe('other-address');
  expect(importMapping(exportMapping(kept))).toMatchObject({
    embodiment: 'arm_01',
    fields: [0, 1, 2].map((index) => ({ field: 'v_mps', index })),
    actions: [{ params: { width_m: 0 } }, { params: { width_m: 0.08 } }],
  });
});

test('keeps all of a version-1 mapping, with nothing new bound, and opens version 2', async () => {
  const [v1, v2] = [1, 2].map((version) => join(ROOT, `test/formats/mappings-v${version}.json`));
  const { version, ...stored } = JSON.parse(readFileSync(v1, 'utf8')).kept[0].mapping;
  const [upgraded] = await keptMappings(v1, 'hyperduality/awp-sim');
  expect(upgraded).toMatchObject(stored);
  expect(upgraded).toMatchObject({
    nextGroup: [],
    episodes: { reset: [], redo: [] },
    chunk: { mouseScale: 0 },
  });
  expect(await keptMappings(v2, 'test/small')).toMatchObject([{ cartesian: { link: 'tool' } }]);
});

test('keeps one mapping for each world, address, embodiment and type, and offers another address’s', async () => {
  const path = join(scratchFolder(), 'mappings.json');
  const at = (address, mapping) => confirmMapping(mapping, drivenManifest(), address);
  const [slow, simChunks] = [at('ws://robot', { ...servo, slowFactor: 0.1 }), at('ws://sim', chunks)];
  for (const mapping of [at('ws://robot', servo), slow, simChunks, confirmed])
    await keepMapping(path, 'one', mapping);
  await keepMapping(path, 'two', confirmed);
  const kept = await keptMappings(path, 'one');
  expect(kept).toEqual([confirmed, simChunks, slow]);
  expect(offeredAt(kept, 'ws://robot')).toEqual([slow, simChunks]);
});
