import { expect, onTestFinished } from 'vitest';
import { fromInline } from '#main/awp/inline-frames.ts';
import { Link } from '#main/awp/link/link.ts';
import { Teleop } from '#main/control/teleop/teleop.ts';
import { decodeFrame } from '#shared/awp/frames.ts';
import { confirmMapping } from '#shared/control/teleop/mapping.ts';
import { proposeMappings } from '#shared/control/teleop/proposal.ts';
import { InputChunk } from '#main/demo/actions/teleoperation.ts';
import { eventually } from './links.ts';
import { ManualClock } from './manual-clock.ts';
import { input } from './operators.ts';
import { grantsOf } from './shaped-worlds.ts';
import { smallManifest, smallReady, startSmallWorld } from './small-world.ts';

const anyParams = { params_schema: { type: 'object' }, preemption: 'replace', duration: 'extended' };

export function drivenManifest({ schema = { fields: ['v_mps'] }, watchdogMs = 300 } = {}) {
  const small = smallManifest();
  const action_types = ['servo', 'input_chunk', 'wave', 'grip'];
  const width_m = { type: 'number', minimum: 0, maximum: 0.1 };
  return {
    ...small,
    capabilities: { command_channels: true },
    embodiments: [{ ...small.embodiments[0], action_types, channels: ['joints', 'command'] }],
    observation_channels: [{ ...small.observation_channels[0], schema: { fields: ['q_rad'] } }],
    command_channels: [
      { id: 'command', modality: 'servo/json', rate_hz: 100, loss_class: 'latest-wins', schema },
    ],
    action_schemas: [
      {
        ...anyParams,
        type: 'servo',
        duration: 'streaming',
        command_channel: 'command',
        watchdog_ms: watchdogMs,
      },
      {
        ...anyParams,
        type: 'input_chunk',
        concurrency_group: 'input',
        params_schema: JSON.parse(JSON.stringify(InputChunk)),
      },
      { ...anyParams, type: 'wave' },
      { ...anyParams, type: 'grip', concurrency_group: 'hand', params_schema: { properties: { width_m } } },
    ],
  };
}

/** A link and its teleop on real sockets and a manual clock, with a world that notes all that moves it. */
export async function drivenWorld({
  type = 'servo',
  onStream = false,
  rateHz = 100,
  changes = {},
  manifest: given = undefined,
  ...shape
} = {}) {
  const clock = new ManualClock();
  const manifest = given ?? drivenManifest(shape);
  const [{ id: embodiment }] = manifest.embodiments;
  let [statusSeq, frameSeq] = [0, 0];
  const stamped = () => ({ status_seq: ++statusSeq, ts_mono_ns: clock.nowNs() });
  const ready = (_, { url }) =>
    smallReady({
      granted: given
        ? grantsOf(given)
        : {
            channels: [
              { channel: 'joints', rate_hz: 10, channel_id: 1 },
              { channel: 'command', rate_hz: rateHz, channel_id: 2 },
            ],
            action_types: manifest.embodiments[0].action_types,
            envelopes: [],
          },
      stream_endpoints: [
        ...(onStream ? [{ binding: 'ws', url: `${url}/stream` }] : []),
        { binding: 'inline' },
      ],
    });
  const hear = ({ payload, ts_mono_ns }) =>
    void bench.heard.push({ setpoint: JSON.parse(Buffer.from(payload)), atMs: ts_mono_ns / 1e6 });
  const world = await startSmallWorld({
    initialize: () => manifest,
    ping: ({ origin_ns }) => ({ origin_ns, receive_ns: origin_ns, transmit_ns: origin_ns }),
    'session.open': ready,
    'session.resume': ready,
    'cmd.frame': (params) => hear(fromInline(params)),
    'action.submit': ({ action_id, ...submit }) => {
      bench.heard.push({ submit, action_id });
      if (bench.refusal) throw bench.refusal;
      return bench.isDeaf
        ? undefined
        : { action_id, state: 'executing', received_ts_mono_ns: 0, ...stamped() };
    },
    'world.reset': () => {
      bench.heard.push({ reset: true });
      bench.event('world_resetting');
      return {};
    },
    'action.cancel': ({ action_id }) => {
      bench.heard.push({ cancel: action_id });
      return { action_id, state: 'cancelled', status_seq: ++statusSeq };
    },
  });

  const entries = [];
  const record = (entry) => entries.push(entry);
  const link = new Link({ address: { url: world.url }, record, clock });
  const teleop = new Teleop({ record, clock });
  const proposal = proposeMappings(manifest, embodiment, false).find((each) => each.type === type);
  const bench = {
    world,
    link,
    teleop,
    clock,
    entries,
    mapping: confirmMapping({ ...proposal, ...changes }, manifest, world.url),
    /** Setpoints, submissions and cancels, in the order in which the world got them. */
    heard: [],
    input: input(),
    observed: { q_rad: [0.5, -1] },
    isLeased: true,
    isDeaf: false,
    refusal: undefined,
    sample: async () => bench.input,
    setpoints: () => bench.heard.flatMap(({ setpoint }) => setpoint ?? []),
    events: (name) => entries.filter(({ event }) => event === name),
    event: (event) => world.notify('world.event', { event, detail: { embodiment }, ...stamped() }),
    status: (action_id, change) => world.notify('action.status', { action_id, ...change, ...stamped() }),
    arm: () =>
      teleop.arm({
        controls: link.controls(),
        mapping: bench.mapping,
        address: world.url,
        sample: () => bench.sample(),
        reset: () => link.reset(),
      }),
    /** A ping from the world and its answer: each side has then read all that the other had sent. */
    async flush() {
      const { socket } = world.controls.at(-1);
      if (socket.readyState !== socket.OPEN) return;
      const id = `flush-${++frameSeq}`;
      await new Promise((resolve) => {
        const listen = (text) => JSON.parse(text).id === id && resolve(socket.off('message', listen));
        socket.on('message', listen);
        world.send({ id, method: 'ping', params: { origin_ns: 0 } });
      });
    },
    async run(ms) {
      for (let left = ms; left > 0; left -= 10) {
        if (bench.isLeased) link.renewLease();
        if (bench.observed && world.controls.at(-1).closed === undefined) {
          const payload_b64 = Buffer.from(JSON.stringify(bench.observed)).toString('base64');
          for (const at of manifest.observation_channels.keys())
            world.notify('obs.frame', {
              channel_id: at + 1,
              seq: ++frameSeq,
              ts_mono_ns: clock.nowNs(),
              flags: 1,
              payload_b64,
            });
        }
        await bench.flush();
        await clock.advance(10);
      }
      await bench.flush();
    },
  };
  onTestFinished(() => (teleop.close(), link.close()));
  await link.connect();
  await link.open({
    mode: 'streaming',
    embodiments: [embodiment],
    subscribe: manifest.observation_channels.map(({ id }) => ({ channel: id })),
  });
  if (onStream) {
    await eventually(() =>
      expect(entries.some(({ carries, event }) => carries === 'stream' && event === 'opened')).toBe(true),
    );
    world.streams[0].socket.on('message', (bytes) => hear(decodeFrame(bytes)));
  }
  await bench.run(10);
  return bench;
}
