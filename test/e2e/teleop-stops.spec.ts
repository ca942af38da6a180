import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cartUnderControl } from './cart.ts';
import {
  confirmMapping,
  expectSafe,
  LEFT_BUMPER,
  phaseOf,
  press,
  safeSoon,
  setPad,
  soon,
  START,
  WEST,
  whileArmed,
} from './driving.ts';
import { expect, panel, test } from './fixtures.ts';

test.use({ draws3d: true });

const NEUTRAL = { v_mps: 0 };
const FORWARD = { axes: [0, -1, 0, 0], held: [LEFT_BUMPER] };

test('everything that the window can lose gives neutral, then cancel, and needs re-arming', async ({
  studio,
  scriptedWorld,
  later,
}) => {
  const cart = await cartUnderControl({ studio, scriptedWorld, later });
  const { app, page, heard } = cart;
  const byPad = () => setPad(page, FORWARD);
  const byKeys = async () => {
    await page.keyboard.down('Space');
    await page.keyboard.down('KeyW');
  };
  const showWorkspace = (name) => page.getByRole('radio', { name }).click();

  /** `restore` undoes the cause with the controls still held, which must not bring motion back. */
  const stops = (text, { drive = byPad, cause, restore }) =>
    test.step(text, () =>
      whileArmed(page, async (provoke) => {
        await drive();
        await soon(() => heard.at(-1).v_mps).toBeGreaterThan(0);
        provoke(text);
        try {
          await cause();
          await safeSoon(() => heard.at(-1)).toBe('cancel');
        } finally {
          await restore?.();
        }
        const count = heard.length;
        expectSafe(heard.slice(-3)).toEqual([{ v_mps: 0.4 }, NEUTRAL, 'cancel']);
        await expect(panel(page, 'Drive')).toContainText('Last stop');
        // Ten periods in which a setpoint would have come.
        await page.waitForTimeout(200);
        await expectSafe(phaseOf(page)).toHaveText('Disarmed');
        expectSafe(heard).toHaveLength(count);
        await expect(panel(page, 'Drive')).toContainText(`Last stop: ${text}`, { timeout: 1500 });
      }),
    );

  await test.step('the panel asks for the dead-man only until it is held', () =>
    whileArmed(page, async () => {
      const hint = () => panel(page, 'Drive').locator('.deadman-hint').innerText();
      await soon(hint).toMatch(/^To move, hold a dead-man/);
      await byPad();
      await soon(hint).toBe('The dead-man is held. Let go to stop.');
    }));
  await stops('The gamepad was unplugged', { cause: () => setPad(page, null), restore: byPad });
  await stops('The window lost focus', {
    drive: byKeys,
    // Playwright makes a page believe that it always has the focus, so this is the event alone.
    cause: () => page.evaluate(() => dispatchEvent(new Event('blur'))),
    restore: () => page.evaluate(() => dispatchEvent(new Event('focus'))),
  });
  await test.step('a hidden window', async () => {
    const debug = await page.context().newCDPSession(page);
    const fakeFocus = (enabled) => debug.send('Emulation.setFocusEmulationEnabled', { enabled });
    // Playwright's pretence of focus can be ended only by a session that has asked for it too.
    for (const enabled of [true, false]) await fakeFocus(enabled);
    const setShown = (isShown) =>
      app.evaluate(
        ({ BrowserWindow }, to) => BrowserWindow.getAllWindows()[0][to ? 'show' : 'hide'](),
        isShown,
      );
    await stops('The window lost focus', { cause: () => setShown(false), restore: () => setShown(true) });
    await fakeFocus(true);
  });
  await stops('The controls were not read in time', {
    async cause() {
      const thawed = page.evaluate(() => {
        for (const endMs = Date.now() + 800; Date.now() < endMs;);
        return Date.now();
      });
      await safeSoon(() => heard.at(-1)).toBe('cancel');
      expectSafe(Date.now()).toBeLessThan(await thawed);
    },
  });
  await stops('The driving view went stale', {
    drive: byKeys,
    cause: () => (cart.report = undefined),
    // The dead-man repeats and is then let go, which must not press Arm.
    async restore() {
      cart.report = { x_m: 0 };
      await page.getByRole('button', { name: 'Arm', exact: true }).focus({ timeout: 1500 });
      await page.keyboard.up('KeyW');
      await page.keyboard.down('Space');
      await page.keyboard.up('Space');
    },
  });
  await stops('The live driving view was no longer on screen', {
    cause: () => page.keyboard.press('ControlOrMeta+p'),
    restore: () => page.keyboard.press('ControlOrMeta+p'),
  });
  await stops('The driving view could not be decoded', {
    cause: () => (cart.report = Buffer.from('not JSON')),
    async restore() {
      await expect(page.getByRole('button', { name: 'Choose another view' })).toBeVisible();
      await expect(page.getByRole('button', { name: 'Arm', exact: true })).toBeHidden();
      cart.report = { x_m: 0 };
    },
  });
  await stops('The operator disarmed', { drive: byKeys, cause: () => page.keyboard.press('Escape') });
  await stops('The live driving view was no longer on screen', {
    cause: () => showWorkspace('Inspect'),
    restore: () => showWorkspace('Teleop'),
  });

  await test.step('an assertion that fails is not tried again', async () => {
    let tries = 0;
    const wrongOnce = async () => {
      await page.keyboard.press('Escape');
      await expect(panel(page, 'Drive')).toContainText('Last stop: The operator disarmed');
      expect(++tries).toBe(2);
    };
    await expect(whileArmed(page, wrongOnce)).rejects.toThrow();
  });

  await whileArmed(page, async () => {
    await byPad();
    await soon(() => heard.at(-1).v_mps).toBeGreaterThan(0);
  });
  await page.reload();
  await expect.poll(() => heard.slice(-2)).toEqual([NEUTRAL, 'cancel']);
});

test('a pad with no standard layout drives only once it is calibrated, and as it was', async ({
  studio,
  scriptedWorld,
  later,
}) => {
  const { page, heard } = await cartUnderControl({ studio, scriptedWorld, later });
  const setOddPad = (state) => setPad(page, { mapping: '', ...state });
  const calibration = page.getByRole('region', { name: 'Device calibration' });
  async function show(request, state) {
    await expect(calibration).toContainText(request);
    await setOddPad(state);
    await expect(calibration).toContainText('Now let go');
    await setOddPad();
    await expect(calibration).not.toContainText(request);
  }
  await setOddPad();
  await expect(page.getByRole('button', { name: 'Arm', exact: true })).toBeHidden();
  await press(page, 'Calibrate the device');
  await press(calibration, 'Start');
  await press(calibration, 'Skip');
  await show('left stick down', { axes: [0, 0, 0, -1] });
  for (let skips = 0; skips < 4; skips++) await press(calibration, 'Skip');
  await show('left bumper', { held: [0] });
  await press(calibration, 'Save');
  await page.reload();
  await page.getByRole('radio', { name: 'Teleop' }).click();

  await whileArmed(
    page,
    async () => {
      await setOddPad({ axes: [0, 1, 0, 1], held: [0] });
      await soon(() => heard.at(-1)).toEqual({ v_mps: 0.4 });
    },
    { mapping: '' },
  );
});

test('keys and on-screen sticks drive under the dead-man, by a mapping that is edited and kept', async ({
  studio,
  scriptedWorld,
  later,
}) => {
  const { page, home, heard } = await cartUnderControl({ studio, scriptedWorld, later });
  await page.getByRole('tab', { name: 'Mapping' }).click();
  await page.getByLabel('v scale').fill('0.5');
  await press(page, 'Add a key or button: Fast mode');
  await page.keyboard.press('ControlLeft');
  await expect(page.locator('.toast')).toContainText('Left Control cannot be used');
  await press(page, 'Add a key or button: Fast mode');
  await page.keyboard.press('KeyF');
  await expect(page.getByRole('button', { name: 'Arm', exact: true })).toBeHidden();
  await setPad(page, { axes: [0, 1, 0, 0] });
  await expect(panel(page, 'Mapping')).toContainText('-0.200 m/s');
  await confirmMapping(page);
  await press(page, 'Arm');
  await expect(page.getByText(/not centred|could not be armed/)).toBeVisible();
  expect(heard).toEqual([]);
  const { mapping } = JSON.parse(readFileSync(join(home, 'mappings.json'), 'utf8')).kept[0];
  expect(mapping).toMatchObject({ fields: [{ scale: 0.5 }], fast: expect.arrayContaining(['KeyF']) });

  await whileArmed(page, async () => {
    const { x, y, width, height } = await page.getByLabel('On-screen left stick').boundingBox();
    await page.mouse.move(x + width / 2, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + width / 2, y + 2 * height);
    heard.length = 0;
    await soon(() => heard.length).toBeGreaterThan(5);
    expectSafe(heard.slice(0, 5)).toEqual(Array(5).fill(NEUTRAL));
    await page.keyboard.down('Space');
    await soon(() => heard.at(-1)).toEqual({ v_mps: -0.2 });
    await page.mouse.up();
    await page.keyboard.down('KeyW');
    await soon(() => heard.at(-1)).toEqual({ v_mps: 0.2 });
    await page.keyboard.up('Space');
    // After a stall, its cancel follows the neutral setpoint.
    await safeSoon(() => heard.findLast((said) => said !== 'cancel')).toEqual(NEUTRAL);
    await page.keyboard.up('KeyW');

    await page.keyboard.press('ControlOrMeta+k');
    await page.getByPlaceholder('Type a command…').focus();
    heard.length = 0;
    await page.keyboard.down('Space');
    await page.keyboard.down('KeyW');
    await soon(() => heard.length).toBeGreaterThan(10);
    expectSafe(heard.slice(0, 10)).toEqual(Array(10).fill(NEUTRAL));
    await expect(page.getByPlaceholder('Type a command…')).toHaveValue(' w');
  });
  await whileArmed(page, async () => {
    await setPad(page, { held: [START] });
    await expect(page.getByText(/^Recording episode/)).toBeVisible({ timeout: 1500 });
    await setPad(page, { held: [WEST] });
    await expect(page.getByText(/^Recording episode/)).toBeHidden({ timeout: 1500 });
  });

  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Start an episode' }).dblclick({ delay: 150 });
  await expect(page.getByText(/^Recording episode/)).toBeVisible();
  await page.getByRole('button', { name: 'Success' }).dblclick({ delay: 150 });
  await expect(page.getByRole('button', { name: 'Start an episode' })).toBeVisible();

  await page.getByRole('tab', { name: 'Mapping' }).click();
  const path = join(home, 'shared.json');
  writeFileSync(path, JSON.stringify({ ...mapping, slowFactor: 0.25 }));
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(page, 'Import a mapping')]);
  await chooser.setFiles(path);
  await expect(page.getByLabel('Slow factor')).toHaveValue('0.25');
  await expect(page.getByText('Not confirmed')).toBeVisible();
});
