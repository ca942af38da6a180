import type { ActionSubmit } from '../awp/schemas/action.ts';

/** One thing that a person did on a screen's picture. */
export interface ScreenInput extends Pick<ActionSubmit, 'type' | 'params'> {
  /** The `ts_mono_ns` of the screenshot that they saw. */
  shownNs: number;
  /** Set if it is a `key_input` whose `text` must not be recorded. */
  isSecret?: boolean;
}

/** A shorter one could not be told from other text. */
export const SHORTEST_SECRET = 4;
