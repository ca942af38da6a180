import { Euler, Quaternion } from 'three';
import { describe, expect, test } from 'vitest';
import { memoryFeed, samplesOf } from '#test/support/feeds.ts';
import { Evaluator } from './evaluator.ts';
import { finish } from './feed.ts';

const arm = () =>
  memoryFeed(
    [
      ['joints', 0, { q_rad: [0, 3], mode: 'idle', ok: true, 'a.b': 1 }],
      ['servo', 0.5, { q_target_rad: [1, 1] }],
      ['joints', 1, { q_rad: [3, 4], mode: 'move', ok: true }],
      ['/arm/pose', 1.5, { position: { x: 1, y: 2, z: 2 } }],
      ['joints', 2, { q_rad: [-6, 8], mode: 'move', ok: false, rare: 7 }],
      ['awp.load', 2.5, { mass_kg: 2 }],
      ['joints', 4, { q_rad: [0, null], mode: 'done', ok: true }],
    ],
    { joints: { properties: { q_rad: { names: ['shoulder', 'elbow'] } } }, silent: {} },
  );
const valueOf = (text, range?) => finish(new Evaluator(arm()).value(text, range));

test.each([
  ['joints.q_rad[1]', [3, 4, 8, null]],
  ['joints.q_rad.elbow', [3, 4, 8, null]],
  ['joints.q_rad[-2]', [0, 3, -6, 0]],
  ['joints["a.b"]', [1, null, null, null]],
  ['joints.rare', [null, null, 7, null]],
  ['joints.rare ?? 0', [0, 0, 7, 0]],
  ['norm(joints.q_rad)', [3, 5, 10, null]],
  ['norm(channel("/arm/pose").position)', [3]],
  ['awp.load.mass_kg * 2 ** 3', [16]],
  ['servo.q_target_rad - joints.q_rad', [[1, -2]]],
  ['(joints.q_rad - servo.q_target_rad).shoulder', [null, 2, -7, -1]],
  [
    '[joints.q_rad[0], 2] * -1',
    [
      [-0, -2],
      [-3, -2],
      [6, -2],
      [-0, -2],
    ],
  ],
  ['1 / joints.q_rad[0]', [null, 1 / 3, -1 / 6, null]],
  ['joints.q_rad[1] >= 4 && !joints.ok', [false, false, true, false]],
  ['joints.q_rad[1] <= 3 || joints.mode == "move"', [true, true, true, null]],
  ['joints.mode != "move" ? joints.mode : null', ['idle', null, null, 'done']],
  ['max(joints.q_rad[0], 1)', [1, 3, 1, 1]],
  ['dot(joints.q_rad, [1, 2])', [6, 11, 10, null]],
  ['rate(joints.q_rad[0])', [null, 3, -9, 3]],
  ['held(joints.mode != "idle", 1)', [false, false, true, true]],
  ['age(joints)', [null, 1, 1, 2]],
  ['joints.ok ? age(servo) : 0', [null, 0.5, 0, 3.5]],
  ['joints.q_rad[0] - min(joints.q_rad[0])', [6, 9, 0, 6]],
])('%s, sample by sample', (text, expected) => {
  expect(samplesOf(arm(), text)).toEqual(expected);
});

test.each([
  ['first(joints.q_rad)', [0, 3]],
  ['last(joints.q_rad[1])', 8],
  ['last(joints.mode)', 'done'],
  ['max(abs(joints.q_rad))', [6, 8]],
  ['max(max(abs(joints.q_rad)))', 8],
  ['mean(joints.q_rad[1])', 5],
  ['sum(joints.q_rad[0])', -3],
  ['rms(joints.q_rad[0])', Math.sqrt(45 / 4)],
  ['p95(joints.q_rad[1])', 7.6],
  ['count(joints.q_rad[1])', 3],
  ['count(joints.mode == "move")', 2],
  ['mean(joints.ok)', 0.75],
  ['any(!joints.ok) && !all(joints.ok)', true],
  ['first(joints.mode == "move" ? time(joints) : null)', 1],
  ['all(joints.rare > 100 && null)', false],
])('%s, over the run', (text, expected) => {
  expect(valueOf(text).value).toEqual(typeof expected === 'number' ? expect.closeTo(expected, 12) : expected);
});

test('a range with no value gives a missing one, never a zero or a pass', () => {
  const range = { fromNs: 3e9, toNs: 5e9 };
  for (const text of ['sum(joints.q_rad[1])', 'all(joints.rare > 0)', 'all(all(joints.q_rad < 9))'])
    expect(valueOf(text, range).value).toBeNull();
});

test('a result names the moment that decided it', () => {
  expect(valueOf('max(abs(joints.q_rad[0])) * 2').momentNs).toBe(2e9);
  expect(valueOf('first(joints.ok) && all(joints.mode != "move")').momentNs).toBe(1e9);
});

test('a rate follows its own channel, however fast the samples are', () => {
  const frames = Array.from({ length: 9 }, (_, at) => [
    ['fast', at, { x: 0 }],
    ...(at % 4 ? [] : [['slow', at, { y: 2 * at }]]),
  ]);
  expect(samplesOf(memoryFeed(frames.flat()), 'fast.x + rate(slow.y)')).toEqual([
    null,
    null,
    null,
    null,
    2,
    2,
    2,
    2,
    2,
  ]);
});

test('smooth has the step response of a first-order filter, at any spacing', () => {
  const times = [0, 0.1, 0.15, 0.5, 2];
  const feed = memoryFeed(times.map((seconds) => ['a', seconds, { x: Number(seconds > 0) }]));
  expect(samplesOf(feed, 'smooth(a.x, 0.5)')).toEqual(
    times.map((t) => expect.closeTo(1 - Math.exp(-t / 0.5), 12)),
  );
});

test('a quaternion has the angles that three.js put in it, in each of its spellings', () => {
  const angles = [0.3, -1.1, 2.9];
  const { w, x, y, z } = new Quaternion().setFromEuler(new Euler(...angles, 'ZYX'));
  const feed = memoryFeed([
    ['a', 0, { q: [2 * x, 2 * y, 2 * z, 2 * w], ros: { w, x, y, z }, q_wxyz: [w, x, y, z] }],
  ]);
  for (const q of ['a.q', 'a.ros', 'a.q_wxyz'])
    expect(samplesOf(feed, `[roll(${q}), pitch(${q}), yaw(${q})]`)).toEqual([
      angles.map((each) => expect.closeTo(each, 12)),
    ]);
});

test('an array that changes its length makes a gap', () => {
  const feed = memoryFeed([
    ['a', 0, { v: [3, 4] }],
    ['a', 1, { v: [3, 4, 12] }],
  ]);
  expect(samplesOf(feed, 'norm(a.v)')).toEqual([5, null]);
});

test.each([
  ['servo.q_target_rad - joints.q_rad', 'rad'],
  ['rate(rate(joints.q_rad))', 'rad/s²'],
  ['deg(rate(joints.q_rad))', '°/s'],
  ['max(norm(joints.q_rad)) + 1', 'rad'],
  ['joints.q_rad * 1000', undefined],
  ['joints.q_rad[0] + awp.load.mass_kg', undefined],
])('the unit of %s is %s', (text, unit) => {
  expect(new Evaluator(arm()).describe(text).unit).toBe(unit);
});

test('expressions that are described first share one reading of the frames', () => {
  const feed = memoryFeed(Array.from({ length: 3000 }, (_, at) => ['a', at, { x: at, y: 1 }]));
  const evaluator = new Evaluator(feed);
  const texts = ['max(a.x)', 'sum(a.y) + min(a.x)'];
  for (const text of texts) evaluator.describe(text);
  expect(texts.map((text) => finish(evaluator.value(text)).value)).toEqual([2999, 3000]);
  expect(feed.reads).toBeLessThan(3010);
});

describe('a mistake is named with its place', () => {
  function mistakeIn(text, wanted?) {
    try {
      new Evaluator(arm()).describe(text, wanted);
    } catch ({ problem, place }) {
      return [text.slice(...place), [problem.title, problem.advice].filter(Boolean).join('. ')];
    }
    return undefined;
  }

  test.each([
    ['jionts.q_rad', 'jionts', /no channel.*Did you mean “joints”/],
    ['1 + joints.q', 'q', /“joints” has no “q”. Did you mean “q_rad”/],
    ['joints.q_rad[2]', '2', /numbered from 0 to 1/],
    ['silent.x', 'silent.x', /has no frames/],
    ['joints', 'joints', /several values.*q_rad, mode/],
    ['nrom(joints.q_rad)', 'nrom', /Did you mean “norm”/],
    ['smooth(joints.q_rad)', 'smooth(joints.q_rad)', /smooth\(x, seconds\)/],
    ['smooth(joints.q_rad, joints.rare)', 'joints.rare', /fixed number/],
    ['joints.q_rad + [1, 2, 3]', '[1, 2, 3]', /3 elements/],
    ['yaw(joints.q_rad)', 'joints.q_rad', /quaternion/],
    ['joints.mode + 1', 'joints.mode', /is text/],
    ['joints.rare == null', 'null', /with \?\?/],
    ['joints.mode == 1', '1', /where text is needed/],
    ['0 < joints.rare < 1', '0 < joints.rare', /with &&/],
    ['joints.ok and joints.ok', 'and', /Write &&/],
    ['not joints.ok', 'joints', /Write !/],
    ['joints.rare ^ 2', 'joints.rare ^ 2', /Write \*\*/],
    ['joints.rare = 2', 'joints.rare = 2', /Write ==/],
    ['abs(joints.rare', '', /not finished/],
    ['joints.mode == "mo', '"mo', /quote/],
    ['1'.repeat(1001), '1', /at most 1,000 characters/],
  ])('%s', (text, part, message) => {
    expect(mistakeIn(text)).toEqual([part, expect.stringMatching(message)]);
  });

  test('of the wrong kind', () => {
    expect(mistakeIn('joints.ok', { over: 'range' })[1]).toMatch(/last\(…\), any/);
    expect(mistakeIn('max(joints.rare)', { over: 'samples' })[1]).toMatch(/one value/);
    expect(mistakeIn('joints.rare', { type: 'condition' })[1]).toMatch(/Compare it/);
  });

  test.each([
    'joints.constructor.constructor("process.exit()")()',
    'joints.__proto__',
    'joints.mode.length',
    'import("node:fs")',
    '`${joints.mode}`',
    '(() => 1)()',
    'new Date()',
    'toString(1)',
    'joints[joints.mode]',
    'this',
    '1, 2',
    '('.repeat(999),
  ])('%s is no expression', (text) => {
    expect(mistakeIn(text)).toBeDefined();
  });

  test('too much work is refused before any is done', () => {
    const feed = memoryFeed([['a', 0, { v: Array(1000).fill(1), long: Array(1025).fill(1) }]]);
    expect(() => new Evaluator(feed).describe('sin(cos(sin(cos(a.v))))')).toThrow('4,096 operations');
    expect(() => new Evaluator(feed).describe('a.long')).toThrow('at most 1024 elements');
  });
});
