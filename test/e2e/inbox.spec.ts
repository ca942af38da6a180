import { connectPeer } from '../support/wire-peer.ts';
import { APPROVAL, request, TOKEN } from './approving.ts';
import { expect, test } from './fixtures.ts';

test.use({ sharesApp: false });

const onDuty = ({ url }) => ({ launch: { approver: { address: { url }, approverToken: TOKEN } } });

const hostOf = ({ url }) => new URL(url).host;

async function park({ url }) {
  const agent = await connectPeer(url);
  await agent.call('session.open', { mode: 'streaming', embodiment: 'arm_01' });
  await agent.call('action.submit', { action_id: 'a', type: 'park', params: {} });
}

test('two worlds of one name are told apart, and no request costs a form, a key or a question', async ({
  studio,
  sim,
}) => {
  const [first, second, hasty] = await Promise.all([
    sim(...APPROVAL),
    sim(...APPROVAL),
    sim(...APPROVAL, '--approval-timeout-ms', '4000'),
  ]);
  const { page } = await studio(onDuty(first));
  const join = async (world, meanwhile) => {
    await page.getByRole('button', { name: 'Another world', exact: true }).click();
    await page.getByLabel('World', { exact: true }).fill(world.url);
    await meanwhile?.();
    await page.getByLabel('Approver token').fill(TOKEN);
    await page.getByRole('button', { name: 'Go on duty' }).click();
  };
  await expect(page.getByText('online', { exact: true })).toHaveCount(1);
  await join(hasty);
  await expect(page.getByText('online', { exact: true })).toHaveCount(2);
  await join(second, async () => {
    await park(first);
    await expect(request(page)).toBeVisible();
    await expect(page.getByLabel('World', { exact: true })).toBeInViewport();
  });
  await expect(page.getByText('online', { exact: true })).toHaveCount(3);
  await expect(page.getByRole('button', { name: `Close awp-sim · ${hostOf(second)}` })).toBeVisible();

  await Promise.all([park(second), park(hasty)]);
  const waiting = page.getByRole('list', { name: 'Waiting' }).getByRole('button');
  await expect(waiting).toHaveText([hasty, first, second].map((world) => new RegExp(hostOf(world))));
  await request(page).getByRole('heading', { name: /^park/ }).click();
  await page.keyboard.press('ArrowUp');
  await expect(request(page)).toContainText(hasty.url);
  await expect(page.getByRole('region', { name: 'Settled request' })).toContainText('expired');
  await page.keyboard.press('ArrowDown');
  await expect(request(page)).toContainText(first.url);
  await page.keyboard.press('ArrowDown');
  await expect(request(page)).toContainText(second.url);

  await request(page).getByLabel('Also approve later requests like this one').check();
  await request(page).getByLabel('Expires after').fill('525600');
  await expect(request(page)).toContainText('100 days at most');
  await expect(request(page).getByRole('button', { name: /^Approve/ })).toBeDisabled();

  await page.getByRole('list', { name: 'History' }).getByRole('button').click();
  await page.getByRole('button', { name: `End the duty for awp-sim · ${hostOf(first)}` }).click();
  await expect(page.getByRole('alertdialog')).toContainText('1 request will go unanswered');
  await page.getByRole('button', { name: 'Stay on duty' }).click();
  await expect(waiting).toHaveCount(2);
});

test('after the world restarts, a request comes with the new run’s frames and their age', async ({
  studio,
  sim,
}) => {
  const world = await sim(...APPROVAL);
  const { page } = await studio(onDuty(world));
  const tab = page.getByRole('navigation', { name: 'Open worlds' }).getByRole('button').first();
  await expect(tab).toHaveAttribute('title', /Connected$/);
  await world.stop('SIGKILL');
  await expect(page.getByText('offline', { exact: true })).toBeVisible();
  const restarted = await sim(...APPROVAL, '--port', new URL(world.url).port);
  await expect(page.getByText('online', { exact: true })).toBeVisible();
  await expect(tab).toHaveAttribute('title', /Connected$/);
  await park(restarted);
  for (const name of ['3D, now', '3D, at the request'])
    await expect(page.getByRole('region', { name }).getByRole('heading')).toContainText(/\d (ms|µs) old/);
});
