import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CLI } from '../support/environment.ts';
import { runStudio, runToEnd, scratchFolder } from '../support/processes.ts';
import { expect, runCommand, test } from './fixtures.ts';
import { folderWithRecording, inFront, RECORDING } from './outside.ts';

test.use({ sharesApp: false });

test('the running studio is handed whatever is opened later', async ({ studio, sim }) => {
  const [folder, world] = [folderWithRecording(), await sim('--token', 'handed-over-token')];
  const path = join(folder, RECORDING);
  const { app, page, home } = await studio();
  const window = await app.browserWindow(page);
  const open = async (target, env = {}) =>
    expect(
      await runToEnd(process.execPath, [CLI, target], { AWP_STUDIO_HOME: home, ...env }, folder),
    ).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('already running'),
    });
  const openAsMacOs = (file) =>
    app.evaluate((electron, named) => electron.app.emit('open-file', { preventDefault() {} }, named), file);

  await test.step('a file, for which the window comes back', async () => {
    await window.evaluate((shown) => shown.hide());
    await open(RECORDING);
    await expect(inFront(page)).toContainText(RECORDING);
    expect(await window.evaluate((shown) => shown.isVisible())).toBe(true);
  });

  await test.step('a world, with its token', async () => {
    await open(world.url, { AWP_TOKEN: 'handed-over-token' });
    await expect(page.getByText('LIVE', { exact: true })).toBeVisible();
  });

  await test.step('a file that is open already, named by a file manager’s URL', async () => {
    await open(pathToFileURL(path).href);
    await expect(inFront(page)).toContainText(RECORDING);
    await expect(page.locator('.world-tab')).toHaveCount(2);
  });

  await test.step('more than can be handed over, which is refused', async () => {
    const refusal = await runStudio(Array(400).fill(path), { AWP_STUDIO_HOME: home });
    expect(refusal).toMatchObject({ code: 2, stderr: expect.stringContaining('too many files') });
  });

  await test.step('a file that cannot be opened, which is said', async () => {
    await openAsMacOs(join(folder, 'gone.mcap'));
    await expect(page.getByText(/gone\.mcap/).first()).toBeVisible();
  });

  await test.step('the native menu offers the file again', async () => {
    await runCommand(page, 'Close this file');
    await expect(inFront(page)).not.toContainText(RECORDING);
    const menus = await app.evaluate(({ Menu }) => {
      const { items } = Menu.getApplicationMenu();
      const recent = items[0].submenu.items.find(({ label }) => label === 'Open recent');
      recent.submenu.items[0].click();
      return items.map(({ label, submenu }) => [label, submenu.items.map((item) => item.role ?? item.label)]);
    });
    await expect(inFront(page)).toContainText(RECORDING);
    expect(Object.fromEntries(menus)).toMatchObject({
      File: expect.arrayContaining(['quit']),
      Edit: expect.arrayContaining(['copy', 'paste']),
      View: expect.arrayContaining(['zoomin', 'togglefullscreen']),
      Help: expect.arrayContaining(['Copy diagnostics', 'Show the log', 'about']),
    });
  });
});

test('the window opens where it was left, but never off the screen', async ({ studio }) => {
  const home = scratchFolder();
  const file = join(home, 'window.json');
  const LEFT_AT = { x: 120, y: 80, width: 1010, height: 640 };
  /** Returns where the window opened, and the screen. */
  const visit = async () => {
    const { app } = await studio({ home, size: null });
    const seen = await app.evaluate(({ BrowserWindow, screen }, bounds) => {
      const [window] = BrowserWindow.getAllWindows();
      const opened = window.getBounds();
      window.setBounds(bounds);
      return { opened, area: screen.getDisplayMatching(opened).workArea };
    }, LEFT_AT);
    await app.close();
    return seen;
  };

  writeFileSync(file, '{"version": 1, "bounds": {"x"');
  await visit();
  expect((await visit()).opened).toEqual(LEFT_AT);

  const saved = JSON.parse(readFileSync(file, 'utf8'));
  writeFileSync(file, JSON.stringify({ ...saved, bounds: { ...LEFT_AT, x: 90_000 } }));
  const { opened, area } = await visit();
  expect(opened).toEqual({ ...LEFT_AT, x: area.x + area.width - LEFT_AT.width });
});

test('a file dialog opens where the last one was left', async ({ studio }) => {
  const { app, page } = await studio();
  await app.evaluate(({ dialog }) => {
    globalThis.places = [];
    dialog.showOpenDialog = async (_, { defaultPath }) => {
      globalThis.places.push(defaultPath);
      return { filePaths: ['/runs/absent.mcap'] };
    };
  });
  const open = page.getByRole('button', { name: 'Open a log…' });
  await open.click();
  await expect(page.locator('.toast')).toBeVisible();
  await open.click();
  await expect.poll(() => app.evaluate(() => globalThis.places[1])).toBe('/runs');
});
