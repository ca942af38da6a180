// The Gymnasium bridge, as a window and the command line see it.
import type { TimeModel } from '../awp/schemas/common.ts';

export const DEFAULT_GYM_WATCHDOG_MS = 2000;

export interface GymRequest {
  /** As `gymnasium.make` takes it. */
  id: string;
  mode: TimeModel;
  /** The interpreter that has Gymnasium. By default the one on the path. */
  python?: string;
}

export interface GymApi {
  /** Starts an environment, and resolves with the source that shows it. Closing that source ends it. */
  openGym(request: GymRequest): Promise<string>;
  dismissSimulatorProblem(source: string): void;
}
