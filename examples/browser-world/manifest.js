// The manifest of AWP's GUI profile, with two actions more: `enter_secret` and `wait`.

const PX = { type: 'number', minimum: 0 };
const POINT = { x_px: PX, y_px: PX };

/** @type {(type: string, properties: object, rest: object, more?: object) => import('awp-studio').Manifest['action_schemas'][number]} */
const action = (type, properties, rest, more) => ({
  type,
  params_schema: { type: 'object', properties, ...rest },
  duration: 'extended',
  preemption: ['queue', 'replace', 'reject'],
  concurrency_group: 'input',
  max_abort_ms: 500,
  ...more,
});

const ACTIONS = [
  action('pointer_move', POINT, { required: ['x_px', 'y_px'] }),
  action(
    'pointer_click',
    {
      ...POINT,
      button: { type: 'string', enum: ['left', 'middle', 'right'], default: 'left' },
      clicks: { type: 'integer', minimum: 1, maximum: 3, default: 1 },
    },
    { required: ['x_px', 'y_px'] },
  ),
  action(
    'key_input',
    { text: { type: 'string' }, keys: { type: 'array', items: { type: 'string' }, minItems: 1 } },
    { oneOf: [{ required: ['text'] }, { required: ['keys'] }] },
  ),
  action(
    'scroll',
    { ...POINT, dx_px: { type: 'number' }, dy_px: { type: 'number' } },
    { required: ['dx_px', 'dy_px'] },
  ),
  action(
    'navigate',
    { url: { type: 'string', format: 'uri' } },
    { required: ['url'] },
    {
      requires_approval: true,
      description: 'Opens an address. The world approves those on its allowlist, and a person any other.',
    },
  ),
  action(
    'enter_secret',
    { secret: { type: 'string', format: 'password' } },
    { required: ['secret'] },
    {
      requires_approval: true,
      description: 'Types into the password field that has the focus.',
    },
  ),
  action(
    'wait',
    { duration_ms: { type: 'number', minimum: 0, maximum: 60_000 } },
    { required: ['duration_ms'] },
  ),
];

/**
 * @param {{ width: number, height: number, scale: number, allowlist: string[], rateHz: number, watchdogMs: number, approvalMs: number }} options
 * @returns {import('awp-studio').Manifest}
 */
export function manifestOf({ width, height, scale, allowlist, rateHz, watchdogMs, approvalMs }) {
  /** @type {(id: string, modality: string, schema: Record<string, unknown>) => import('awp-studio').Channel} */
  const channel = (id, modality, schema) => ({
    id,
    modality,
    schema,
    rate_hz: rateHz,
    loss_class: 'latest-wins',
    stale_after_ms: 2000,
  });
  return {
    protocol_version: '0.1',
    world: { name: 'Browser', version: '1.0.0', vendor: 'example' },
    time_models: ['streaming'],
    capabilities: { task: true },
    embodiments: [
      {
        id: 'page',
        kind: 'browser_tab',
        action_types: ACTIONS.map(({ type }) => type),
        channels: ['screenshot', 'a11y_tree'],
      },
    ],
    observation_channels: [
      channel('screenshot', 'image/jpeg', {
        width: Math.round(width * scale),
        height: Math.round(height * scale),
        color_space: 'srgb',
        viewport: { width, height },
      }),
      channel('a11y_tree', 'text/event+json', { fields: ['url', 'root'] }),
    ],
    action_schemas: ACTIONS,
    safety_policy: {
      envelopes: [],
      safe_state: { behavior: 'hold', watchdog_ms: watchdogMs },
      approval_timeout_ms: approvalMs,
      audit: { redact_paths: ['/params/secret'] },
    },
    extensions: { 'x-example.allowlist': { origins: allowlist } },
  };
}
