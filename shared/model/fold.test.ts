import { describe, expect, it } from 'vitest';
import { MS, recordedSession } from '#test/support/recorded-session.ts';
import { smallManifest, smallReady } from '#test/support/small-world.ts';

const wave = (action_id) => ({ action_id, type: 'wave', params: {} });
const admitted = (action_id, status_seq) => ({
  result: { action_id, state: 'accepted', status_seq, received_ts_mono_ns: 0, ts_mono_ns: 0 },
});
const status = (session, action_id, state, status_seq, more = {}) =>
  session.notify('action.status', { action_id, state, status_seq, ts_mono_ns: 0, ...more });
const event = (session, name, status_seq) =>
  session.notify('world.event', { event: name, status_seq, ts_mono_ns: 0, detail: { embodiment: 'arm_01' } });
const actionsOf = (session, atNs = undefined) =>
  session.query('actions', { limit: 100, withParams: true }, atNs).actions;
const lifecycles = (session, atNs = undefined) =>
  actionsOf(session, atNs).map(({ steps }) => steps.map(({ state }) => state).join(' '));

describe('actions', () => {
  it('shows an action as it stood at the cursor', () => {
    const session = recordedSession().open();
    const beforeNs = session.timeNs;
    session.call('action.submit', wave('a'), admitted('a', 1));
    const halfwayNs = status(session, 'a', 'executing', 2, { progress: 0.5 });
    status(session, 'a', 'executing', 3, { progress: 0.9, clamped: true });
    status(session, 'a', 'completed', 4);

    expect(lifecycles(session, beforeNs)).toEqual([]);
    expect(actionsOf(session, halfwayNs)).toMatchObject([
      { latest: { state: 'executing' }, progress: 0.5, clamped: false },
    ]);
    expect(session.query('moment', {}, halfwayNs).openActions).toBe(1);
    expect(lifecycles(session)).toEqual(['submitted accepted executing completed']);
    expect(actionsOf(session)[0].clamped).toBe(true);
    expect(session.query('moment').openActions).toBe(0);
  });

  it('shows the newest detail of a state that lasts, and not after it', () => {
    const session = recordedSession().open();
    session.call('action.submit', wave('a'), admitted('a', 1));
    const times = [
      status(session, 'a', 'executing', 2, { detail: 'Starting' }),
      status(session, 'a', 'executing', 3, { detail: 'Once' }),
      status(session, 'a', 'executing', 4),
      status(session, 'a', 'executing', 5, { detail: 'Twice' }),
      status(session, 'a', 'completed', 6),
    ];
    const details = times.map((timeNs) => actionsOf(session, timeNs)[0].latest.detail);
    expect(details).toEqual(['Starting', 'Once', 'Once', 'Twice', undefined]);
  });

  it('takes the effect of a cancel from its result', () => {
    const session = recordedSession().open();
    session.call('action.submit', wave('a'), admitted('a', 1));
    session.call(
      'action.cancel',
      { action_id: 'a' },
      { result: { action_id: 'a', state: 'cancelled', status_seq: 2 } },
    );
    expect(actionsOf(session)[0].latest).toMatchObject({ state: 'cancelled', reason: 'cancelled_by_agent' });
  });

  it('counts a retry and a replay after a resume once', () => {
    const session = recordedSession().open();
    session.call('action.submit', wave('a'));
    session.hangUp();
    expect(session.query('moment').session.state).toBe('suspended');

    session.connection = 2;
    session.call('session.resume', {}, { result: smallReady() });
    status(session, 'a', 'accepted', 1);
    status(session, 'a', 'executing', 2);
    status(session, 'a', 'accepted', 1);
    status(session, 'a', 'completed', 3);
    session.call('action.submit', wave('a'), admitted('a', 1));
    expect(lifecycles(session)).toEqual(['submitted accepted executing completed']);
  });

  it('lists a refused id again when it is used again', () => {
    const session = recordedSession().open();
    session.call('action.submit', wave('a'), {
      error: { code: 3002, message: 'AWP_BUSY', data: { retryable: true } },
    });
    session.call('action.submit', wave('a'), admitted('a', 1));
    expect(lifecycles(session)).toEqual(['submitted rejected', 'submitted accepted']);
    expect(actionsOf(session)[0].latest.error.code).toBe(3002);
  });

  it('does not pretend to know how an action of a lost session ended', () => {
    const session = recordedSession().open();
    session.call('action.submit', wave('a'), admitted('a', 1));
    session.add({
      kind: 'studio',
      author: 'studio',
      event: 'session_lost',
      problem: { kind: 'session-lost', title: 'Gone' },
    });
    expect(lifecycles(session)).toEqual(['submitted accepted unknown']);
    expect(session.query('moment').session.state).toBe('lost');
  });
});

describe('safety', () => {
  it('knows the e-stop only from what the world has said', () => {
    const session = recordedSession().open();
    const eStop = (atNs = undefined) => session.query('moment', {}, atNs).session.eStop;
    const unknownNs = session.timeNs;
    session.call('action.submit', wave('a'), {
      error: { code: 3005, message: 'AWP_ESTOP_ACTIVE', data: { retryable: true } },
    });
    const refusedNs = session.timeNs;
    event(session, 'e_stop_engaged', 1);
    event(session, 'e_stop_released', 2);
    event(session, 'e_stop_engaged', 1);
    expect([eStop(unknownNs), eStop(refusedNs), eStop()]).toEqual(['unknown', 'engaged', 'released']);
  });

  it('follows the safe state and a transfer', () => {
    const session = recordedSession().open();
    const enteredNs = event(session, 'safe_state_entered', 1);
    event(session, 'safe_state_exited', 2);
    expect(session.query('moment', {}, enteredNs).session.inSafeState).toEqual(['arm_01']);
    expect(session.query('moment').session.inSafeState).toEqual([]);
    event(session, 'embodiment_transferred', 3);
    expect(session.query('moment').session.embodiments).toEqual([]);
  });
});

describe('channels', () => {
  it('counts gaps as loss, except before a resync', () => {
    const session = recordedSession().open();
    for (const header of [{ seq: 1 }, { seq: 5 }, { seq: 20, flags: 9 }]) session.frame({}, header);
    expect(session.query('channels')).toMatchObject([{ channel: 'joints', frames: 3, gaps: 3 }]);
  });

  it('measures the rate, and lets it fall when frames stop', () => {
    const session = recordedSession().open();
    for (let count = 0; count < 60; count++) {
      session.wait(50);
      session.frame({});
    }
    expect(session.query('channels')[0].measuredHz).toBeCloseTo(20, 3);
    session.wait(5000);
    expect(session.query('channels')[0].measuredHz).toBe(0);
    expect(session.query('channels')[0].ageNs / MS).toBeCloseTo(5000, 0);
  });

  it('carries on when the world restarts with new channel ids, a new clock and another manifest', () => {
    const session = recordedSession().open();
    session.wait(9000);
    session.frame({ q: 1 }, { seq: 400 });
    session.hangUp();
    session.wait(3000);

    session.connection = 2;
    const manifest = smallManifest();
    manifest.observation_channels.unshift({ ...manifest.observation_channels[0], id: 'extra' });
    manifest.observation_channels[1].rate_hz = 20;
    session.open({
      manifest,
      session_id: 'sess_2',
      granted: { ...smallReady().granted, channels: [{ channel: 'joints', rate_hz: 20, channel_id: 7 }] },
    });
    session.frame({ q: 2 }, { channel_id: 7, ts_mono_ns: 5 });

    expect(session.query('frame', { channel: 'joints' })).toMatchObject({
      sessionId: 'sess_2',
      captureNs: session.timeNs,
    });
    expect(session.query('channels')).toMatchObject([{ frames: 2, gaps: 0 }]);
    const [{ values }] = session.query('signals', {
      signals: [{ channel: 'joints', path: '/q' }],
      spanNs: 10e9,
      columns: 500,
    }).signals;
    expect([...values]).toEqual([1, NaN, 2]);
    expect(session.query('manifest').changes).toMatchObject([
      { path: ['observation_channels', 'joints', 'rate_hz'], before: 10, after: 20 },
      { path: ['observation_channels', 'extra'], before: undefined },
    ]);
  });

  it('follows a tick that jumps back, and keeps plot time on the simulated clock', () => {
    const session = recordedSession().open({ mode: 'lockstep', tick: 0 });
    const plotNs = [0, 1, 2, 0].map((tick, advance) => {
      session.wait(60_000);
      session.frame({}, { tick, ts_mono_ns: 500 * MS + advance * 20 * MS });
      expect(session.query('moment').tick).toBe(tick);
      return session.query('moment').plotNs;
    });
    expect(plotNs.map((ns) => ns / MS)).toEqual([500, 520, 540, 560]);
  });
});

it('measures round trips, and how long the agent left the watchdog unfed', () => {
  const session = recordedSession().open();
  session.wait(100);
  session.call('ping', {}, { result: { origin_ns: 0, receive_ns: 5000 * MS, transmit_ns: 5002 * MS } }, 12);
  session.wait(600);
  session.say('agent', { id: 'w1', result: {} });
  session.wait(1400);
  const [first, second] = session.query('health', { seconds: 10 });
  expect(first.rttNs / MS).toBeCloseTo(10, 3);
  expect(first.offsetNs / MS).toBeCloseTo(4895, 3);
  expect(second.quietNs / MS).toBeCloseTo(1900, 3);
});

it('passes over what it cannot read', () => {
  const session = recordedSession().open();
  for (const text of ['{', '[]', 'null', `${'['.repeat(10_000)}${']'.repeat(10_000)}`])
    session.add({ kind: 'message', author: 'world', text });
  session.notify('action.status', { action_id: 7 });
  session.call('obs.subscribe', {}, { result: { granted: 'all' } });
  expect(session.query('moment').session).toMatchObject({
    state: 'ready',
    channels: [{ channel: 'joints' }],
  });
});
