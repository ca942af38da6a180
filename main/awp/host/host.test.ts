import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { depotBench, poseAt } from '#test/support/depot-bench.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { AuditLog } from './audit-log.ts';

const FAR = { pose: poseAt(-3, 4) };
const RUSH = { pose: poseAt(2, 0), speed_mps: 1.5 };
const fail = () => {
  throw new Error('broken');
};

function driving(bench) {
  const agent = bench.open({ embodiment: 'robot_01', channels: ['proprio'] });
  const id = agent.submit('drive_to', FAR);
  bench.run(2000);
  expect(bench.robot().speed).toBeGreaterThan(0.5);
  return { agent, id };
}

describe('failing to a stop', () => {
  test('stops a robot whose agent goes quiet, however many pongs it sends', () => {
    const bench = depotBench();
    const { agent, id } = driving(bench);
    agent.isQuiet = true;
    bench.run(1900);
    agent.say('{"jsonrpc":"2.0","id":"w1","result":{"origin_ns":0,"receive_ns":0,"transmit_ns":0}}');
    expect(agent.status(id).state).toBe('executing');
    bench.run(600);
    expect(agent.status(id)).toMatchObject({ state: 'failed', reason: 'connection_lost' });
    expect(bench.robot().speed).toBe(0);
  });

  test('stops dead on an e-stop, and tells an observer who joins later', () => {
    const bench = depotBench();
    const { agent, id } = driving(bench);
    bench.host.setEStop(true);
    expect(bench.robot().speed).toBe(0);
    expect(agent.status(id)).toMatchObject({ state: 'failed', reason: 'e_stop' });
    const told = bench.open().events('e_stop_engaged');
    expect(told.map(({ detail }) => detail.embodiment)).toEqual(['robot_01', 'robot_02']);
  });

  test('fails an action that throws, brakes its robot and lets the other robot drive on', () => {
    const bench = depotBench();
    const { agent } = driving(bench);
    const other = bench.open({ embodiment: 'robot_02' });
    const otherId = other.submit('drive_to', { pose: poseAt(10, 0) });
    bench.run(50);
    vi.spyOn(bench.world, 'start').mockReturnValueOnce({ steps: { next: fail } });
    const id = agent.submit('drive_to', FAR);
    bench.run(1000);
    expect(agent.status(id)).toMatchObject({ state: 'failed', reason: 'world_error', detail: 'broken' });
    expect(bench.robot().speed).toBe(0);
    expect(other.status(otherId).state).toBe('executing');
  });

  test('halts everything when the world itself throws, and keeps serving', () => {
    const bench = depotBench();
    const { agent, id } = driving(bench);
    vi.spyOn(bench.world, 'step').mockImplementationOnce(fail);
    bench.run(20);
    expect(agent.status(id)).toMatchObject({ state: 'failed', reason: 'world_error' });
    expect(bench.robot().speed).toBe(0);
    const next = agent.submit('stop');
    bench.run(20);
    expect(agent.status(next).state).toBe('completed');
  });

  test('halts a robot whose abort outlasts max_abort_ms', () => {
    const bench = depotBench();
    const { agent, id } = driving(bench);
    vi.spyOn(bench.world, 'isSettled').mockReturnValue(false);
    agent.call('action.cancel', { action_id: id });
    bench.run(1600);
    expect(agent.status(id)).toMatchObject({ state: 'failed', reason: 'abort_failed' });
    expect(agent.events('safe_state_entered')).toHaveLength(1);
  });

  test('does not let setpoints outside the limits keep a stream alive', () => {
    const bench = depotBench();
    const agent = bench.open({ embodiment: 'robot_01' });
    const id = agent.submit('drive');
    bench.run(20);
    agent.command(1, { v_mps: 0.5, yaw_rate_radps: 0 });
    for (let seq = 2; seq < 12; seq++) {
      bench.run(100);
      agent.command(seq, { v_mps: 5, yaw_rate_radps: 0 });
    }
    expect(agent.status(id)).toMatchObject({
      reason: 'watchdog',
      stream: { frames_applied: 1, last_seq: 1 },
    });
    expect(bench.robot().x).toBeCloseTo(0.15, 1);
  });
});

describe('bad input and broken parts', () => {
  test('answers a handler that throws with an internal error', () => {
    const bench = depotBench();
    const agent = bench.open({ embodiment: 'robot_01' });
    vi.spyOn(bench.world, 'validate').mockImplementationOnce(fail);
    expect(() => agent.submit('stop')).toThrow(expect.objectContaining({ code: -32603 }));
    expect(bench.errors).toHaveLength(1);
    expect(agent.status(agent.submit('stop')).state).toBe('accepted');
  });

  test('loses only the channel of a sensor that throws, and says so once', () => {
    const bench = depotBench();
    vi.spyOn(bench.world.sensors.lidar, 'sample').mockImplementation(fail);
    const observer = bench.open({ channels: ['lidar', 'proprio'] });
    bench.run(1000);
    expect(observer.frames('lidar')).toEqual([]);
    expect(observer.frames('proprio')).toHaveLength(30);
    expect(bench.errors).toHaveLength(1);
  });

  test.each([
    ['text that is not JSON', '{', -32700],
    ['a batch', '[]', -32600],
    ['params of the wrong shape', '{"jsonrpc":"2.0","id":9,"method":"action.cancel","params":[]}', -32602],
    ['an inherited name as a method', '{"jsonrpc":"2.0","id":9,"method":"constructor"}', -32601],
  ])('refuses %s and keeps the session', (_name, text, code) => {
    const agent = depotBench().open({ embodiment: 'robot_01' });
    agent.say(text);
    expect(agent.received.at(-1).error.code).toBe(code);
    expect(agent.status(agent.submit('stop')).state).toBe('accepted');
  });
});

describe('frames', () => {
  test('reads only subscribed sensors, and each state once for all sessions', () => {
    const bench = depotBench();
    const reads = Object.entries(bench.world.sensors).map(([id, sensor]) => [
      id,
      vi.spyOn(sensor, 'sample' in sensor ? 'sample' : 'recall'),
    ]);
    const counts = () =>
      Object.fromEntries(reads.map(([id, spy]) => [id, spy.mock.calls.length]).filter(([, n]) => n));
    bench.run(500);
    expect(counts()).toEqual({});

    const observers = [10, 10, 5].map((rate_hz) => bench.open({ channels: [{ channel: 'depth', rate_hz }] }));
    bench.run(2000);
    expect(observers.map((observer) => observer.frames('depth').length)).toEqual([20, 20, 10]);
    for (const observer of observers) observer.call('obs.unsubscribe', { channels: ['depth'] });
    bench.run(500);
    expect(counts()).toEqual({ depth: 20 });
  });

  test('holds one frame per channel for a stalled receiver, then shows the gap and loses no event', () => {
    const bench = depotBench();
    const agent = bench.open({ embodiment: 'robot_01' });
    const observer = bench.open({ channels: ['proprio', 'events'] });
    observer.isStalled = true;
    bench.run(1000);
    agent.submit('stop');
    bench.run(2000);
    expect([observer.frames('proprio').length, observer.frames('events').length]).toEqual([2, 2]);
    expect(observer.events('channel_degraded')).toMatchObject([{ detail: { channel: 'events' } }]);

    observer.isStalled = false;
    bench.run(600);
    expect(observer.frames('proprio')[2].seq).toBeGreaterThan(80);
    const third = observer.frames('events')[2];
    expect(third.seq).toBe(3);
    expect(JSON.parse(third.payload).events).toMatchObject([{ kind: 'stopped', entity: 'robot_01' }]);
  });
});

describe('approval', () => {
  test('shows an approver who connects late what is still open, and waits as long as a person needs', () => {
    const bench = depotBench();
    const agent = bench.open({ embodiment: 'robot_01' });
    agent.call('action.cancel', { action_id: agent.submit('rush_to', RUSH) });
    const id = agent.submit('rush_to', RUSH, { basis_ts_mono_ns: 0 });
    bench.run(110_000);
    const approver = bench.connect({ isApprover: true });
    const [request, ...others] = approver.notices('safety.approval_requested');
    expect([request.action_id, others]).toEqual([id, []]);
    approver.call('safety.approval.respond', { approval_id: request.approval_id, decision: 'approve' });
    bench.run(4000);
    expect(agent.status(id).state).toBe('completed');
  });

  test('lets a standing approval cover only its own session and the params that it names', () => {
    const bench = depotBench();
    const approver = bench.connect({ isApprover: true });
    const [agent, other] = ['robot_01', 'robot_02'].map((embodiment) => bench.open({ embodiment }));
    agent.submit('rush_to', RUSH);
    const [{ approval_id }] = approver.notices('safety.approval_requested');
    const scope = { type: 'rush_to', predicate: { properties: { speed_mps: { maximum: 1.6 } } } };
    approver.call('safety.approval.respond', {
      approval_id,
      decision: 'approve',
      standing: { scope, expires_at_ns: 1e12 },
    });
    expect(agent.status(agent.submit('rush_to', RUSH))).toMatchObject({ state: 'queued', approval_id });
    expect(agent.status(agent.submit('rush_to', { ...RUSH, speed_mps: 2 })).state).toBe('pending_approval');
    expect(other.status(other.submit('rush_to', RUSH)).state).toBe('pending_approval');
  });
});

test('honours a transfer token only in time, and only for the embodiment it was made for', () => {
  const bench = depotBench();
  const holder = bench.open({ embodiment: 'robot_01' });
  bench.open({ embodiment: 'robot_02' });
  const mint = () => holder.call('session.transfer', { expires_in_ms: 1000 }).result.transfer_token;
  const takeOver = (embodiment, transfer_token) => () =>
    bench.open({ embodiment, takeover: true, transfer_token });
  const old = mint();
  bench.run(1100);
  expect(takeOver('robot_01', old)).toThrow(expect.objectContaining({ code: 2001 }));
  expect(takeOver('robot_02', mint())).toThrow(expect.objectContaining({ code: 2001 }));
  expect(holder.events('embodiment_transferred')).toEqual([]);
  takeOver('robot_01', mint())();
  expect(holder.events('embodiment_transferred')).toHaveLength(1);
});

test('writes an unbroken audit chain that holds no token', () => {
  const folder = scratchFolder();
  const bench = depotBench('lockstep', {
    openAuditLog: (id) => new AuditLog(folder, id, bench.world.manifest, fail),
  });
  const agent = bench.open({ embodiment: 'robot_01', channels: ['proprio'], admin: ['snapshot', 'restore'] });
  const { snapshot_token } = agent.call('world.snapshot').result;
  const { transfer_token } = agent.call('session.transfer').result;
  agent.call('world.restore', { snapshot_token });
  agent.call('session.close');

  const text = readFileSync(join(folder, `${agent.ready.session_id}.jsonl`), 'utf8');
  for (const token of [snapshot_token, transfer_token, agent.ready.session_token])
    expect(text).not.toContain(token);
  const lines = text.trimEnd().split('\n');
  const records = lines.map((line) => JSON.parse(line));
  expect(records.map(({ prev_hash }) => prev_hash)).toEqual([
    null,
    ...lines.slice(0, -1).map((it) => hash('sha256', it)),
  ]);
  expect(records[1].body.method).toBe('initialize');
  expect(records.find(({ kind }) => kind === 'frame').body.payload_sha256).toBe(
    hash('sha256', agent.frames('proprio')[0].payload),
  );
});
