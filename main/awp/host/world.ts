// What a world gives the host. The host speaks AWP; the world only simulates, senses and acts.
import type { Frame } from '#shared/awp/frames.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { FrameTree } from '#shared/awp/schemas/session.ts';

/** An action whose params fit its type's schema. */
export interface Intent {
  embodiment: string;
  type: string;
  params: Record<string, unknown>;
}

export interface StepReport {
  progress?: number;
  detail?: string;
  /** A replacement has to wait for a later step, such as the end of an input slot (AWP-GAM-003). */
  committed?: boolean;
}

/** One running action. It moves its embodiment only in the steps for which the host resumes it. */
export interface RunningAction {
  /**
   * Resumed before each step of the world. It returns to complete, perhaps with a sentence for the last status,
   * and throws an `ActionFailure` to fail.
   */
  steps: Iterator<StepReport, unknown>;
  /** Whether what it left behind is over, where that is not a matter of the whole embodiment. */
  isSettled?(): boolean;
  /** Takes the payload of a command frame. A dropped one does not feed the action's watchdog. */
  command?(payload: Uint8Array): 'applied' | 'clamped' | 'dropped';
}

export class ActionFailure extends Error {
  /** `envelope`, `world_error` or a vendor's reason (AWP-LIF-004). */
  readonly reason: string;

  constructor(reason: string, detail: string) {
    super(detail);
    this.reason = reason;
  }
}

/** A frame that another world made. Its stamp is on this world's clock. */
export interface RelayedFrame extends Pick<Frame, 'payload' | 'ts_mono_ns' | 'ts_sim_ns' | 'vendor'> {
  /** Rises by one with each frame of the channel. */
  number: number;
  isKeyframe: boolean;
}

export type Sensor =
  /** A view of the present state, read once per state for all sessions. Without one, the channel goes stale. */
  | { sample: () => Uint8Array | undefined }
  /** What happened in the last `steps` steps, such as sound or log lines. */
  | { recall: (steps: number) => Uint8Array }
  /** Frames that are passed on as they come: those of the last step, and before them all since a keyframe. */
  | { relay: () => readonly RelayedFrame[] };

export interface WorldNotice {
  event: string;
  detail: Record<string, unknown>;
}

export interface World {
  /**
   * Offers one time model; lockstep is under `barrier`. Each embodiment is bound by one session at a
   * time, and alone unless the world `bindsGroups`.
   */
  readonly manifest: WorldManifest;
  readonly frameTree: FrameTree;
  readonly stepsPerSecond: number;
  /** The length of one lockstep advance. */
  readonly stepsPerTick: number;
  /** By observation channel. Reading one must not change the state (AWP-REP-001). */
  readonly sensors: Record<string, Sensor>;
  /** Observation channels that are declared, and granted to nobody. */
  readonly withheldChannels?: string[];
  /** Set if a session may bind several members of a `multi_bind_group`. Only the first is ever halted. */
  readonly bindsGroups?: boolean;
  /** Set if no action can do harm, so that none waits for a person. */
  readonly approvesAll?: boolean;
  /** Whether it approves this action itself, so that no approver is asked. */
  approves?(intent: Intent): boolean;

  /** Enforces the envelope (AWP-ENV-001) and whatever a schema cannot say, by throwing a `Refusal`. */
  validate(intent: Intent): void;
  /** Actions of one concurrency group give way to each other only within a lane. By default there is one. */
  laneOf?(intent: Intent): string;
  /** An action stays `accepted` until it is due, and is rejected if this throws an `ActionFailure`. */
  isDue?(intent: Intent): boolean;
  /** Whether an extended action can tell how much of it is done. By default it can, and so starts at 0. */
  hasProgress?(intent: Intent): boolean;
  start(intent: Intent): RunningAction;
  /**
   * An embodiment that no activity commanded for this step follows its safe-state behaviour. For `undisturbedSteps`,
   * this one included, no action will start or be ended from outside, so a world may work them out in one batch.
   */
  step(undisturbedSteps: number): WorldNotice[];
  /** Whether it has worked out steps that the host has yet to take. The host hears nothing until it has. */
  isAhead?(): boolean;
  /** Whether a lockstep world can take another step. Until it can, calls to advance it wait. */
  canAdvance?(): boolean;
  /** For a world that follows another's time. Called as a session opens while there is no other; returns the clock. */
  begin?(): number;
  /** Its tick after `begin`, a reset or a restore. */
  tickNow?(): number;
  /** Whether the motion that an abandoned activity left behind is over. */
  isSettled(embodiment: string): boolean;
  /** Ends all motion now, without a step. */
  halt(embodiment: string): void;
  /** Told when a session takes or releases an embodiment, for a scene's `controlled_by` (AWP-MA-002). */
  setHeld?(embodiment: string, isHeld: boolean): void;

  /** A world has these three where its manifest offers them. */
  seed?(seed: number): void;
  reset?(initialState: string | undefined): void;
  /** Returns the function that brings the present state back, any number of times. */
  snapshot?(): () => void;
}
