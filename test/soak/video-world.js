// A world that takes long trajectories and sends H.264. It prints its address, and runs until SIGTERM.
//   node video-world.js PACKETS.json AUDIT_DIR
import { readFileSync } from 'node:fs';
import { serveWorld } from 'awp-studio';

const [packetsFile, auditDir] = process.argv.slice(2);
/** One group of pictures, which lasts a second and is sent again and again. */
const packets = JSON.parse(readFileSync(packetsFile, 'utf8')).map((text) => Buffer.from(text, 'base64'));
const STEPS_PER_ACTION = 5;
let sent = 0;

const world = await serveWorld(
  {
    manifest: {
      protocol_version: '0.1',
      world: { name: 'Filmed arm', version: '1', vendor: 'test' },
      time_models: ['streaming'],
      embodiments: [{ id: 'arm', kind: 'manipulator', action_types: ['follow'], channels: ['camera'] }],
      observation_channels: [
        {
          id: 'camera',
          modality: 'x-soak.h264',
          rate_hz: packets.length,
          loss_class: 'reliable',
          schema: {},
        },
      ],
      action_schemas: [
        {
          type: 'follow',
          params_schema: {
            type: 'object',
            properties: { points: { type: 'array', items: { type: 'array', items: { type: 'number' } } } },
            required: ['points'],
          },
          duration: 'extended',
          preemption: 'replace',
          max_abort_ms: 500,
        },
      ],
      safety_policy: { envelopes: [], safe_state: { behavior: 'hold', watchdog_ms: 30_000 } },
    },
    sensors: { camera: () => packets[sent++ % packets.length] },
    actions: {
      *follow() {
        for (let step = 1; step <= STEPS_PER_ACTION; step++) yield { progress: step / STEPS_PER_ACTION };
      },
    },
    halt() {},
  },
  { auditDir },
);

console.log(world.url);
process.once('SIGTERM', () => void world.close());
