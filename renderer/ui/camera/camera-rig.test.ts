import { Box3, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { CameraRig } from './camera-rig.ts';

test.each([0, -3])('keeps the camera above a floor at %d, wherever it is put', (floor) => {
  const extent = new Box3(new Vector3(-2, -2, floor), new Vector3(2, 2, 1));
  const rig = new CameraRig(() => {});
  rig.aim(extent, extent, undefined);
  rig.zoom(0.9);
  rig.camera.position.set(4, 1, -9);
  rig.aim(extent, extent, undefined);
  expect(rig.camera.position.z).toBeGreaterThan(floor);
  expect(rig.camera.position.z).toBeLessThan(floor + 0.5);
});
