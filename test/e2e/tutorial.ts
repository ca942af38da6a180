// Plays docs/tutorial.md, and makes its picture: `npm run screenshots`.
import { existsSync, readFileSync } from 'node:fs';
import { scratchFile } from '../support/scripts.ts';
import { confirmMapping, controlOf, press, turnLeft } from './driving.ts';
import {
  expect,
  newestAction,
  newestState,
  panel,
  sendPose,
  showChannel,
  showPanel,
  test,
} from './fixtures.ts';
import { saveOnceDrawn } from './walks/doc-picture.ts';

test.use({ draws3d: true, sharesApp: false, motion: 'no-preference' });

const TUTORIAL_SUCCESS = 'max(channel("robot_02.proprio").v_mps) > 0.5';

test('the tutorial, step by step', async ({ studio }) => {
  const { page } = await studio({ launch: { demo: 'streaming' } });
  await expect(panel(page, 'robot_02.camera')).toContainText(/\d+×\d+/);
  await press(page, 'See why it acts');
  await expect(page.getByRole('region', { name: 'Thought' })).toContainText(/I need a|needs a person/);

  await page
    .getByRole('group', { name: 'Actions lane' })
    .first()
    .getByRole('button', { name: /^pick/ })
    .first()
    .click();
  await page.getByRole('button', { name: 'Go live' }).click();

  await press(page, 'Answer its request');
  const request = page.getByRole('region', { name: 'Request', exact: true });
  await expect(request.getByRole('button', { name: /^Approve/ })).toBeEnabled();
  await page.keyboard.press('ControlOrMeta+Enter');
  await expect(page.getByRole('list', { name: 'History' })).toContainText(/approved/i);

  await press(page, 'Drive its robot');
  await press(page.getByRole('dialog'), 'Take over');
  await confirmMapping(page);
  await turnLeft(page);
  await page.keyboard.press('Escape');
  await press(page, 'Hand back…');
  await press(page, 'Release');
  await expect(controlOf(page)).toContainText('Demo agent controls robot_02');

  await press(page, 'Score its runs');
  await expect(page.getByRole('region', { name: 'Groups' })).toContainText('Demo agent');
  await page.getByRole('combobox', { name: 'Success' }).fill(TUTORIAL_SUCCESS);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('row', { name: / pass Demo agent/ }).first()).toBeVisible();

  await page.getByRole('button', { name: 'Depot', exact: true }).first().click();
  await showChannel(page, 'depth');
  await sendPose(page, 'drive_to', [-1.5, 1.5, 0]);
  await expect(newestState(page)).toContainText('completed');

  await showPanel(page, 'camera');
  await sendPose(page, 'drive_to', [50, 1.5, 0]);
  await expect(newestAction(page)).toContainText('Outside the safety envelope');
  await press(page, 'What did it see?');
  await expect(page.getByRole('region', { name: 'What it saw' })).toBeVisible();
  await newestAction(page).evaluate((card) => card.scrollIntoView());
  await saveOnceDrawn(page, 'tutorial.png');
  await page.getByLabel('Time cursor').press('Home');
  await page.getByRole('button', { name: 'Go live' }).click();
  await expect(newestState(page)).toContainText('rejected');
  await expect(page.getByRole('button', { name: 'Send drive_to' })).toBeEnabled();

  const report = scratchFile('incident.html');
  await page.keyboard.press('ControlOrMeta+E');
  await page.getByLabel('Format').selectOption({ label: 'Incident report' });
  await page.getByRole('dialog').getByRole('textbox').fill(report);
  await press(page.getByRole('dialog'), 'Export');
  await expect.poll(() => existsSync(report)).toBe(true);
  expect(readFileSync(report, 'utf8')).toMatch(/AWP_ENVELOPE_EXCEEDED.*<img/s);
});
