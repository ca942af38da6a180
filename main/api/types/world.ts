import type { Manifest, Quaternion, Vec3 } from './manifest.ts';

export interface ServeOptions {
  /** By default 0, which takes any free port. */
  port?: number;
  /** Without one, any program on this machine may connect. */
  token?: string;
  /** Makes a connection an approver. */
  approverToken?: string;
  /** Where a hash-chained log of each session is written. */
  auditDir?: string;
  /** Told of each error that the world's own code throws. By default it is printed. */
  onError?: (error: unknown) => void;
}

export interface ServedWorld {
  readonly url: string;
  /** While it is engaged, everything is halted and no action is admitted. */
  setEStop(engaged: boolean): void;
  close(): Promise<void>;
}

/** An action whose params fit its type's schema. */
export interface Intent {
  embodiment: string;
  type: string;
  params: Record<string, unknown>;
}

export interface ActionContext {
  embodiment: string;
  /** The length of a step. */
  dt_s: number;
  /** For a streaming action: takes the payload of each command frame. A dropped one does not feed the watchdog. */
  onCommand(take: (payload: Uint8Array) => 'applied' | 'clamped' | 'dropped'): void;
}

/** Resumed before each step. It returns to complete, perhaps with a sentence, and throws to fail. */
export type ActionSteps = Iterator<{ progress?: number; detail?: string } | undefined, unknown>;

/** A method, so that an action may declare the params that its schema ensures. */
export interface ActionHandler {
  run(params: Record<string, unknown>, context: ActionContext): ActionSteps;
}

/** Thrown by an action to fail with a reason: `envelope`, `world_error`, or a vendor's such as `x-acme.jammed`. */
export declare class ActionFailure extends Error {
  constructor(reason: string, detail: string);
  readonly reason: string;
}

/** The studio speaks AWP for it. It only simulates, senses and acts. */
export interface World {
  /** It offers one time model. */
  manifest: Manifest;
  /** By channel: the present state as a value for JSON, or as bytes. Reading must not change it. */
  sensors: Record<string, () => unknown>;
  /** By action type. */
  actions: Record<string, ActionHandler['run']>;
  /** Ends an embodiment's motion at once. It is called whenever an action is cut short or fails. */
  halt(embodiment: string): void;
  step?(dt_s: number): void;
  /** By default 50. A lockstep tick is one step. */
  stepsPerSecond?: number;
  /** Refuses what is outside the envelope, and whatever a schema cannot say. */
  validate?(intent: Intent): Refusal | undefined;
  /** Of a type that `requires_approval`: true approves the action at once, and no person is asked. */
  approves?(intent: Intent): boolean;
  /** By default, one frame named `world`. */
  frameTree?: {
    frames: {
      id: string;
      parent: string | null;
      dynamic?: boolean;
      transform?: { p_m: Vec3; q: Quaternion };
    }[];
  };
  /** A world has these three where its manifest offers them. `snapshot` returns the function that restores. */
  seed?(seed: number): void;
  reset?(initialState: string | undefined): void;
  snapshot?(): () => void;
}

export interface Refusal {
  code: 'AWP_ENVELOPE_EXCEEDED' | 'AWP_PARAMS_INVALID' | 'AWP_FORBIDDEN' | 'AWP_BUSY';
  detail: string;
}
