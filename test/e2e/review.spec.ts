import { startExampleExecutor, startScriptedExecutor } from '../support/executors.ts';
import { asLog, chained, smallAudit } from '../support/logs.ts';
import { expect, runCommand, showPanel, test } from './fixtures.ts';
import { expectAccessible } from './accessibility.ts';

/** It says which range it was given. */
const REVIEWER = `
  const { from_s, to_s } = JSON.parse(fs.readFileSync('recording/summary.json'));
  const annotations = [{ time_s: 0.25, note: '<b>Sent too early</b>' }, { time_s: 0.3, note: 'Nothing to see' }];
  fs.writeFileSync('review/annotations.json', JSON.stringify({ annotations }));
  console.log('I read ' + from_s + ' to ' + to_s + '.');`;

test('a range of the timeline goes for review, and the annotations that are accepted become markers', async ({
  studio,
  later,
}) => {
  const [executor, { page }] = await Promise.all([
    startExampleExecutor(REVIEWER),
    studio({ launch: { files: [asLog(chained(smallAudit({ isBundle: true })))] } }),
  ]);
  later(executor.stop);
  const lanes = page.getByRole('group', { name: 'Timeline lanes' });
  for (const [time, key] of [
    ['0.2s', '['],
    ['0.35s', ']'],
  ]) {
    await page.getByRole('button', { name: /^Search and jump/ }).click();
    await page.getByRole('combobox', { name: 'Search and jump' }).fill(time);
    await page.getByRole('option', { name: /Go to this time/ }).click();
    await lanes.press(key);
  }
  await page.getByRole('button', { name: /^Ask for a review of the range/ }).click();
  const leaving = page.getByRole('region', { name: 'What leaves this machine' });
  await expect(leaving).toContainText(/00:00.200 to 00:00.350.*in a ZIP of \S+ kB/);
  await leaving.getByRole('button', { name: /messages.jsonl/ }).click();
  await expect(leaving).toContainText('"action.submit"');

  await test.step('a second try keeps the choices of the first', async () => {
    const unwilling = await startScriptedExecutor({ invite: { status: 503 } });
    later(unwilling.stop);
    await page.getByLabel('AWCP executor').fill(unwilling.url);
    await page.getByLabel('A sample of each JSON channel').uncheck();
    await page.getByRole('button', { name: /^Send \S+ kB/ }).click();
    await expect(page.getByRole('dialog')).toContainText('503');
    await page.getByRole('dialog').getByRole('button', { name: 'Cancel', exact: true }).click();
    await page.getByRole('button', { name: 'Try again…' }).click();
    await expect(page.getByLabel('A sample of each JSON channel')).not.toBeChecked();
  });

  await page.getByLabel('AWCP executor').fill(executor.url);
  await expectAccessible(page);
  await page.getByRole('button', { name: /^Send \S+ kB/ }).click();

  await expect(page.getByText('I read 0.2 to 0.35.')).toBeVisible();
  const markers = page.getByRole('group', { name: 'Markers lane' });
  await expect(markers.getByRole('button')).toHaveCount(0);
  await page.getByLabel('Nothing to see').uncheck();
  await page.getByRole('button', { name: 'Add 1 marker' }).click();
  await expect(markers.getByRole('button')).toHaveText([/<b>Sent too early<\/b>/]);
  await expect(await showPanel(page, 'Markers')).toContainText(new URL(executor.url).host);

  await test.step('a reviewer’s note cannot be changed', async () => {
    await page.getByRole('button', { name: /^Edit the marker/ }).click();
    const sheet = page.getByRole('dialog', { name: /^Marker at/ });
    await expect(sheet).toContainText('<b>Sent too early</b>');
    await expect(sheet.getByRole('textbox')).toHaveCount(0);
    await expect(sheet.getByRole('button')).toHaveText(['Remove the marker', 'Close']);
    await page.keyboard.press('Escape');
  });

  await test.step('closing the file cancels its review, and says so', async () => {
    const slow = await startScriptedExecutor();
    later(slow.stop);
    await page.getByRole('button', { name: /^Ask for a review of the range/ }).click();
    await page.getByLabel('AWCP executor').fill(slow.url);
    await page.getByRole('button', { name: /^Send \S+ kB/ }).click();
    await expect.poll(() => slow.requests).toContain('START');
    await page.getByRole('button', { name: 'Hide', exact: true }).click();
    await runCommand(page, 'Close this file');
    const notice = page.locator('.toast', { hasText: /review was cancelled, since .* was closed/ });
    await expect(notice).toContainText('The executor has confirmed the cancel');
    await expect(notice.getByRole('button', { name: 'Try again…' })).toBeHidden();
  });
});
