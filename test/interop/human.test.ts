import { expect, test } from 'vitest';
import {
  auditLines,
  eventually,
  moveTo,
  openLink,
  problemOf,
  simForTest,
  watchedLink,
} from '#test/support/links.ts';
import {
  DEADMAN,
  FAST,
  findingsIn,
  input,
  latestOf,
  operatorOf,
  watchedInbox,
} from '#test/support/operators.ts';

const TOKEN = 'sim-approver-token';
const ARM = { mode: 'streaming', embodiments: ['arm_01'], subscribe: [{ channel: 'proprio' }] };

test('approves, denies, lets time out and pre-approves park, and the audit log agrees', async () => {
  const sim = await simForTest(
    '--features',
    'approval',
    '--approver-token',
    TOKEN,
    '--approval-timeout-ms',
    '2500',
  );
  const { inbox, join, cards, entries } = watchedInbox();
  await join('sim', sim.url, TOKEN);
  const { link } = await openLink(sim.url);
  // The arm admits twenty submissions a second.
  const submit = () => eventually(() => link.submit({ type: 'park', params: {} }));
  const park = async (decision) => {
    const id = await submit();
    const [card] = await cards(1);
    expect(card).toMatchObject({ actionId: id, warnings: [expect.stringContaining('0.5 s')] });
    if (decision) await inbox.decide(card.key, { operator: 'Ada', ...decision });
    await link.ended(id);
    await cards(0);
    return card;
  };
  const decided = [
    await park({ decision: 'approve' }),
    await park({ decision: 'deny', note: 'No' }),
    await park(),
    await park({ decision: 'approve', standing: { latitude: {}, durationMs: 60_000 } }),
  ];
  const covered = await submit();
  await link.ended(covered);
  await link.close();
  await inbox.remove('sim');
  await sim.stop();

  const bodies = auditLines(sim).map(({ body }) => body);
  const ending = (id) =>
    bodies.findLast(({ method, params }) => method === 'action.status' && params.action_id === id).params;
  expect(
    [...decided.map(({ actionId }) => actionId), covered]
      .map(ending)
      .map(({ state, reason }) => reason ?? state),
  ).toEqual(['completed', 'approval_denied', 'approval_timeout', 'completed', 'completed']);
  expect(
    bodies.filter(({ method }) => method === 'safety.approval.respond').map(({ params }) => params),
  ).toMatchObject([
    { decision: 'approve', 'x-awpstudio.operator': 'Ada' },
    { decision: 'deny', note: 'No' },
    { standing: { scope: { type: 'park' } } },
  ]);
  expect(bodies.find(({ result }) => result?.action_id === covered).result.approval_id).toBe(
    decided[3].approvalId,
  );
  expect(inbox.state.history.map(({ result }) => result)).toEqual([
    'accepted',
    'expired',
    'accepted',
    'accepted',
  ]);
  expect(findingsIn(entries)).toEqual([]);
});

test('drives the arm the right way and works the gripper, by the proposed mapping', async () => {
  const sim = await simForTest('--features', 'servo,gripper', '--stream-binding', 'ws');
  const subscribe = [{ channel: 'proprio' }, { channel: 'gripper_state' }];
  const watched = await openLink(sim.url, { embodiments: ['arm_01', 'gripper_01'], subscribe });
  const { teleop, holdUntil } = operatorOf(watched, 'arm_01', 'servo');
  // Forward, right and down at full stick, which is too fast unless it is limited.
  await holdUntil(input({ left_y: -1, left_x: 1, right_y: 1 }, [DEADMAN, FAST]), () => {
    const [x, y, z] = latestOf(watched, 'proprio').p_m;
    expect([x > 0.02, y < -0.02, z < 0.38]).toEqual([true, true, true]);
    expect(teleop.status.drive.values[0].measured).toBeGreaterThan(0);
  });
  await holdUntil(input({ left_y: -1 }), () =>
    expect(Math.hypot(...latestOf(watched, 'proprio').v_mps)).toBe(0),
  );
  const { width_m } = latestOf(watched, 'gripper_state');
  await holdUntil(input({}, [DEADMAN, width_m > 0 ? 'GamepadSouth' : 'GamepadNorth']), () =>
    expect(latestOf(watched, 'gripper_state').width_m).not.toBe(width_m),
  );
  expect(teleop.status.drive.clampedCount).toBe(0);
  sim.child.kill('SIGUSR1');
  await eventually(() => expect(teleop.status.phase).toBe('disarmed'));
  await watched.link.close();
  // The entries have no times, without which rates cannot be judged.
  expect(findingsIn(watched.entries).filter((finding) => !finding.startsWith('AWP-DAT-003'))).toEqual([]);
});

test('takes the arm over by token, drives it, and hands it back', async () => {
  const sim = await simForTest('--features', 'transfer,servo');
  const agent = await openLink(sim.url);
  const move = await agent.link.submit(moveTo([0.4, 0.4, 0.4], { max_velocity_mps: 0.06 }));
  const person = watchedLink(sim.url);
  await person.link.connect();
  expect((await problemOf(person.link.open(ARM))).code).toContain('2001');
  expect((await problemOf(person.link.open(ARM, 'a-token-nobody-minted'))).code).toContain('2001');
  const { token } = await agent.link.transfer();
  await person.link.open(ARM, ` ${token}\n`);
  expect(await agent.link.ended(move)).toEqual({ state: 'preempted', reason: 'transferred' });
  await eventually(() => expect(agent.link.status.transferred).toEqual(['arm_01']));
  expect(JSON.stringify(person.statuses)).not.toContain(token);

  const { teleop, holdUntil } = operatorOf(person, 'arm_01', 'servo');
  await holdUntil(input({ right_y: -1 }, [DEADMAN]), () =>
    expect(latestOf(person, 'proprio').p_m[2]).toBeGreaterThan(0.41),
  );
  const again = watchedLink(sim.url);
  await again.link.connect();
  await again.link.open(ARM, (await person.link.transfer()).token);
  await eventually(() =>
    expect([teleop.status.phase, person.link.status.transferred]).toEqual(['disarmed', ['arm_01']]),
  );
  expect((await problemOf(person.link.transfer())).title).toBe('This session holds no embodiment');
  expect(await again.link.ended(await eventually(() => again.link.submit(moveTo([0, 0, 0.4]))))).toEqual({
    state: 'completed',
  });
});
