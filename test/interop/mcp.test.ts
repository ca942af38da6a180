import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import jpeg from 'jpeg-js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { auditLines, eventually, moveTo, simForTest } from '../support/links.ts';
import { bridgeEntry, connectHost } from '../support/mcp-host.ts';
import { watchedInbox } from '../support/operators.ts';
import { runStudio, scratchFolder, startStudio } from '../support/processes.ts';

const [TOKEN, APPROVER_TOKEN] = ['the-arms-own-token', 'the-approvers-token'];
const SLOW_MOVE = moveTo([0.4, 0, 0.4], { max_velocity_mps: 0.01 });

async function hostFor(kind, args, env) {
  const host = await connectHost(kind, bridgeEntry(args, env));
  onTestFinished(() => host.client.close());
  return host;
}

const stateOf = ({ channels }, name) => channels.find(({ channel }) => channel === name).state;
const calls = (sim, method) => auditLines(sim).filter(({ body }) => body?.method === method);

describe.each(['old', 'new'])('the %s official client', (kind) => {
  test('moves the arm, cancels a move, waits on the inbox and gets a picture from Depot', async () => {
    const [sim, depot] = await Promise.all([
      simForTest('--token', TOKEN, '--features', 'approval,task', '--approver-token', APPROVER_TOKEN),
      startStudio(['world', '--port', '0', '--max-rate-hz', '2']),
    ]);
    onTestFinished(() => depot.stop());
    const worlds = ['--world', `arm=${sim.url}`, '--world', `depot=${depot.url}`];
    const host = await hostFor(kind, [...worlds, '--omit-stale-basis', 'arm'], { AWP_TOKEN_ARM: TOKEN });
    if (kind === 'new') expect(host.client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
    const arm = { world: 'arm' };

    const { actions, definitions } = await host.call('describe_world', arm);
    const { $ref } = actions.find(({ type }) => type === 'move_to_pose').params_schema;
    const { pose } = definitions[$ref].properties;
    expect(definitions[pose.$ref].required).toEqual(['frame', 'p_m', 'q']);
    const opened = await host.call('open_session', { ...arm, task: 'Tidy up' });
    expect(opened).toMatchObject({ mode: 'streaming', embodiments: ['arm_01'] });

    const move = host.begin('act', { ...arm, ...moveTo([0.1, 0, 0.4]) });
    expect(await move.result).toMatchObject({ state: 'completed', finished: true });
    expect(move.progress).toContainEqual(expect.stringMatching(/^executing: \d+%$/));
    await eventually(async () =>
      expect(stateOf(await host.call('observe', arm), 'proprio').p_m[0]).toBeCloseTo(0.1, 2),
    );

    const slow = host.begin('act', { ...arm, ...SLOW_MOVE });
    await eventually(() => expect(slow.progress.join()).toContain('executing'));
    slow.cancel();
    await eventually(async () =>
      expect((await host.call('action_status', arm)).actions[1]).toMatchObject({
        state: 'cancelled',
        reason: 'cancelled_by_agent',
      }),
    );
    expect(calls(sim, 'action.cancel')).toHaveLength(1);

    const { inbox, join: joinInbox, cards } = watchedInbox();
    await joinInbox('arm', sim.url, APPROVER_TOKEN);
    const park = host.begin('act', { ...arm, type: 'park' });
    const [card] = await cards(1);
    expect(JSON.stringify(card)).toContain('Tidy up');
    await eventually(() => expect(park.progress.at(-1)).toMatch(/^pending_approval: waiting for a person/));
    await inbox.decide(card.key, { operator: 'Ada', decision: 'approve' });
    expect(await park.result).toMatchObject({ state: 'completed', basis: { sent: false } });

    await host.call('open_session', { world: 'depot' });
    const seen = await eventually(async () => {
      const view = await host.call('observe', { world: 'depot', max_side: 160 });
      expect(view.pictures).toHaveLength(1);
      return view;
    });
    const { width, data } = jpeg.decode(seen.pictures[0]);
    expect(width).toBe(160);
    expect(new Set(data).size).toBeGreaterThan(100);
    expect(seen.channels.find(({ picture }) => picture)).toMatchObject({
      channel: 'camera',
      age_ms: expect.any(Number),
    });
    const stopped = await host.call('act', { world: 'depot', type: 'stop' });
    expect(stopped.basis).toMatchObject({ sent: true, observation: seen.observation });

    await host.client.close();
    expect(JSON.stringify(host.output)).not.toContain(TOKEN);
    const library = join(host.home, 'recordings');
    const recordings = readdirSync(library).map((id) => join(library, id));
    expect(recordings).toHaveLength(2);
    const { findings } = JSON.parse((await runStudio(['check', '--json', ...recordings])).stdout);
    expect(findings.filter(({ side, severity }) => side === 'agent' && severity === 'error')).toEqual([]);
  });
});

test('an arm does not move on an old observation, or on none, unless its operator says so', async () => {
  const sim = await simForTest();
  const worlds = ['--world', `guarded=${sim.url}`, '--world', `lifted=${sim.url}`];
  const host = await hostFor('old', [...worlds, '--omit-stale-basis', 'lifted']);
  const move = moveTo([0.01, 0, 0.4]);
  async function observeAndDither(world) {
    await host.call('observe', { world });
    await delay(600); // awp-sim allows 500 ms.
    return { world, ...move };
  }
  await host.call('open_session', { world: 'guarded' });
  expect((await host.refusal('act', { world: 'guarded', ...move })).advice).toBe('Call observe first.');
  expect(await host.refusal('act', await observeAndDither('guarded'))).toMatchObject({
    code: expect.stringContaining('AWP_STALE_INTENT'),
    advice: expect.stringContaining('--omit-stale-basis guarded'),
  });
  expect(stateOf(await host.call('observe', { world: 'guarded' }), 'proprio').p_m[0]).toBe(0);
  await host.call('close_session', { world: 'guarded' });

  await host.call('open_session', { world: 'lifted' });
  expect(await host.call('act', await observeAndDither('lifted'))).toMatchObject({
    state: 'completed',
    basis: { sent: false },
  });
});

test('ticks a lockstep world, and then explains its failure from the recording and the audit log', async () => {
  const [sim, folder] = [await simForTest('--mode', 'lockstep'), join(scratchFolder(), 'runs')];
  const host = await hostFor('old', ['--world', sim.url, '--out-dir', folder]);
  expect(await host.call('open_session')).toMatchObject({ mode: 'lockstep' });
  await host.call('observe');
  const { action_id, ...staged } = await host.call('act', moveTo([0.1, 0, 0.4]));
  expect(staged).toMatchObject({ state: 'accepted', finished: false, basis: { sent: true } });
  expect(staged.next).toContain('tick');
  expect(await host.call('tick', { count: 2 })).toMatchObject({ tick: 2, actions: [{ state: 'executing' }] });
  const { tick, actions } = await host.call('tick', { until_action: action_id });
  expect(actions).toMatchObject([{ state: 'completed' }]);
  expect(await host.call('observe')).toMatchObject({ tick, channels: [{ age_ms: 0 }, { age_ms: 0 }] });
  expect((await host.refusal('act', moveTo([9, 0, 0.4]))).code).toContain('AWP_ENVELOPE_EXCEEDED');
  await host.call('act', SLOW_MOVE);
  await host.call('tick');
  expect((await host.call('cancel_action')).actions[0].state).toMatch(/^cancel/);
  await host.call('close_session');

  const fileIn = (place) => join(place, readdirSync(place)[0]);
  const files = ['--recording', `run=${fileIn(folder)}`, '--recording', `audit=${fileIn(sim.auditDir)}`];
  const reader = await hostFor('old', files);
  const run = { recording: 'run' };
  const summary = await reader.call('recording_summary', run);
  expect(summary).toMatchObject({
    complete: true,
    sessions: [{ agent: 'test-host (MCP)', state: 'closed' }],
    actions: { completed: 1, rejected: 1, cancelled: 1 },
    failures: [{ what: expect.stringContaining('AWP_ENVELOPE_EXCEEDED') }],
  });
  expect((await reader.call('recording_actions', { ...run, only_failed: true })).actions).toMatchObject([
    { explanation: 'Outside the safety envelope.', params: { pose: { p_m: [9, 0, 0.4] } } },
  ]);
  const then = await reader.call('recording_view', { ...run, time_s: summary.failures[0].time_s });
  expect(then.tick).toBe(tick);
  expect(stateOf(then, 'proprio').p_m[0]).toBeCloseTo(0.1, 2);
  expect((await reader.refusal('recording_view', { ...run, time_s: 9999 })).title).toContain('outside');
  expect(await reader.call('recording_findings', run)).toEqual({ total: 0, findings: [] });
  expect(await reader.call('recording_summary', { recording: 'audit' })).toMatchObject({
    chain: { status: 'intact' },
    has_payloads: false,
  });
});
