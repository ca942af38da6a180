import type { ReactNode } from 'react';
import type { Ray } from 'three';
import type { Painter } from '../stage/sketch.ts';

export interface Pointer {
  ray: Ray;
  /** The angle within which a point counts as being under the pointer. */
  slack: number;
  /** The button is down, and the pointer has left the place where it was pressed. */
  isDragging: boolean;
}

/** What the left button does in the view. One tool has it at a time. */
export interface Tool {
  cursor?: 'crosshair' | 'pointer';
  /** Whether a drag is the tool's own, and does not move the camera. */
  takesDrag?: boolean;
  /** Drawn in the scene, and shown over it. */
  painter?: Painter;
  hint?: ReactNode;
  press?(pointer: Pointer): void;
  /** With nothing when the pointer leaves. */
  move(pointer: Pointer | undefined): void;
  release(pointer: Pointer): void;
  cancel(): void;
}
