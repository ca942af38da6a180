import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startExampleExecutor } from '../support/executors.ts';
import { startFileServer } from '../support/file-server.ts';
import { recordAgents } from '../support/many-agents.ts';
import { scratchFolder } from '../support/processes.ts';
import { violationsIn } from './accessibility.ts';
import { expect, panel, runCommand, test } from './fixtures.ts';

const picker = (page) =>
  page.getByRole('group', { name: 'Sessions of this file' }).getByRole('button').first();
const seen = (page) => panel(page, 'Basis').getByRole('region', { name: 'What it saw' });

async function exportCsv(page, out, derived = undefined) {
  await page.keyboard.press('Control+e');
  await page.getByLabel('Format').selectOption('csv');
  if (derived) {
    await page.getByRole('button', { name: 'Add a derived column' }).click();
    await page.keyboard.insertText(derived);
  }
  await page.getByRole('textbox', { name: /^File/ }).fill(out);
  await page.getByRole('button', { name: 'Export', exact: true }).click();
  await expect(page.getByText('CSV: exported', { exact: true })).toBeVisible();
}

test('each of two agents at once is shown alone, with its own frames, markers and export', async ({
  studio,
  later,
}) => {
  // A world may give two sessions one id.
  const file = await recordAgents(['ann', 'bob'], { idOf: () => 'sess_1' });
  const { page } = await studio({ launch: { files: [file] } });
  await expect(picker(page)).toHaveText(/^ann.*1 of 2$/);
  await expect(seen(page)).toContainText('eyes-of-ann');
  await expect(page.locator('.app')).not.toContainText('bob');
  await page.keyboard.press('Control+b');
  await page.getByLabel('Note').fill('Of the first');
  await page.keyboard.press('Enter');
  const markers = page.getByRole('group', { name: 'Markers lane' });
  await expect(markers).toContainText('Of the first');
  const executor = await startExampleExecutor(
    `fs.writeFileSync('review/annotations.json', '{"annotations":[{"time_s":0,"note":"Reviewed"}]}')`,
  );
  later(executor.stop);
  await runCommand(page, 'Ask for a review');
  await page.getByLabel('AWCP executor').fill(executor.url);
  await page.getByRole('button', { name: /^Send \S+ kB/ }).click();
  await page.getByRole('button', { name: 'Add 1 marker' }).click();
  await expect(markers.getByRole('button')).toHaveCount(2);

  await page.keyboard.press('Shift+F9');
  await expect(picker(page)).toHaveText(/^bob.*2 of 2$/);
  await expect(seen(page)).toContainText('eyes-of-bob');
  await expect(page.locator('.app')).not.toContainText(/-ann|Of the first/);
  await expect(markers.getByRole('button')).toHaveCount(0);

  const out = join(scratchFolder(), 'bob.csv');
  await exportCsv(page, out, '10 * signals.seq');
  expect(readFileSync(out, 'utf8').match(/\w+$/gm)).toEqual(['derived_1', '10', '20', '30', '40', '50']);
  expect(readFileSync(out, 'utf8').match(/eyes-of-\w+/g)).toEqual(Array(5).fill('eyes-of-bob'));

  // The list opens over the export's toast.
  await picker(page).click();
  await expect(page.getByRole('button', { name: 'Show all' })).toHaveCount(0);
  await page.getByRole('option', { name: /ann.*1 failed/ }).click();
  await expect(seen(page)).toContainText('eyes-of-ann');
  await expect(markers).toContainText('Of the first');
});

test('a thousand sessions in a row, by a signed URL, are shown together and narrowed by a search', async ({
  studio,
  later,
}) => {
  const names = Array.from({ length: 1000 }, (_, at) => `policy-${at + 1}`);
  const isRefused = (name) => name.endsWith('77');
  const server = await startFileServer(
    readFileSync(await recordAgents(names, { isAtOnce: false, frames: 1, isRefused })),
  );
  later(server.close);
  const { page, home } = await studio();
  await runCommand(page, 'Open a recording or log by URL…');
  await page.getByLabel('URL', { exact: true }).fill(`${server.url}?signature=hush-hush`);
  await page.keyboard.press('Enter');
  await expect(picker(page)).toHaveText('All 1,000 sessions');
  await expect(seen(page)).toContainText('eyes-of-policy-77');

  await page.keyboard.press('Control+j');
  await page.getByRole('combobox', { name: 'Find a session' }).fill('failed');
  await expect(page.getByRole('listbox', { name: 'Sessions' }).getByRole('option')).toHaveCount(10);
  for (const key of ['PageDown', 'Enter']) await page.keyboard.press(key);
  await expect(picker(page)).toHaveText(/^policy-977.*977 of 1,000$/);
  await expect(seen(page)).toContainText('eyes-of-policy-977');

  const out = join(scratchFolder(), 'one.csv');
  await exportCsv(page, out);
  expect(readFileSync(out, 'utf8').match(/eyes-of-[\w-]+/g)).toEqual(['eyes-of-policy-977']);

  await picker(page).click();
  await expect(page.getByRole('option', { name: /policy-977/ })).toBeInViewport();
  expect(await violationsIn(page, '.session-list, .title-bar')).toEqual([]);
  await page.getByRole('button', { name: 'Show all' }).click();
  await expect(picker(page)).toHaveText('All 1,000 sessions');

  expect(await page.content()).not.toContain('hush');
  const kept = ['settings.json', ...readdirSync(join(home, 'logs')).map((name) => `logs/${name}`)];
  for (const name of kept.filter((each) => existsSync(join(home, each))))
    expect(readFileSync(join(home, name), 'utf8')).not.toMatch(/hush|run\.mcap/);
});
