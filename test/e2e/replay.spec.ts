import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { ROOT } from '../support/environment.ts';
import { runStudio, scratchFolder, startStudio } from '../support/processes.ts';
import {
  chooseInMenu,
  dial,
  expect,
  openAsAgent,
  panel,
  runCommand,
  sendPose,
  showPanel,
  newestState,
  test,
} from './fixtures.ts';
import { recordRun } from './recorded-run.ts';

const STORED = join(ROOT, 'test/formats/recording-v2.mcap');
/** How long Chromium remembers a click. Each of Playwright's calls in the page counts as one. */
const GESTURE_MS = 5000;

const cursorTime = (page) => page.getByTestId('cursor-time');
const seconds = async (page) => Number((await cursorTime(page).innerText()).split(':')[1]);
const lane = (page, name) => page.getByRole('group', { name: `${name} lane` }).first();
const driveTo = (x) => ({
  type: 'drive_to',
  params: { pose: { frame: 'world', p_m: [x, 0, 0], q: [0, 0, 0, 1] } },
});

async function jump(page, text, option) {
  await page.getByRole('button', { name: /^Search and jump/ }).click();
  await page.getByRole('combobox', { name: 'Search and jump' }).fill(text);
  await page.getByRole('option', { name: option }).first().click();
}

/** One run in Depot, as its agent recorded it and as the world logged it. */
async function runInDepot(mode) {
  const folder = scratchFolder();

  const world = await startStudio([
    'world',
    '--port',
    '0',
    '--mode',
    mode,
    '--max-rate-hz',
    '5',
    '--max-basis-age-ms',
    '10000',
    '--audit-dir',
    folder,
  ]);
  const steps = [{ wait_ms: 1500 }, { submit: driveTo(0.6) }, { submit: driveTo(150), expect: 'refused' }];
  const recording = await recordRun(world, { embodiment: 'robot_01', steps });
  return {
    recording,
    log: join(
      folder,
      readdirSync(folder).find((name) => name.endsWith('.jsonl')),
    ),
  };
}

test('steps, plays, marks and exports a recording, and leaves it unchanged', async ({ studio }) => {
  // In lockstep a busy machine cannot add a failure of its own.
  const made = await runInDepot('lockstep');
  const before = readFileSync(made.recording);
  const { page } = await studio({ launch: { files: [made.recording] } });

  await expect(panel(page, 'Actions').getByText('Outside the safety envelope')).toBeVisible();

  await lane(page, 'Actions')
    .getByRole('button', { name: /^drive_to, completed/ })
    .click();
  const basis = panel(page, 'Basis');
  await expect(basis.getByText('completed')).toBeVisible();

  await page.getByLabel('Step unit').selectOption({ label: 'by action' });
  await page.keyboard.press('F9');
  await expect(basis.getByText('rejected')).toBeVisible();
  await jump(page, '0:01', /Go to this time/);
  await expect(cursorTime(page)).toHaveText('00:01.000');

  const lanes = page.getByRole('group', { name: 'Timeline lanes' });
  await lanes.press('[');
  await jump(page, '1.5s', /Go to this time/);
  await lanes.press(']');
  await page.getByRole('button', { name: 'Loop the range' }).click();
  await lanes.press(' ');
  await expect.poll(() => seconds(page), { intervals: [50] }).toBeLessThan(1.25);
  await expect.poll(() => seconds(page), { intervals: [50] }).toBeGreaterThan(1.25);
  await lanes.press(' ');
  expect(await seconds(page)).toBeLessThanOrEqual(1.5);
  for (let count = 0; count < 11; count++) await lanes.press('+');
  await expect(page.getByRole('button', { name: '2 µs · Fit' })).toBeVisible();
  await expect(cursorTime(page)).toHaveText(/\.\d{9}$/);

  await page.keyboard.press('Control+b');
  await page.getByLabel('Note').fill('<b>Too fast</b>');
  await page.keyboard.press('Enter');
  await expect(lane(page, 'Markers')).toContainText('<b>Too fast</b>');

  const out = join(scratchFolder(), 'incident.html');
  await page.keyboard.press('Control+e');
  await page.getByLabel('Format').selectOption('report');
  await page.getByRole('textbox', { name: /^File/ }).fill(out);
  await page.getByRole('button', { name: 'Export', exact: true }).click();
  await expect(page.getByText('Incident report: exported', { exact: true })).toBeVisible();
  expect(readFileSync(out, 'utf8')).toMatch(/00:01\.000 to 00:01\.500[^]*Too fast/);
  expect(readFileSync(made.recording).equals(before)).toBe(true);
});

test('follows a growing audit log, borrows its pictures from a recording, and aligns only what it can', async ({
  studio,
}) => {
  const made = await runInDepot('streaming');
  const text = readFileSync(made.log, 'utf8');
  const [growing, trace] = ['growing.jsonl', 'trace.jsonl'].map((name) => join(scratchFolder(), name));
  const cut = text.indexOf('action.submit');
  writeFileSync(growing, text.slice(0, cut));
  const { app, page } = await studio({ launch: { files: [growing] } });
  await expect(panel(page, 'camera').getByText('Only this frame’s hash was logged')).toBeVisible();
  const lanes = page.getByRole('group', { name: 'Timeline lanes' });
  for (const key of ['Home', 'End']) await lanes.press(key);

  appendFileSync(growing, text.slice(cut).replace('[150,', '[151,'));
  const line = text.slice(0, text.indexOf('[150,')).split('\n').length + 1;
  await expect(page.getByRole('alert').getByText(`Hash chain broken at line ${line}.`)).toBeVisible();
  await expect(page.locator('.action-card').first()).toContainText('rejected');
  await expect(await showPanel(page, 'Source')).toContainText('Frames are hashes only');

  await runStudio(['export', made.recording, '--format', 'trace', '--out', trace]);
  await app.evaluate(
    ({ dialog }, filePaths) => (dialog.showOpenDialog = async () => ({ filePaths })),
    [made.recording, trace],
  );
  await runCommand(page, 'Add a recording or log to this timeline');
  await expect(page.getByRole('region', { name: 'run.mcap' })).toContainText('aligned by session clock');
  await expect(panel(page, 'camera').getByText('384×256')).toBeVisible();

  const unaligned = page.getByRole('region', { name: 'trace.jsonl' });
  await unaligned.getByRole('button', { name: 'not aligned: no order is implied' }).click();
  await page.getByLabel('Its time 0 is').fill('0.25');
  await expect(unaligned).toContainText('aligned by manual offset, 250 ms');
  await page.keyboard.press('Escape');
  await jump(page, '1s', /Go to this time/);
  await page.getByTitle('Show trace.jsonl').click();
  await expect(cursorTime(page)).toHaveText('00:00.750');
});

test('records a session by itself, keeps it and its marker across a restart, and names a dropped file’s kind', async ({
  studio,
  sim,
}) => {
  const { app, page, home } = await studio();
  await dial(page, (await sim()).url);
  await openAsAgent(page);
  await sendPose(page, 'move_to_pose', [0.05, 0, 0.4]);
  await expect(newestState(page)).toContainText('completed');
  await page.getByRole('button', { name: 'What did it see?' }).click();
  await expect(panel(page, 'Basis').getByText('declared basis').first()).toBeVisible();
  await page.getByRole('button', { name: /^Add a marker/ }).click();
  await page.getByLabel('Note').fill('Reached');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Keep…' }).click();
  await page.getByLabel('Name').fill('First reach');
  await page.keyboard.press('Enter');
  await expect(page.getByText('Kept in the library as “First reach”.', { exact: true })).toBeVisible();
  await app.close();

  const { page: again } = await studio({ home });
  const library = again.getByRole('region', { name: 'Library' });
  await expect(library).toContainText(/0 B of 10 GB, and .* kept/);
  await library.getByRole('button', { name: /^First reach awp-sim.*1 action/ }).click();
  await expect(again.getByRole('button', { name: 'Close First reach' })).toBeVisible();
  await expect(lane(again, 'Markers')).toContainText('Reached');
  await expect(lane(again, 'Actions').getByRole('button', { name: /^move_to_pose, / })).toBeVisible();

  const csv = join(scratchFolder(), 'table.csv');
  writeFileSync(csv, 'a,b\n1,2\n');
  const input = await again.context().newCDPSession(again);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await input.send('Input.dispatchDragEvent', {
      type,
      x: 600,
      y: 300,
      data: { items: [], files: [csv], dragOperationsMask: 1 },
    });
    if (type === 'dragEnter') await expect(again.getByText('Drop to open')).toBeVisible();
  }
  await expect(again.getByText('It seems to be a CSV table.')).toBeVisible();
});

test('replaces only the file that the user has agreed to replace', async ({ studio }) => {
  const { app, page } = await studio({ launch: { files: [STORED] } });
  const [chosen, other] = ['chosen.mcap', 'other.mcap'].map((name) => join(scratchFolder(), name));
  for (const path of [chosen, other]) writeFileSync(path, 'mine');
  await app.evaluate(({ dialog }, filePath) => {
    dialog.showSaveDialog = async (_, { properties }) => ({
      filePath,
      canceled: !properties.includes('showOverwriteConfirmation'),
    });
  }, chosen);
  await expect(panel(page, 'Explorer')).toBeVisible();
  await runCommand(page, 'Export…');
  const sheet = page.getByRole('dialog');
  const path = sheet.getByRole('textbox', { name: /^File/ });
  await sheet.getByRole('button', { name: 'Browse…' }).click();
  await expect(path).toHaveValue(chosen);
  await path.fill(other);
  await page.keyboard.press('Enter');
  await expect(sheet).toContainText(`${other} exists`);
  await path.fill(chosen);
  await page.keyboard.press('Enter');
  await expect.poll(() => readFileSync(chosen, 'latin1')).toContain('MCAP');
  expect(readFileSync(other, 'utf8')).toBe('mine');
});

test('copies a link from the native menu, with no gesture in the page', async ({ studio }) => {
  const { app, page } = await studio({ launch: { files: [STORED] } });
  await expect(panel(page, 'Explorer')).toBeVisible();
  await app.evaluate(({ clipboard }) => clipboard.clear());
  await setTimeout(GESTURE_MS + 200);
  await chooseInMenu(app, 'copy-link');
  await expect.poll(() => app.evaluate(({ clipboard }) => clipboard.readText())).toContain('awp-studio://');
});
