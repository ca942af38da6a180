import { Vector3 } from 'three';
import { expect, test } from 'vitest';
import { PlacedFrames } from './placed-frames.ts';

const under = (parent, p_m = [0, 0, 0], q = [0, 0, 0, 1]) => ({ parent, transform: { p_m, q } });
const treeOf = (edges, root) =>
  new PlacedFrames(new Map(Object.entries({ world: { parent: null }, ...edges })), root);

test('composes each child in its parent, whatever the order and the length of a quaternion', () => {
  const tree = treeOf({ lidar: under('base', [1, 0, 2]), base: under('world', [5, 0, 0], [0, 0, 3, 3]) });
  const point = new Vector3(1, 0, 0).applyMatrix4(tree.stageFrom.get('lidar'));
  expect(point.toArray()).toEqual([5, 2, 2].map((value) => expect.closeTo(value)));
  expect(tree.faults).toEqual([]);
});

test('names each loop once, and places the rest', () => {
  const tree = treeOf({
    tail: under('c'),
    b: under('c'),
    c: under('a'),
    a: under('b'),
    x: under('x'),
    ok: under('world'),
  });
  expect(tree.faults).toEqual([
    'The frame tree has a loop: a → b → c → a.',
    'The frame tree has a loop: x → x.',
  ]);
  expect([...tree.stageFrom.keys()]).toEqual(['world', 'ok']);
});

test('names a loop through the fixed frame', () => {
  const tree = treeOf({ world: under('base'), base: under('world') }, 'world');
  expect(tree.faults).toEqual(['The frame tree has a loop: base → world → base.']);
  expect(tree.stageFrom.has('base')).toBe(true);
});

test('says why a frame has no place', () => {
  const edges = {
    lidar: under('gone'),
    arm: { parent: 'world' },
    hand: under('arm'),
    moon: { parent: null },
  };
  expect(['lidar', 'hand', 'moon', 'other'].map((frame) => treeOf(edges).explain(frame))).toEqual([
    'The parent “gone” of “lidar” is not in the frame tree at this time.',
    'The frame “arm” has no transform at this time.',
    'The frame “moon” is not connected to “world”.',
    'The frame “other” is not in the frame tree at this time.',
  ]);
  expect(treeOf(edges).roots).toEqual(['world', 'moon', 'gone']);
  expect([...treeOf(edges, 'gone').stageFrom.keys()]).toEqual(['gone', 'lidar']);
});

test('places a chain too deep for recursion', () => {
  const links = Array.from({ length: 20_000 }, (_, index) => [
    `f${index + 1}`,
    under(`f${index}`, [1, 0, 0]),
  ]);
  expect(new PlacedFrames(new Map(links)).stageFrom.get('f20000').elements[12]).toBe(20_000);
});
