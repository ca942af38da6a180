import type { GymRequest } from '#shared/api/gym.ts';
import { PROTOCOL_VERSION } from '#shared/awp/methods.ts';
import type { ActionType, Channel, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { ActionSpace } from './action-space.ts';
import type { ChannelSource } from './channels.ts';
import type { Description } from './protocol.ts';
import { objectSchema } from './spaces.ts';

const EMBODIMENT = 'agent';
const COMMAND_CHANNEL = 'action';
const COMMAND_RATE_HZ = 60;
const COMMAND_WATCHDOG_MS = 600;
const MOST_HELD_STEPS = 1_000_000;
const MOST_PLAYED_STEPS = 1000;

export interface WorldTerms extends Pick<GymRequest, 'id' | 'mode'> {
  watchdogMs: number;
}

function actionTypes(space: ActionSpace, isLockstep: boolean): ActionType[] {
  const common = { concurrency_group: 'control', max_abort_ms: 1000 };
  const queued = {
    ...common,
    duration: 'extended',
    preemption: ['replace', 'queue', 'reject'],
  } satisfies Partial<ActionType>;
  const none = objectSchema([], { additionalProperties: false });
  const steps = {
    type: 'integer',
    minimum: 1,
    maximum: MOST_HELD_STEPS,
    default: 1,
    description: 'How long to hold it.',
  };
  const actions = { type: 'array', items: space.paramsSchema(), minItems: 1, maxItems: MOST_PLAYED_STEPS };
  const drive: ActionType = {
    type: 'drive',
    description: 'Steps with the newest setpoint of the command channel.',
    params_schema: none,
    duration: 'streaming',
    preemption: 'replace',
    command_channel: COMMAND_CHANNEL,
    watchdog_ms: COMMAND_WATCHDOG_MS,
    ...common,
  };
  return [
    {
      type: 'step',
      description: 'Steps the environment with this action.',
      params_schema: space.paramsSchema(['steps', steps]),
      ...queued,
    },
    {
      type: 'play',
      description: 'Takes a step with each of these actions.',
      params_schema: objectSchema([['actions', actions]], {
        required: ['actions'],
        additionalProperties: false,
      }),
      ...queued,
    },
    ...(isLockstep ? [] : [drive]),
    {
      type: 'stop',
      description: 'Ends the running action.',
      params_schema: none,
      duration: 'instant',
      preemption: 'replace',
      concurrency_group: common.concurrency_group,
    },
  ];
}

/** A frame shows a step, so a rate is the environment's divided by a whole number. */
function declare(
  { id, modality, schema, maxRateHz }: ChannelSource,
  stepsPerSecond: number | undefined,
): Channel {
  const channel = { id, modality, loss_class: 'latest-wins', schema: { ...schema } } as const;
  if (stepsPerSecond === undefined) return { ...channel, rate_hz: null };
  const rate_hz = stepsPerSecond / Math.ceil(stepsPerSecond / (maxRateHz ?? stepsPerSecond));
  return { ...channel, rate_hz, stale_after_ms: Math.ceil(Math.max(1000, 4000 / rate_hz)) };
}

export function gymManifest(
  { id, mode, watchdogMs }: WorldTerms,
  { version, stepsPerSecond, model }: Description,
  space: ActionSpace,
  sources: ChannelSource[],
): WorldManifest {
  const isLockstep = mode === 'lockstep';
  const actions = actionTypes(space, isLockstep);
  const commands: Channel = {
    id: COMMAND_CHANNEL,
    modality: 'servo/json',
    rate_hz: COMMAND_RATE_HZ,
    loss_class: 'latest-wins',
    schema: space.setpointSchema,
  };
  const safeState = { behavior: space.neutral ? 'safe_stop' : 'hold', watchdog_ms: watchdogMs };
  return {
    protocol_version: PROTOCOL_VERSION,
    world: { name: id, version, vendor: 'Gymnasium' },
    time_models: [mode],
    ...(isLockstep
      ? { tick_policy: 'on_tick', tick_authority: 'barrier' }
      : { command_channels: [commands] }),
    capabilities: { seed: true, snapshot: model !== undefined, command_channels: !isLockstep },
    initial_states: ['start'],
    embodiments: [
      {
        id: EMBODIMENT,
        kind: 'simulated',
        description: `The agent of ${id}.`,
        action_types: actions.map(({ type }) => type),
        channels: [...sources.map((source) => source.id), ...(isLockstep ? [] : [COMMAND_CHANNEL])],
      },
    ],
    observation_channels: sources.map((source) => declare(source, isLockstep ? undefined : stepsPerSecond)),
    action_schemas: actions,
    safety_policy: { envelopes: [], ...(!isLockstep && { safe_state: safeState }) },
  };
}
