import { Matrix4 } from 'three';
import { expect, test } from 'vitest';
import { entityBox, findOccluders } from './entity-boxes.ts';

const placer = { place: () => new Matrix4(), markerM: 1, up: 'z' };
const box = (id, p_m, size_m) =>
  entityBox(placer, { id, size_m, pose: { frame: 'world', p_m, q: [0, 0, 0, 1] } });

test('tells walls and containers from things that merely touch', () => {
  const occluders = findOccluders([
    box('wall', [0, 5, 2], [10, 0.2, 4]),
    box('rack', [3, 0, 1.5], [1, 3, 3]),
    box('shelved', [3, 0, 1], [0.6, 0.6, 0.6]),
    box('mat', [0, 0, 0.005], [1, 1, 0.01]),
    box('on the mat', [0, 0, 0.3], [0.6, 0.6, 0.6]),
    box('door', [-4, 0, 1], [0.05, 0.9, 2]),
  ]);
  expect([...occluders].map(([{ entity }, kind]) => `${entity.id}: ${kind}`)).toEqual([
    'rack: container',
    'wall: wall',
  ]);
});
