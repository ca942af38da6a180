import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectPeer } from '../support/wire-peer.ts';
import { controlOf, layoutsWithout3d, phaseOf, press } from './driving.ts';
import { expect, test } from './fixtures.ts';

const TOKEN = 'the-operators-own-token';
const ARM = { mode: 'streaming', embodiment: 'arm_01', subscribe: [] };

async function takeOver(page, token) {
  if (token) await page.getByLabel('Your own token').fill(token);
  await press(page.getByRole('dialog'), 'Take over');
}

test('an agent on awp-sim is taken over only with the user’s own token, and handed back each way', async ({
  studio,
  sim,
}) => {
  const world = await sim('--features', 'transfer,servo', '--token', TOKEN);
  const { vendor, name } = (await connectPeer(world.url, TOKEN)).manifest.world;
  const preferences = layoutsWithout3d(`${vendor}/${name}`);
  const { app, page, home } = await studio({
    preferences,
    launch: { tap: { world: { url: world.url }, port: 0 } },
  });
  // Quitting asks first while an agent is on the tap.
  await app.evaluate(({ dialog }) => void (dialog.showMessageBox = async () => ({ response: 1 })));
  const copied = () => app.evaluate(({ clipboard }) => clipboard.readText());
  await page.getByRole('button', { name: 'Copy', exact: true }).first().click();
  await expect(page.getByRole('button', { name: 'Copied' })).toBeVisible();
  const agent = await connectPeer(await copied(), TOKEN);
  await agent.call('session.open', ARM);
  const eventsOfAgent = () => agent.notices('world.event').map(({ event }) => event);
  await expect(controlOf(page)).toContainText(/controls arm_01/);

  await test.step('without a credential of the user’s own, the agent is left alone', async () => {
    await press(page, 'Take over…');
    await expect(page.getByRole('dialog')).toContainText('will need a new session');
    await takeOver(page);
    await expect(page.locator('.toast')).toContainText('401');
    await expect(controlOf(page)).toContainText(/controls arm_01/);
    expect(eventsOfAgent()).toEqual([]);
    await page.keyboard.press('Escape');
  });

  await press(page, 'Take over…');
  await takeOver(page, TOKEN);
  await expect(controlOf(page)).toContainText('You control arm_01');
  await expect(phaseOf(page)).toHaveText('Disarmed');
  await expect.poll(eventsOfAgent).toContain('embodiment_transferred');

  const isUsedBy = async (transfer_token) => {
    const next = await connectPeer(world.url, TOKEN);
    expect(await next.call('session.open', { ...ARM, takeover: true, transfer_token })).toHaveProperty(
      'result',
    );
    await expect(controlOf(page)).toContainText('Nobody is known');
    const offered = (await next.call('session.transfer')).result.transfer_token;
    await press(controlOf(page), 'Take control…');
    await page.getByLabel('Transfer token').fill(offered);
    await takeOver(page);
    await expect(controlOf(page)).toContainText('You control arm_01');
  };
  await test.step('by a copied token, and back by a pasted one', async () => {
    await press(page, 'Hand back…');
    await press(page, 'Copy a token');
    await expect(page.getByText(/^The token is copied/)).toBeVisible();
    await isUsedBy(await copied());
  });
  await test.step('by a command', async () => {
    const [script, out] = [join(home, 'hand back.cjs'), join(home, 'handed')];
    writeFileSync(script, 'require("fs").writeFileSync(process.argv[2], process.env.AWP_TRANSFER_TOKEN)');
    await press(page, 'Hand back…');
    await page.getByLabel('Hand-back command').fill(`"${process.execPath}" "${script}" "${out}"`);
    await press(page, 'Run with a token');
    await expect(page.getByText(/^The command has the token/)).toBeVisible();
    await isUsedBy(readFileSync(out, 'utf8'));
  });

  await press(page, 'Hand back…');
  await expect(page.getByRole('dialog')).toContainText('move it at once');
  await press(page, 'Release');
  await expect(page.getByText(/^Observing/)).toBeVisible();
  expect(await (await connectPeer(world.url, TOKEN)).call('session.open', ARM)).toHaveProperty('result');

  await press(controlOf(page), 'Take control…');
  await press(page.getByRole('dialog'), 'Take control');
  await expect(page.getByRole('dialog')).toContainText('AWP has no forced takeover');
  await expect(controlOf(page)).toContainText('Another session controls arm_01');
  await expect(page.getByText(/^Observing/)).toBeVisible();
});
