import { expect, test } from 'vitest';
import { checkManifest } from '#shared/awp/manifest-check.ts';
import { proposeMappings } from '#shared/control/teleop/proposal.ts';
import { ActionSpace } from './action-space.ts';
import { OUTCOME_CHANNELS } from './channels.ts';
import { gymManifest } from './manifest.ts';
import { fieldsOf } from './spaces.ts';

const leaf = (kind, low, high, path = []) => ({
  path,
  kind,
  shape: Array.isArray(low) ? [low.length] : [],
  isInteger: kind !== 'box',
  isImage: false,
  low: [low].flat(),
  high: [high].flat(),
});
const spaceOf = (...action) => new ActionSpace({ action });

test('only a space in which zero means nothing has a neutral action', () => {
  expect(spaceOf(leaf('box', [-1, null], [1, null]), leaf('binary', [0], [1])).neutral).toEqual([0, 0, 0]);
  expect(spaceOf(leaf('box', [1], [2])).neutral).toBeUndefined();
  expect(spaceOf(leaf('discrete', 0, 1)).neutral).toBeUndefined();
});

test('a setpoint is clamped to each element’s own bounds, and dropped if it does not fit the schema', () => {
  const space = spaceOf(leaf('box', [-1, 0], [1, 1]));
  expect(space.readSetpoint({ action: [-1, 0.5] })).toEqual({ row: [-1, 0.5], isClamped: false });
  expect(space.readSetpoint({ action: [-1, -1] })).toEqual({ row: [-1, 0], isClamped: true });
  for (const bad of [
    undefined,
    {},
    { action: [0, 1.1] },
    { action: [0] },
    { action: [0, null] },
    { action: [0, '1'] },
  ])
    expect(space.readSetpoint(bad)).toBeUndefined();
});

test.for([
  [[0.2, 0], [5]],
  [[-0.2, 0.1], [6]],
  [[-0.2, 0.9], [7]],
  [[0, -1], undefined],
  [[0, 0], undefined],
])('the sticks %j choose %j of 5, 6 and 7', ([action_sticks, row]) => {
  expect(spaceOf(leaf('discrete', 5, 7)).readSetpoint({ action_sticks })).toEqual({ row, isClamped: false });
});

test('the proposed mapping drives every kind of field from rest', () => {
  const action = [
    leaf('box', [-2], [2], ['torque']),
    leaf('discrete', 0, 1, ['gear']),
    leaf('binary', [0], [1], ['horn']),
  ];
  const space = spaceOf(...action);
  const description = { version: '1', stepsPerSecond: 50, action, observation: [] };
  const manifest = gymManifest(
    { id: 'Car', mode: 'streaming', watchdogMs: 500 },
    description,
    space,
    OUTCOME_CHANNELS,
  );
  expect(checkManifest(manifest)).not.toHaveProperty('violations');
  const [{ fields }] = proposeMappings(manifest, 'agent', false);
  expect(fields).toMatchObject([
    { field: 'torque', kind: 'velocity', scale: 2, axis: 'left_y' },
    { field: 'gear_sticks', kind: 'velocity', axis: 'left_x' },
    { field: 'horn_sticks', kind: 'velocity', axis: 'right_y' },
  ]);
  expect(space.readSetpoint({ torque: [1], gear_sticks: [-0.4], horn_sticks: [0.4] }).row).toEqual([1, 1, 1]);
});

test('fields get names that differ, and that AWP allows', () => {
  const paths = [['0'], ['a', 'b'], ['a_b'], ['steps'], ['tick'], ['left arm'], ['__proto__']];
  const fields = fieldsOf(
    paths.map((path) => leaf('box', 0, 1, path)),
    'action',
  );
  expect(fields.map(({ name }) => name).join(' ')).toBe(
    'action_0 a_b a_b_2 steps_2 tick_2 left_arm __proto___2',
  );
});
