import { expect, test } from 'vitest';
import { fileCommand } from '#test/support/file-commands.ts';
import { MS, recordedSession } from '#test/support/recorded-session.ts';
import { servoManifest, servoReady } from '#test/support/servo-world.ts';

const rise = (ms) => Math.min(1, ms / 500);

/** One servo action of a second, in streaming. Each curve is a function of the milliseconds since it began. */
async function servoRun({ id, sent = () => 1, measured = rise, params = {}, periodMs = 20 }) {
  const session = recordedSession().open({ manifest: servoManifest(), ...servoReady({ session_id: id }) });
  const status = (state, status_seq, more = {}) => ({
    action_id: 'a',
    state,
    status_seq,
    ts_mono_ns: session.timeNs,
    ...more,
  });
  session.call('action.submit', { action_id: 'a', type: 'servo', params }, { result: status('accepted', 1) });
  session.notify('action.status', status('executing', 2));
  for (let [ms, seq] = [0, 1]; ms < 1000; ms += periodMs, seq++) {
    const payload = Buffer.from(JSON.stringify({ v: sent(ms) }));
    const frame = { channel_id: 2, seq, ts_mono_ns: session.timeNs, flags: 1, payload };
    if (sent(ms) !== undefined) session.add({ kind: 'frame', author: 'agent', binding: 'stream', frame });
    session.frame({ q: [measured(ms), 0] });
    session.wait(periodMs);
  }
  session.notify('action.status', status('cancelled', 3, { reason: 'cancelled_by_agent' }));
  await session.close();
  return session.place.file;
}

async function diff(a, b, ...flags) {
  const files = await Promise.all([servoRun({ id: 'a', ...a }), servoRun({ id: 'b', ...b })]);
  const { code, json, stderr } = await fileCommand('diff', ...files, '--json', ...flags);
  return { code, stderr, first: json?.first_divergence, notes: json?.notes };
}

const noise = (size, salt) => (ms) => size * Math.sin(ms * ms * salt);

test('finds an overshoot in what was measured, although the setpoints are equal', async () => {
  const overshoot = (ms) => rise(ms) + (ms >= 600 && ms < 700 ? 0.9 : 0);
  const { code, first } = await diff({}, { measured: overshoot });
  expect(code).toBe(1);
  expect(first).toMatchObject({
    kind: 'signal',
    channel: 'joints',
    row: 0,
    detail: 'joints.q[0] is 1 in A and 1.9 in B, 600 ms in',
  });
  expect((await diff({}, { measured: overshoot }, '--tolerance', '0.9')).code).toBe(0);
  expect((await diff({}, { measured: overshoot }, '--ignore-channel', 'joints')).code).toBe(0);
});

test('blames the setpoints before what came of them', async () => {
  const { first } = await diff({}, { sent: () => 1.9, measured: (ms) => 1.9 * rise(ms) });
  expect(first).toMatchObject({ kind: 'setpoint', channel: 'drive', gap: expect.closeTo(0.9) });
  expect((await diff({}, { sent: () => undefined })).first.detail).toBe('only A sent setpoints on drive');
});

test('takes no delay, rate or noise for a difference, but does take shaking', async () => {
  const calm = { measured: (ms) => rise(ms) + noise(0.01, 3)(ms) };
  const late = { measured: (ms) => rise(Math.max(0, ms - 60)) + noise(0.01, 7)(ms), periodMs: 13 };
  expect((await diff(calm, late)).code).toBe(0);
  expect((await diff(calm, late, '--tolerance', '0')).code).toBe(0);
  expect((await diff({ measured: noise(1e-3, 3) }, { measured: noise(1e-3, 7) })).code).toBe(0);
  expect((await diff(calm, { measured: (ms) => rise(ms) + noise(0.5, 7)(ms) })).code).toBe(1);
});

test('a tolerance shows what the default lets pass', async () => {
  const higher = { measured: (ms) => 1.08 * rise(ms) };
  expect((await diff({}, higher)).code).toBe(0);
  expect((await diff({}, higher, '--tolerance', '0.01')).first.kind).toBe('signal');
});

test('passes over the fifth decimal of streaming params, unless it is told not to', async () => {
  const [a, b] = [{ params: { x: 0.1 } }, { params: { x: 0.10003 } }];
  expect((await diff(a, b)).code).toBe(0);
  const exact = await diff(a, b, '--tolerance', '0');
  expect(exact.first).toMatchObject({ kind: 'params', detail: 'params.x is 0.1 in A and 0.10003 in B' });
  expect(exact.notes.at(-1)).toMatch(/by at most 0.00003/);
  expect((await diff(a, { params: { x: '0.1' } }, '--tolerance', '1')).code).toBe(1);
});

test('compares an expression, and refuses a wrong one or a wrong tolerance', async () => {
  const flags = ['--ignore-channel', 'joints', '--signal'];
  const doubled = { measured: (ms) => 2 * rise(ms) };
  expect((await diff({}, doubled, ...flags, 'norm(joints.q)')).first.detail).toMatch(
    /^norm\(joints.q\) is 1 in A and 2 in B/,
  );
  expect(await diff({}, {}, ...flags, 'joints.p')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('“p”'),
  });
  expect((await diff({}, {}, '--tolerance=-1')).code).toBe(2);
});

test('holds lockstep frames to their exact values by default, and names the number', async () => {
  const files = await Promise.all(
    [0.1, 0.10003].map(async (q) => {
      const session = recordedSession().open({ mode: 'lockstep', session_id: `s${q}`, tick: 0 });
      for (const tick of [0, 1]) session.frame({ q: [tick * q] }, { tick, ts_mono_ns: tick * MS });
      await session.close();
      return session.place.file;
    }),
  );
  const exact = await fileCommand('diff', ...files);
  expect(exact).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('at tick 1 q.0 is 0.1 in A and 0.10003 in B'),
  });
  expect((await fileCommand('diff', ...files, '--tolerance', '3e-5')).code).toBe(0);
});

test('says of a basis that newer frames had already arrived', () => {
  const session = recordedSession().open();
  const stamps = [0, 1, 2].map(() => session.wait(10));
  for (const ts_mono_ns of stamps) session.frame({}, { ts_mono_ns });
  const [old, fresh] = [stamps[0], stamps[2]].map((basis_ts_mono_ns, at) => {
    const submittedNs = session.call('action.submit', {
      action_id: `a${at}`,
      type: 'wave',
      params: {},
      basis_ts_mono_ns,
    });
    return session.query('basis', { submittedNs }).frames[0].newerByNs;
  });
  expect([old, fresh]).toEqual([20 * MS, undefined]);
});
