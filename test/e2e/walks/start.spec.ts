import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dial, expect, newestState, openAsAgent, runCommand, sendPose, showPanel } from '../fixtures.ts';
import { tabTo, test } from './walk.ts';

test('the start screen, its settings and its shortcuts', async ({ walk: { page, look, home }, sim }) => {
  const world = sim();
  await expect(page.getByLabel('Address')).toBeFocused();
  await expect(page.getByRole('list', { name: 'Jobs' })).toBeInViewport({ ratio: 1 });
  await look('start');

  await page.keyboard.type('?');
  await expect(page.getByLabel('Address')).toHaveValue('?');
  await tabTo(page, page.getByRole('button', { name: /^Open the demo world/ }));
  await page.keyboard.press('Shift+?');
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toContainText(
    /Cancel my actions(Ctrl\+|⌘)\..*Dead-man.*Deny(Ctrl\+|⌘)D.*Clear the rangeEsc/,
  );
  await look('shortcuts');
  await page.keyboard.press('Escape');

  await page.keyboard.press('ControlOrMeta+,');
  await page.getByLabel('Deciding as').fill('Night shift');
  await page.getByRole('textbox', { name: /^Disk budget/ }).fill('0.05');
  await expect(page.getByRole('button', { name: 'Set the budget' })).toBeDisabled();
  await page.getByRole('textbox', { name: /^Disk budget/ }).fill('2.5');
  await look('settings');
  await page.getByRole('button', { name: 'Set the budget' }).click();
  await page.getByRole('radio', { name: 'Light' }).click();
  await expect
    .poll(() => JSON.parse(readFileSync(join(home, 'settings.json'), 'utf8')))
    .toMatchObject({ theme: 'light', operator: 'Night shift', budgetBytes: 2.5e9 });
  await page.keyboard.press('Escape');
  await expect(page.getByRole('region', { name: 'Library' })).toContainText('0 B of 2.5 GB');
  await runCommand(page, 'Theme: system');

  await page.getByRole('tab', { name: 'Steer a game' }).click();
  await look('game');
  await page.getByRole('button', { name: 'Choose a world' }).click();
  await dial(page, (await world).url);
  await expect(page.getByText('initialize result')).toBeVisible();
  await look('session');
  await openAsAgent(page);
  await sendPose(page, 'move_to_pose', [2, 0, 0]);
  await expect(newestState(page)).toContainText('rejected');
  await tabTo(page, page.getByRole('button', { name: 'Send move_to_pose' }));
  await expect((await showPanel(page, 'Health')).getByRole('figure').first()).toBeVisible();
  await page.keyboard.press('ControlOrMeta+P');
  await look('past');
  await page.keyboard.press('ControlOrMeta+K');
  await expect(page.getByRole('option', { name: 'Keyboard shortcuts' })).toBeAttached();
  await look('palette');
  await page.keyboard.press('Escape');
  await page.keyboard.press('ControlOrMeta+E');
  await expect(page.getByRole('dialog', { name: /^Export/ })).toBeVisible();
  await look('export');
  await page.keyboard.press('Escape');

  await page.keyboard.press('ControlOrMeta+B');
  await page
    .getByRole('dialog', { name: /^Marker at/ })
    .getByLabel('Note')
    .fill('It was refused here');
  await look('marker');
  await page.keyboard.press('Enter');
  await runCommand(page, 'Keep…');
  await page.getByLabel('Name', { exact: true }).fill('Refused pose');
  await look('keep');
  await page.keyboard.press('Enter');
  await runCommand(page, 'Change role or grants…');
  await expect(page.getByRole('alertdialog')).toContainText('release arm_01');
  await look('confirmation');
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Close awp-sim' }).click();
  await page.getByRole('button', { name: 'Delete Refused pose' }).click();
  await look('delete');
});
