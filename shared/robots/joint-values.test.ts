import { expect, it } from 'vitest';
import { commandedPositions, jointValuesIn, matchJoints, positionsOf } from './joint-values.ts';

const joints = [
  { name: 'arm_shoulder', type: 'revolute' },
  { name: 'arm_elbow', type: 'revolute' },
  { name: 'grip', type: 'prismatic' },
];
const matches = (values, schema = {}, chosen = {}) =>
  matchJoints({ joints }, jointValuesIn('state', schema, values), chosen);
const positions = (values, schema = {}, chosen = {}) =>
  Object.fromEntries(positionsOf(matches(values, schema, chosen), chosen));

it.each([
  [
    { dq_radps: [9, 9], q_rad: [2, 1] },
    { properties: { q_rad: { names: ['elbow', 'shoulder'] }, dq_radps: { names: ['elbow', 'shoulder'] } } },
  ],
  [{ name: ['ArmElbow', 'arm_shoulder'], velocity: [9, 9], position: [2, 1] }],
  [{ shoulder_rad: 1, elbow_deg: 360 / Math.PI, elbow_radps: 9 }],
  [
    {
      joints: [
        { name: 'elbow', effort: 9, position: 2 },
        { name: 'shoulder', position: 1 },
      ],
    },
  ],
  [{ shoulder: { position: 1 }, elbow: { position: 2 } }],
  [{ q_rad: { shoulder: 1, elbow: 2 } }],
  [{ 'shoulder.pos': 1, 'elbow.pos': 2 }],
  [{ torque_nm: [9, 9], q_rad: [1, 2] }],
])('finds the joints in %j', (values, schema = {}) => {
  expect(positions(values, schema)).toEqual({ arm_shoulder: 1, arm_elbow: expect.closeTo(2) });
});

it('guesses nothing from a place, from an array of another length, or from a name that two joints have', () => {
  expect(positions({ p_m: [1, 2, 3], q_rad: [1, 2, 3, 4, 5] })).toEqual({});
  const twins = { joints: ['left_elbow', 'right_elbow'].map((name) => ({ name, type: 'revolute' })) };
  expect(matchJoints(twins, jointValuesIn('state', {}, { elbow_rad: 1 })).size).toBe(0);
});

it('takes the user’s choice over a match, for what is measured and for what is commanded', () => {
  const chosen = { arm_shoulder: {}, grip: { channel: 'state', key: '/q_rad/0', scale: -2, offset: 0.5 } };
  const values = { q_rad: [1, 2] };
  expect(positions(values, {}, chosen)).toEqual({ arm_elbow: 2, grip: -1.5 });
  const commanded = (params) =>
    Object.fromEntries(
      commandedPositions({ joints }, matches(values, {}, chosen), jointValuesIn('', {}, params), chosen),
    );
  expect(commanded({ q_target_rad: [3, 4] })).toEqual({ arm_elbow: 4, grip: -5.5 });
  expect(commanded({ torque_nm: [3, 4], speed: 1 })).toEqual({});
});
