// A whole AWP world: a lift that travels between 0 and 10 metres. It prints its address, and runs until Ctrl+C.
//   node examples/lift-world/world.js [PORT] [streaming|lockstep]
import { serveWorld } from 'awp-studio';

const [port = '0', mode] = process.argv.slice(2);
const isLockstep = mode === 'lockstep';
const [TOP_M, SPEED_MPS] = [10, 0.5];
const lift = { height_m: 0, speed_mps: 0 };

/** @type {import('awp-studio').Manifest} */
const manifest = {
  protocol_version: '0.1',
  world: { name: 'Lift', version: '1.0.0', vendor: 'example' },
  time_models: [isLockstep ? 'lockstep' : 'streaming'],
  ...(isLockstep && { tick_policy: 'on_tick', tick_authority: 'barrier' }),
  embodiments: [{ id: 'lift', kind: 'manipulator', action_types: ['move_to'], channels: ['state'] }],
  observation_channels: [
    {
      id: 'state',
      modality: 'proprio/json',
      rate_hz: isLockstep ? null : 10,
      loss_class: 'latest-wins',
      schema: {},
    },
  ],
  action_schemas: [
    {
      type: 'move_to',
      params_schema: { type: 'object', properties: { height_m: { type: 'number' } }, required: ['height_m'] },
      duration: 'extended',
      preemption: ['replace', 'queue', 'reject'],
      max_abort_ms: 500,
    },
  ],
  safety_policy: {
    envelopes: [
      {
        embodiment: 'lift',
        on_violation: 'reject',
        max_velocity_mps: SPEED_MPS,
        enforcement: 'command_check',
      },
    ],
    safe_state: { behavior: 'hold', watchdog_ms: 3000 },
  },
};

const world = await serveWorld(
  {
    manifest,
    sensors: { state: () => lift },
    actions: {
      /** @param {{ height_m: number }} params */
      *move_to({ height_m }, { dt_s }) {
        const whole_m = Math.abs(height_m - lift.height_m);
        for (let left_m; Math.abs((left_m = height_m - lift.height_m)) > 1e-9;) {
          lift.speed_mps = Math.max(-SPEED_MPS, Math.min(SPEED_MPS, left_m / dt_s));
          yield { progress: 1 - Math.abs(left_m) / whole_m };
        }
        lift.speed_mps = 0;
      },
    },
    validate({ params }) {
      const height_m = Number(params.height_m);
      if (height_m >= 0 && height_m <= TOP_M) return undefined;
      return { code: 'AWP_ENVELOPE_EXCEEDED', detail: `The shaft runs from 0 to ${TOP_M} m.` };
    },
    step: (dt_s) => void (lift.height_m += lift.speed_mps * dt_s),
    halt: () => void (lift.speed_mps = 0),
  },
  { port: Number(port) },
);

console.log(world.url);
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void world.close());
