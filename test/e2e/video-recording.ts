import { dirname, join } from 'node:path';
import { BatchBuilder } from '#main/recording/batch.ts';
import { builtDataClient } from '../bench/load/reference-recording.ts';
import { scratchFolder } from '../support/processes.ts';

const HELLO = {
  protocol_versions: ['0.1'],
  agent: { name: 'viewer', version: '1', vendor: 'test' },
};

/**
 * A recording of the world `test/Cameras`, with a channel for each `{ id, modality, packets }`. Frame n comes after
 * n + 1 periods, unless its packet is `undefined`, and the recording ends a period after the last.
 */
export async function writeVideoRecording(cameras, periodNs) {
  const file = join(scratchFolder(), 'cameras.mcap');
  const batch = new BatchBuilder();
  let timeNs = 0;
  const add = (entry) => batch.add(++timeNs, { connection: 1, ...entry });
  const call = (method, params, result) => {
    const say = (author, message) =>
      add({ kind: 'message', author, text: JSON.stringify({ jsonrpc: '2.0', id: method, ...message }) });
    say('agent', { method, params });
    say('world', { result });
  };

  const rate_hz = 1e9 / periodNs;
  call(
    'initialize',
    { ...HELLO, consumes_modalities: [...new Set(cameras.map(({ modality }) => modality))] },
    {
      protocol_version: '0.1',
      world: { name: 'Cameras', version: '1', vendor: 'test' },
      time_models: ['streaming'],
      embodiments: [
        { id: 'rig', kind: 'avatar', action_types: ['wave'], channels: cameras.map(({ id }) => id) },
      ],
      observation_channels: cameras.map(({ id, modality }) => ({
        id,
        modality,
        rate_hz,
        loss_class: 'latest-wins',
        schema: {},
      })),
      action_schemas: [{ type: 'wave', params_schema: {}, duration: 'instant', preemption: 'replace' }],
      safety_policy: { envelopes: [], safe_state: { behavior: 'hold', watchdog_ms: 2000 } },
    },
  );
  const channels = cameras.map(({ id }, at) => ({ channel: id, rate_hz, channel_id: at + 1 }));
  call(
    'session.open',
    { mode: 'streaming' },
    {
      session_id: 'sess_cameras',
      session_token: '[redacted:sha256:5b1c09e2]',
      reconnect_window_ms: 5000,
      heartbeat_interval_ms: 60_000,
      granted: { channels, action_types: [], envelopes: [] },
      stream_endpoints: [{ binding: 'inline' }],
    },
  );
  const frames = Math.max(...cameras.map(({ packets }) => packets.length));
  for (let seq = 1; seq <= frames; seq++) {
    const ts_mono_ns = (timeNs = seq * periodNs);
    cameras.forEach(({ packets: { [seq - 1]: payload } }, at) => {
      const frame = { channel_id: at + 1, seq, ts_mono_ns, ts_send_ns: ts_mono_ns, flags: 1, payload };
      if (payload) add({ kind: 'frame', author: 'world', binding: 'inline', frame });
    });
  }
  timeNs = (frames + 1) * periodNs;
  call('session.close', {}, {});

  const service = builtDataClient(dirname(file));
  await service.create('cameras', { file }, 1_790_000_000_000_000_000n);
  await service.append('cameras', batch.take());
  await service.close('cameras');
  await service.stop();
  return { file, shareOf: (number) => (number + 1.5) / (frames + 1) };
}

/** Runs in the page: puts the cursor at a share of the source's length. */
export function seekTo(slider, share) {
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').set.call(
    slider,
    Math.round(slider.max * share),
  );
  slider.dispatchEvent(new Event('input', { bubbles: true }));
}
