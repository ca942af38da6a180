import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { APPROVER_TOKEN, startBrowserWorld, startFormFiller } from '../support/browser-world.ts';
import { NO_WEBGL } from '../support/electron-flags.ts';
import { unpackedBytes } from '../support/mcap.ts';
import { request } from './approving.ts';
import { controlOf, phaseOf, press } from './driving.ts';
import { quit } from './desktop-studio.ts';
import { expect, panel, showPanel, test } from './fixtures.ts';

const SECRET = 'tr0ub4dor&3';
const VIEWPORT = { width: 800, height: 500 };

test('an agent’s wrong click is found from its failure, and a person finishes the form', async ({
  studio,
  later,
}) => {
  const world = await startBrowserWorld(['--scale', '2']);
  later(() => world.stop());
  const { app, page, home } = await studio({
    launch: { tap: { world: { url: world.url }, port: 0 } },
    size: [1280, 800],
    flags: [...NO_WEBGL, '--force-device-scale-factor=2'],
  });
  await page.getByRole('button', { name: 'Copy', exact: true }).first().click();
  await expect(page.getByRole('button', { name: 'Copied' })).toBeVisible();
  const agent = startFormFiller(await app.evaluate(({ clipboard }) => clipboard.readText()), '--stay');
  later(() => agent.child.kill());
  const screen = page.getByTestId('screenshot').filter({ visible: true });
  const steps = page.getByRole('list', { name: 'Film strip' }).getByRole('listitem');
  const tree = panel(page, 'a11y_tree');
  const row = (text) => tree.locator('.screen-node').filter({ hasText: text });
  /** Where an element of the page is in the window, by the box that its row gives. */
  const placeOf = async (text) => {
    await tree.getByLabel('Find an element').fill(text);
    const title = await tree.locator('.screen-node:not(.muted)').first().getAttribute('title');
    const [width, height, x, y] = /(\d+)×(\d+) px at (-?\d+), (-?\d+)/.exec(title).slice(1).map(Number);
    const shown = await screen.boundingBox();
    const scale = shown.width / VIEWPORT.width;
    return {
      x: shown.x + (x + width / 2) * scale,
      y: shown.y + (y + height / 2) * scale,
      width: width * scale,
      height: height * scale,
    };
  };
  const expectInside = (box, { x, y, width, height }) => {
    expect(Math.abs(box.x + box.width / 2 - x)).toBeLessThan(width / 2);
    expect(Math.abs(box.y + box.height / 2 - y)).toBeLessThan(height / 2);
  };

  await test.step('two clicks lead from the failure to the click that caused it', async () => {
    const failure = steps.filter({ hasText: 'No text field has the focus' });
    await failure.getByRole('button', { name: 'Before' }).click();
    await expect(screen.locator('[data-look="basis"]')).toHaveText('Type “ada@example.org”');
    await steps
      .filter({ hasText: 'button “Clear the form”' })
      .filter({ hasText: 'Click' })
      .getByRole('button', { name: 'Before' })
      .click();
    const mark = screen.locator('[data-look="basis"]');
    await expect(mark).toHaveText('Click');
    // This screenshot is from before the click emptied the form.
    await tree.getByLabel('Find an element').fill('lovelace');
    await expect(row('Ada Lovelace')).toBeVisible();
    expectInside(await mark.locator('path').first().boundingBox(), await placeOf('button clear'));
  });

  await test.step('the tree and the picture point at each other', async () => {
    const { x, y } = await placeOf('textbox email');
    await row('Email').click();
    await expect(screen.locator('[data-look="node"]')).toHaveText('textbox “Email”');
    const name = await placeOf('textbox name');
    await tree.getByLabel('Find an element').fill('');
    await page.mouse.move(x, y);
    await page.mouse.click(name.x, name.y);
    await expect(tree.locator('[aria-current="true"]')).toContainText('Ada Lovelace');
  });

  const story = await showPanel(page, 'Story');
  await expect(story).toContainText('The Email field is empty');
  await expect(story.locator('[data-look="basis"]')).toHaveText('Click');

  await press(page, 'Take over…');
  await press(page.getByRole('dialog'), 'Take over');
  await expect(controlOf(page)).toContainText('You control page');
  await expect(screen).toBeVisible();
  const arm = async () => {
    await press(page, 'Arm');
    await expect(phaseOf(page)).toHaveText('Armed');
  };
  const clickOn = async (text) => {
    const { x, y } = await placeOf(text);
    await page.mouse.click(x, y);
  };
  await clickOn('textbox name');
  await arm();
  await expect(panel(page, 'Film strip')).toContainText('No actions yet');

  await test.step('fitted, and zoomed in', async () => {
    await clickOn('textbox name');
    await page.keyboard.type('Grâce Hopper');
    await expect(row('Grâce Hopper')).toBeVisible();
    await press(page, 'Zoom in');
    await clickOn('textbox email');
    await page.keyboard.type('grace@example.org');
    await expect(row('grace@example.org')).toBeVisible();
  });

  await test.step('a password goes only as a secret', async () => {
    await page.keyboard.press('Tab');
    await page.keyboard.press('Tab');
    await page.keyboard.type('x');
    await expect(page.getByText('That is a password field')).toBeVisible();
    await page.getByLabel('Type a secret').fill(SECRET);
    await page.keyboard.press('Enter');
    await expect(steps.last()).toContainText('pending approval');
  });

  await test.step('its approval card shows where it will go', async () => {
    await page.getByRole('radio', { name: 'Approve' }).click();
    const duty = page.getByRole('form', { name: 'Go on duty' });
    await duty.getByLabel('World', { exact: true }).fill(world.url);
    await duty.getByLabel('Approver token').fill(APPROVER_TOKEN);
    await press(duty, 'Go on duty');
    await page.getByLabel('Deciding as').fill('Grace');
    await expect(
      page.getByRole('region', { name: /^Screen, at its basis/ }).locator('[data-look="basis"]'),
    ).toHaveText('Type a secret');
    await expect(page.locator('body')).not.toContainText(SECRET);
    await request(page)
      .getByRole('button', { name: /^Approve/ })
      .click();
    await expect(page.getByRole('region', { name: 'Settled request' })).toBeVisible();
    await page.getByRole('radio', { name: 'Teleop' }).click();
    await expect(steps.last().getByRole('button', { name: 'After' })).toBeEnabled();
    await expect(page.getByText('Last stop: The live driving view')).toBeVisible();
    await arm();
  });

  await test.step('it disarms when the window loses the focus, or looks at the past', async () => {
    await page.evaluate(() => dispatchEvent(new Event('blur')));
    await expect(page.getByText('Last stop: The window lost focus')).toBeVisible();
    await arm();
    await steps.last().getByRole('button', { name: 'Before' }).click();
    await expect(phaseOf(page)).toHaveText('Disarmed');
    await page.keyboard.press('Control+p');
    await arm();
  });

  await screen.hover();
  await page.mouse.wheel(0, VIEWPORT.height);
  await tree.getByLabel('Find an element').fill('button book');
  await expect(tree.locator('.screen-node').last()).toHaveAttribute('title', /, 4\d\d$/);
  await clickOn('button book');
  await tree.getByLabel('Find an element').fill('heading');
  await expect(row('headingBooked for Grâce Hopper (grace@example.org)')).toBeVisible();

  await quit({ app });
  const files = readdirSync(home, { recursive: true }).map((name) => join(home, name));
  const kept = files
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
    .map((path) => (path.endsWith('.mcap') ? unpackedBytes(path) : readFileSync(path)));
  expect(kept.some((bytes) => /\Wsecret\W+redacted:sha256/.test(bytes.toString('latin1')))).toBe(true);
  expect(kept.some((bytes) => bytes.includes(SECRET))).toBe(false);
});
