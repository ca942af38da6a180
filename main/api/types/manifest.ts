export type TimeModel = 'streaming' | 'lockstep';
export type Preemption = 'queue' | 'replace' | 'blend' | 'reject';

export type Vec3 = [x: number, y: number, z: number];
export type Quaternion = [x: number, y: number, z: number, w: number];

/** A world manifest of AWP 0.1. */
export interface Manifest {
  protocol_version: string;
  world: { name: string; version: string; vendor: string };
  time_models: TimeModel[];
  tick_policy?: 'on_tick';
  tick_authority?: 'any_session' | 'barrier';
  capabilities?: Partial<Record<'seed' | 'snapshot' | 'replay' | 'command_channels' | 'task', boolean>>;
  initial_states?: string[];
  embodiments: {
    id: string;
    kind: string;
    action_types: string[];
    channels: string[];
    shared_control?: boolean;
    arbitration?: string;
    multi_bind_group?: string;
    description?: string;
  }[];
  observation_channels: Channel[];
  command_channels?: Channel[];
  action_schemas: {
    type: string;
    params_schema: boolean | Record<string, unknown>;
    duration: 'instant' | 'extended' | 'streaming';
    preemption: Preemption | Preemption[];
    concurrency_group?: string;
    max_queue?: number;
    requires_approval?: boolean;
    command_channel?: string;
    watchdog_ms?: number;
    max_abort_ms?: number;
    max_duration_ms?: number;
    description?: string;
  }[];
  safety_policy: {
    envelopes: {
      embodiment: string;
      on_violation: 'clamp' | 'reject';
      spatial?: { frame: string; aabb_m: [min: Vec3, max: Vec3] };
      max_velocity_mps?: number;
      max_force_n?: number;
      max_action_rate_hz?: number;
      enforcement?: 'command_check' | 'measured' | 'both';
    }[];
    safe_state?: { behavior: string; watchdog_ms: number };
    max_basis_age_ms?: number;
    approval_timeout_ms?: number;
    standing_approvals?: boolean;
    approval_channel?: string;
    audit?: { redact_paths?: string[] };
  };
  $defs?: Record<string, unknown>;
  extensions?: Record<string, unknown>;
}

export interface Channel {
  id: string;
  modality: string;
  /** `null` for a frame each tick. */
  rate_hz: number | null;
  loss_class: 'reliable' | 'latest-wins';
  schema: Record<string, unknown>;
  keyframe_interval?: number;
  stale_after_ms?: number;
}
