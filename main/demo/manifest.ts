import { PROTOCOL_VERSION } from '#shared/awp/methods.ts';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import type { Channel, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { PRODUCT } from '#shared/base/product.ts';
import { ROBOTS_EXTENSION } from '#shared/robots/declared.ts';
import { ACTIONS, BOUNDS } from './actions/catalogue.ts';
import { Setpoint } from './actions/teleoperation.ts';
import { robotUrdf } from './robot-model.ts';
import { LIMITS } from './sim/physics.ts';
import { INITIAL_STATES, initialState } from './sim/state.ts';
import type { Timings } from './sim/timings.ts';

const DRIVE_CHANNEL: Channel = {
  id: 'drive',
  modality: 'servo/json',
  rate_hz: 60,
  loss_class: 'latest-wins',
  schema: { ...Setpoint, description: 'Velocity setpoints for the session’s own robot. All rest at zero.' },
};

const isOfSecondRobot = (channel: string) => channel.startsWith('robot_02.');

function paced(channel: Channel, isLockstep: boolean, { maxRateHz }: Timings): Channel {
  if (isLockstep || channel.rate_hz === null) return { ...channel, rate_hz: null };
  const rate_hz = Math.min(channel.rate_hz, maxRateHz);
  return {
    ...channel,
    rate_hz,
    stale_after_ms: Math.ceil(Math.max(channel.stale_after_ms ?? 400, 4000 / rate_hz)),
  };
}

/** Lockstep has per-tick channels and no command channel (AWP-CMD-001); all else is the same in both models. */
export function depotManifest(mode: TimeModel, channels: Channel[], timings: Timings): WorldManifest {
  const isLockstep = mode === 'lockstep';
  const actions = ACTIONS.flatMap(({ declaration }) => {
    if (declaration.duration !== 'streaming') return declaration;
    return isLockstep ? [] : { ...declaration, watchdog_ms: timings.commandWatchdogMs };
  });
  const robot = (id: string, description: string, readable: string[]) => ({
    id,
    kind: 'mobile_base',
    description,
    action_types: actions.map(({ type }) => type),
    channels: isLockstep ? readable : [...readable, DRIVE_CHANNEL.id],
  });
  const ids = channels.map(({ id }) => id);
  const embodiments = [
    robot(
      'robot_01',
      'A forklift robot with a camera, a lidar and a microphone.',
      ids.filter((id) => !isOfSecondRobot(id)),
    ),
    robot('robot_02', 'Its twin with fewer sensors, which the demo agent drives.', [
      'awp.tf',
      'scene',
      'events',
      ...ids.filter(isOfSecondRobot),
    ]),
  ];
  return {
    protocol_version: PROTOCOL_VERSION,
    world: { name: 'Depot', version: PRODUCT.version, vendor: PRODUCT.vendor },
    time_models: [mode],
    ...(isLockstep
      ? { tick_policy: 'on_tick', tick_authority: 'barrier' }
      : { command_channels: [DRIVE_CHANNEL] }),
    capabilities: { seed: true, snapshot: true, task: true, command_channels: !isLockstep },
    initial_states: INITIAL_STATES,
    embodiments,
    observation_channels: channels.map((channel) => paced(channel, isLockstep, timings)),
    action_schemas: actions,
    safety_policy: {
      envelopes: embodiments.map(({ id }) => ({
        embodiment: id,
        on_violation: 'reject',
        spatial: BOUNDS,
        max_velocity_mps: LIMITS.rushSpeed,
        enforcement: 'command_check',
      })),
      ...(isLockstep
        ? {}
        : {
            safe_state: { behavior: 'safe_stop', watchdog_ms: timings.watchdogMs },
            max_basis_age_ms: timings.maxBasisAgeMs,
          }),
      approval_timeout_ms: timings.approvalTimeoutMs,
      standing_approvals: true,
    },
    extensions: {
      [ROBOTS_EXTENSION]: {
        models: initialState(undefined, 0).robots.map((each) => ({ frame: each.id, urdf: robotUrdf(each) })),
      },
    },
  };
}
