import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeEpisodes } from '../../bench/load/many-episodes.ts';
import { scratchFolder } from '../../support/processes.ts';
import { confirmMapping, press, turnLeft } from '../driving.ts';
import { dial, expect, openAsAgent, panel, showPanel } from '../fixtures.ts';
import { chooseFiles, onlyInPictures } from './walk-setup.ts';
import { test, WORLDS } from './walk.ts';

test.use({ draws3d: onlyInPictures });

/** Submits the open dataset dialog, and returns what the dataset says of itself. */
async function exportTo(page, folder, episodes) {
  const mayReplace = page.getByLabel('Replace a dataset that is there');
  await mayReplace.check();
  await page.getByRole('dialog').getByLabel('Folder').fill(folder);
  await expect(mayReplace).not.toBeChecked();
  await page.getByRole('button', { name: 'Export', exact: true }).click();
  await expect(page.getByText(`Wrote ${episodes}`).first()).toBeVisible();
  await page.getByRole('button', { name: 'Dismiss' }).click();
  return JSON.parse(readFileSync(join(folder, 'meta/info.json'), 'utf8'));
}

test('recording a demonstration on Depot, and exporting it', async ({ walk: { page, look }, later }) => {
  const world = await WORLDS.Depot('--max-rate-hz', '10');
  later(() => world.stop());
  await dial(page, world.url);
  await openAsAgent(page);
  await page.getByRole('radio', { name: 'Teleop' }).click();
  await confirmMapping(page);
  await page.getByLabel('Task of the demonstrations').fill('Turn to the left');
  await page.keyboard.press('Enter');
  await press(page, 'Start an episode');
  await expect(page.getByText('Recording episode 1').first()).toBeVisible();
  await turnLeft(page);
  await press(page, 'Success');
  await page.keyboard.press('Escape');
  await expect(page.getByTestId('episode-count')).toHaveText('1 of 50');

  const list = await showPanel(page, 'Episodes');
  await expect(list.getByRole('listitem')).toContainText(/Success.*Turn to the left/);
  await list.getByRole('button', { name: 'LeRobot…' }).click();
  await expect(page.getByRole('group', { name: 'Cameras' }).getByRole('checkbox')).toBeChecked();
  await look('the dataset');
  // A busy machine may have stopped the drive for a while, which is a hole in its commands.
  await page.getByLabel('Longest hole').fill('60');
  const info = await exportTo(page, join(scratchFolder(), 'turns'), '1 episode');
  expect(info.features['observation.images.camera'].shape).toEqual([256, 384, 3]);
  expect(info.features.action.names).toContainEqual(expect.stringContaining('yaw_rate_radps'));
});

test('trimming, relabelling and exporting episodes, from the list and from the Runs table', async ({
  walk,
}) => {
  const { page, look } = walk;
  const folder = scratchFolder();
  const terms = { frames: 90, idleFrames: 45, size: '96x72' };
  const { file } = await writeEpisodes(folder, ['success', 'failure', 'success'], terms);
  await chooseFiles(walk, [file]);
  await showPanel(page, 'Episodes');
  const list = panel(page, 'Episodes');
  const second = list.getByRole('listitem', { name: 'Episode 2' });
  await expect(second).toContainText(/3.*s.*Failure.*Park the cart at the dock.*50% idle/);
  await expect(list.locator('img')).toHaveCount(3);

  await second.getByRole('button').click();
  await second.getByRole('radio', { name: 'Success' }).click();
  await expect(list).toContainText('3 of 3 succeeded');
  await expect(page.getByRole('button', { name: 'Episode 2: success', exact: true })).toBeVisible();
  await list.getByRole('button', { name: 'Trim the idle ends of 3 episodes' }).click();
  await expect(list.getByText('trimmed')).toHaveCount(3);
  await second.getByLabel('Task').fill('Back out');
  await page.keyboard.press('Enter');
  await expect(second.getByRole('button').first()).toContainText('Back out');
  await list.getByRole('button', { name: 'Undo the last change' }).click();
  await expect(second.getByLabel('Task')).toHaveValue('Park the cart at the dock');
  for (const name of ['3D', 'Basis', 'Story'])
    await expect(page.getByRole('tab', { name, exact: true, selected: false })).toBeVisible();
  await look('the episodes');

  await list.getByRole('button', { name: 'LeRobot…' }).click();
  await expect(page.getByRole('checkbox', { name: 'signals.q_rad' })).toBeChecked();
  const whole = await exportTo(page, join(folder, 'from-list'), '3 episodes');
  expect(whole.total_frames).toBe(3 * (45 + 8));
  expect(whole.features['observation.images.video'].shape).toEqual([72, 96, 3]);

  await page.getByRole('radio', { name: 'Runs' }).click();
  await page.getByRole('radio', { name: 'Folder or bucket' }).click();
  await page.getByRole('textbox', { name: 'Folder or bucket' }).fill(folder);
  await page.keyboard.press('Enter');
  await page.getByRole('checkbox', { name: 'Choose all' }).check();
  await page.getByRole('button', { name: 'LeRobot…' }).click();
  await page.getByRole('group', { name: 'Cameras' }).getByRole('checkbox').uncheck();
  expect(await exportTo(page, join(folder, 'from-runs'), '3 episodes')).toMatchObject({
    total_frames: whole.total_frames,
    video_path: null,
  });
});
