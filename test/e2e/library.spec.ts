import { copyFileSync, mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/environment.ts';
import { scratchFolder } from '../support/processes.ts';
import { expect, panel, showChannel, showPanel, test } from './fixtures.ts';

test.use({ draws3d: true });

const SEGMENT = '0000000000000000.mcap';

/** Seven recordings of one world, an hour apart. The last is kept, and the one before it an incident. */
function homeWithRecordings() {
  const home = scratchFolder();
  for (let number = 0; number < 7; number++) {
    const folder = join(home, 'recordings', `run-${number}`);
    const write = (name, value) =>
      writeFileSync(
        join(folder, `${name}.json`),
        JSON.stringify({ format: `awp-studio.${name}`, version: 1, ...value }),
      );
    mkdirSync(folder, { recursive: true });
    copyFileSync(join(ROOT, 'test/formats/recording-v1.mcap'), join(folder, SEGMENT));
    const outcome = { actions: 2, failed: 0, eStops: 0, takeovers: 0 };
    write('summary', {
      world: 'awp-sim',
      epochMs: 1.8e12 - number * 3_600_000,
      toNs: 1e9,
      outcome,
      holds: [],
    });
    if (number === 4) truncateSync(join(folder, SEGMENT), 300e6);
    if (number === 5) write('kept', { name: 'Around an e-stop', isAutomatic: true });
    if (number === 6) write('kept', { name: 'Odd one' });
  }
  return home;
}

test('the library says what a deletion takes, and loses no note, marker or list', async ({ studio }) => {
  const { page } = await studio({ home: homeWithRecordings() });
  const library = page.getByRole('region', { name: 'Library' });
  const rows = library.getByRole('listitem');
  const toStart = () => page.getByRole('button', { name: 'Connect to another world' }).click();
  const tabs = page.locator('.world-tab');

  await test.step('deleting the only search result shows the others', async () => {
    await expect(library).toContainText(/Incidents kept by the studio: .* of 5 GB/);
    await library.getByLabel('Search the library').fill('odd');
    await library.getByRole('button', { name: 'Delete Odd one' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await expect(rows).toHaveCount(6);
  });

  await test.step('two recordings of one world have tabs that differ', async () => {
    await rows.nth(1).getByRole('button').first().click();
    await toStart();
    await rows.nth(0).getByRole('button').first().click();
    await expect(tabs).toHaveText([/^awp-sim · .*:00/, /^awp-sim · .*:00/]);
    expect(new Set(await tabs.allTextContents()).size).toBe(2);
  });

  await test.step('a finished run says so, and nothing in it is stale', async () => {
    const viewer = await showChannel(page, 'proprio');
    await page.getByRole('group', { name: 'Timeline lanes' }).press('End');
    await expect(viewer.getByText('Ended', { exact: true })).toBeVisible();
    await expect(panel(page, '3D').getByText('Ended', { exact: true })).toBeVisible();
    await expect(page.locator('.stale')).toHaveCount(0);
    await expect(panel(page, 'Explorer')).not.toContainText('stale');
  });

  await test.step('a note outlasts Close, and a removal can be undone', async () => {
    const markers = await showPanel(page, 'Markers');
    await page.getByRole('button', { name: /^Add a marker \(/ }).click();
    await page.getByLabel('Note').fill('It slipped');
    await page.getByRole('dialog').getByRole('button', { name: 'Close' }).click();
    await expect(markers).toContainText('It slipped');
    await markers
      .getByRole('button', { name: /^Edit the marker/ })
      .last()
      .click();
    await page.getByRole('button', { name: 'Remove the marker' }).click();
    await expect(markers).not.toContainText('It slipped');
    await page.getByRole('button', { name: 'Undo' }).click();
    await expect(markers).toContainText('It slipped');
  });

  await test.step('an open recording’s tab follows its name', async () => {
    await toStart();
    await rows.nth(0).getByRole('button', { name: /^Keep/ }).click();
    await page.getByLabel('Name', { exact: true }).fill('The slip');
    await page.keyboard.press('Enter');
    await expect(tabs).toHaveText(['awp-sim', 'The slip']);
    await library.getByRole('button', { name: 'Keep The slip' }).click();
    await page.getByRole('button', { name: 'Stop keeping' }).click();
    await expect(tabs).toHaveText([/^awp-sim · /, /^awp-sim · /]);
  });

  await test.step('a smaller budget and a deletion say what goes', async () => {
    await library.getByRole('button', { name: 'Budget…' }).click();
    await page.getByLabel('Disk budget').fill('0.1');
    await expect(page.getByRole('dialog')).toContainText(
      'This deletes 300 MB now: 3 whole recordings. 6 markers point into that.',
    );
    await page.getByRole('dialog').getByRole('button', { name: 'Close' }).click();
    await rows
      .nth(0)
      .getByRole('button', { name: /^Delete/ })
      .click();
    await expect(page.getByRole('dialog')).toContainText(
      '2 markers point into that. It is open, and its tab will close.',
    );
    await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await expect(tabs).toHaveText(['awp-sim']);
  });
});
