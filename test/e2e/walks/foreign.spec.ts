import { basename } from 'node:path';
import { writeBag, writeFoxgloveFiles } from '../../support/foreign-files.ts';
import { numberedVideo, numberIn } from '../../support/video.ts';
import { dial, expect, panel, runCommand, showChannel } from '../fixtures.ts';
import { sceneView } from '../scene-view.ts';
import { seekTo } from '../video-recording.ts';
import { chooseFiles } from './walk-setup.ts';
import { test } from './walk.ts';

const seek = (page, seconds) => page.getByLabel('Time cursor').evaluate(seekTo, seconds / 8);
const topRow = (viewer) =>
  viewer
    .locator('canvas')
    .evaluate((canvas) => [...canvas.getContext('2d').getImageData(0, 0, canvas.width, 1).data]);

test('a ROS 2 bag, with its cameras, 3D view, plot and log, and then beside a session', async ({
  walk,
  sim,
}) => {
  const { page, look } = walk;
  const [world, bag] = [sim(), writeBag()];
  await chooseFiles(walk, [bag]);
  await expect(panel(page, '3D')).toBeVisible();
  await seek(page, 3.2);
  await expect(page.getByRole('tab')).toHaveText([
    'Explorer',
    '3D',
    ...['image', 'png', 'depth'].map((name) => `/camera/${name}`),
    ...['Plot', '/rosout', '/joint_states', '/odom', '/counter', 'Source', 'Markers'],
  ]);
  await expect(page.getByRole('group', { name: /^(Actions|Findings) lane/ })).toHaveCount(0);
  await expect(page.getByRole('radio', { name: 'Teleop' })).toHaveCount(0);
  await expect(page.getByText('Not every topic can be decoded.')).toBeVisible();
  await expect(panel(page, '/rosout').locator('.list-row')).toHaveText([
    /info.*Driving/,
    /warning.*Wheel slips/,
  ]);
  await expect(panel(page, 'Plot')).toContainText('elbow position');
  await expect
    .poll(async () => (await topRow(panel(page, '/camera/image'))).slice(0, 3))
    .toEqual([255, 0, 0]);

  await look('the bag');

  const scene = sceneView(walk);
  await scene.switchLayers({ 'Frame names': false });
  const placeOf = await scene.plan();
  // The cloud that was captured at 2.51 s, in its own orange, and the marker that was sent once.
  const middle = placeOf(2.51, 3.5);
  expect(await scene.probe(middle)).toEqual({
    on: '/points',
    at: [2.51, 3.5, 0.5].map((m) => expect.closeTo(m, 0.5)),
  });
  expect(await scene.pixelsAt(middle, 3)).toContainEqual([255, 128, 0]);
  expect(await scene.probe(placeOf(6, -3))).toMatchObject({ on: 'things/1', at: { 2: 1 } });
  // The robot of its description, whose elbow has turned by 0.32.
  expect(await scene.probe(placeOf(3.2 - 1.8 * Math.cos(0.45), -1.8 * Math.sin(0.45)))).toMatchObject({
    on: 'boom',
  });
  await expect(scene.warnings).toHaveCount(0);

  await page.keyboard.press('ControlOrMeta+E');
  await page.getByLabel('Format').selectOption('csv');
  await expect(page.getByRole('combobox', { name: 'Channel' })).toHaveValue('/joint_states');
  await page.keyboard.press('Escape');

  await page
    .getByRole('navigation', { name: 'Open worlds' })
    .getByRole('button', { name: /^Close/ })
    .click();
  await dial(page, (await world).url);
  await page.getByRole('button', { name: /^Open as observer/ }).click();
  await expect(panel(page, 'proprio')).toContainText('p_m');
  await chooseFiles(walk, [bag], 'Add a recording or log to this timeline');
  const lanes = page.getByRole('region', { name: basename(bag) });
  await lanes.getByRole('button', { name: /aligned/ }).click();
  await page.getByLabel('Its time 0 is').fill('0');
  await page.keyboard.press('Escape');
  await runCommand(page, `Channel /camera/image of ${basename(bag)}`);
  await page.getByRole('button', { name: /^Search and jump/ }).click();
  await page.getByRole('combobox', { name: 'Search and jump' }).fill('1s');
  await page.getByRole('option', { name: /Go to this time/ }).click();
  const beside = panel(page, `/camera/image of ${basename(bag)}`);
  await expect.poll(async () => (await topRow(beside)).slice(0, 3)).toEqual([255, 0, 0]);
  await expect(panel(page, '3D')).toBeVisible();
  await look('beside a session');
});

test('video in a Foxglove file reads back its frame numbers after seeks both ways, and another file’s topic follows', async ({
  studio,
}) => {
  const files = writeFoxgloveFiles(['drive', 'other'], numberedVideo('h264 with B-frames', { frames: 36 }));
  const { page } = await studio({ launch: { files } });
  const viewer = await showChannel(page, '/video');
  for (const number of [30, 9, 10, 23]) {
    await seek(page, number / 10 + 0.05);
    await expect.poll(async () => numberIn(await topRow(viewer), 128)).toBe(number);
  }

  await page.getByRole('button', { name: 'Open a panel' }).click();
  await page.getByRole('menuitem', { name: 'Channel /odom' }).click();
  await expect(panel(page, '/odom of other.mcap')).toContainText('2.3');
});
