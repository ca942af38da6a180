import { expect, openAsAgent, dial, panel, send, test } from './fixtures.ts';
import { sceneView } from './scene-view.ts';

test.use({ draws3d: true });

const [EAST, SOUTH] = [500_000, 5_400_000];
const UNTURNED = [0, 0, 0, 1];
const mounted = (id, parent, p_m, q = UNTURNED) => ({ id, parent, transform: { p_m, q } });

test('a world with y up, in map coordinates, stands upright, and its picture carries points and the target', async ({
  studio,
  scriptedWorld,
}) => {
  const camera = { width: 200, height: 100, format: 'rgb8', frame: 'eye', fov_y_rad: Math.PI / 2 };
  const target = { type: 'array', items: { type: 'number' }, minItems: 3, maxItems: 3 };
  const world = await scriptedWorld({
    channels: [
      { id: 'camera', modality: 'image/raw', schema: { ...camera, camera_axes: 'z-forward' } },
      { id: 'lidar', modality: 'pointcloud/xyz32', schema: { frame: 'base' } },
      { id: 'scene', modality: 'text/event+json' },
    ],
    paramsSchemas: {
      go: {
        type: 'object',
        properties: { to_m: { ...target, default: [EAST + 2, 0, SOUTH + 4] } },
        required: ['to_m'],
      },
    },
    ready: {
      frame_tree: {
        frames: [
          { id: 'world', parent: null },
          mounted('base', 'world', [EAST, 0, SOUTH]),
          // It looks along z from a height of 1, with its own y down.
          mounted('eye', 'base', [0, 1, 0], [0, 0, 1, 0]),
        ],
      },
    },
  });
  const opened = await studio();
  const { page } = opened;
  await dial(page, world.url);
  await openAsAgent(page);
  await world.opened;
  const block = (id, x, z, height) => ({
    id,
    size_m: [0.3 * height, height, 0.4],
    pose: { frame: 'world', p_m: [EAST + x, height / 2, SOUTH + z], q: UNTURNED },
    state: { color: '#ff0000' },
  });
  world.send('scene', {
    entities: [block('low', 1, 1, 0.8), block('mid', -2, 2, 1), block('tall', 2.1, 3.1, 1.5)],
  });
  world.send('lidar', new Uint8Array(new Float32Array([-2, 2, 2]).buffer));
  world.send('camera', new Uint8Array(200 * 100 * 3));

  const scene = sceneView(opened);
  await expect(scene.view).toContainText('world · +y up');
  await scene.button('Top view').click();
  await expect(scene.label('tall')).toBeVisible();
  const box = await scene.viewport.boundingBox();
  const [left, right] = [0.05, 0.95].map((share) => Math.round(box.x + share * box.width));
  const y = Math.round(box.y + 0.85 * box.height);
  const [{ at: from }, { at: to }] = [await scene.probe({ x: left, y }), await scene.probe({ x: right, y })];
  expect([from[1], from[2]]).toEqual([0, expect.closeTo(to[2], 1)]);
  const pxPerM = (right - left) / (to[0] - from[0]);
  const placeOf = (x, z) => ({
    x: left + (EAST + x - from[0]) * pxPerM,
    y: y + (SOUTH + z - from[2]) * pxPerM,
  });
  // In float32, these coordinates have steps of half a metre, which is more than the block is deep.
  expect(await scene.probe(placeOf(2.1, 3.2))).toMatchObject({ on: 'tall', at: { 1: 1.5 } });
  await scene.switchLayers({ Labels: false });
  await expect.poll(() => scene.chromaAt(placeOf(2.1, 3.24), 1)).toBeGreaterThan(100);
  expect(await scene.chromaAt(placeOf(2.1, 3.4), 1)).toBeLessThan(30);

  await scene.inLayers((menu) => menu.getByLabel('Up axis').selectOption('-z'));
  await expect(scene.view).toContainText('world · −z up');

  const viewer = panel(page, 'camera');
  await viewer.getByRole('button', { name: 'Project points, frames and target' }).click();
  const picture = await viewer.locator('canvas').first().boundingBox();
  const onPicture = (column, row) => ({
    x: picture.x + (picture.width * column) / 200,
    y: picture.y + (picture.height * row) / 100,
  });
  // The focal length is 50 pixels. The point is 2 right, 1 up and 2 ahead; the target 2 left, 1 down and 4 ahead.
  await expect.poll(() => scene.chromaAt(onPicture(150, 25), 2)).toBeGreaterThan(40);
  expect(await scene.chromaAt(onPicture(75, 62.5), 12)).toBe(0);
  await send(page, 'go');
  await expect.poll(() => scene.chromaAt(onPicture(75, 62.5), 12)).toBeGreaterThan(40);
  await expect(viewer.getByRole('note')).toHaveCount(0);
});
