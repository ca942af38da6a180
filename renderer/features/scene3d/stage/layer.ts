// What the stage and its layers know of each other.
import type { Box3, Matrix4, Object3D, Ray, Vector3 } from 'three';
import type { SceneGraph } from '#shared/codecs/kinds/scene.ts';
import type { PlacedFrames } from '#shared/model/placed-frames.ts';
import type { UpAxis } from '#shared/model/up-axis.ts';
import type { Label } from './label-layout.ts';

/** A scene that has walls. They and the ceiling lie between `outer` and `inner`, and are cut away. */
export interface Room {
  outer: Box3;
  inner: Box3;
  /** Around the entities that are not walls. */
  contents: Box3;
}

/** What any layer may depend on. A field is replaced, never changed, so that comparing it is cheap. */
export interface SceneContext {
  tree: PlacedFrames;
  fixedFrame: string;
  /** The world's. On the stage z is up, and the origin is near what is drawn. */
  up: UpAxis;
  stageFromFixed: Matrix4;
  /** By channel. */
  graphs: ReadonlyMap<string, SceneGraph>;
  /** The frames and entities that a robot model is drawn for. */
  modelled: readonly string[];
  /** Around everything that has been seen since the last fit. */
  extent: Box3;
  room?: Room;
  scheme: 'dark' | 'light';
}

export interface Hit {
  point: Vector3;
  /** The entity or channel that was hit. */
  name: string;
  isEntity: boolean;
  /** Drawn as an outline, so whatever is inside or behind it comes first. */
  isSeeThrough: boolean;
}

export interface Layer {
  readonly object: Object3D;
  /** What a fit must show. */
  readonly bounds: Box3;
  readonly room?: Room;
  readonly labels: readonly Label[];
  readonly warnings: readonly string[];
  /** Called before each draw; it does no work if nothing that it shows has changed. */
  refresh(sceneContext: SceneContext): void;
  /** A point counts as hit within `slack` radians of the ray; with no slack, only surfaces do. */
  hits(ray: Ray, slack: number): Hit[];
  dispose(): void;
}

export const whyUnplaced = (tree: PlacedFrames, frame: string | undefined) =>
  frame === undefined ? 'It names no frame. Choose one under Layers.' : tree.explain(frame);

/** Data that names no frame can be placed only where the world has just one. */
export const frameOrOnly = (tree: PlacedFrames, frame: string | undefined) =>
  frame ?? (tree.edges.size === 1 ? tree.fixed : undefined);
