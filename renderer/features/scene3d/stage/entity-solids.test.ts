import { Box3, Matrix4, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { entityBox } from './entity-boxes.ts';
import { entitySolids } from './entity-solids.ts';
import { UNIT_BOX } from '../../../ui/camera/framing.ts';

function solidsOf(shape, size_m) {
  const entity = { shape, size_m, pose: { frame: 'world', p_m: [0, 0, 10], q: [0, 0, 0, 1] } };
  return entitySolids(entityBox({ place: () => new Matrix4(), markerM: 1 }, entity)).map(([form, matrix]) => {
    const box = new Box3().copy(UNIT_BOX).applyMatrix4(matrix);
    return [form, box.getCenter(new Vector3()).z, box.getSize(new Vector3()).toArray()];
  });
}

test('a capsule has round ends, and fills its box', () => {
  expect(solidsOf('capsule', [1, 1, 4])).toEqual([
    ['cylinder', 10, [1, 1, 3]],
    ['ball', 11.5, [1, 1, 1]],
    ['ball', 8.5, [1, 1, 1]],
  ]);
  expect(solidsOf('capsule', [2, 2, 1])).toEqual([['ball', 10, [2, 2, 1]]]);
});

test('a mesh that is missing is drawn as its box', () => {
  expect(solidsOf('mesh', [1, 2, 4])).toEqual([['box', 10, [1, 2, 4]]]);
});
