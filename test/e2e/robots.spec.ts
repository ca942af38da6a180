import { join } from 'node:path';
import { scratchFolder } from '../support/processes.ts';
import { writeArm } from '../support/two-link-arm.ts';
import { expect, observing, openAsAgent, panel, runCommand, send, test } from './fixtures.ts';
import { sceneView } from './scene-view.ts';

test.use({ draws3d: true });

const angles = (names) => ({ type: 'array', items: { type: 'number' }, minItems: 2, maxItems: 2, names });

test('a URDF is posed by joints, matched by hand where names differ, shows a command as a ghost, and goes with a clip', async ({
  studio,
  scriptedWorld,
}) => {
  const names = ['shoulder', 'second'];
  const world = await scriptedWorld({
    channels: [{ id: 'state', schema: { properties: { q_rad: angles(names) } } }],
    paramsSchemas: {
      reach: {
        type: 'object',
        properties: { q_rad: { ...angles(names), default: [0.6, 2] } },
        required: ['q_rad'],
      },
    },
  });
  const opened = await studio({ launch: { ...observing(world.url).launch, model: [writeArm()] } });
  const { page } = opened;
  await world.opened;
  world.send('state', { q_rad: [Math.PI / 2, -Math.PI / 2] });
  const scene = sceneView(opened);
  await scene.inLayers(async (menu) => {
    await menu.getByRole('button', { name: 'Match the joints of arm' }).click();
    await expect(page.getByLabel('Value of arm_shoulder')).toContainText('state q_rad[shoulder] (by name)');
    await page.getByLabel('Value of arm_elbow').selectOption({ label: 'state q_rad[second]' });
    await page.keyboard.press('Escape');
  });
  const expectBent = async (view) => {
    // The camera frames what comes, until it is zoomed.
    await expect.poll(view.showsPureGreen).toBe(true);
    const placeOf = await view.plan({ zoomsOut: 1 });
    await expect.poll(() => view.probe(placeOf(0.7, 1))).toMatchObject({ on: 'fore' });
    expect(await view.probe(placeOf(0, 0.5))).toMatchObject({ on: 'upper', at: { 2: 0.3 } });
    const [red, green, blue] = (await view.pixelsAt(placeOf(0, 0.5), 1))[0];
    expect([red, green > 150, blue]).toEqual([0, true, 0]);
  };
  await expectBent(scene);

  const clip = join(scratchFolder(), 'clip.mcap');
  await runCommand(page, 'Export…');
  await page.getByRole('dialog').getByRole('textbox').fill(clip);
  await page.getByRole('dialog').getByRole('button', { name: 'Export' }).click();
  await expect(page.getByText(clip, { exact: true })).toBeVisible();

  await runCommand(page, 'Change role');
  await openAsAgent(page);
  await expect(panel(page, 'Actions').getByRole('button', { name: 'Send reach' })).toBeEnabled();
  world.send('state', { q_rad: [Math.PI / 2, -Math.PI / 2] });
  const placeOf = await scene.plan();
  await send(page, 'reach');
  await expect
    .poll(() => scene.chromaAt(placeOf(0.6 * Math.cos(0.6), 0.6 * Math.sin(0.6))))
    .toBeGreaterThan(40);

  // A colleague has neither the files nor the settings.
  const other = await studio({ launch: { files: [clip] }, home: scratchFolder() });
  await expectBent(sceneView(other));
});
