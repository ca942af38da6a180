import { expect, test } from 'vitest';
import { readSceneGraph } from '#shared/codecs/scene-graph.ts';
import { entityRows, findParents } from './entity-rows.ts';

function outline(ids, sentences, { opened = ids, search = '' } = {}) {
  const relations = sentences
    .map((it) => it.split(' '))
    .map(([subject, type, object]) => ({ subject, type, object }));
  const entities = ids.map((id) => ({ id, state: { fragile: id === 'vase' } }));
  const graph = readSceneGraph(new TextEncoder().encode(JSON.stringify({ entities, relations })));
  return entityRows(graph, findParents(graph), new Set(opened), search).map(
    ({ entity, depth }) => '-'.repeat(depth) + entity.id,
  );
}

const IDS = ['vase', 'robot', 'box', 'shelf', 'rack'];
const RELATIONS = [
  'vase on shelf',
  'shelf part_of rack',
  'robot carries box',
  'robot near rack',
  'rack in nowhere',
];

test('nests by the relations that mean “within”, either way round', () => {
  expect(outline(IDS, RELATIONS)).toEqual(['robot', '-box', 'rack', '-shelf', '--vase']);
  expect(outline(IDS, RELATIONS, { opened: ['rack'] })).toEqual(['robot', 'rack', '-shelf']);
});

test('a search opens the way to each match', () => {
  expect(outline(IDS, RELATIONS, { opened: [], search: 'FRAGILE true' })).toEqual([
    'rack',
    '-shelf',
    '--vase',
  ]);
});

test('relations that loop lose no entity', () => {
  expect(outline(['tail', 'a', 'b', 'x'], ['tail on a', 'a on b', 'b on a', 'x on x'])).toEqual([
    'a',
    '-tail',
    '-b',
    'x',
  ]);
});
