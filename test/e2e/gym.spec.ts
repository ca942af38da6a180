import { peer } from '../support/environment.ts';
import {
  confirmMapping,
  LEFT_BUMPER,
  RIGHT_BUMPER,
  setPad,
  soon,
  whileArmed,
  layoutsWithout3d,
} from './driving.ts';
import { expect, test } from './fixtures.ts';

test('the start screen says what an environment lacks, and starts one that a gamepad drives', async ({
  studio,
}) => {
  const { page } = await studio({ preferences: layoutsWithout3d('Gymnasium/Pendulum-v1') });
  await page.getByRole('tab', { name: 'Simulate' }).click();
  const form = page.getByRole('form', { name: 'Simulate' });
  await form.getByLabel('Python that has Gymnasium').fill(peer('python'));
  await form.getByRole('button', { name: 'Start' }).click();
  await expect(form.getByRole('alert')).toContainText('pip install "gymnasium[mujoco]"');

  await form.getByLabel('Environment').fill('Pendulum-v1');
  await form.getByRole('button', { name: 'Start' }).click();
  await expect(page.getByText(/^You control/)).toBeVisible();
  await expect(page.getByText('the world has no camera')).toBeVisible();
  await page.getByRole('button', { name: 'Dismiss' }).click();

  await page.getByRole('radio', { name: 'Teleop' }).click();
  await confirmMapping(page);
  await whileArmed(page, async () => {
    await setPad(page, { axes: [0, -1, 0, 0], held: [LEFT_BUMPER, RIGHT_BUMPER] });
    await soon(() => page.locator('.drive-values tbody').textContent()).toMatch(/action\[0\]\s*2/);
  });
  await page.keyboard.press('Escape');
  await expect(page.getByText('the world has no camera')).toBeHidden();
  await page.getByRole('button', { name: 'Connect to another world' }).click();
  await expect(page.getByRole('tab', { name: 'Simulate' })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Saved worlds' })).toBeHidden();
});
