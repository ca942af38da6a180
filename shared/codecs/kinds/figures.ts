// What a program asks to have drawn: markers, scene updates, poses and paths.
import type { Transform, Vec3 } from '../../awp/schemas/common.ts';

/** Red, green and blue, from 0 to 1. */
export type Rgb = [red: number, green: number, blue: number];

/** Without a colour it takes its channel's. */
export type Shape = { pose: Transform; color?: Rgb } & (
  | { form: 'box' | 'ball' | 'cylinder'; size_m: Vec3; isSeeThrough: boolean }
  /** Along x. Without a length it suits the size of the view. */
  | { form: 'arrow'; length_m?: number }
  /** Each two points are a line. */
  | { form: 'lines'; points: Vec3[]; colors?: Rgb[] }
  | { form: 'text'; text: string }
);

export interface Figure {
  id: string;
  frame: string | undefined;
  shapes: Shape[];
  /** From its message's arrival. Without this it stays until it is replaced or deleted. */
  lifetimeNs?: number;
}

/** A change to a channel's figures. */
export interface FigureUpdate {
  /** Whether it deletes all that came before it. */
  clears: boolean;
  /** Each replaces the one with its id. One with no shapes deletes it. */
  figures: Figure[];
  /** Shapes of a form that the studio does not draw. */
  skipped: number;
}
