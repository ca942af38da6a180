import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dial, expect, observing, panel, showPanel, test } from './fixtures.ts';

const tab = (page, name) => page.getByRole('tab', { name, exact: true });

test('no tab undoes another’s layout, and a change in a maximized panel is saved', async ({
  studio,
  scriptedWorld,
}) => {
  const worlds = await Promise.all([scriptedWorld(), scriptedWorld()]);
  const { page, home } = await studio(observing(worlds[0].url));
  const show = (world) => page.getByRole('navigation').getByText(new URL(world.url).host).click();
  await page.getByRole('button', { name: 'Connect to another world' }).click();
  await dial(page, worlds[1].url);
  await page.getByRole('button', { name: 'Open as observer' }).click();

  await tab(page, 'Health').press('Delete');
  await show(worlds[0]);
  await showPanel(page, 'Findings');
  await expect(tab(page, 'Health')).toBeHidden();
  await show(worlds[1]);
  await expect(panel(page, 'Findings')).toBeVisible();
  await expect(tab(page, 'Health')).toBeHidden();

  const saved = () => readFileSync(join(home, 'settings.json'), 'utf8');
  await showPanel(page, 'Wire');
  await page.keyboard.press('ControlOrMeta+Shift+M');
  await expect(panel(page, 'Explorer')).not.toBeInViewport();
  await expect.poll(saved).toContain('"findings"');
  await tab(page, 'Findings').press('Delete');
  await expect.poll(saved).not.toContain('"findings"');
  expect(saved()).toContain('"explorer"');
});

test('zoomed lanes follow a live session, and a reload keeps the cursor, range and workspace', async ({
  studio,
  sim,
}) => {
  const { page } = await studio(observing((await sim()).url));
  const lanes = page.getByRole('group', { name: 'Timeline lanes' });
  const ruler = () => page.locator('.lane-ruler .lane-body').innerText();
  const cursor = page.getByTestId('cursor-time');
  await expect(cursor).not.toHaveText(/^00:00/);
  await lanes.hover();
  await page.mouse.wheel(0, -400);
  await expect(page.getByRole('button', { name: /· Fit$/ })).toBeVisible();
  for (let moves = 0; moves < 3; moves++) await expect.poll(ruler).not.toBe(await ruler());

  await page.getByRole('radio', { name: 'Replay' }).click();
  for (const key of ['Home', 'ArrowRight', '[', 'ArrowRight', 'ArrowRight', ']']) {
    const before = await cursor.innerText();
    await lanes.press(key);
    if (key.length > 1) await expect(cursor).not.toHaveText(before);
  }
  const place = async () => [await cursor.innerText(), await page.locator('.range-tools').innerText()];
  const before = await place();
  await page.reload();
  await expect(page.getByRole('radio', { name: 'Replay' })).toBeChecked();
  await expect.poll(place).toEqual(before);
});
