import type { Pose } from '../../awp/schemas/common.ts';

export interface FrameInParent extends Pose {
  parent: string;
}

export interface Transforms {
  transforms: FrameInParent[];
  /** Entries that could not be read. */
  skipped: number;
}
