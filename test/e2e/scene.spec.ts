import { dial, expect, newestState, openAsAgent, panel, send, showPanel, test } from './fixtures.ts';
import { numbersIn, sceneView } from './scene-view.ts';

test.use({ draws3d: true });

// In lockstep, Depot stands still until it is stepped.
const DEPOT = { launch: { demo: 'lockstep' } };

test('the scene entity, the lidar and the depth image agree on where a crate is', async ({ studio }) => {
  const scene = sceneView(await studio(DEPOT));
  await expect(scene.label('robot_01')).toHaveText('robot_01 you');
  // A click snaps to a nearby point, which would skew the plan.
  await scene.switchLayers({ lidar: false, depth: false });
  const at = await scene.plan();

  // crate_01 is red, 0.6 m square and 0.62 m high, and stands at (2.1, 1.8). The sensors see its face at x = 1.8.
  const onFace = at(1.84, 1.8);
  for (const [layer, name] of [
    ['lidar', 'lidar'],
    ['depth', 'depth'],
    ['scene', 'crate_01'],
  ]) {
    await scene.switchLayers({ scene: false, lidar: false, depth: false, [layer]: true });
    await expect(async () => {
      const hit = await scene.probe(onFace);
      expect(hit.on).toBe(name);
      expect(hit.at[0]).toBeGreaterThan(1.79);
      expect(hit.at[0]).toBeLessThan(2);
      expect(Math.abs(hit.at[1] - 1.8)).toBeLessThan(0.2);
      expect(hit.at[2]).toBeGreaterThan(0.3);
      expect(hit.at[2]).toBeLessThan(0.63);
    }).toPass({ timeout: 15_000 });
    expect(await scene.chromaAt(onFace)).toBeGreaterThan(45);
  }
  const [[red, green, blue]] = await scene.pixelsAt(at(2.1, 1.8), 1);
  expect(red).toBeGreaterThan(1.8 * Math.max(green, blue));

  await scene.button('Measure').click();
  for (const { x, y } of [at(2.1, 1.8), at(2.1, -1.8)]) await scene.view.page().mouse.click(x, y);
  await expect(scene.fact('To')).toContainText('0.620 m on crate_02');
  expect(numbersIn(await scene.fact('Distance').textContent())[0]).toBeCloseTo(3.6, 0.7);
  await expect(scene.warnings).toHaveCount(0);
});

test('the tree, the 3D view and the console work on one selection', async ({ studio }) => {
  const { app, page } = await studio(DEPOT);
  const scene = sceneView({ app, page });
  const tree = await showPanel(page, 'scene');
  const currentRow = tree.locator('[aria-current="true"]');
  const card = (id) => scene.view.getByRole('region', { name: `Entity ${id}` });
  const position = () =>
    Promise.all(
      ['x', 'y', 'z'].map(async (axis) => Number(await page.getByLabel(`pose.p_m ${axis}`).inputValue())),
    );
  await expect(scene.label('robot_01')).toBeVisible();
  await scene.switchLayers({ lidar: false, depth: false });
  const at = await scene.plan();

  await test.step('a pose is picked into the form', async () => {
    const pick = panel(page, 'Actions').getByRole('button', { name: 'Pick' });
    const before = await position();
    await pick.click();
    await expect(scene.view.getByRole('status')).toContainText('Click to place pose');
    await page.keyboard.press('Escape');
    await expect(pick).toHaveAttribute('aria-pressed', 'false');
    expect(await position()).toEqual(before);

    await pick.click();
    await page.mouse.move(at(1, -3).x, at(1, -3).y);
    await page.mouse.down();
    await page.mouse.move(at(1, 0).x, at(1, 0).y, { steps: 2 });
    await page.mouse.up();
    await expect(pick).toHaveAttribute('aria-pressed', 'false');
    expect(await position()).toEqual([expect.closeTo(1, 0.7), expect.closeTo(-3, 0.7), 0]);
    for (const value of await position()) expect(value).toBe(Number(value.toFixed(3)));
    expect(Number(await page.getByLabel('pose heading').inputValue())).toBeCloseTo(90, 0);
  });

  await test.step('a click in 3D unfolds the tree to the entity', async () => {
    await page.mouse.click(at(2.1, -1.8).x, at(2.1, -1.8).y);
    await expect(card('crate_02')).toContainText('2.100, -1.800, 0.310 m');
    await expect(currentRow).toContainText('crate_02');
  });

  await test.step('the keyboard selects in the tree', async () => {
    await tree.getByRole('group', { name: 'Entities' }).press('ArrowLeft');
    await expect(card('bay_2')).toContainText('crate_02 on this');
    await tree.getByLabel('Find an entity').fill('crate_01');
    await expect(tree.locator('.entity-row')).toHaveText([/bay_1/, /crate_01/]);
    await tree.getByRole('group', { name: 'Entities' }).press('End');
    await expect(scene.label('crate_01')).toHaveText('crate_01 crate');
  });

  await test.step('an affordance writes the action, whose target is then shown', async () => {
    await card('crate_01').getByRole('button', { name: 'pick' }).click();
    await page.getByRole('button', { name: 'Send pick' }).click();
    await expect(panel(page, 'Actions').locator('.action-card')).toContainText('/entity"crate_01"');
    await expect(scene.label('pick crate_01')).toHaveText(/accepted|executing/);
  });
});

test('awp-sim’s arm appears inside its envelope, and leaves a trail', async ({ studio, sim }) => {
  const { url } = await sim('--proprio-hz', '25');
  const { app, page } = await studio();
  const scene = sceneView({ app, page });
  await dial(page, url);
  await openAsAgent(page);
  await expect(scene.label('arm_01 envelope')).toBeVisible();
  await expect(scene.label('proprio p_m')).toBeVisible();
  await scene.switchLayers({ 'Action targets': false, 'Frame names': false });
  await scene.inLayers((menu) => menu.getByLabel('Trail length').selectOption('300'));
  // The first action adds a lane, which would move the view.
  await page.getByRole('button', { name: 'Hide the lanes' }).click();
  const at = await scene.plan();

  // The envelope is 1 m square, and the fit shows all of it and little more.
  const box = await scene.viewport.boundingBox();
  const share = (at(0.5, 0).x - at(-0.5, 0).x) / Math.min(box.width, box.height);
  expect(share).toBeGreaterThan(0.8);
  expect(share).toBeLessThan(1);

  const [midway, goal] = [at(-0.15, -0.15), at(-0.3, -0.3)];
  expect(await scene.chromaAt(midway)).toBeLessThan(30);
  for (const [axis, value] of Object.entries({ x: -0.3, y: -0.3, z: 0.4 }))
    await page.getByLabel(`pose.p_m ${axis}`).fill(String(value));
  await send(page, 'move_to_pose');
  await expect(newestState(page)).toContainText('completed');
  await expect.poll(() => scene.chromaAt(goal, 1)).toBeGreaterThan(80);
  expect(await scene.chromaAt(midway)).toBeGreaterThan(45);
  expect(await scene.chromaAt(at(0.3, -0.3))).toBeLessThan(30);

  await scene.switchLayers({ 'Action targets': true });
  await expect(scene.label('move_to_pose completed')).toBeVisible();
});
