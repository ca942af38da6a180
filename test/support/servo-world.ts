import { smallManifest, smallReady } from './small-world.ts';

/** The small world with a streaming action, and with all that an admin could ask for. */
export function servoManifest() {
  const small = smallManifest();
  const servo = { type: 'servo', params_schema: {}, duration: 'streaming', preemption: 'replace' };
  const schema = { type: 'object', properties: { v: { type: 'number' } }, required: ['v'] };
  return {
    ...small,
    capabilities: { command_channels: true, snapshot: true, seed: true },
    initial_states: ['home'],
    embodiments: [
      { ...small.embodiments[0], action_types: ['wave', 'servo'], channels: ['joints', 'drive'] },
    ],
    action_schemas: [...small.action_schemas, { ...servo, command_channel: 'drive', watchdog_ms: 60_000 }],
    command_channels: [
      { id: 'drive', modality: 'servo/json', rate_hz: 100, loss_class: 'latest-wins', schema },
    ],
  };
}

export function servoReady(changes = {}) {
  const { granted } = smallReady();
  const channels = [...granted.channels, { channel: 'drive', rate_hz: 100, channel_id: 2 }];
  return smallReady({ granted: { ...granted, channels, action_types: ['wave', 'servo'] }, ...changes });
}

export const inlineFrame = (channel_id, seq, value, ts_mono_ns = 0) => ({
  ...{ channel_id, seq, ts_mono_ns, flags: 1 },
  payload_b64: Buffer.from(JSON.stringify(value)).toString('base64'),
});

export const valueOf = ({ payload_b64 }) => JSON.parse(Buffer.from(payload_b64, 'base64'));
