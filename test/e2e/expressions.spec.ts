import { plotted } from './arm-walk.ts';
import { expect, observing, panel, runCommand, test } from './fixtures.ts';
import { expectAccessible } from './accessibility.ts';

async function cart({ studio, scriptedWorld }) {
  const world = await scriptedWorld();
  const { page } = await studio(observing(world.url));
  await world.opened;
  const move = (v_mps) => world.send('state', { v_mps });
  move([3, 4]);
  await expect(plotted(page, 'v_mps[1]')).toHaveText('4 m/s');
  return { page, move };
}

test('adds derived lines by a click and by typing, and plots one against another', async ({
  studio,
  scriptedWorld,
}) => {
  const { page, move } = await cart({ studio, scriptedWorld });
  const add = () => page.getByRole('button', { name: 'Add a derived line' }).click();
  await add();
  await page.getByRole('button', { name: /^Length/ }).click();
  await expect(plotted(page, 'norm(state.v_mps)')).toHaveText('5 m/s');

  await add();
  const field = page.getByRole('combobox', { name: 'Expression' });
  for (const [typed, offered, completed] of [
    ['2 * st', 'state', '2 * state.'],
    ['v', 'v_mps', '2 * state.v_mps'],
  ]) {
    await field.pressSequentially(typed);
    await expect(page.getByRole('listbox', { name: 'Completions' }).getByRole('option')).toHaveText([
      new RegExp(`^${offered}`),
    ]);
    await field.press('Tab');
    await expect(field).toHaveValue(completed);
  }
  await field.pressSequentially('[7]');
  await expect(page.locator('.expression u')).toHaveText('7');
  await expect(field).toHaveAccessibleDescription(/has no “7”. Its elements are numbered from 0 to 1/);
  await expectAccessible(page, '.popover');
  await field.press('Enter');
  await field.fill('2 * state.v_mps[0]');
  await field.press('Enter');
  move([6, 8]);
  await expect(panel(page, 'Plot').getByRole('listitem').locator('output')).toHaveText([
    '6 m/s',
    '8 m/s',
    '10 m/s',
    '12',
  ]);

  await page.getByRole('button', { name: /^X–Y/ }).click();
  move([5, 12]);
  await expect(page.getByRole('img', { name: 'X–Y plot' })).toBeVisible();
  await expect(plotted(page, 'norm(')).toHaveText('13 m/s');
});

test('a watch marks the timeline, is stepped through, and tells of and keeps what happens from then on', async ({
  studio,
  scriptedWorld,
}) => {
  const { page, move } = await cart({ studio, scriptedWorld });
  move([0, 0]);
  await expect(plotted(page, 'v_mps[1]')).toHaveText('0 m/s');
  await page.getByRole('button', { name: 'Add a watch' }).click();
  await page.getByRole('combobox', { name: 'Condition' }).fill('norm(state.v_mps) > 1');
  await page.getByLabel('Name').fill('Fast');
  await page.getByLabel(/^Notify me/).check();
  await page.getByLabel(/^Keep the two/).check();
  await page.getByRole('button', { name: 'Add', exact: true }).click();
  const marks = page.getByRole('group', { name: 'Fast lane' }).getByRole('button', { name: /^Fast, from/ });
  await expect(marks).toHaveCount(1);
  await runCommand(page, 'Watches');
  await expect(panel(page, 'Watches')).toContainText('1 of 1');

  move([0, 7]);
  await expect(marks).toHaveCount(2);
  move([0, 0]);
  await page.getByRole('button', { name: 'Show the moment' }).click();
  await expect(plotted(page, 'v_mps[1]')).toHaveText('7 m/s');
  await expect(panel(page, 'Watches')).toContainText('holds');
  await page.getByRole('button', { name: 'Previous time of Fast' }).click();
  await expect(plotted(page, 'v_mps[1]')).toHaveText('4 m/s');

  await page.getByRole('button', { name: /^Close Scripted/ }).click();
  await expect(page.getByText('Around “Fast”')).toBeVisible();
});
