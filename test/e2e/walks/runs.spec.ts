import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { recordAgents } from '../../support/many-agents.ts';
import { runStudio } from '../../support/processes.ts';
import { expect, panel } from '../fixtures.ts';
import { answerOpenDialog, onlyInPictures } from './walk-setup.ts';
import { test } from './walk.ts';

test.use({ sharesApp: false, draws3d: onlyInPictures });

test('finding a regression, then overlaying, tagging and opening its runs by keyboard', async ({
  walk: { app, page, home, look },
}) => {
  const names = ['1.0', '1.1'].flatMap((version) => [0, 1, 2, 3, 4, 5].map((seed) => `${version}-${seed}`));
  const file = await recordAgents(names, {
    agentOf: (name) => ({ name: 'cart', version: name.split('-')[0] }),
    seedOf: (name) => Number(name.split('-')[1]),
    isRefused: (name) => name.startsWith('1.1') && name !== '1.1-0',
  });
  writeFileSync(join(dirname(file), 'broken.mcap'), 'not a recording');
  await page.getByRole('radio', { name: 'Runs' }).click();
  await expect(page.getByText('The library has no runs yet')).toBeVisible();
  await page.getByRole('radio', { name: 'Folder or bucket' }).click();
  await answerOpenDialog(app, [dirname(file)]);
  await page.getByRole('button', { name: 'Choose a folder…' }).click();
  await expect(page.getByRole('textbox', { name: 'Folder or bucket' })).toHaveValue(dirname(file));
  const groups = page.getByRole('region', { name: 'Groups' });
  await expect(groups.getByRole('row', { name: /cart 1\.1/ })).toContainText(/17%.*3–56%1 of 6Regression/);
  await expect(groups).toContainText('Seeds that got worse: 1, 2, 3, 4, 5.');
  await expect(page.getByRole('complementary')).toContainText(/1 file could not be read whole.*broken\.mcap/);
  await look('the regression');

  await page.getByRole('button', { name: 'Add a metric' }).click();
  await page.keyboard.type('peak');
  await page.keyboard.press('Tab');
  await page.keyboard.insertText('max(signals.q_');
  await page.getByRole('option', { name: /^q_rad/ }).click();
  await page.keyboard.insertText('[0])');
  await page.keyboard.press('Enter');
  await page.getByLabel('Search the runs').fill('seed=3 version=1.1');
  const row = page.getByRole('grid').getByRole('row').last();
  await expect(row).toContainText(/^failcart1\.135.*action failed/);

  const table = page.getByRole('rowgroup', { name: 'Runs' });
  for (const key of ['ArrowDown', 'Space']) await table.press(key);
  await expect(page.getByRole('img', { name: 'A plot of 1 run' })).toBeVisible();
  await page.getByLabel('Aligned at').selectOption('the first go_to');
  await page.getByRole('button', { name: 'Tag…' }).click();
  await page.getByLabel('New tag').fill('too far');
  await page.keyboard.press('Enter');
  await expect(row).toContainText('too far');
  await page.keyboard.press('Escape');
  await page.getByLabel('Search the runs').fill('seed=4');
  await expect(page.getByText('1 chosen but hidden')).toBeVisible();
  await page.getByLabel('Search the runs').fill('');
  await look('overlaid and tagged');

  await table.press('Enter');
  await expect(panel(page, 'Basis')).toContainText('eyes-of-1.1-3');
  await look('the failure');
  const { runs } = JSON.parse((await runStudio(['runs', file, '--json'], { AWP_STUDIO_HOME: home })).stdout);
  expect(runs.filter(({ tags }) => tags.length > 0)).toMatchObject([
    { session: 'sess_1.1-3', tags: ['too far'] },
  ]);

  // A new page knows only what was saved.
  await page.reload();
  await page.getByRole('radio', { name: 'Runs' }).click();
  await expect(page.getByRole('columnheader', { name: 'peak (rad)' }).first()).toBeVisible();
  await expect(page.getByRole('gridcell', { name: 'too far' })).toBeAttached();

  // A condition that no run can be judged by gives no rate, where 0% would read as a failure.
  await page.getByRole('combobox', { name: 'Success' }).fill('last(absent.value) > 0');
  await page.keyboard.press('Enter');
  const group = groups.getByRole('row', { name: /cart 1\.1/ });
  await expect(group).toContainText('6 runs, not judged');
  await expect(group).not.toContainText(/%|Regression/);
});
