import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unpackedBytes } from '../support/mcap.ts';
import { startStudio } from '../support/processes.ts';
import { connectPeer } from '../support/wire-peer.ts';
import { audited, endingIn } from './audit-log.ts';
import { APPROVAL, request, TOKEN } from './approving.ts';
import { expect, test } from './fixtures.ts';

test.use({ sharesApp: false });
const test3d = test.extend({ draws3d: true });

const settled = (page) => page.getByRole('region', { name: 'Settled request' });
const approve = (page) => request(page).getByRole('button', { name: /^Approve/ });
const reasonIn = (world, id) => {
  const { state, reason = state } = endingIn(world, id) ?? {};
  return reason;
};

async function parker({ url }) {
  const agent = await connectPeer(url);
  await agent.call('session.open', { mode: 'streaming', embodiment: 'arm_01' });
  return async (action_id) =>
    (await agent.call('action.submit', { action_id, type: 'park', params: {} })).result;
}

test('park is approved, denied, left to time out and covered by a standing approval, as the audit log confirms', async ({
  studio,
  sim,
}) => {
  const [world, hasty] = await Promise.all([
    sim(...APPROVAL),
    sim(...APPROVAL, '--approval-timeout-ms', '1500'),
  ]);
  const { app, page, home } = await studio({
    launch: { approver: { address: { url: world.url }, approverToken: TOKEN } },
  });
  await app.evaluate(({ Notification, powerSaveBlocker }) => {
    globalThis.shown = [];
    Notification.prototype.show = function () {
      globalThis.shown.push(this.title);
    };
    globalThis.isAwake = () => powerSaveBlocker.isStarted(0);
  });
  await expect(page.getByText(/^Approver status unverified/)).toBeVisible();
  await page.getByLabel('Deciding as').fill('Night shift');
  const park = await parker(world);

  await park('approved');
  await expect(page.getByRole('button', { name: 'Approvals (1)' })).toBeVisible();
  await request(page).getByLabel('Note').fill('Clear');
  await expect(approve(page)).toBeEnabled();

  await approve(page).dblclick();
  await expect(settled(page)).toContainText(/approved.*not told to an approver.*Night shift.*Clear/);
  await expect.poll(() => reasonIn(world, 'approved')).toBe('completed');
  expect(await app.evaluate(() => [globalThis.shown, globalThis.isAwake()])).toEqual([
    ['park needs approval'],
    true,
  ]);

  // A key that goes down in the instant that a card appears was meant for something else.
  await page.evaluate(() =>
    new MutationObserver((_, observer) => {
      if (!document.querySelector('[aria-label="Request"]')) return;
      observer.disconnect();
      setTimeout(() => window.dispatchEvent(early));
      const early = new KeyboardEvent('keydown', { key: 'Enter', code: 'Enter', ctrlKey: true });
    }).observe(document.body, { childList: true, subtree: true }),
  );
  await park('denied');
  await expect(approve(page)).toBeEnabled();
  await page.keyboard.press('Control+k');
  await page.getByPlaceholder('Type a command…').fill('no such command');
  await page.keyboard.press('Control+Enter');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toBeHidden();
  await page.keyboard.press('Control+d');
  await expect.poll(() => reasonIn(world, 'denied')).toBe('approval_denied');

  await page.getByRole('button', { name: 'Another world', exact: true }).click();
  await page.getByLabel('World', { exact: true }).fill(hasty.url);
  await page.getByLabel('Approver token').fill(TOKEN);
  await page.getByRole('button', { name: 'Go on duty' }).click();
  await expect(page.getByText('online', { exact: true })).toHaveCount(2);
  await (
    await parker(hasty)
  )('late');
  await expect(page.getByRole('list', { name: 'History' })).toContainText('expired undecided');
  await expect.poll(() => reasonIn(hasty, 'late')).toBe('approval_timeout');

  await park('standing');
  await request(page).getByLabel('Also approve later requests like this one').check();
  await expect(request(page).getByText('AWP cannot revoke a standing approval')).toBeInViewport({ ratio: 1 });
  await approve(page).click();
  await expect(page.getByRole('list', { name: 'Standing approvals' })).toContainText('park');
  await expect.poll(() => reasonIn(world, 'standing')).toBe('completed');
  expect((await park('covered')).state).not.toBe('pending_approval');
  await expect.poll(() => reasonIn(world, 'covered')).toBe('completed');
  expect(
    audited(world)
      .filter(({ method }) => method === 'safety.approval.respond')
      .map(({ params }) => params),
  ).toMatchObject([
    { decision: 'approve', note: 'Clear', 'x-awpstudio.operator': 'Night shift' },
    { decision: 'deny' },
    { standing: { scope: { type: 'park' } } },
  ]);

  await hasty.stop();
  await expect(page.getByRole('button', { name: 'Inbox offline' })).toBeVisible();
  await expect(page.getByText(/^Requests may have been missed/)).toBeVisible();
  await app.close();

  const files = readdirSync(home, { recursive: true }).filter((name) => /\.(json|mcap)$/.test(name));
  expect(files.filter((name) => unpackedBytes(join(home, name)).includes(TOKEN))).toEqual([]);
  const { page: again } = await studio({
    home,
    launch: {
      files: [
        join(
          world.auditDir,
          readdirSync(world.auditDir).find((name) =>
            readFileSync(join(world.auditDir, name), 'utf8').includes('"covered"'),
          ),
        ),
      ],
    },
  });
  await again.getByRole('radio', { name: 'Approve' }).click();
  await expect(again.getByRole('list', { name: 'History' }).getByRole('button')).toContainText([
    /approved.*completed/,
    /expired.*unknown/,
    /denied.*rejected/,
    /approved.*completed/,
  ]);
});

test('a request with long and many params stays readable, and says which are not listed', async ({
  studio,
  scriptedWorld,
}) => {
  const world = await scriptedWorld({
    manifest: {
      safety_policy: {
        envelopes: [],
        safe_state: { behavior: 'hold', watchdog_ms: 2000 },
        standing_approvals: true,
      },
    },
  });
  const { page } = await studio({
    size: [1280, 720],
    launch: { approver: { address: { url: world.url }, approverToken: TOKEN } },
  });
  await expect(page.getByText('online', { exact: true })).toBeVisible();
  world.tellAll('safety.approval_requested', {
    approval_id: 'first',
    action_id: 'asked',
    type: 'wave',
    params: {
      motion: { constraints: { end_effector: { max_velocity_mps: 0.25 } } },
      ...Object.fromEntries(Array.from({ length: 45 }, (_, index) => [`joint_${index}`, 'north shelf'])),
    },
    requester: { session: 'another', embodiment: 'body' },
    expires_at_ns: world.nowNs() + 60e9,
  });
  const value = request(page).getByLabel('Params').getByText('0.25');
  expect((await value.boundingBox()).height).toBeLessThan(24);
  await request(page).getByLabel('Also approve later requests like this one').check();
  await expect(request(page)).toContainText('The other 6 values must be exactly the same');
});

test3d(
  'a tapped agent’s request comes with what it saw, and its decision is on that timeline',
  async ({ studio, later }) => {
    const world = await startStudio([
      'world',
      '--port',
      '0',
      '--mode',
      'lockstep',
      '--approver-token',
      TOKEN,
    ]);
    later(() => world.stop());
    const address = { url: world.url };
    const { page } = await studio({
      launch: { tap: { world: address, port: 0 }, approver: { address, approverToken: TOKEN } },
    });
    await expect(page.getByText('online', { exact: true })).toBeVisible();
    const tapUrl = await page.evaluate(
      () => /ws:[^\s,]+/.exec(document.querySelector('.world-tab [title*="ws://"]').title)[0],
    );
    const agent = await connectPeer(tapUrl);
    await agent.call('session.open', {
      mode: 'lockstep',
      embodiment: 'robot_01',
      subscribe: ['camera', 'scene', 'awp.tf'].map((channel) => ({ channel })),
    });
    await expect.poll(() => agent.notices('obs.frame').length).toBe(3);
    const params = { pose: { frame: 'world', p_m: [3, 0, 0], q: [0, 0, 0, 1] }, speed_mps: 1.5 };
    await agent.call('action.submit', {
      action_id: 'rush',
      type: 'rush_to',
      params,
      basis_ts_mono_ns: agent.notices('obs.frame')[0].ts_mono_ns,
    });

    await expect(request(page)).toContainText(/of simulated time.*75% of the limit.*speed_mps1\.5 m\/s/);
    await expect(
      page.getByRole('region', { name: /^Camera, at its basis · declared basis/ }).locator('canvas'),
    ).toBeVisible();
    await expect(page.getByRole('region', { name: '3D, now' }).getByText('requested')).toBeVisible();
    await approve(page).click();
    await expect(settled(page)).toContainText(/approved.*accepted/);
    await page.getByRole('radio', { name: 'Inspect' }).click();
    await expect(
      page.getByRole('group', { name: 'Approvals lane' }).getByRole('button', { name: / approved rush_to/ }),
    ).toBeVisible();
  },
);
