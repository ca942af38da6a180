import { NO_WEBGL } from '../support/electron-flags.ts';
import { chooseInMenu, expect, observing, panel, runCommand, test } from './fixtures.ts';
import { sceneView } from './scene-view.ts';

test.use({ draws3d: true });

const UPRIGHT = [0, 0, 0, 1];
const WORLD = { id: 'world', parent: null };
const TF = { id: 'awp.tf' };
const SCENE = { id: 'scene', modality: 'text/event+json' };

const cloudIn = (frame) => ({ id: 'cloud', modality: 'pointcloud/xyz32', schema: { frame } });
const floats = (...values) => new Uint8Array(Float32Array.from(values.flat()).buffer);
const edge = (frame, parent, p_m = [0, 0, 0]) => ({ frame, parent, p_m, q: UPRIGHT });
const block = (id, p_m) => ({
  id,
  class: 'block',
  pose: { frame: 'world', p_m, q: UPRIGHT },
  size_m: [0.4, 0.4, 0.4],
});
/** Two blocks, which keep the view around the origin. */
const CORNERS = { entities: [block('south', [-4, -3, 0]), block('north', [4, 3, 0])] };

const withScene = test.extend({
  open: ({ studio, scriptedWorld }, use) =>
    use(async (channels, frames = [WORLD], options = {}) => {
      const world = await scriptedWorld({ channels, ready: { frame_tree: { frames } } });
      const launched = await studio({ ...observing(world.url), ...options });
      await world.opened;
      return { world, ...launched, scene: sceneView(launched) };
    }),
});

withScene('a NaN, a loop of frames and a bad payload each harm only themselves', async ({ open }) => {
  const { world, scene } = await open([cloudIn('world'), TF, SCENE]);
  world.send('cloud', floats([0, 0, 0], [NaN, 0, 0], [Infinity, 1, 1], [1, 1, 1]));
  await expect(scene.warnings).toHaveText('cloud: 2 invalid points left out.');
  await scene.switchLayers({ Frames: false });
  await scene.inLayers((menu) =>
    expect(menu.getByRole('group', { name: 'cloud' })).toContainText('2 points'),
  );
  const at = await scene.plan({ zoomsOut: 2 });
  for (const point of [
    [0, 0, 0],
    [1, 1, 1],
  ]) {
    expect(await scene.probe(at(...point))).toEqual({ at: point, on: 'cloud' });
    expect(await scene.chromaAt(at(...point), 6)).toBeGreaterThan(60);
  }

  const loops = [edge('b', 'c'), edge('a', 'b'), edge('c', 'a'), edge('self', 'self')];
  world.send('awp.tf', { transforms: [...loops, edge('sound', 'world', [0.5, 0.2, 0])] });
  world.send('scene', new TextEncoder().encode('{"entities": ['));
  await scene.switchLayers({ Frames: true, 'Frame names': true });
  await expect(scene.warnings).toContainText('loop: a → b → c → a.');
  await expect(scene.warnings).toContainText('loop: self → self.');
  await expect(scene.warnings).toContainText(/scene: .*JSON/);
  await expect(scene.label(/./)).toHaveText(['world', 'sound'], { useInnerText: true });
  expect(await scene.probe(at(1, 1))).toEqual({ at: [1, 1, 1], on: 'cloud' });

  world.send('cloud', new Uint8Array(13));
  world.send('scene', { entities: [block('<img src=x>', [0.5, 0.7, 0.2])] });
  await expect(scene.warnings).toContainText('cloud: The frame has 13 bytes');
  await expect(scene.warnings).not.toContainText('scene:');
  await expect(scene.label('<img src=x>')).toBeVisible();
  expect((await scene.probe(at(1, 1))).on).toBe('the ground');
});

withScene('a session without transforms says so once, and leaves the view clear', async ({ open }) => {
  const moving = ['base', 'lidar'].map((id) => ({ id, parent: 'world', dynamic: true }));
  const { world, scene } = await open([cloudIn('lidar'), SCENE], [WORLD, ...moving]);
  world.send('scene', CORNERS);
  world.send('cloud', floats([0, 0, 0]));
  await expect(scene.view.getByText('No awp.tf: moving frames are not drawn')).toHaveAttribute(
    'title',
    /cloud: The frame “lidar”/,
  );
  await expect(scene.warnings).toHaveCount(0);
});

withScene('a cloud waits for a late parent, and then stays where it was captured', async ({ open }) => {
  const { world, page, scene } = await open([cloudIn('lidar'), TF, SCENE]);
  const missing = 'cloud: The parent “base” of “lidar” is not in the frame tree at this time.';
  const mount = edge('lidar', 'base', [0, 0, 1]);
  world.send('scene', CORNERS);
  world.send('awp.tf', { transforms: [mount] });
  world.send('cloud', floats([0, 0, 0]));
  await expect(scene.warnings).toHaveText(missing);
  const slider = page.getByLabel('Time cursor');
  await scene.switchLayers({ Frames: false });
  const at = await scene.plan();
  expect((await scene.probe(at(0, 0))).on).toBe('the ground');
  expect(await scene.chromaAt(at(0, 0))).toBeLessThan(30);
  const beforeParent = String((await slider.inputValue()) - 1);

  world.send('awp.tf', { transforms: [mount, edge('base', 'world', [2, -1, 0])] });
  await expect(scene.warnings).toHaveCount(0);
  expect(await scene.probe(at(2, -1))).toEqual({ at: [2, -1, 1], on: 'cloud' });

  // The base is at x = −2 and then at x = 0, and the scan that arrives last was taken halfway.
  const nowNs = world.nowNs();
  world.send('awp.tf', { transforms: [edge('base', 'world', [-2, -1, 0])] }, { ts_mono_ns: nowNs - 2e6 });
  world.send('awp.tf', { transforms: [edge('base', 'world', [0, -1, 0])] }, { ts_mono_ns: nowNs });
  world.send('cloud', floats([0, 0, 0]), { ts_mono_ns: nowNs - 1e6 });
  await expect.poll(() => scene.probe(at(-1, -1))).toEqual({ at: [-1, -1, 1], on: 'cloud' });

  await slider.fill(beforeParent);
  await expect(scene.warnings).toHaveText(missing);
  expect(await scene.chromaAt(at(-1, -1))).toBeLessThan(30);
  await page.getByRole('button', { name: 'Go live' }).first().click();
  await expect(scene.warnings).toHaveCount(0);

  await scene.view.getByLabel('Follow a frame').selectOption('lidar');
  world.send('awp.tf', { transforms: [edge('base', 'world', [3, -2, 0])] });
  const { x, y, width, height } = await scene.viewport.boundingBox();
  await expect
    .poll(async () => (await scene.probe({ x: x + width / 2, y: y + height / 2 })).at)
    .toEqual([expect.closeTo(3, 1), expect.closeTo(-2, 1), 0]);
});

withScene(
  'the user places a depth camera that declares no lens, and old data is dimmed',
  async ({ open }) => {
    const depth = { id: 'range', modality: 'image/raw', schema: { format: 'depth32f', width: 2, height: 1 } };
    const head = { id: 'head', parent: 'world', transform: { p_m: [0, 0, 1], q: UPRIGHT } };
    const { world, page, scene } = await open([depth, { ...SCENE, stale_after_ms: 2000 }], [WORLD, head]);
    const repeating = setInterval(() => world.send('scene', CORNERS), 100).unref();
    world.send('range', floats([2, NaN]));
    await expect(scene.warnings).toContainText('range: It has no field of view');
    await scene.inLayers(async (menu) => {
      await menu.getByRole('group', { name: 'range', exact: true }).getByRole('button').click();
      await page.getByLabel('Vertical field of view').fill(String(Math.PI / 2));
      await expect(scene.warnings).toContainText('range: It names no frame');
      await page.getByRole('combobox', { name: 'Frame', exact: true }).selectOption('head');
      await page.keyboard.press('Escape');
    });
    await expect(scene.warnings).toHaveCount(0);
    const at = await scene.plan();
    // With 90° over its one row, the middle of the left pixel is 45° to the left.
    expect(await scene.probe(at(2, 2))).toEqual({ at: [2, 2, 1], on: 'range' });

    // A world that repeats itself causes no draws.
    await page.mouse.move(0, 0);
    const fresh = await scene.chromaAt(at(4, 3), 2);
    const countDraws = () =>
      page.evaluate(async () => {
        const { prototype } = WebGL2RenderingContext;
        const { clear } = prototype;
        let draws = 0;
        prototype.clear = function (mask) {
          draws++;
          clear.call(this, mask);
        };
        await new Promise((resolve) => setTimeout(resolve, 1000));
        prototype.clear = clear;
        return draws;
      });
    await expect.poll(countDraws).toBe(0);

    clearInterval(repeating);
    await expect(scene.view.getByText(/^scene · [\d.]+ s old$/)).toBeVisible();
    await expect.poll(() => scene.chromaAt(at(4, 3), 2)).toBeLessThan(fresh / 2);
  },
);

withScene('reopening the panel and switching its layers leaks nothing on the GPU', async ({ open }) => {
  const { world, app, page, scene } = await open([cloudIn('world'), SCENE]);
  world.send('scene', CORNERS);
  world.send('cloud', floats([1, 1, 1], [NaN, 0, 0]));
  const close = async () => {
    await expect(scene.warnings).toContainText('1 invalid point');
    await page.getByRole('tab', { name: '3D', exact: true }).press('Delete');
    await expect(panel(page, '3D')).toHaveCount(0);
  };
  await close();
  await page.evaluate(() => {
    const { prototype } = WebGL2RenderingContext;
    const held = new Map();
    for (const kind of ['Buffer', 'Texture', 'VertexArray']) {
      const [create, remove] = [prototype[`create${kind}`], prototype[`delete${kind}`]];
      prototype[`create${kind}`] = function () {
        const resource = create.call(this);
        held.set(resource, this);
        return resource;
      };
      prototype[`delete${kind}`] = function (resource) {
        held.delete(resource);
        remove.call(this, resource);
      };
    }
    window.onGpu = () => {
      const owners = [...held.values()].filter((gl) => !gl.isContextLost());
      return { contexts: new Set(owners).size, resources: owners.length };
    };
  });
  const onGpu = () => page.evaluate(() => window.onGpu());

  // Chromium allows a page 16 live contexts.
  for (let round = 0; round < 18; round++) {
    await chooseInMenu(app, 'open-scene3d');
    await close();
  }
  await expect.poll(onGpu).toEqual({ contexts: 0, resources: 0 });

  await runCommand(page, 'Open 3D');
  await expect(scene.warnings).toBeVisible();
  const switchBoth = async (isOn) => {
    await scene.switchLayers({ cloud: isOn, scene: isOn });
    await expect(scene.warnings).toHaveCount(Number(isOn));
  };
  await switchBoth(false);
  const bare = await onGpu();
  for (let round = 0; round < 2; round++) {
    await switchBoth(true);
    expect((await onGpu()).resources).toBeGreaterThan(bare.resources);
    await switchBoth(false);
  }
  await expect.poll(onGpu).toEqual({ contexts: 1, resources: bare.resources });
});

withScene('without WebGL the panel says so, and the tree still works', async ({ open }) => {
  const { world, page, scene } = await open([SCENE], [WORLD], {
    flags: NO_WEBGL,
  });
  world.send('scene', CORNERS);
  await expect(scene.view).toContainText('The 3D view needs WebGL 2');
  await expect(panel(page, 'scene').locator('.entity-row')).toHaveText([/south/, /north/]);
});
