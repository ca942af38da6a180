import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startFileServer } from '../support/file-server.ts';
import { recordAgents } from '../support/many-agents.ts';
import { runStudio, scratchFolder } from '../support/processes.ts';
import { expect, panel, runCommand, test } from './fixtures.ts';

const cursorTime = (page) => page.getByTestId('cursor-time');

test('a copied link leads back to its moment, has no signature, and asks before it fetches', async ({
  studio,
  later,
}) => {
  const server = await startFileServer(readFileSync(await recordAgents(['ann', 'bob'], { frames: 10 })));
  later(server.close);
  const { app, page, home } = await studio({ launch: { files: [`${server.url}?sig=hush`], atNs: 20e6 } });
  await expect(cursorTime(page)).toHaveText('00:00.020');
  await page.keyboard.press('Shift+F9');
  const seen = panel(page, 'Basis').getByRole('region', { name: 'What it saw' });
  await expect(seen).toContainText('eyes-of-bob');
  const lanes = page.getByRole('group', { name: 'Timeline lanes' });
  await lanes.press(']');
  const time = await cursorTime(page).innerText();
  await page.getByRole('button', { name: 'Copy link' }).click();
  await expect(page.getByText(/^Link copied, without the key/).first()).toBeVisible();
  const link = await app.evaluate(({ clipboard }) => clipboard.readText());
  expect(link).toMatch(
    /^awp-studio:\/\/open\?source=http:[^?&]+run\.mcap&session=sess_bob&action=act-bob&.*to=/,
  );

  await runCommand(page, 'Close this file');
  const requests = server.requests.length;
  await app.evaluate((electron, url) => electron.app.emit('open-url', { preventDefault() {} }, url), link);
  const question = page.getByRole('dialog', { name: 'Fetch the file of this link?' });
  await expect(question).toContainText(server.url);
  // Enter must not agree for someone who was typing.
  await page.keyboard.press('Enter');
  await expect(question).toBeHidden();
  await page.keyboard.press('Control+k');
  await page.keyboard.press('Control+v');
  await expect(question).toBeVisible();
  expect(server.requests).toHaveLength(requests);
  await question.getByRole('button', { name: 'Open' }).click();
  await expect(seen).toContainText('eyes-of-bob');
  await expect(cursorTime(page)).toHaveText(time);
  await expect(page.getByRole('button', { name: 'Clear the range' })).toBeVisible();

  // A clip opens at its marker, though it has a failure.
  await page.evaluate((text) => navigator.clipboard.writeText(text), link.replace(/at=.*/, 'at=0.025'));
  await lanes.press('Control+v');
  await expect(cursorTime(page)).toHaveText('00:00.025');
  await page.keyboard.press('Control+b');
  await page.getByLabel('Note').fill('Here');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('group', { name: 'Markers lane' })).toContainText('Here');
  const clip = join(scratchFolder(), 'clip.mcap');
  const flags = ['--format', 'mcap', '--session', 'sess_bob', '--out', clip];
  await runStudio(['export', server.url, ...flags], { AWP_STUDIO_HOME: home });
  await app.evaluate((electron, path) => electron.app.emit('open-file', { preventDefault() {} }, path), clip);
  await expect(page.getByRole('button', { name: 'Clear the range' })).toBeHidden();
  await expect(cursorTime(page)).toHaveText('00:00.025');
});
