import type { ActionIntent } from '#shared/api/link.ts';
import type { InputSample } from '#shared/control/teleop/input-sample.ts';
import type { DriveReadings } from '#shared/control/teleop/status.ts';
import type { Problem } from '#shared/base/problem.ts';
import type { Mapping } from '#shared/control/teleop/mapping.ts';
import type { Group } from '#shared/control/teleop/mixing.ts';
import type { StopCause } from '#shared/data/drive-events.ts';
import type { Controls } from '../../awp/link/controls.ts';
import { type Clock } from '../../system/timing.ts';

export interface DriveContext {
  controls: Controls;
  mapping: Mapping;
  clock: Clock;
  /** What every submission says of its embodiment and of the frame that the operator saw. */
  grounds: () => Pick<ActionIntent, 'embodiment_id' | 'basis_ts_mono_ns'>;
  /** What the sticks are for just now. */
  group: () => Group;
  /** The world is ready for input. */
  onReady: () => void;
  onEnded: (cause: StopCause, problem?: Problem) => void;
  onProblem: (problem: Problem) => void;
}

/** One way of getting input to a world. Its constructor throws if it cannot work, and sends nothing. */
export interface Driver {
  readonly periodMs: number;
  /** The least time between two steps that the world allows. */
  readonly leastGapMs: number;
  readonly watchdogMs?: number;
  readonly readings: DriveReadings;
  start(): void;
  /** Called once a period; with no sample unless the dead-man is held. */
  step(sample: InputSample | undefined): void;
  /** Neutral, if there is anyone to hear it, and then cancel. */
  stop(canSendNeutral: boolean): void;
}
