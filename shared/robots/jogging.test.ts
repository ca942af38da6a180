import fc from 'fast-check';
import { Quaternion } from 'three/src/math/Quaternion.js';
import { expect, test } from 'vitest';
import { chainTo, jog } from './jogging.ts';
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

function jogAt(positions, twist, maxRate = 10) {
  const states = new Map(positions.map((position, at) => [`j${at}`, { position, maxRate }]));
  return jog(chainTo(model, 'l6'), states, twist);
}
const ratesAt = (...given) => [...jogAt(...given).rates.values()];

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
  const speeds = [1.2, 0.5, 0.3, 0.1].map((bend) => {
    const positions = [0, -bend / 2, bend, 0, -bend / 2, 0];
    return velocityAt(positions, ratesAt(positions, [0, 0, 0.1, 0, 0, 0]))[2];
  });
  expect(speeds).toEqual(speeds.toSorted((a, b) => b - a));
  expect([speeds[0] > 0.09, speeds[3] < 0.02]).toEqual([true, true]);
});

test('stops short of a straight arm, and comes back from there with the elbow on the same side', () => {
  let positions = [0, -0.3, 0.6, 0, 0.8, 0];
  const elbowAfter = (speedMps, steps) => {
    for (let step = 0; step < steps; step++)
      positions = ratesAt(positions, [0, 0, speedMps, 0, 0, 0]).map(
        (rate, at) => positions[at] + rate * 0.04,
      );
    return positions[2];
  };
  const stretched = elbowAfter(0.1, 150);
  expect([stretched > 0.1, stretched < 0.4]).toEqual([true, true]);
  expect(elbowAfter(-0.1, 25)).toBeGreaterThan(0.6);
});

test('moves an arm on a tall pedestal as it does one on the floor', () => {
  const raised = (joint) => ({ ...joint, origin: { ...joint.origin, p_m: [0, 0, 3] } });
  const [pan, lift, ...others] = joints;
  const chain = [{ ...pan, name: 'foot', type: 'fixed' }, raised(pan), raised(lift), ...others];
  const states = new Map(BENT.map((position, at) => [`j${at}`, { position, maxRate: 10 }]));
  const twist = [0.1, 0, 0, 0, 0, 0];
  expect([...jog(chain, states, twist).rates.values()]).toEqual(
    ratesAt(BENT, twist).map((rate) => expect.closeTo(rate, 6)),
  );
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

const UP = [0, 0, 0.1, 0, 0, 0];
const STRAIGHT = [0, -0.02, 0.04, 0, -0.02, 0];
test.each([
  ['nothing', [BENT, UP], undefined],
  ['nothing at rest', [STRAIGHT, Array(6).fill(0)], undefined],
  ['a singularity', [STRAIGHT, UP], { by: 'singularity' }],
  ['a singularity, though a joint is at its scale', [STRAIGHT, UP, 0.2], { by: 'singularity' }],
  ['a limit', [BENT.with(2, 1.999), [0, 0, -0.1, 0, 0, 0]], { by: 'limit', joint: 'j2' }],
  ['a scale', [BENT, UP, 0.01], { by: 'scale', joint: expect.any(String) }],
  ['a joint that is not measured', [BENT.slice(0, 5), UP], { by: 'unmeasured', joint: 'j5' }],
])('says what slows it: %s', (_, given, limit) => {
  expect(jogAt(...given).limit).toEqual(limit);
});
