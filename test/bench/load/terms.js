// What the load world says of itself, live and in the files that are generated in its name.
export const WORLD_KEY = 'bench/Load';

const channel = (id, modality, rate_hz, schema = {}) => ({
  id,
  modality,
  rate_hz,
  loss_class: 'reliable',
  stale_after_ms: 2000,
  schema,
});
export const signalChannel = (rateHz) => channel('signals', 'proprio/json', rateHz, { fields: ['q_rad'] });
export const cloudChannel = (rateHz) => channel('cloud', 'pointcloud/xyz32', rateHz, { frame: 'world' });
export const videoChannel = (rateHz) => channel('video', 'image/jpeg', rateHz);
export const SETPOINT_HZ = 50;

const COMMAND = {
  ...channel('command', 'servo/json', SETPOINT_HZ, { properties: { v_mps: { type: 'number', maximum: 1 } } }),
  loss_class: 'latest-wins',
};
const ACTIONS = [
  { type: 'roll', duration: 'streaming', command_channel: 'command', watchdog_ms: 300 },
  { type: 'go_to', duration: 'extended' },
].map((action) => ({ params_schema: { type: 'object' }, preemption: 'replace', ...action }));
const action_types = ACTIONS.map(({ type }) => type);

export const manifestOf = (channels) => ({
  protocol_version: '0.1',
  world: { name: 'Load', version: '1', vendor: 'bench' },
  time_models: ['streaming'],
  capabilities: { command_channels: true },
  embodiments: [
    { id: 'cart', kind: 'mobile_base', action_types, channels: [...channels, COMMAND].map(({ id }) => id) },
  ],
  observation_channels: channels,
  command_channels: [COMMAND],
  action_schemas: ACTIONS,
  safety_policy: { envelopes: [], safe_state: { behavior: 'hold', watchdog_ms: 2000 } },
});

/** Channel ids count from 1, in the order of `channels`. */
export const readyOf = (channels, { isAgent = false, streamUrl = undefined } = {}) => ({
  session_id: `sess_load_${isAgent ? 'agent' : 'observer'}`,
  session_token: 'st_load_world_session_token',
  reconnect_window_ms: 30_000,
  heartbeat_interval_ms: 5000,
  granted: {
    channels: [...channels, ...(isAgent ? [COMMAND] : [])].map(({ id, rate_hz }, at) => ({
      channel: id,
      rate_hz,
      channel_id: at + 1,
    })),
    action_types: isAgent ? action_types : [],
    envelopes: [],
  },
  stream_endpoints: [...(streamUrl ? [{ binding: 'ws', url: streamUrl }] : []), { binding: 'inline' }],
  frame_tree: { frames: [{ id: 'world', parent: null }] },
});

export const HELLO = {
  protocol_versions: ['0.1'],
  agent: { name: 'load-agent', version: '1', vendor: 'bench' },
  consumes_modalities: ['proprio/json', 'pointcloud/xyz32', 'image/jpeg'],
};
export const openingOf = (channels, more = {}) => ({
  mode: 'streaming',
  subscribe: channels.map(({ id }) => ({ channel: id })),
  ...more,
});
