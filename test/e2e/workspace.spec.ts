import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/environment.ts';
import { scratchFolder } from '../support/processes.ts';
import { writeArm } from '../support/two-link-arm.ts';
import {
  chooseInMenu,
  dial,
  expect,
  newestState,
  observing,
  openAsAgent,
  panel,
  runCommand,
  send,
  sendPose,
  showChannel,
  showPanel,
  test,
} from './fixtures.ts';
import { chooseFiles } from './walks/walk-setup.ts';

const VERSION_1 = join(ROOT, 'test/formats/layout-v1.json');
const DEFAULT_TABS = [
  'Explorer',
  'Session',
  '3D',
  'arm_state',
  'proprio',
  'Plot',
  'Wire',
  'Findings',
  'Health',
];

async function importLayout(page, file) {
  const chooser = page.waitForEvent('filechooser');
  await runCommand(page, 'Import a layout');
  await (await chooser).setFiles(file);
}

test('keeps a layout per world, and imports, exports and resets it', async ({
  studio,
  sim,
  scriptedWorld,
}) => {
  const { url } = await sim();
  const first = await studio(observing(url));
  await expect(first.page.getByRole('tab')).toHaveText(DEFAULT_TABS);

  const [windowsCopy, stray] = ['saved on Windows.json', 'stray.json'].map((name) =>
    join(scratchFolder(), name),
  );
  writeFileSync(windowsCopy, `\ufeff${readFileSync(VERSION_1, 'utf8').replaceAll('\n', '\r\n')}`);
  writeFileSync(stray, '{"name": "something else"}');
  await importLayout(first.page, windowsCopy);
  await importLayout(first.page, stray);
  await expect(first.page.getByText('It is not a layout exported by AWP Studio.').first()).toBeVisible();
  await expect.poll(() => readFileSync(join(first.home, 'settings.json'), 'utf8')).toContain('/p_m/2');
  await first.app.close();

  const { app, page } = await studio({ ...observing(url), home: first.home });
  await expect(page.getByRole('tab')).toHaveText(['Explorer', 'Wire', 'proprio', 'Plot']);
  await expect(panel(page, 'Plot').getByRole('listitem')).toHaveText(['p_m[2]0.4 m']);
  const exported = join(scratchFolder(), 'exported.json');
  await app.evaluate(({ session }, path) => {
    globalThis.downloaded = new Promise((resolve) =>
      session.defaultSession.once('will-download', (_, item) => {
        item.setSavePath(path);
        item.once('done', (__, state) => resolve(state));
      }),
    );
  }, exported);
  await runCommand(page, 'Export the layout');
  expect(await app.evaluate(() => globalThis.downloaded)).toBe('completed');
  const withoutSizes = (file) =>
    JSON.parse(readFileSync(file, 'utf8'), (key, value) =>
      ['share', 'widthPx'].includes(key) ? undefined : value,
    );
  expect(withoutSizes(exported)).toEqual(withoutSizes(VERSION_1));

  await page.getByRole('button', { name: 'Connect to another world' }).click();
  await dial(page, (await scriptedWorld()).url);
  await page.getByRole('button', { name: 'Open as observer' }).click();
  await expect(page.getByRole('tab', { name: 'Health' })).toBeVisible();
  await page.getByRole('navigation').getByText('awp-sim').click();
  await expect(page.getByRole('tab')).toHaveCount(4);
  await runCommand(page, 'Reset the layout');
  await expect(page.getByRole('tab')).toHaveText(DEFAULT_TABS);
});

test('gives the room of what is empty to what is not, until it has something to show', async ({
  studio,
  sim,
  scriptedWorld,
}) => {
  const { page } = await studio(observing((await sim()).url));
  const inFront = page.getByRole('tab', { selected: true });
  await expect(inFront).toHaveText(['Explorer', '3D', 'arm_state', 'proprio', 'Plot']);
  await page.keyboard.press('ControlOrMeta+4');
  await expect(inFront).toHaveText(['Explorer', '3D', 'arm_state', 'proprio', 'Plot', 'Source']);

  await page.keyboard.press('ControlOrMeta+1');
  await page.getByRole('tab', { name: 'Health' }).press('Delete');
  await runCommand(page, 'Change role');
  await openAsAgent(page);
  await expect(panel(page, 'Actions')).toBeVisible();
  await sendPose(page, 'move_to_pose', [0.1, 0, 0.4]);
  await expect(newestState(page)).toContainText('completed');
  // A live list would select its newest action again.
  await page.keyboard.press('ControlOrMeta+p');
  await newestState(page).click();
  await page.keyboard.press('ControlOrMeta+4');
  await expect(page.getByRole('tab', { name: 'Basis', selected: false })).toBeVisible();
  for (const title of ['Markers', 'Actions']) await showPanel(page, title);
  await newestState(page).click();
  await expect(panel(page, 'Basis')).toBeVisible();

  const sound = { id: 'mic', modality: 'audio/pcm', rate_hz: 10, loss_class: 'reliable', schema: {} };
  await page.getByRole('button', { name: 'Connect to another world' }).click();
  await dial(page, (await scriptedWorld({ channels: [sound] })).url);
  await page.getByRole('button', { name: 'Open as observer' }).click();
  await expect(inFront).toHaveText(['Explorer', 'mic', 'Wire']);
});

test('gives away the room of a 3D view and of a Basis in whose data there is nothing to show', async ({
  studio,
  scriptedWorld,
}) => {
  const { app, page, home } = await studio({ size: [1280, 720], preferences: {} });
  const inFront = page.getByRole('tab', { selected: true });
  const world = await scriptedWorld({
    paramsSchemas: { wave: { properties: { note: { type: 'string' } } } },
  });
  const settings = () => readFileSync(join(home, 'settings.json'), 'utf8');
  await dial(page, world.url);
  await openAsAgent(page);
  await send(page, 'wave');
  await expect(newestState(page)).toContainText('accepted');
  await page.getByRole('radio', { name: 'Replay' }).click();
  await expect(inFront).toHaveText(['Explorer', '3D', 'state', 'Plot', 'Actions']);
  await page.getByRole('radio', { name: 'Inspect' }).click();
  for (const button of await page.getByRole('button', { name: 'Maximize or restore' }).all()) {
    await button.click();
    await button.click();
  }
  await page.getByLabel('note').fill('half');
  world.send('state', { volts: 24 });
  await expect(inFront).toHaveText(['Explorer', 'state', 'Plot', 'Actions']);
  await page.keyboard.type(' typed');
  await expect(page.getByLabel('note')).toHaveValue('half typed');

  world.send('state', { volts: 24, p_m: [1, 2, 3] });
  await expect(inFront).toHaveText(['Explorer', '3D', 'state', 'Plot', 'Actions']);
  world.send('state', { volts: 23 });
  await expect(panel(page, 'state')).toContainText('23');
  await page.getByRole('radio', { name: 'Replay' }).click();
  await expect(inFront).toHaveText(['Explorer', '3D', 'state', 'Plot', 'Actions']);

  const other = await scriptedWorld();
  await page.getByRole('button', { name: 'Connect to another world' }).click();
  await dial(page, other.url);
  await page.getByRole('radio', { name: 'Observer' }).click();
  await page.getByRole('button', { name: 'Open as observer' }).click();
  await other.opened;
  other.send('state', { volts: 24 });
  await expect(inFront).toHaveText(['Explorer', 'state', 'Plot']);
  await chooseFiles({ app, page }, [writeArm()], 'Add a robot model…');
  await expect(inFront).toHaveText(['Explorer', '3D', 'state', 'Plot']);
  await expect.poll(settings).toContain('"robots"');
  expect(settings()).not.toContain('"root"');
});

test('keeps the agent’s layout through an observer’s reset, and the panels through Go live', async ({
  studio,
  scriptedWorld,
}) => {
  const { page, home } = await studio({ preferences: {} });
  const health = page.getByRole('tab', { name: 'Health' });
  await dial(page, (await scriptedWorld()).url);
  await openAsAgent(page);
  await health.press('Delete');
  const saved = () =>
    Object.values(JSON.parse(readFileSync(join(home, 'settings.json'), 'utf8')).preferences);
  await expect.poll(saved).toMatchObject([{ layouts: { inspect: {} } }]);
  const [{ layouts }] = saved();

  await runCommand(page, 'Change role');
  await page.getByRole('button', { name: 'End it and choose again' }).click();
  await page.getByRole('radio', { name: 'Observer' }).click();
  await page.getByRole('button', { name: 'Open as observer' }).click();
  await expect(page.getByRole('tab', { name: 'Findings' })).toBeVisible();
  await expect(health).toBeHidden();
  await runCommand(page, 'Reset the layout');
  await health.press('Delete');
  await expect.poll(saved).toMatchObject([{ layouts: { 'inspect-observer': {} } }]);
  expect(saved()[0].layouts.inspect).toEqual(layouts.inspect);

  const explorer = await panel(page, 'Explorer').elementHandle();
  await page.getByLabel('Time cursor').press('Home');
  await expect(panel(page, 'Explorer')).not.toContainText('sess_');
  await page.getByRole('button', { name: 'Go live' }).click();
  await expect(panel(page, 'Explorer')).toContainText('sess_');
  expect(await explorer.evaluate((element) => element.isConnected)).toBe(true);
});

test('shows the tab of a panel that is opened into a full strip', async ({ studio, scriptedWorld }) => {
  const { app, page } = await studio({ ...observing((await scriptedWorld()).url), size: [1000, 720] });
  await expect(panel(page, 'Plot')).toBeVisible();
  for (const [kind, name] of Object.entries({
    basis: 'Basis',
    story: 'Story',
    reasoning: 'Reasoning',
    compare: 'Compare',
    shadow: 'Shadow',
  })) {
    await chooseInMenu(app, `open-${kind}`);
    await expect(page.getByRole('tab', { name })).toBeInViewport({ ratio: 0.95 });
  }
});

test('gives a wider window to the viewers, splits by dragging a tab, maximizes, and closes by keyboard', async ({
  studio,
  sim,
}) => {
  const { app, page } = await studio();
  await dial(page, (await sim()).url);
  await openAsAgent(page);
  const widths = () =>
    Promise.all(
      ['Explorer', 'Plot', 'Actions'].map(async (title) => (await panel(page, title).boundingBox()).width),
    );
  const [left, middle, right] = await widths();
  const widen = async (gain) => {
    await app.evaluate(
      ({ BrowserWindow }, to) => BrowserWindow.getAllWindows()[0].setContentSize(to, 920),
      1480 + gain,
    );
    await page.waitForFunction((to) => innerWidth === to, 1480 + gain);
  };
  const expectGain = (gain) =>
    expect.poll(widths).toEqual([left, middle + gain, right].map((width) => expect.closeTo(width, -1)));
  for (const gain of [400, 137, -300, 0]) {
    await widen(gain);
    await expectGain(gain);
  }
  await widen(-520);
  await expect.poll(async () => (await widths())[0]).toBeLessThan(left - 20);
  await widen(0);
  await expectGain(0);
  await page.getByRole('tab', { name: 'Explorer' }).press('Delete');
  await expect(panel(page, 'Explorer')).toBeHidden();
  expect((await panel(page, 'Actions').boundingBox()).width).toBeCloseTo(right, -1);
  await runCommand(page, 'Open Explorer');
  await expectGain(0);
  // Also when a panel is maximized meanwhile, and when the layout comes back from the settings.
  await showPanel(page, 'Wire');
  await showPanel(page, 'Plot');
  await page.keyboard.press('ControlOrMeta+Shift+M');
  await widen(400);
  await expect.poll(async () => (await panel(page, 'Plot').boundingBox()).width).toBeGreaterThan(1800);
  await page.keyboard.press('ControlOrMeta+Shift+M');
  await expectGain(400);
  await page.getByRole('tab', { name: 'Health' }).press('Delete');
  await showPanel(page, 'Plot');
  await page.keyboard.press('ControlOrMeta+4');
  await expect(page.getByRole('tab', { name: 'Basis' })).toBeVisible();
  await widen(0);
  await page.keyboard.press('ControlOrMeta+1');
  await expectGain(0);

  const area = await panel(page, 'Plot').boundingBox();
  await page.getByRole('tab', { name: 'Wire' }).hover();
  await page.mouse.down();
  await page.mouse.move(area.x + area.width - 60, area.y + area.height / 2, { steps: 10 });
  await page.mouse.move(area.x + area.width - 50, area.y + area.height / 2, { steps: 2 });
  await page.mouse.up();
  await expect(panel(page, 'Wire')).toBeVisible();
  await expect(page.getByRole('tabpanel', { name: /^(Plot|Findings)$/ })).toBeVisible();

  const width = async () => (await panel(page, 'Wire').boundingBox()).width;
  await page.keyboard.press('ControlOrMeta+Shift+M');
  await expect.poll(width).toBeGreaterThan(1400);
  await page.keyboard.press('ControlOrMeta+Shift+M');
  await expect.poll(width).toBeLessThan(area.width * 0.7);
  await page.getByRole('tab', { name: 'Wire' }).press('Delete');
  await expect(page.getByRole('tab', { name: 'Wire' })).toBeHidden();
});

test('folds routine traffic in the wire, and shares its selection with the console', async ({
  studio,
  sim,
}) => {
  const { page } = await studio();
  await dial(page, (await sim()).url);
  await openAsAgent(page);
  await expect(page.getByText('Basis: the newest frame drawn')).toBeVisible();
  await sendPose(page, 'move_to_pose', [0.1, 0, 0.4]);
  await expect(newestState(page)).toContainText('completed');
  await newestState(page).click();
  await expect(newestState(page)).toHaveAttribute('aria-expanded', 'false');

  const wire = await showPanel(page, 'Wire');
  await wire
    .getByText(/frames, \d+ heartbeats/)
    .last()
    .click();
  await expect(wire.locator('[data-in-run="true"]').first()).toBeVisible();
  await wire.getByLabel('Show').selectOption('Actions');
  await wire.getByLabel('Search messages').fill('submit');
  await expect(wire.locator('.wire-line')).toHaveText([
    /action.submit.* [µm]s$/,
    /action.submit result.* [µm]s$/,
  ]);
  await wire.locator('.wire-line').first().click();
  await expect(newestState(page)).toHaveAttribute('aria-expanded', 'true');
  await wire.getByRole('radio', { name: 'Reply' }).click();
  await expect(wire.getByLabel('Message as JSON')).toContainText('"accepted"');
});

test('opens a world of 4,096 channels, and finds the last by name', async ({ studio, scriptedWorld }) => {
  const world = await scriptedWorld({
    channels: Array.from({ length: 4096 }, (_, at) => ({ id: `c${at}` })),
  });
  const { page } = await studio(observing(world.url));
  const explorer = panel(page, 'Explorer');
  await expect(explorer).toContainText('The first 100 of 4,096 channels');
  await explorer.getByLabel('Find a channel').fill('4095');
  await world.opened;
  world.send('c4095', { found: true });
  await expect(await showChannel(page, 'c4095')).toContainText('foundtrue');
});
