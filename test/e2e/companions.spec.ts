import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { recordAgents } from '../support/many-agents.ts';
import { runStudio, scratchFolder } from '../support/processes.ts';
import { expect, panel, runCommand, test } from './fixtures.ts';

/** Frame number N comes at N + 4 ms. */
async function recordingOf(name, frames) {
  const path = join(scratchFolder(), `${name}.mcap`);
  renameSync(await recordAgents([name], { frames, isRefused: () => false }), path);
  return path;
}

async function goToTime(page, time) {
  await page.getByRole('button', { name: /^Search and jump/ }).click();
  await page.getByRole('combobox', { name: 'Search and jump' }).fill(time);
  await page.getByRole('option', { name: /Go to this time/ }).click();
}

test('another source’s panels follow the cursor, say when they cannot, and stay out of the saved layout', async ({
  studio,
}) => {
  const [ann, bob] = await Promise.all([recordingOf('ann', 900), recordingOf('bob', 600)]);
  const trace = join(scratchFolder(), 'trace.jsonl');
  const exported = runStudio(['export', bob, '--format', 'trace', '--out', trace]);
  const { app, page, home } = await studio({ launch: { files: [ann, bob] } });
  const lanes = page.getByRole('region', { name: 'bob.mcap' });
  await lanes.getByRole('button', { name: 'Open a panel' }).click();
  await page.getByRole('menuitem', { name: 'Channel signals' }).click();
  const values = panel(page, 'signals of bob.mcap');
  await goToTime(page, '0.304s');
  await expect(values).toContainText(/eyes-of-bob.*seq\D*300/);

  await lanes.getByRole('button', { name: /^aligned by wall clock/ }).click();
  await page.getByLabel('Its time 0 is').fill('0.2');
  await expect(values).toContainText(/seq\D*100/);
  await page.keyboard.press('Escape');
  await values.getByText('seq', { exact: true }).hover();
  await values.getByRole('button', { name: 'Plot seq' }).click();
  await expect(panel(page, 'Plot of bob.mcap').getByRole('listitem')).toHaveText(/^seq\D*100/);
  await goToTime(page, '0.1s');
  await expect(values).toContainText('It begins 100 ms later.');
  await page.getByRole('button', { name: /^Play/ }).click();
  await expect(values).toContainText('It ends 100 ms earlier.');

  // The other's own cursor has not moved, and its workspace has none of these panels.
  await runCommand(page, 'Show bob.mcap');
  await expect(page.getByTestId('cursor-time')).toHaveText(/^00:00\.0/);
  await expect(values).toHaveCount(0);
  await runCommand(page, 'Show ann.mcap');
  await lanes.getByRole('button', { name: 'Close bob.mcap' }).click();
  await expect(values).toContainText('bob.mcap was closed');

  await exported;
  await app.evaluate(
    ({ dialog }, filePaths) => (dialog.showOpenDialog = async () => ({ filePaths })),
    [trace],
  );
  await runCommand(page, 'Add a recording or log to this timeline');
  await runCommand(page, 'Channel signals of trace.jsonl');
  await expect(panel(page, 'signals of trace.jsonl')).toContainText('trace.jsonl is not aligned');
  const settings = join(home, 'settings.json');
  expect(existsSync(settings) ? readFileSync(settings, 'utf8') : '').not.toContain('"source":');
});
