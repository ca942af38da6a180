import fc from 'fast-check';
import { Quaternion } from 'three/src/math/Quaternion.js';
import { expect, test } from 'vitest';
import { chainTo, jogRates } from './jogging.ts';
import { linkPoses } from './kinematics.ts';

const [X, Y, Z] = [0, 1, 2].map((at) => [0, 0, 0].with(at, 1));
/** Six joints, upright when all are at zero. */
const joints = [
  [Z, 0.1],
  [Y, 0.1],
  [Y, 0.4],
  [Z, 0.2],
  [Y, 0.2],
  [X, 0.1],
].map(([axis, z], at) => ({
  name: `j${at}`,
  type: 'revolute',
  parent: `l${at}`,
  child: `l${at + 1}`,
  origin: { p_m: [0, 0, z], q: [0, 0, 0, 1] },
  axis,
  limits: [-2, 2],
}));
const model = { root: 'l0', joints };
const BENT = [0.2, 0.5, 1.2, 0.3, 0.8, 0.1];

function ratesAt(positions, twist, maxRate = 10) {
  const states = new Map(positions.map((position, at) => [`j${at}`, { position, maxRate }]));
  return [...jogRates(chainTo(model, 'l6'), states, twist).values()];
}

/** By forward kinematics alone. */
function velocityAt(positions, rates) {
  const [before, after] = [0, 1e-6].map((s) =>
    linkPoses(model, new Map(positions.map((position, at) => [`j${at}`, position + s * rates[at]]))).get(
      'l6',
    ),
  );
  const [from, to] = [before, after].map((pose) => new Quaternion().setFromRotationMatrix(pose));
  const turned = to.multiply(from.invert()).toArray().slice(0, 3);
  return [
    ...[12, 13, 14].map((at) => (after.elements[at] - before.elements[at]) * 1e6),
    ...turned.map((it) => it * 2e6),
  ];
}

test.each([0, 1, 2, 3, 4, 5])('moves the link along or about axis %i, and no other', (axis) => {
  const twist = Array(6).fill(0).with(axis, 0.1);
  const velocity = velocityAt(BENT, ratesAt(BENT, twist));
  expect(Math.hypot(...velocity.map((value, at) => value - twist[at]))).toBeLessThan(0.01);
});

test('slows as the arm straightens', () => {
  const speeds = [1.2, 0.3, 0.1, 0.01].map((bend) => {
    const positions = [0, -bend / 2, bend, 0, -bend / 2, 0];
    return velocityAt(positions, ratesAt(positions, [0, 0, 0.1, 0, 0, 0]))[2];
  });
  expect(speeds).toEqual(speeds.toSorted((a, b) => b - a));
  expect([speeds[0] > 0.09, speeds[2] < 0.02]).toEqual([true, true]);
});

test('takes no joint past its limit or its rate', () => {
  const six = (most) =>
    fc.array(fc.double({ min: -most, max: most, noNaN: true }), { minLength: 6, maxLength: 6 });
  const property = fc.property(six(2), six(1), (positions, twist) =>
    ratesAt(positions, twist, 0.5).every(
      (rate, at) => Math.abs(rate) < 0.5001 && Math.abs(positions[at] + rate * 0.1) <= 2,
    ),
  );
  fc.assert(property, { seed: 3 });
});

test('moves nothing while a joint is not measured', () => {
  expect(ratesAt(BENT.slice(0, 5), [0.1, 0, 0, 0, 0, 0])).toEqual(Array(6).fill(0));
});
