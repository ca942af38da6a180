import { startCuttableProxy } from '../support/cuttable-proxy.ts';
import { auditedRequests, plotted, walkTheArm } from './arm-walk.ts';
import {
  dial,
  expect,
  newestAction,
  newestState,
  openAsAgent,
  panel,
  runCommand,
  send,
  sendPose,
  showPanel,
  test,
} from './fixtures.ts';

const button = (page, name) => page.getByRole('button', { name, exact: true });

test('moves the arm, explains a refusal and survives a cut', async ({ studio, sim, later }) => {
  await walkTheArm((await studio()).page, sim, later);
});

test('steps a lockstep world in every way, and restores a snapshot', async ({ studio, sim }) => {
  const { url } = await sim('--mode', 'lockstep', '--features', 'sim');
  const { page } = await studio();
  await dial(page, url);
  await page.getByText('Admin grants, seed and task').click();
  for (const grant of [/^snapshot/, /^restore/]) await page.getByRole('checkbox', { name: grant }).check();
  await openAsAgent(page);
  const tick = page.getByTestId('tick');

  await button(page, 'Step').click();
  await expect(tick).toHaveText('Tick 1');
  await button(page, 'Step N').click();
  await expect(tick).toHaveText('Tick 11');
  await (await showPanel(page, 'Session')).getByText('Take a snapshot').click();

  await showPanel(page, 'Actions');
  await sendPose(page, 'move_to_pose', [0.2, 0, 0.4]);
  await expect(newestState(page)).toContainText('accepted');
  await expect(tick).toHaveText('Tick 11');
  await button(page, 'Until it ends').click();
  await expect(newestState(page)).toContainText('completed');
  await expect(plotted(page, 'p_m[0]')).toHaveText(/^0\.(2|199)/);

  const ticks = async () => Number((await tick.innerText()).slice('Tick '.length));
  const before = await ticks();
  await button(page, 'Run').click();
  await expect.poll(ticks).toBeGreaterThan(before + 10);
  await button(page, 'Stop').click();

  await button(page, 'Run').click();
  await (await showPanel(page, 'Session')).getByText('Restore…').click();
  await button(page, 'Restore the world').click();
  await showPanel(page, 'Actions');
  await expect(button(page, 'Run')).toBeEnabled();
  await expect(tick).toHaveText('Tick 11');
});

test('warns before binding under a barrier, and names what a stalled tick waits for', async ({
  studio,
  sim,
}) => {
  const { url } = await sim('--mode', 'lockstep', '--features', 'gripper');
  const { page } = await studio();
  await dial(page, url);
  await expect(button(page, 'Open as observer')).toBeVisible();
  await expect(page.getByText('Binding will freeze')).toBeHidden();
  await page.getByRole('radio', { name: 'Agent' }).click();
  await expect(page.getByText('Binding will freeze the other agents')).toBeVisible();
  await openAsAgent(page);

  await button(page, 'Connect to another world').click();
  await page.getByRole('region', { name: 'Saved worlds' }).getByText(url).click();
  await page.getByRole('checkbox', { name: /^gripper_01/ }).check();
  await page.getByRole('checkbox', { name: /^arm_01/ }).uncheck();
  await button(page, 'Open as agent of gripper_01').click();
  await button(page, 'Step').click();
  await expect(page.getByText('The barrier holds until every other bound session')).toBeVisible();

  await page.keyboard.press('Alt+1');
  await expect(page.getByText('You control arm_01')).toBeVisible();
  await button(page, 'Step').click();
  await expect(page.getByTestId('tick')).toHaveText('Tick 1');
});

test('binds two embodiments, changes a rate and the task, and keeps a preset', async ({ studio, sim }) => {
  const world = await sim('--features', 'gripper,task', '--proprio-hz', '25');
  const { page } = await studio();
  await dial(page, world.url);
  await page.getByRole('radio', { name: 'Agent' }).click();
  await page.getByRole('checkbox', { name: /^gripper_01/ }).check();
  await button(page, 'Open as agent of arm_01 and gripper_01').click();

  await page.getByLabel('Action type').selectOption('gripper_move');
  await page.getByLabel('width_m').fill('0.03');
  await button(page, 'Presets').click();
  await page.getByLabel('Preset name').fill('Pinch');
  await button(page, 'Save').click();
  await page.keyboard.press('Escape');
  await page.getByLabel('Action type').selectOption('stop');
  await button(page, 'Presets').click();
  await page.getByRole('button', { name: /^Pinch/ }).click();
  await send(page, 'gripper_move');
  await expect(newestState(page)).toContainText('completed');
  expect(auditedRequests(world, 'action.submit')).toMatchObject([
    { embodiment_id: 'gripper_01', params: { width_m: 0.03 } },
  ]);

  const proprio = panel(page, 'Explorer').getByRole('listitem', { name: 'proprio' });
  await expect(proprio).toContainText('/ 25 Hz');
  await proprio.getByLabel('Options for proprio').click();
  await page.getByLabel('Rate', { exact: true }).fill('20');
  await button(page, 'Set rate').click();
  await expect(proprio).toContainText('/ 20 Hz');
  await page.getByLabel('Subscribed').click();
  await expect(proprio).toContainText('not subscribed');
  await page.keyboard.press('Escape');

  await (await showPanel(page, 'Session')).getByLabel('Task').fill('Sort the pegs');
  await button(page, 'Update task').click();
  await expect
    .poll(() => auditedRequests(world, 'task.update'))
    .toEqual([{ task: { content: [{ type: 'text', text: 'Sort the pegs' }] } }]);
});

test('cancels one action or all, and sends one again', async ({ studio, sim }) => {
  const world = await sim('--max-duration-ms', '60000');
  const { page } = await studio();
  await dial(page, world.url);
  await openAsAgent(page);
  await expect(page.getByText('Basis: the newest frame drawn')).toBeVisible();
  await page.getByLabel('max_velocity_mps').fill('0.01');
  await page.getByLabel('Preemption').selectOption('queue');
  await page.getByLabel('Deadline').fill('50000');
  await sendPose(page, 'move_to_pose', [0.4, 0, 0.4]);
  await expect(newestState(page)).toContainText('executing');
  await button(page, 'Cancel move_to_pose').click();
  await expect(newestAction(page)).toContainText('This session cancelled it.');

  await page.getByLabel('Action type').selectOption('stop');
  await button(page, 'Edit and send again').click();
  await send(page, 'move_to_pose');
  await expect(newestState(page)).toContainText('executing');
  await send(page, 'move_to_pose');
  await expect(newestState(page)).toContainText('queued');
  await page.getByLabel('Deadline').press('ControlOrMeta+.');
  await expect(page.locator('.action-summary')).toHaveText([/cancelled$/, /cancelled$/, /cancelled$/]);
  const sent = { preempt: 'queue', deadline_ms: 50_000, params: { max_velocity_mps: 0.01 } };
  expect(auditedRequests(world, 'action.submit')).toMatchObject([sent, sent, sent]);
});

test('warns that a basis ages during approval, and can leave it out', async ({ studio, sim }) => {
  const world = await sim(
    '--features',
    'approval',
    '--approver-token',
    'approver',
    '--max-basis-age-ms',
    '500',
  );
  const { page } = await studio();
  await dial(page, world.url);
  await openAsAgent(page);
  await page.getByLabel('Action type').selectOption('park');
  await expect(page.getByText(/past 500 ms the world rejects the action/)).toBeVisible();
  await page.getByRole('checkbox', { name: /^Basis/ }).uncheck();
  await send(page, 'park');
  await expect(newestState(page)).toContainText('pending approval');
  expect(auditedRequests(world, 'action.submit')[0]).not.toHaveProperty('basis_ts_mono_ns');
});

test('shows the e-stop, old data while cut off, and the safe state after it', async ({
  studio,
  sim,
  later,
}) => {
  const world = await sim();
  const proxy = await startCuttableProxy(world.url);
  later(() => proxy.stop());
  const { page } = await studio();
  await dial(page, proxy.url);
  await openAsAgent(page);

  world.child.kill('SIGUSR1');
  await expect(page.getByText('The world’s e-stop is engaged.')).toBeVisible();
  world.child.kill('SIGUSR2');
  await expect(page.getByText('The world’s e-stop is engaged.')).toBeHidden();

  proxy.down();
  await expect(page.getByText('Resuming the session.')).toBeVisible();
  await expect(button(page, 'Send move_to_pose')).toBeDisabled();
  await expect(button(page, 'Cancel my actions')).toBeEnabled();
  await expect(panel(page, 'proprio').getByText(/^Stale · [3-9].* s old/)).toBeVisible();
  await expect(panel(page, 'Plot').getByText(/^proprio is .* old/)).toBeVisible();
  proxy.up();
  await expect(page.getByText('Safe state: arm_01.')).toBeVisible();
  await expect(panel(page, 'proprio').getByText(/^Stale/)).toBeHidden();
  await sendPose(page, 'move_to_pose', [0.1, 0, 0.4]);
  await expect(page.getByText('Safe state: arm_01.')).toBeHidden();
});

test('offers to reopen a world that restarted, and shows how its manifest changed', async ({
  studio,
  sim,
}) => {
  let world = await sim();
  const port = new URL(world.url).port;
  const restart = async (...args) => {
    await world.stop('SIGKILL');
    world = await sim('--port', port, ...args);
    await button(page, 'Reopen with the same choices').click();
  };
  const { page } = await studio();
  await dial(page, world.url);
  await openAsAgent(page);

  await restart();
  await expect(page.getByText('You control arm_01')).toBeVisible();
  await restart('--features', 'approval', '--watchdog-ms', '3000');
  const changes = page.getByRole('list', { name: 'Manifest changes' });
  await expect(changes).toContainText('action_schemas › park added');
  await expect(changes).toContainText('safety_policy › safe_state › watchdog_ms 2000 → 3000');
  await button(page, 'Open as agent of arm_01').click();
  await expect(page.getByText('Basis: the newest frame drawn')).toBeVisible();
  await sendPose(page, 'move_to_pose', [0.1, 0, 0.4]);
  await expect(newestState(page)).toContainText('completed');

  await runCommand(page, 'Disconnect');
  await expect(page.getByText('Disconnected.')).toBeVisible();
  expect(auditedRequests(world, 'session.close')).toHaveLength(1);
});

test('shows and stops an action in a world that is not on screen, and asks before ending it', async ({
  studio,
  sim,
}) => {
  const world = await sim('--max-duration-ms', '60000');
  const { page } = await studio();
  await dial(page, world.url);
  await openAsAgent(page);
  await runCommand(page, 'Write move_to_pose');
  await expect(page.getByLabel('pose.frame')).toBeFocused();
  await page.getByLabel('max_velocity_mps').fill('0.01');
  await sendPose(page, 'move_to_pose', [0.4, 0, 0.4]);
  await expect(newestState(page)).toContainText('executing');

  await button(page, 'Close awp-sim').click();
  await expect(page.getByRole('alertdialog')).toContainText('cancel the running action and release arm_01');
  await button(page, 'Keep the session').click();
  await button(page, 'Connect to another world').click();
  await expect(page.getByRole('navigation')).toContainText('1 running');
  await expect(button(page, 'Cancel my actions in awp-sim')).toBeVisible();
  await expect(button(page, 'Send stop in awp-sim')).toBeVisible();
  expect(auditedRequests(world, 'action.cancel')).toEqual([]);

  await page.keyboard.press('ControlOrMeta+K');
  await page.getByPlaceholder('Type a command…').fill('stop');
  await expect(page.getByRole('option')).toHaveText([/Cancel my actions/, /Send the world’s stop action/]);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('navigation')).not.toContainText('running');
  expect(auditedRequests(world, 'action.cancel')).toHaveLength(1);
});

test('says how far a stop reaches, and offers no token once a world has shown that it has no transfer', async ({
  studio,
  sim,
}) => {
  const [first, second, { page }] = await Promise.all([sim(), sim(), studio()]);
  await dial(page, first.url);
  await openAsAgent(page);
  await expect(button(page, 'Send stop')).toBeVisible();
  await button(page, 'Connect to another world').click();
  await dial(page, second.url);
  await openAsAgent(page);
  await expect(button(page, 'Send stop in 2 sessions')).toBeVisible();
  const holder = page.getByText('You control arm_01');
  expect(await holder.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);

  await button(page, 'Hand back…').click();
  await button(page, 'Copy a token').click();
  await expect(page.getByRole('dialog')).toContainText('This world has no transfer.');
  await expect(button(page, 'Copy a token')).toBeDisabled();
  await expect(button(page, 'Release')).toBeEnabled();
});
