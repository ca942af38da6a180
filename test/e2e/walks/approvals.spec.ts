import { connectPeer } from '../../support/wire-peer.ts';
import { audited } from '../audit-log.ts';
import { expect } from '../fixtures.ts';
import { poseIn, tabTo, test, WORLDS } from './walk.ts';

const TOKEN = 'the-approver-token';
const DECISIONS = Array.from({ length: 10 }, (_, index) => (index % 3 === 1 ? 'deny' : 'approve'));

const CASES = {
  Depot: {
    flags: [],
    embodiment: 'robot_01',
    request: (index) => ({
      type: 'rush_to',
      params: { ...poseIn('world', [3 + index / 10, 0, 0]), speed_mps: 1.5 },
    }),
    doc: 'approvals.png',
  },
  'awp-sim': {
    flags: ['--features', 'approval', '--max-duration-ms', '120000', '--approval-timeout-ms', '120000'],
    embodiment: 'arm_01',
    request: () => ({ type: 'park', params: {} }),
  },
};

// It counts the approval history, which a shared app keeps.
test.use({ sharesApp: false });

for (const [name, { flags, embodiment, request, doc }] of Object.entries(CASES))
  test(`ten approvals by keyboard on ${name}`, async ({ walk: { page, look }, later }) => {
    const world = await WORLDS[name]('--approver-token', TOKEN, ...flags);
    later(() => world.stop());
    const { keyboard } = page;
    await tabTo(page, page.getByRole('button', { name: 'Open the inbox' }));
    await keyboard.press('Enter');
    await expect(page.getByLabel('World', { exact: true })).toBeFocused();
    await keyboard.insertText(world.url);
    await tabTo(page, page.getByLabel('Approver token'));
    await keyboard.insertText(TOKEN);
    if (doc) await look('going on duty');
    await keyboard.press('Enter');
    await expect(page.getByText('online', { exact: true })).toBeVisible();

    const agent = await connectPeer(world.url);
    await agent.call('session.open', { mode: 'streaming', embodiment });
    // A world limits how many may wait, and how fast they come, so the agent asks again until each is taken.
    const askAll = async () => {
      for (const index of DECISIONS.keys())
        await expect
          .poll(() => agent.call('action.submit', { action_id: `asked-${index}`, ...request(index) }), {
            intervals: [100],
            timeout: 120_000,
          })
          .toHaveProperty('result.state', 'pending_approval');
    };
    const asked = askAll();
    const history = page.getByRole('list', { name: 'History' }).getByRole('button');
    const waiting = page.getByRole('list', { name: 'Waiting' }).getByRole('button');
    const card = page.getByRole('region', { name: 'Request', exact: true });
    await expect(waiting.nth(3)).toBeVisible();
    await expect(page.getByRole('region', { name: '3D, now' })).toBeVisible();
    await look('requests are waiting', { doc });

    for (const [index, decision] of DECISIONS.entries()) {
      await expect(history).toHaveCount(index);
      await expect(waiting.first()).toHaveAttribute('aria-pressed', 'true');
      await card.getByRole('button', { name: /^Approve/, disabled: false }).waitFor();
      await keyboard.press(decision === 'approve' ? 'ControlOrMeta+Enter' : 'ControlOrMeta+d');
    }
    await asked;
    await expect(history).toHaveCount(10);
    await expect(page.getByRole('region', { name: 'Settled request' }).locator(':focus')).toBeVisible();
    await look('all are cleared');

    const decided = () =>
      audited(world)
        .filter(({ method }) => method === 'safety.approval.respond')
        .map(({ params }) => params.decision);
    await expect.poll(decided).toEqual(DECISIONS);
    const denied = audited(world).filter(({ params }) => params?.reason === 'approval_denied');
    expect(denied.map(({ params }) => params.action_id)).toEqual(['asked-1', 'asked-4', 'asked-7']);

    // The world's tile has no room beside a request, and an approver is not told that this one has ended.
    if (!doc) return;
    await agent.call('action.submit', { action_id: 'late', ...request(0) });
    await expect(card).toBeVisible();
    world.child.kill('SIGUSR1');
    await expect(card).toContainText('The world’s e-stop is engaged.');
  });
