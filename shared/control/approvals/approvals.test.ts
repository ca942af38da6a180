import fc from 'fast-check';
import { expect, test } from 'vitest';
import { smallManifest } from '#test/support/small-world.ts';
import { foreignSchemaCompiler } from '../../awp/validation.ts';
import { pointerKeys, valueAt } from '../../base/json.ts';
import { ApprovalGuard } from './approval-guard.ts';
import { deadlineOf, stalenessWarnings } from './deadline.ts';
import { envelopeChecks, joinVectors, paramRows } from './params.ts';
import { predicateRows, standingObjection, standingPredicate } from './standing.ts';

test('lists every param as it was written, with its unit', () => {
  expect(paramRows('{ "p_m": [1.0, -0], "__proto__": {"a/b": "x,]"}, "none": [ ], "p_m": 1e400 }')).toEqual([
    { path: '/p_m/0', text: '1.0', unit: 'm' },
    { path: '/p_m/1', text: '-0', unit: 'm' },
    { path: '/__proto__/a~1b', text: '"x,]"' },
    { path: '/none', text: '[ ]' },
    { path: '/p_m', text: '1e400', unit: 'm' },
  ]);
  expect(paramRows('{}')).toEqual([]);
  expect(paramRows('{"a": [1, 2, 3]}', 2).map(({ path }) => path)).toEqual(['/a/0', '/a/1']);
});

test('gives each value of any params its own path', () => {
  const leaves = (value) =>
    typeof value === 'object' && value !== null && Object.keys(value).length > 0
      ? Object.values(value).flatMap(leaves)
      : [value];
  const property = fc.property(fc.jsonValue(), (value) => {
    const rows = paramRows(JSON.stringify({ value }, null, 1));
    expect(rows).toHaveLength(leaves(value).length);
    for (const { path, text } of rows)
      expect(text).toBe(JSON.stringify(valueAt({ value }, pointerKeys(path))));
  });
  fc.assert(property, { seed: 6 });
});

test('places positions and speeds against the envelope, and does not guess across frames', () => {
  const envelope = {
    spatial: {
      frame: 'base',
      aabb_m: [
        [0, 0, 0],
        [1, 1, 1],
      ],
    },
    max_velocity_mps: 0.5,
  };
  const params = {
    from: { frame: 'tool', p_m: [0, 0, 0] },
    to: { frame: 'base', p_m: [0.5, 0.5, 1.25] },
    v_mps: [0.4, 0.4, 0],
  };
  expect(envelopeChecks(params, envelope)).toMatchObject([
    { path: '/from/p_m', verdict: 'unknown' },
    { verdict: 'outside', text: '0.25 m outside the envelope in z.' },
    { path: '/v_mps', verdict: 'outside' },
  ]);
});

test('builds a predicate that is no wider than was asked', () => {
  const params = { speed_mps: 1, p_m: [1, 2], label: 'a', ok: false };
  const check = foreignSchemaCompiler()(
    standingPredicate(params, { '/speed_mps': { min: 0, max: 1.5 }, '/label': 'any' }),
  );
  const covers = (change) => check({ ...params, ...change }).length === 0;
  expect([{}, { speed_mps: 1.5, label: 'b' }].map(covers)).toEqual([true, true]);
  expect(
    [
      { speed_mps: 2 },
      { speed_mps: '9' },
      { p_m: [1, 3] },
      { p_m: [1] },
      { ok: true },
      { ok: undefined },
      { force: 1 },
    ].filter(covers),
  ).toEqual([]);
});

function timing(facts) {
  const manifest = smallManifest();
  manifest.action_schemas[0].max_duration_ms = 10_000;
  manifest.safety_policy.max_basis_age_ms = 500;
  return { manifest, request: { type: 'wave', expires_at_ns: 65e9 }, facts, receivedAtMs: 1000 };
}

test.each([
  [{}, { cause: 'max-duration', leftMs: 8000, endsAtMs: 11_000 }],
  [{ submission: { deadline_ms: 3000 } }, { cause: 'action-deadline', leftMs: 1000 }],
  [
    { mode: 'lockstep', submission: { deadline_ms: 3000 } },
    { cause: 'approval-timeout', clock: 'simulated', leftMs: 60_000 },
  ],
])('counts down to the earliest deadline that binds: %j', (facts, deadline) => {
  expect(deadlineOf(timing(facts), 3000)).toMatchObject(deadline);
});

test('warns of the basis age, unless a tap shows that it does not apply', () => {
  const warnings = (facts) => stalenessWarnings(timing(facts), deadlineOf(timing(facts), 1000));
  expect(warnings({})[0]).toMatch(/^If the action has a basis.* 0.5 s/);
  expect(warnings({ submission: { basis_ts_mono_ns: 4.8e9 } })[0]).toMatch(/^An approval more than 0.3 s/);
  expect([warnings({ submission: {} }), warnings({ mode: 'lockstep' })]).toEqual([[], []]);
});

test('guards a card that has just arrived or moved, and against a held key', () => {
  const guard = new ApprovalGuard();
  guard.laidOut(
    [
      ['a', 0],
      ['b', 100],
    ],
    0,
  );
  guard.laidOut(
    [
      ['a', 0],
      ['new', 100],
      ['b', 200],
    ],
    5000,
  );
  expect(['a', 'new', 'b', 'unseen'].map((key) => guard.allows(key, 5100))).toEqual([
    true,
    false,
    false,
    false,
  ]);
  expect([guard.allows('b', 5700), guard.allows('b', 5700, true)]).toEqual([true, false]);
});

test('joins a short list of numbers into one row, and no other list', () => {
  const params = { p_m: [1, -2.5], mixed: [1, 'a'], nested: [1, [2]], long: Array(9).fill(0), n: 3 };
  const rows = joinVectors(paramRows(JSON.stringify(params)));
  expect(rows[0]).toEqual({ path: '/p_m', text: '[1, -2.5]', unit: 'm' });
  expect(rows.slice(1).map(({ path, text }) => `${path} ${text}`)).toEqual([
    '/mixed/0 1',
    '/mixed/1 "a"',
    '/nested/0 1',
    '/nested/1 [2]',
    ...params.long.map((_, index) => `/long/${index} 0`),
    '/n 3',
  ]);
});

test('says in rows what a standing approval covers', () => {
  const latitude = { '/p_m/1': { min: -1, max: 2 }, '/note': 'any' };
  expect(predicateRows(standingPredicate({ p_m: [3, 0], note: 'a' }, latitude))).toEqual([
    { path: '/p_m/0', text: '3', unit: 'm' },
    { path: '/p_m/1', text: 'between -1 and 2', unit: 'm' },
    { path: '/note', text: 'anything' },
  ]);
});

test.each([
  [{ '/times': { min: 5, max: 1 } }, 60_000, 'back to front'],
  [{ '/times': { min: NaN, max: 1 } }, 60_000, 'a number at each end'],
  [{}, 365 * 86_400_000, '100 days at most'],
])('says why a standing approval cannot be given: %#', (latitude, durationMs, words) => {
  expect(standingObjection({ latitude, durationMs })).toContain(words);
});
