import { startPond } from '../support/pond.ts';
import { expect, newestAction, newestState, panel, showPanel, test } from './fixtures.ts';

test('one duck of a game is steered from the console while the rest stay native, and the run replays', async ({
  studio,
  later,
}) => {
  const { page } = await studio();
  await page.getByRole('tab', { name: 'Steer a game' }).click();
  await page.getByLabel('Port for the game').fill('0');
  await page.getByRole('button', { name: 'Start the bridge' }).click();
  await expect(page.getByText('Waiting for a game.')).toBeVisible();
  const pond = startPond(await page.getByLabel('The decision service’s URL').inputValue());
  later(pond.stop);

  await expect(page.getByText(/^You control/)).toBeVisible();
  const [tree, orders] = [panel(page, 'scene'), page.getByRole('radiogroup', { name: 'Legal actions' })];
  await tree.getByLabel('Find an entity').fill('duck-2');
  await tree.getByText('duck-2', { exact: true }).click();
  await expect(page.getByLabel('Entity', { exact: true })).toHaveValue('duck-2');
  await expect(page.getByRole('list', { name: 'Signals' })).toContainText('duck-2.hunger');

  await orders.getByRole('radio', { name: /^hide/ }).check();
  await page.getByLabel('Hold it until I cancel').check();
  await page.getByRole('button', { name: 'Send hide to duck-2' }).click();
  await expect(newestState(page)).toContainText('executing');
  const card = page.getByRole('region', { name: 'Entity duck-2' }).first();
  await expect(card).toContainText('hide (order)');
  await expect.poll(() => pond.reports().length).toBeGreaterThan(2);
  await expect(newestAction(page)).toContainText(/Held for \d+ decisions so far/);
  await expect(newestAction(page)).not.toContainText('%');
  await newestAction(page).getByRole('button', { name: 'Cancel duck.hide' }).click();
  await expect(newestState(page)).toContainText('cancelled');
  expect(new Set(pond.reports())).toEqual(new Set(['duck-2 hide executed']));

  await page.getByLabel('Entity', { exact: true }).selectOption('heron');
  await orders.getByRole('radio', { name: /^croak/ }).check();
  await page.getByLabel('Hold it until I cancel').uncheck();
  await page.getByRole('button', { name: 'Send croak to heron' }).click();
  await expect(newestState(page)).toContainText('completed');
  expect(pond.reports().at(-1)).toBe('heron croak executed');

  await page.getByRole('button', { name: 'Close Pond' }).click();
  await expect(page.getByRole('button', { name: 'Start the bridge' })).toBeVisible();
  await expect(page.getByLabel('Port for the game')).toHaveValue('0');
  await page.locator('.library-entry').first().getByRole('button').first().click();
  const actions = panel(page, 'Actions');
  await page.getByRole('group', { name: 'Timeline lanes' }).press('End');
  await expect(actions.locator('.action-card')).toHaveText([
    /heron.voice.croak.*completed/,
    /duck.hide.*cancelled/,
  ]);
  await expect(await showPanel(page, 'Findings')).toContainText('No findings');
});
