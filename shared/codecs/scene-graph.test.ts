import { expect, test } from 'vitest';
import { readSceneGraph, sceneGraph } from './scene-graph.ts';

const read = (value) => readSceneGraph(new TextEncoder().encode(JSON.stringify(value)));

test.each([
  ['scene', {}, true],
  ['left.scene', {}, true],
  ['things', { fields: ['entities'] }, true],
  ['things', { properties: { entities: {} } }, true],
  ['obscene', { properties: { events: {} } }, false],
])('%s with the schema %j is a scene: %s', (id, schema, isScene) => {
  expect(sceneGraph.matches({ id, encoding: 'text/event+json', schema })).toBe(isScene);
});

test('keeps what it can of a faulty scene', () => {
  const { entities, relations, skipped } = read({
    entities: [
      {
        id: 'a',
        pose: { frame: 'world', p_m: [1, 2, 3] },
        state: { color: '#0af' },
        affordances: ['pick', 4],
      },
      { id: 'b', pose: { frame: 'world', p_m: [1, 2] }, size_m: [1, -1, 1], state: { color: 'url(x)' } },
      { id: 'a' },
      null,
    ],
    relations: [{ type: 'on', subject: 'a', object: 'b' }, { type: 'on' }],
  });
  expect([...entities.values()]).toMatchObject([
    { id: 'a', pose: { p_m: [1, 2, 3], q: [0, 0, 0, 1] }, color: '#0af', affordances: ['pick'] },
    { id: 'b', pose: undefined, size_m: undefined, color: undefined },
  ]);
  expect([relations.length, skipped]).toEqual([1, 2]);
});

test('refuses a payload with no entities', () => {
  expect(() => read({ entities: 3 })).toThrow('no list of entities');
});
