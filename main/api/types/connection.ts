import type { Decoding, Frame, FrameKind } from './frames.ts';
import type { Manifest, Preemption, TimeModel } from './manifest.ts';
import type { EndState } from './recording.ts';

export interface ConnectOptions {
  token?: string;
  /** What the agent calls itself, to the world and in a recording. */
  name?: string;
  /** The agent's own version, by which runs are grouped. */
  version?: string;
  /** By default the world's first. With none, the session only observes. */
  embodiments?: string[];
  /** By default the world's first. */
  mode?: TimeModel;
  /** By default all that the embodiments may read. */
  channels?: (string | { channel: string; rate_hz?: number })[];
  /** Asks for the grant that `reset` needs, or that `tick` needs in some worlds. */
  admin?: ('reset' | 'tick')[];
  seed?: number;
  task?: string;
  /** A new MCAP file to record the session in. */
  record?: string;
  /** A PEM file of certificate authorities to trust. */
  caFile?: string;
  /** A PEM file with the client certificate to present. */
  certFile?: string;
  /** A PEM file with its private key, unless `certFile` holds that. */
  keyFile?: string;
  /** Lets the token go to another machine over `ws:`. */
  allowCleartextToken?: boolean;
  /** Closes the connection, or gives up opening it. */
  signal?: AbortSignal;
}

export interface ActionOptions {
  /** Which of several embodiments is to act. */
  embodiment?: string;
  preempt?: Preemption;
  deadline_ms?: number;
  /** The frame that the action was decided on, so that the world can refuse it as stale. By default the newest. */
  basis?: { ts_mono_ns: number };
  /** Why the agent acts. A studio's tap records it with the action, and no world is sent it. */
  reason?: string;
}

export interface ActionResult {
  id: string;
  state: EndState;
  reason?: string;
  detail?: string;
}

export interface SubmittedAction {
  readonly id: string;
  /** It never advances a lockstep world. */
  ended(): Promise<ActionResult>;
  /** Resolves once the world has answered, which may be before the machine has stopped. */
  cancel(): Promise<void>;
}

export interface Connection {
  readonly manifest: Manifest;
  readonly session: string;
  readonly mode: TimeModel;
  readonly embodiments: string[];
  /** What was asked for and not granted, a sentence each. */
  readonly shortfalls: string[];
  /** Submits an action and waits for its end, ticking a lockstep world meanwhile. Rejects if it is refused. */
  act(type: string, params?: object, options?: ActionOptions): Promise<ActionResult>;
  /** Resolves once the world has admitted the action. */
  submit(type: string, params?: object, options?: ActionOptions): Promise<SubmittedAction>;
  /** A channel's newest frame. It waits for the first. */
  observe<As extends FrameKind = FrameKind>(channel: string, options?: Decoding<As>): Promise<Frame<As>>;
  /** The newest frame each time that there is a newer one, until `close`. A slow reader skips frames. */
  frames<As extends FrameKind = FrameKind>(channel: string, options?: Decoding<As>): AsyncIterable<Frame<As>>;
  /** Advances a lockstep world. */
  tick(count?: number): Promise<void>;
  reset(options?: { initial_state?: string; seed?: number }): Promise<void>;
  /** Closes the session, for which the world aborts its actions. It may be called twice. */
  close(): Promise<void>;
}
