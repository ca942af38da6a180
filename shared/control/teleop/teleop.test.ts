import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { drivenManifest } from '#test/support/driven-world.ts';
import { FAST, input } from '#test/support/operators.ts';
import { InputReader, shape } from './input.ts';
import { confirmationOf, confirmMapping } from './mapping.ts';
import { isCentred, ratesOf, toSetpoint } from './mixing.ts';
import { proposeMappings } from './proposal.ts';
import { clashWithDrive, mappingFaults, needsOf } from './review.ts';
import { controllerOf, controlRoute } from '../../api/control-route.ts';

const manifest = drivenManifest({ schema: { fields: ['v_mps'], frame: 'base' } });
const [mapping] = proposeMappings(manifest, 'arm_01', false);
const pad = (axes, more = {}) => ({
  id: 'pad',
  index: 0,
  connected: true,
  mapping: '',
  axes,
  buttons: [],
  ...more,
});

describe('input', () => {
  test('gives exactly 0 for a drifting stick, and lets it arm', () => {
    const drifting = input({ left_x: 0.06, left_y: -0.06 });
    expect(toSetpoint(mapping.fields, ratesOf(mapping, drifting))).toEqual({ v_mps: [0, 0, 0] });
    expect(
      [drifting, input({ left_x: 0.2 }), input({}, ['KeyW', 'KeyS'])].map((each) =>
        isCentred(mapping, each, manifest),
      ),
    ).toEqual([true, false, false]);
  });

  test('reads a trigger as released until it is first touched, and again after a replug', () => {
    const reader = new InputReader();
    const layout = { left_trigger: { from: 'axis', index: 2, rest: -1, full: 1 } };
    const read = (value) =>
      reader.read({ pad: value === undefined ? null : pad([0, 0, value]), layout, hasFocus: true }).axes
        .left_trigger;
    expect([0, -1, 0, 1, undefined, 0].map(read)).toEqual([0, 0, 0.5, 1, 0, 0]);
  });

  test('names a standard pad’s controls, and takes no number that is not one', () => {
    const buttons = [0, 0, 0, 0, 1, 0, 0, 0.25].map((value) => ({ pressed: value === 1, value }));
    const sample = new InputReader().read({
      pad: pad([NaN, -3, 0.5, 0], { mapping: 'standard', buttons }),
      keys: ['KeyW'],
      hasFocus: true,
    });
    expect(sample).toMatchObject({
      axes: { left_x: 0, left_y: -1, right_x: 0.5, right_trigger: 0.25 },
      held: ['KeyW', 'GamepadLeftBumper'],
    });
  });

  test('rises from the dead zone along the curve', () => {
    expect([0.2, 0.6, -1].map((value) => shape(value, { deadZone: 0.2, curve: 2 }))).toEqual([
      0,
      expect.closeTo(0.25),
      -1,
    ]);
  });

  test('never commands more than the envelope’s speed', () => {
    const axis = fc.double();
    const property = fc.property(
      axis,
      axis,
      axis,
      fc.subarray(['KeyW', 'KeyD', 'KeyE', FAST]),
      (left_x, left_y, right_y, keys) => {
        const sample = { ...input({}, keys), axes: { left_x, left_y, right_y } };
        return Math.hypot(...ratesOf(mapping, sample, 0.2)) < 0.2;
      },
    );
    fc.assert(property, { seed: 6 });
  });
});

describe('a mapping', () => {
  test('needs confirming at first, at each address and when a schema changes, but not when its keys are reordered', () => {
    const confirmed = confirmMapping(mapping, manifest, 'ws://sim');
    const under = (schema) => confirmationOf(confirmed, drivenManifest({ schema }), 'ws://sim');
    expect(confirmationOf(confirmed, manifest, 'ws://robot')).toBe('other-address');
    expect(confirmationOf(mapping, manifest, 'ws://sim')).toBe('new');
    expect(under({ frame: 'base', fields: ['v_mps'] })).toBe('confirmed');
    expect(under({ frame: 'tool', fields: ['v_mps'] })).toBe('schema-changed');
  });

  test('drives by the embodiment’s own state, and not by the transforms', () => {
    const world = structuredClone(manifest);
    world.observation_channels.unshift({ id: 'awp.tf', modality: 'proprio/json', schema: {} });
    world.embodiments[0].channels.unshift('awp.tf');
    expect(proposeMappings(world, 'arm_01', false)[0].viewChannel).toBe(mapping.viewChannel);
  });

  test.each([
    [(it) => it.fields.splice(1, 1), 'v_mps lacks element 1'],
    [(it) => (it.fields[1].index = 0), 'is mapped twice'],
    [(it) => (it.fields[0].min = 0.1), 'must be able to rest at zero'],
    [(it) => (it.fields[0].kind = 'position'), 'needs a measured value'],
    [(it) => it.deadman.push('KeyW'), 'KeyW has two jobs'],
    [(it) => (it.viewChannel = 'camera'), 'is not a channel'],
  ])('is faulted: %#', (spoil, words) => {
    const copy = structuredClone(mapping);
    expect(mappingFaults(copy, manifest)).toEqual([]);
    spoil(copy);
    expect(mappingFaults(copy, manifest)[0].message).toContain(words);
  });

  test('is not proposed to rest a field of unknown meaning at zero', () => {
    const world = drivenManifest({ schema: { fields: ['aperture'] } });
    expect(mappingFaults(proposeMappings(world, 'arm_01', false)[0], world)).toMatchObject([
      { path: '/fields/0' },
    ]);
  });

  test('does not jog by a measured velocity', () => {
    const faultsWith = (path) => {
      const fields = [{ ...mapping.fields[0], joint: 'slide', measured: { channel: 'joints', path } }];
      const cartesian = { chain: [{ name: 'slide', type: 'prismatic' }], controls: [] };
      return mappingFaults({ ...mapping, fields, cartesian, nextGroup: ['KeyG'] }, manifest);
    };
    expect([faultsWith('/v_mps/0'), faultsWith('/p_m/0')]).toMatchObject([[{ path: '/cartesian' }], []]);
  });

  test('flags a button whose action would preempt the drive', () => {
    const clash = (type) => clashWithDrive({ embodiment: 'arm_01', type }, mapping, manifest);
    expect([clash('wave'), clash('grip')]).toEqual(['preempts', undefined]);
  });
});

const holder = (state, isConnected = true) => [
  { id: 4, name: 'planner', isConnected, session: { state, embodiments: ['arm_01'] } },
];
test.each([
  [{}, { route: 'free' }],
  [{ held: ['arm_01'] }, { route: 'held' }],
  [
    { manifest: { embodiments: [{ id: 'arm_01', shared_control: true }] }, isTaken: true },
    { route: 'shared' },
  ],
  [{ isTaken: true, hasTransferToken: true }, { route: 'token' }],
  [
    { tapped: holder('open') },
    { route: 'tap', agent: { id: 4 }, detail: expect.stringContaining('new session') },
  ],
  [{ tapped: holder('ended') }, { route: 'free' }],
  [
    { tapped: holder('suspended', false) },
    { route: 'none', detail: expect.stringContaining('disconnected') },
  ],
  [
    { tapped: holder('open'), lacksTransfer: true },
    { route: 'none', detail: expect.stringContaining('no transfer') },
  ],
  [{ isTaken: true }, { route: 'none', detail: expect.stringContaining('no forced takeover') }],
])('names the route to control: %#', (situation, route) => {
  expect(controlRoute({ manifest, embodiment: 'arm_01', ...situation })).toMatchObject(route);
});

test('says who has control', () => {
  const situations = [
    { held: ['arm_01'] },
    { tapped: holder('suspended') },
    { isTaken: true },
    { tapped: holder('ended') },
  ];
  expect(situations.map((each) => controllerOf({ manifest, embodiment: 'arm_01', ...each }).who)).toEqual([
    'you',
    'agent',
    'other',
    'nobody-known',
  ]);
});

test('says what a session needs for a mapping', () => {
  const fields = [{ measured: { channel: 'tool' } }, {}];
  expect(needsOf({ ...mapping, fields, actions: [{ embodiment: 'hand' }] })).toEqual({
    embodiments: ['arm_01', 'hand'],
    channels: ['joints', 'tool'],
  });
});
