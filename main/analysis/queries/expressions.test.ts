import { expect, it } from 'vitest';
import { MS, recordedSession } from '#test/support/recorded-session.ts';
import { smallManifest, smallReady } from '#test/support/small-world.ts';

/** `joints` is measured, and `servo` is commanded. */
function arm() {
  const manifest = { ...smallManifest(), capabilities: { command_channels: true } };
  manifest.observation_channels[0].schema = {
    properties: { q_rad: { names: ['hip', 'knee'] }, each: { names: ['hip', 'knee'] } },
  };
  manifest.command_channels = [
    { id: 'servo', modality: 'servo/json', rate_hz: 10, loss_class: 'latest-wins', schema: {} },
  ];
  const { granted } = smallReady();
  granted.channels.push({ channel: 'servo', rate_hz: 10, channel_id: 2 });
  const session = recordedSession().open({ manifest, granted });
  return Object.assign(session, { command: (payload) => session.frame(payload, { channel_id: 2 }) });
}

const plot = (session, expression, args = {}, atNs = undefined) =>
  session.query('signals', { signals: [{ expression, ...args }], columns: 400, ...args }, atNs).signals[0];

it('plots an expression up to its newest sample while the other channel is silent, and nothing after the cursor', () => {
  const session = arm();
  session.command({ q_target_rad: [10, 20] });
  const times = [1, 2, 3].map((q) => (session.wait(100), session.frame({ q_rad: [q, 2 * q] })));
  const text = 'joints.q_rad - servo.q_target_rad';
  expect([...plot(session, text, { element: 1 }).values]).toEqual([-18, -16, -14]);
  expect(plot(session, text, {}, times[1])).toMatchObject({
    values: Float64Array.of(-9, -8),
    newestValue: -8,
  });
  expect(plot(session, `(${text}).hip > -8.5`).states.map(({ label }) => label)).toEqual(['false', 'true']);
});

it('keeps a one-sample spike of a long derived line, whole and zoomed in', () => {
  const session = arm();
  const times = Array.from(
    { length: 20_000 },
    (_, at) => (session.wait(1), session.frame({ x: at + (at >= 12_345 ? 50 : 0) })),
  );
  const peakOf = ({ values }) => Math.max(...values.filter(Number.isFinite));
  expect(peakOf(plot(session, 'rate(joints.x)'))).toBeCloseTo(51_000, 0);
  expect(peakOf(plot(session, 'rate(joints.x)', { spanNs: 50 * MS }, times[12_350]))).toBeCloseTo(51_000, 0);
  expect(peakOf(plot(session, 'rate(joints.x)', { spanNs: 50 * MS }, times[12_344]))).toBeCloseTo(1000, 0);
});

it('takes an aggregate again as the source grows, and finds a name once it has come', () => {
  const session = arm();
  const text = 'joints.x - mean(joints.x)';
  expect(plot(session, text).mistake).toMatchObject({ title: '“joints” has no frames', isAbsent: true });
  for (const x of [1, 3]) {
    session.wait(100);
    session.frame({ x });
  }
  expect([...plot(session, text).values]).toEqual([-1, 1]);
  session.wait(100);
  session.frame({ x: 8 });
  expect([...plot(session, text).values]).toEqual([-3, -1, 4]);
});

it('draws one value against another, with its extremes however many samples there are', () => {
  const session = arm();
  const times = Array.from(
    { length: 9000 },
    (_, at) => (session.wait(1), session.frame({ p: [at, at === 4321 ? 99 : 0] })),
  );
  const args = { x: { channel: 'joints', path: '/p/0' }, lines: [{ expression: '-joints.p', element: 1 }] };
  const [whole] = session.query('pairs', { ...args, looksAhead: true }, times[10]).curves;
  expect(whole.points.length).toBeLessThan(9000);
  expect(whole.points[whole.points.indexOf(-99) - 1]).toBe(4321);
  expect(whole.cursor).toEqual([10, 0]);
  const [recent] = session.query('pairs', { ...args, spanNs: 1.5 * MS }, times[4322]).curves;
  expect([...recent.points]).toEqual([4321, -99, 4322, 0]);
});

it('finds where a watch holds, and the times before and after a moment', () => {
  const session = arm();
  const times = [0, 2, 2, 0, 0, 2, 0, 2].map((q) => (session.wait(100), session.frame({ q_rad: [0, q] })));
  const view = { fromNs: 0, toNs: 1e9, columns: 100 };
  expect(session.query('watch', { expression: 'joints.q_rad > 1', view, aroundNs: times[5] })).toMatchObject({
    count: 3,
    begun: 2,
    previousNs: times[1],
    nextNs: times[7],
    spans: [
      { fromNs: times[1], toNs: times[3] },
      { fromNs: times[5], toNs: times[6] },
      { fromNs: times[7], toNs: Infinity },
    ],
  });
  const coarse = session.query('watch', { expression: 'joints.q_rad > 1', view: { ...view, columns: 1 } });
  expect(coarse.spans).toEqual([{ fromNs: times[1], toNs: Infinity }]);
});

it('completes channels, keys, named elements and functions', () => {
  const session = arm();
  session.frame({ q_rad: [1, 2], 'a b': { c: true } });
  const completed = (text) =>
    session
      .query('expression', { text, caret: text.length })
      .completions.map(({ from, insert }) => text.slice(0, from) + insert);
  expect(completed('1 + jo')).toEqual(['1 + joints']);
  expect(completed('norm(joints.')).toEqual(['norm(joints.q_rad', 'norm(joints["a b"]']);
  expect(completed('joints["a b"].')).toEqual(['joints["a b"].c']);
  expect(completed('joints.q_rad.kn')).toEqual(['joints.q_rad.knee']);
  expect(completed('channel("se')).toEqual(['servo']);
  expect(completed('smo')).toEqual(['smooth(']);
  expect(completed('joints.mode == "jo')).toEqual([]);
});

it('takes an element’s name anywhere in a path, and offers it in place of its index, and nothing of stamps', () => {
  const session = arm();
  session.frame({ header: { stamp: { sec: 1 } }, each: [{ effort: 1 }, { effort: 2 }] });
  const inspect = (text) => session.query('expression', { text, caret: text.length });
  expect([...plot(session, 'joints.each.knee.effort').values]).toEqual([2]);
  expect(inspect('joints.each.knee.').completions).toMatchObject([{ label: 'effort' }]);
  expect(inspect('joints.each.knee.efort').mistake.title).toBe('“knee” has no “efort”');
  expect(inspect('joints.each.kne.effort').mistake.advice).toContain('knee');
  const plotted = [{ channel: 'joints', path: '/each/1/effort' }];
  expect(session.query('derivations', { plotted })).toMatchObject([{ subject: 'joints.each.knee.effort' }]);
});

it('offers the usual derived lines, each of which is sound', () => {
  const session = arm();
  session.command({ q_target_rad: [1, 2] });
  session.frame({ q_rad: [1, 2], other_rad: [0, 0], pose: { q: [1, 0, 0, 0] } });
  const offered = session.query('derivations', { plotted: [{ channel: 'joints', path: '/other_rad/1' }] });
  expect(offered.flatMap(({ expressions }) => expressions)).toEqual([
    'servo.q_target_rad - joints.q_rad',
    'norm(joints.other_rad)',
    'norm(joints.q_rad)',
    'rate(joints.other_rad)',
    'rate(joints.q_rad)',
    'deg(roll(joints.pose.q))',
    'deg(pitch(joints.pose.q))',
    'deg(yaw(joints.pose.q))',
  ]);
  for (const text of offered.flatMap(({ expressions }) => expressions))
    expect(session.query('expression', { text }).mistake).toBeUndefined();
});
