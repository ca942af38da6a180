import { connectPeer } from '../../support/wire-peer.ts';
import { endingIn } from '../audit-log.ts';
import { expect, panel, showPanel } from '../fixtures.ts';
import { poseIn, startTap, test, WORLDS } from './walk.ts';

const CASES = {
  Depot: {
    embodiment: 'robot_01',
    channels: ['camera', 'lidar', 'scene', 'awp.tf', 'proprio'],
    sound: (x) => ({ type: 'drive_to', params: poseIn('world', [x, 0, 0]) }),
    // Its forks are empty.
    doomed: { type: 'place', params: { entity: 'bay_1' } },
    reason: 'x-awpstudio.unavailable',
    doc: 'failure.png',
  },
  'awp-sim': {
    embodiment: 'arm_01',
    channels: ['proprio', 'arm_state'],
    sound: (x) => ({ type: 'move_to_pose', params: poseIn('base', [x / 4, 0, 0.4]) }),
    doomed: {
      type: 'move_to_pose',
      params: { ...poseIn('base', [-0.4, 0.2, 0.4]), max_velocity_mps: 0.05 },
      deadline_ms: 600,
    },
    reason: 'deadline_exceeded',
  },
};

for (const [name, { embodiment, channels, sound, doomed, reason, doc }] of Object.entries(CASES))
  test(`why an action failed on ${name}`, async ({ walk: { page, look }, later }) => {
    const world = await WORLDS[name]();
    later(() => world.stop());
    const address = await startTap(page, world);
    if (doc) await look('the tap');

    const agent = await connectPeer(address, undefined, 'Picker');
    await agent.call('session.open', {
      mode: 'streaming',
      embodiment,
      subscribe: channels.map((channel) => ({ channel })),
    });
    const act = async (action_id, action, state) => {
      await agent.call('action.submit', { action_id, ...action });
      await expect.poll(() => endingIn(world, action_id)?.state, { intervals: [100] }).toBe(state);
      // The world logs an ending before the tap has relayed it, and the next action must come after that.
      const heard = () =>
        agent.notices('action.status').findLast((each) => each.action_id === action_id)?.state;
      await expect.poll(heard, { intervals: [25] }).toBe(state);
    };
    await act('first', sound(0.6), 'completed');
    await act('doomed', doomed, 'failed');
    await act('next', sound(0.9), 'completed');
    expect(endingIn(world, 'doomed').reason).toBe(reason);

    const failed = page.locator('.action-card').filter({ hasText: 'failed' });
    await expect(failed.locator('.action-cause')).toHaveText(/\w+/);
    await failed.getByRole('button').click();
    await expect(failed.getByRole('alert')).toContainText(reason);
    // The agent goes on, and what the user is reading stays.
    await act('last', sound(1), 'completed');
    await expect(page.locator('.action-card')).toHaveCount(4);
    await expect(failed.getByRole('alert')).toBeVisible();
    await look('its cause', { doc });

    await page
      .getByRole('group', { name: 'Actions lane' })
      .getByRole('button', { name: /, failed,/ })
      .click();
    await expect(page.locator('.action-card')).toHaveCount(2);
    await expect(failed.getByRole('alert')).toContainText(reason);
    const wire = await showPanel(page, 'Wire');
    await wire.getByLabel('Search messages').fill(reason);
    await expect(wire.locator('.wire-line')).toHaveCount(1);
    await wire.locator('.wire-line').click();
    await expect(wire.getByRole('complementary')).toContainText('action.status');
    await look('its message');

    await failed.getByRole('button', { name: 'What did it see?' }).click();
    await expect(panel(page, 'Basis').getByRole('region', { name: 'What it saw' })).toBeVisible();
    await look('what it saw');
  });
