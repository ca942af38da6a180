import { describe, expect, it } from 'vitest';
import { readWhole } from '#test/support/files.ts';
import { asLog, chained, smallAudit } from '#test/support/logs.ts';
import { perform } from '#test/support/random-session.ts';
import { MS, recordedSession } from '#test/support/recorded-session.ts';

const live = (...whats) =>
  perform(
    recordedSession(),
    whats.map((what) => ({ what, waitMs: 100 })),
  );
const submit = (session, more) =>
  session.call('action.submit', { action_id: 'b', type: 'wave', params: {}, ...more });

describe('the basis of an action', () => {
  const basisOf = (source, submittedNs) => source.query('basis', { submittedNs });

  it('is the frame that it cites, though a newer one had come', () => {
    const session = live();
    const citedNs = session.frame({ q: 1 }, { ts_mono_ns: 7 });
    session.wait(30);
    session.frame({ q: 2 });
    const [frame] = basisOf(session, submit(session, { basis_ts_mono_ns: 7 })).frames;
    expect(frame).toMatchObject({
      timeNs: citedNs,
      standing: 'declared',
      ageNs: expect.closeTo(30 * MS, -2),
    });
  });

  it('is otherwise the newest that was delivered, and says when the cited one is missing', () => {
    const session = live('frame');
    const deliveredNs = session.frame({ q: 1 });
    const frame = { channel_id: 1, seq: 3, ts_mono_ns: session.timeNs, flags: 1, payload: new Uint8Array() };
    session.add({ kind: 'frame', author: 'world', binding: 'inline', frame, undelivered: true });
    expect(basisOf(session, submit(session, { basis_ts_mono_ns: 1 }))).toMatchObject({
      isDeclaredMissing: true,
      frames: [{ timeNs: deliveredNs, standing: 'delivered' }],
    });
  });

  it('was only produced, where a world’s log is all there is', async () => {
    const records = smallAudit();
    delete records[5].body.params.basis_ts_mono_ns;
    const log = await readWhole(asLog(chained(records)));
    const { frames } = basisOf(log, log.query('actions', { limit: 1 }).actions[0].submittedNs);
    expect(frames).toMatchObject([{ seq: 2, standing: 'produced', ageNs: expect.closeTo(50 * MS, -5) }]);
  });
});

describe('stepping', () => {
  function walk(session, by, direction) {
    const places = [];
    let place = { timeNs: direction > 0 ? -1 : Infinity };
    while (
      (place = session.query('step', { by, direction, fromNs: Math.min(place.timeNs, session.timeNs + 1) }))
    )
      places.push(place);
    return places;
  }

  it.each([
    ['record', 13],
    ['action', 1],
    [{ channel: 'joints' }, 3],
  ])('by %j visits each once, the same in both directions', (by, count) => {
    const session = live('frame', 'submit', 'frame', 'ping', 'complete', 'frame');
    expect(walk(session, by, 1)).toHaveLength(count);
    expect(walk(session, by, -1).reverse()).toEqual(walk(session, by, 1));
  });

  it('by tick lands on each tick’s last frame, also after a reset takes the tick back', () => {
    const session = recordedSession().open({ mode: 'lockstep' });
    const times = [0, 1, 2, 0].map((tick, step) => {
      session.frame({}, { tick, ts_mono_ns: step * MS });
      return session.frame({}, { tick, ts_mono_ns: step * MS, channel_id: 2 });
    });
    expect(walk(session, 'tick', 1).map(({ timeNs }) => timeNs)).toEqual(times);
    expect(session.query('places', { text: 'tick 0' }).places.map(({ timeNs }) => timeNs)).toEqual([
      times[0],
      times[3],
    ]);
  });
});

it.each(['e-stop', 'E_STOP', 'estop', 'e stop'])('finds an e-stop by “%s”', (text) => {
  expect(live('frame', 'e-stop').query('places', { text }).places).toMatchObject([
    { label: 'e_stop_engaged' },
  ]);
});

it('fills the lanes with frames, gaps, lifecycles, events and control', () => {
  const session = live('frame', 'submit', 'gap', 'fail', 'e-stop');
  const lanes = session.query('lanes', { fromNs: 0, toNs: 600 * MS, columns: 6 });
  expect(lanes.channels).toEqual([
    { channel: 'joints', frames: Float32Array.of(0, 1, 0, 1, 0, 0), gaps: Float32Array.of(0, 0, 0, 2, 0, 0) },
  ]);
  expect(lanes.actions[0].steps.map(({ state }) => state)).toEqual([
    'submitted',
    'accepted',
    'executing',
    'failed',
  ]);
  expect(lanes).toMatchObject({
    events: [{ event: 'e_stop_engaged' }],
    control: [{ embodiments: ['arm_01'], toNs: Infinity }],
  });
});

it('keeps a failure in view among more actions than there are columns', () => {
  const session = live(
    ...Array(30).fill(['submit', 'complete']).flat(),
    'submit',
    'fail',
    'submit',
    'complete',
  );
  const { actions } = session.query('lanes', { fromNs: 0, toNs: session.timeNs, columns: 2 });
  expect(actions.map(({ steps }) => steps.at(-1).state)).toEqual(['completed', 'failed']);
});

it('names the first failure, and finds actions by any of their words', () => {
  const session = live('submit', 'complete', 'submit', 'fail', 'e-stop');
  expect(session.query('extent', { withFailure: true }).firstFailure).toMatchObject({
    action: { id: 'a2' },
    label: 'wave failed (world_error)',
  });
  expect(session.query('places', { text: 'WAVE world_error' }).places).toMatchObject([
    { action: { id: 'a2' } },
  ]);
});

it('gives a first e-stop the action that was under way, and none that had ended', () => {
  const failureOf = (...whats) => live(...whats).query('extent', { withFailure: true }).firstFailure;
  expect(failureOf('submit', 'e-stop')).toMatchObject({ label: 'e_stop_engaged', action: { id: 'a1' } });
  expect(failureOf('submit', 'complete', 'e-stop').action).toBeUndefined();
});

it('finds every match, and an action that is still open behind hundreds that have ended', () => {
  const session = recordedSession().open();
  const submit = (action_id, reply) =>
    session.call('action.submit', { action_id, type: 'wave', params: {} }, reply);
  submit('open');
  for (let count = 0; count < 250; count++)
    submit(`a${count}`, { error: { code: 3002, message: 'AWP_BUSY' } });
  expect(session.query('places', { text: 'wave rejected' }).places).toHaveLength(250);
  expect(session.query('actions', { limit: 20, onlyOpen: true })).toMatchObject({
    total: 1,
    actions: [{ submit: { action_id: 'open' } }],
  });
});
