import type { Pose } from '../../awp/schemas/common.ts';

export interface FrameInParent extends Pose {
  parent: string;
  /** Set where the message says, by its own clock, when this held. */
  stampNs?: number;
}

export interface Transforms {
  transforms: FrameInParent[];
  /** Entries that could not be read. */
  skipped: number;
}
