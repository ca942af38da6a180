// The part of the engine's API that takes control, drives and hands back.
import type { TimeModel } from '../awp/schemas/common.ts';
import type { Mapping } from '../control/teleop/mapping.ts';
import type { PadLayout } from '../control/teleop/pad-layout.ts';
import type { EpisodeMark } from '../data/drive-events.ts';
import type { ScreenInput } from '../screen/input.ts';
import type { TransferOffer } from './link.ts';
import type { DisarmCause, TeleopStatus } from '../control/teleop/status.ts';

export interface ControlRequest {
  embodiment: string;
  /** Bound as well where the world allows it, as a gripper is with its arm. After a takeover each gets a session of its own. */
  companions: string[];
  mode: TimeModel;
  /** A world gives that grant to one session at a time. */
  asksForReset?: boolean;
  /** The user's own bearer. Absent: the one in use or kept for this address, if there is one. */
  token?: string;
  /** Absent for a free or shared embodiment. `agent` is a tapped source. */
  takeover?: { transferToken: string } | { agent: string };
}

export interface DrivingApi {
  /** Opens a session in the world that `source` shows, disarmed. Returns the source that holds it. */
  takeControl(source: string, request: ControlRequest): Promise<string>;
  /** The one token that a window gets to see, for the user to copy. */
  mintTransfer(source: string): Promise<TransferOffer>;
  /** The command that was run at this source's address, and else one that was run at another. */
  handBackCommand(source: string, worldKey: string): { own?: string; offered?: string };
  /** Gives a token to a command, which is kept for this address. One that goes on running is left to. */
  runHandBack(source: string, worldKey: string, command: string): Promise<void>;
  /** Ends the session, and goes on as an observer where that cannot change the run. */
  releaseControl(source: string): Promise<void>;

  mappings(worldKey: string): Promise<Mapping[]>;
  keepMapping(worldKey: string, mapping: Mapping): Promise<void>;
  importMapping(text: string): Mapping;
  padLayouts(): Record<string, PadLayout>;
  keepPadLayout(padName: string, layout: PadLayout): void;
  chosenPad(): string | undefined;
  keepChosenPad(name: string): void;

  /** From here until it disarms, the engine asks this window for its input. */
  arm(source: string, mapping: Mapping): Promise<void>;
  /** From here until it disarms, this window's `screenInput` becomes actions. What is not sent shows in the status. */
  armScreen(source: string, embodiment: string): void;
  screenInput(source: string, input: ScreenInput): void;
  disarm(source: string, cause: DisarmCause): void;
  /** `redo` discards the episode that was saved last. */
  markEpisode(source: string, mark: EpisodeMark | 'redo'): void;
  /** Disarms, and submits the world's own `stop` action. */
  stopWorld(source: string): Promise<void>;
  /** These change all the time, so they are asked for and are no part of the state. */
  driveReadings(source: string): TeleopStatus['drive'];
}
