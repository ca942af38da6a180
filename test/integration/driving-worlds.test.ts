import { describe, expect, test } from 'vitest';
import { submitStop } from '#main/control/teleop/world-stop.ts';
import { withCartesian } from '#shared/control/teleop/cartesian.ts';
import { confirmMapping } from '#shared/control/teleop/mapping.ts';
import { linkPoses } from '#shared/robots/kinematics.ts';
import { drivenWorld } from '#test/support/driven-world.ts';
import { DEADMAN, FAST, input } from '#test/support/operators.ts';
import { burrow, hedges, quarry } from '#test/support/shaped-worlds.ts';

async function armed(options) {
  const bench = await drivenWorld(options);
  await bench.arm();
  /** The last setpoint that the world got, with these controls held. */
  bench.under = async (axes, keys = [DEADMAN, FAST], more = {}, ms = 80) => {
    bench.input = input(axes, keys, more);
    await bench.run(ms);
    return bench.setpoints().at(-1);
  };
  return bench;
}

test('steers a truck by an angle that centres itself, lifts gently, and looks through the colour camera', async () => {
  const { mapping, under } = await armed({ manifest: quarry(), type: 'manual' });
  expect(mapping.viewChannel).toBe('colour');
  const rest = { v_mps: 0, steer_rad: 0, lift_mps: 0, tilt_radps: 0 };
  expect(await under({ left_y: -1, left_x: -1, right_y: -1, right_x: 1 })).toEqual({
    v_mps: expect.closeTo(2.5),
    steer_rad: 0.5,
    lift_mps: 0.2,
    tilt_radps: -0.2,
  });
  expect(await under({ left_y: -1, left_x: 1 }, [DEADMAN])).toEqual({ ...rest, v_mps: 1, steer_rad: -0.5 });
  expect(await under({})).toEqual(rest);
  expect(await under({ left_x: 1 }, [])).toEqual(rest);
});

test('walks on a vendor’s channel, to the right where z is down, and within the envelope on a diagonal', async () => {
  const { under } = await armed({ manifest: hedges(), type: 'manual' });
  expect(await under({ right_x: 1 })).toEqual({ forward_mps: 0, strafe_mps: 0, turn_radps: 1 });
  const { forward_mps, strafe_mps } = await under({}, ['Space', 'ShiftLeft', 'KeyW', 'KeyD']);
  expect([forward_mps, strafe_mps]).toEqual([expect.closeTo(1.41), expect.closeTo(1.41)]);
  expect(Math.hypot(forward_mps, strafe_mps)).toBeLessThan(2);
});

test('fills in nested, referred, whole, switched and constant values', async () => {
  const vector = { type: 'object', properties: { x: { type: 'number' } } };
  const properties = {
    frame: { const: 'base' },
    linear: { $ref: '#/$defs/vector' },
    angular: { type: 'object', properties: { z: { type: 'number', exclusiveMaximum: 2 } } },
    throttle: { type: 'integer', minimum: 0, maximum: 9 },
    horn: { type: 'boolean' },
  };
  const { under } = await armed({
    schema: { $defs: { vector }, properties, required: Object.keys(properties) },
  });
  expect(await under({ left_y: -1, left_x: -1, right_y: -0.8, right_x: -1 })).toEqual({
    frame: 'base',
    linear: { x: 0.2 },
    angular: { z: 1.998 },
    throttle: 6,
    horn: true,
  });
  expect(await under({ right_y: 1 })).toMatchObject({ throttle: 0, horn: false });
});

test('reaches more joints than it has sticks by groups, which change only at rest', async () => {
  const { under } = await armed({ schema: { fields: ['w_radps'], joints: 6 } });
  const [first, fifth] = [0, 4].map((at) => ({ w_radps: Array(6).fill(0).with(at, 0.2) }));
  expect(await under({ left_y: -1 }, [DEADMAN, FAST, 'KeyG'])).toEqual(first);
  for (const expected of [fifth, first]) {
    await under({}, []);
    await under({}, ['GamepadDpadRight']);
    expect(await under({ left_y: -1 })).toEqual(expected);
  }
});

test('jogs a link along a straight line, up to a joint’s limit and no further', async () => {
  const joint = (name, parent, x, more) => ({
    name,
    parent,
    child: name,
    type: 'revolute',
    origin: { p_m: [x, 0, 0], q: [0, 0, 0, 1] },
    axis: [0, 0, 1],
    ...more,
  });
  const joints = [
    joint('shoulder', 'base', 0),
    joint('elbow', 'shoulder', 0.4, { limits: [-1.1, 0] }),
    joint('tool', 'elbow', 0.4, { type: 'fixed' }),
  ];
  const model = { root: 'base', joints };
  const toolAt = ([shoulder, elbow]) =>
    linkPoses(model, new Map(Object.entries({ shoulder, elbow })))
      .get('tool')
      .elements.slice(12, 14);
  const bench = await drivenWorld({ schema: { fields: ['q_target_rad'], joints: 2 } });
  const { manifest } = bench.link;
  const mapping = withCartesian(bench.mapping, manifest.command_channels[0], model, 'tool');
  bench.mapping = confirmMapping(mapping, manifest, bench.world.url);
  await bench.arm();
  bench.input = input({ left_y: 1 }, [DEADMAN, FAST]);
  for (let steps = 0; steps < 40; steps++) {
    await bench.run(40);
    bench.observed = { q_rad: bench.setpoints().at(-1).q_target_rad };
  }
  const targets = bench.setpoints().map(({ q_target_rad }) => q_target_rad);
  for (const target of targets) expect(Math.abs(toolAt(target)[1])).toBeLessThan(0.001);
  expect(toolAt(targets.at(-1))[0]).toBeCloseTo(0.8 * Math.cos(0.55), 2);
  expect(Math.min(...targets.map(([, elbow]) => elbow))).toBeGreaterThan(-1.1);
  expect(targets.at(-1)[1]).toBeCloseTo(-1.1);
  expect(bench.teleop.status.drive.jogLimit).toEqual({ by: 'limit', joint: 'elbow' });
});

describe('a game', () => {
  const playing = () => armed({ manifest: burrow(), type: 'input_chunk' });
  const chunks = ({ heard }) => heard.flatMap(({ submit }) => (submit ? [submit.params.slots] : []));
  const mouse = (x, y) => ({ mouse: { x, y } });

  test('keeps its own keys, and gets each count of the mouse once', async () => {
    const bench = await playing();
    const keys = ['Space', 'ShiftLeft', 'ControlLeft', 'Digit1', 'MouseLeft'];
    await bench.under({}, keys, mouse(0, 0));
    expect(chunks(bench)).toEqual([]);
    // What the mouse did without the dead-man is never sent.
    await bench.under({}, [...keys, 'KeyV'], mouse(500, 500));
    await bench.under({}, [...keys, 'KeyV'], mouse(530, 496), 200);
    expect(chunks(bench).filter(([slot]) => slot.mouse_dx)).toEqual([
      [{ keys, mouse_dx: 30, mouse_dy: -4 }, { keys }, { keys }],
    ]);
    await bench.under({}, keys, mouse(900, 900));
    expect(chunks(bench).at(-1)).toEqual([{}]);
  });

  test('is not played by a frame older than its max_basis_age_ms', async () => {
    const bench = await playing();
    await bench.under({}, ['KeyV', 'KeyW'], { shownNs: bench.clock.nowNs() }, 140);
    expect(bench.teleop.status.phase).toBe('armed');
    await bench.run(30);
    expect(bench.teleop.status.cause).toBe('stale-view');
    expect(chunks(bench).at(-1)).toEqual([{}]);
  });
});

test('the world’s stop cites the newest frame', async () => {
  const bench = await drivenWorld({ manifest: quarry(), type: 'manual' });
  await submitStop(bench.link.controls());
  const { ts_mono_ns } = bench.link.controls().latest('colour').frame;
  expect(bench.heard).toMatchObject([
    { submit: { type: 'stop', params: {}, preempt: 'replace', basis_ts_mono_ns: ts_mono_ns } },
  ]);
});
