// Three worlds with the kinds of manifest that the protocol's demos have: a steered truck, a walker and a game.
import { smallManifest } from './small-world.ts';

const number = { type: 'number' };
const closed = (properties, more = {}) => ({
  type: 'object',
  properties,
  additionalProperties: false,
  ...more,
});
const channel = (id, modality, schema, rate_hz = 20) => ({
  id,
  modality,
  rate_hz,
  loss_class: 'latest-wins',
  schema,
});
const camera = (id, format) => channel(id, 'image/raw', { format, width: 2, height: 2 });
const stop = { type: 'stop', params_schema: closed({}), duration: 'instant', preemption: 'replace' };
const manual = {
  ...stop,
  type: 'manual',
  duration: 'streaming',
  command_channel: 'sticks',
  watchdog_ms: 400,
};

function world(name, body, { observed, commanded, actions, topSpeedMps, safety, ...more }) {
  const small = smallManifest();
  const envelope = {
    embodiment: body.id,
    max_velocity_mps: topSpeedMps,
    enforcement: 'command_check',
    on_violation: 'reject',
  };
  return {
    ...small,
    world: { ...small.world, name },
    capabilities: { task: true, command_channels: commanded !== undefined },
    initial_states: ['start'],
    embodiments: [
      { ...body, action_types: actions.map(({ type }) => type), channels: observed.map(({ id }) => id) },
    ],
    observation_channels: observed,
    ...(commanded && { command_channels: [commanded] }),
    action_schemas: actions,
    safety_policy: { ...small.safety_policy, envelopes: topSpeedMps ? [envelope] : [], ...safety },
    ...more,
  };
}

/** No field has bounds, steering is an angle, and the depth camera comes first. */
export const quarry = () =>
  world(
    'Quarry',
    { id: 'loader', kind: 'mobile_manipulator' },
    {
      observed: [
        channel('cab', 'proprio/json', closed({ v_mps: number, steer_rad: number })),
        camera('range', 'depth32f'),
        camera('colour', 'rgb8'),
      ],
      commanded: channel(
        'sticks',
        'servo/json',
        closed(
          { v_mps: number, steer_rad: number, lift_mps: number, tilt_radps: number },
          { required: ['v_mps', 'steer_rad'] },
        ),
        30,
      ),
      actions: [stop, manual],
      topSpeedMps: 2.5,
      safety: { max_basis_age_ms: 4000 },
    },
  );

/** A vendor's modality with a plain schema, no camera, and z pointing down. */
export const hedges = () =>
  world(
    'Hedges',
    { id: 'gardener', kind: 'avatar', description: 'Walks between hedges, with z down.' },
    {
      observed: [channel('place', 'proprio/json', closed({ x_m: number, y_m: number }))],
      commanded: channel(
        'sticks',
        'x-hedges.walk',
        { type: 'object', properties: { forward_mps: number, strafe_mps: number, turn_radps: number } },
        30,
      ),
      actions: [manual, stop],
      topSpeedMps: 2,
    },
  );

const GAME_KEYS =
  'KeyW KeyA KeyS KeyD KeyE Space ShiftLeft ControlLeft Digit1 Digit2 MouseLeft MouseRight'.split(' ');
const counts = { type: 'integer', minimum: -32_768, maximum: 32_767 };

/** Keyboard and mouse only. It has uses for Space, Shift and Control, and refuses an intent on an old frame. */
export const burrow = ({ maxBasisAgeMs = 150 } = {}) =>
  world(
    'Burrow',
    { id: 'mole', kind: 'avatar' },
    {
      observed: [camera('eyes', 'rgb8')],
      actions: [
        {
          type: 'input_chunk',
          duration: 'extended',
          preemption: ['replace', 'queue'],
          max_queue: 1,
          concurrency_group: 'input',
          params_schema: closed(
            {
              slot_ms: { const: 50 },
              slots: { type: 'array', minItems: 1, maxItems: 20, items: { $ref: '#/$defs/slot' } },
            },
            { required: ['slot_ms', 'slots'] },
          ),
        },
      ],
      safety: { max_basis_age_ms: maxBasisAgeMs },
      $defs: {
        slot: closed({
          keys: { type: 'array', uniqueItems: true, items: { enum: GAME_KEYS } },
          mouse_dx: counts,
          mouse_dy: counts,
        }),
      },
    },
  );

/** What a world grants to a session that asks for everything. */
export const grantsOf = ({ observation_channels, command_channels = [], embodiments, safety_policy }) => ({
  channels: [...observation_channels, ...command_channels].map(({ id, rate_hz }, at) => ({
    channel: id,
    rate_hz,
    channel_id: at + 1,
  })),
  action_types: embodiments[0].action_types,
  envelopes: safety_policy.envelopes,
  admin: ['reset'],
});
