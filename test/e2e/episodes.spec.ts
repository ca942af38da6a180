import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeEpisodes } from '../bench/load/many-episodes.ts';
import { scratchFolder } from '../support/processes.ts';
import { expect, panel, showPanel, test } from './fixtures.ts';
import { expectAccessible } from './walks/walk.ts';

test('episodes are trimmed, relabelled and exported from the list, and from the Runs table', async ({
  studio,
}) => {
  const folder = scratchFolder();
  const terms = { frames: 90, idleFrames: 45, size: '96x72' };
  const { file } = await writeEpisodes(folder, ['success', 'failure', 'success'], terms);
  const { page } = await studio({ launch: { files: [file] } });
  await showPanel(page, 'Episodes');
  const list = panel(page, 'Episodes');
  const second = list.getByRole('listitem', { name: 'Episode 2' });
  await expect(second).toContainText(/3.*s.*Failure.*Park the cart at the dock.*50% idle/);
  await expect(list.locator('img')).toHaveCount(3);

  await second.getByRole('button').click();
  await second.getByRole('radio', { name: 'Success' }).click();
  await expect(list).toContainText('3 of 3 succeeded');
  await list.getByRole('button', { name: 'Trim the idle ends of 3 episodes' }).click();
  await expect(list.getByText('trimmed')).toHaveCount(3);
  await second.getByLabel('Task').fill('Back out');
  await page.keyboard.press('Enter');
  await expect(second.getByRole('button').first()).toContainText('Back out');
  await list.getByRole('button', { name: 'Undo the last change' }).click();
  await expect(second.getByLabel('Task')).toHaveValue('Park the cart at the dock');
  await expectAccessible(page);

  async function exportTo(name) {
    await page.getByRole('dialog').getByLabel('Folder').fill(join(folder, name));
    await page.getByRole('button', { name: 'Export', exact: true }).click();
    await expect(page.getByText('Wrote 3 episodes').first()).toBeVisible();
    await page.getByRole('button', { name: 'Dismiss' }).click();
    return JSON.parse(readFileSync(join(folder, name, 'meta/info.json'), 'utf8'));
  }
  await list.getByRole('button', { name: 'LeRobot…' }).click();
  await expect(page.getByRole('checkbox', { name: 'signals.q_rad' })).toBeChecked();
  const whole = await exportTo('from-list');
  expect(whole.total_frames).toBe(3 * (45 + 8));
  expect(whole.features['observation.images.video'].shape).toEqual([72, 96, 3]);

  await page.getByRole('radio', { name: 'Runs' }).click();
  await page.getByRole('radio', { name: 'Folder or bucket' }).click();
  await page.getByRole('textbox', { name: 'Folder or bucket' }).fill(folder);
  await page.keyboard.press('Enter');
  await page.getByRole('checkbox', { name: 'Choose all' }).check();
  await page.getByRole('button', { name: 'LeRobot…' }).click();
  await page.getByRole('group', { name: 'Cameras' }).getByRole('checkbox').uncheck();
  expect(await exportTo('from-runs')).toMatchObject({ total_frames: whole.total_frames, video_path: null });
});
