import { Color, Matrix4, Vector3 } from 'three';
import type { RobotBinding } from '#shared/data/robot-binding.ts';
import { linkPoses } from '#shared/robots/kinematics.ts';
import type { RobotModel, Visual } from '#shared/robots/model.ts';
import { toMatrix } from '#shared/awp/transform-matrix.ts';
import type { Mesh } from '#shared/codecs/kinds/scene.ts';
import type { PlacedFrames } from '#shared/model/placed-frames.ts';
import { UNIT_BOX } from '../../../../ui/camera/framing.ts';
import { ball, originOf } from '../../stage/shapes.ts';
import { themeColor, type Sketch } from '../../stage/sketch.ts';

const PLAIN = [0.72, 0.74, 0.78] as const;
const MAX_PROBLEMS = 3;

/** A link is moved by the frame of its name, or of its name after the robot's frame, as `robot_01.forks`. */
export function frameOfLink(
  { stageFrom }: PlacedFrames,
  { frame }: RobotBinding,
  link: string,
): string | undefined {
  const prefixed = frame === undefined ? [] : ['.', '/'].map((mark) => frame + mark + link);
  return [...prefixed, link].find((name) => stageFrom.has(name));
}

const unitMatrices = new WeakMap<Visual, Matrix4>();

/** A mesh is drawn as a unit that is stretched to its box. */
function linkFromUnit(model: RobotModel, visual: Visual): Matrix4 {
  let matrix = unitMatrices.get(visual);
  if (matrix) return matrix;
  const { centre, size } = (typeof visual.form === 'number' ? model.meshes[visual.form] : undefined) ?? {};
  matrix = toMatrix(visual.origin).scale(new Vector3(...visual.scale));
  if (centre && size)
    matrix
      .multiply(new Matrix4().makeTranslation(...centre))
      .scale(new Vector3(...size.map((length) => length || Math.max(...size))));
  unitMatrices.set(visual, matrix);
  return matrix;
}

const rewound = new WeakMap<Mesh, Mesh>();

/** A URDF often makes a left part from a right one by a negative scale, which turns its triangles inside out. */
function meshOf(mesh: Mesh | undefined, { scale: [x, y, z] }: Visual): Mesh | undefined {
  if (!mesh || x * y * z > 0) return mesh;
  if (!rewound.has(mesh)) rewound.set(mesh, { ...mesh, triangles: mesh.triangles.toReversed() });
  return rewound.get(mesh);
}

/** The frame tree moves each link that it has, but for those whose joints have a value, and what hangs on them. */
export function posesOf(
  sketch: Sketch,
  model: RobotModel,
  binding: RobotBinding,
  positions: Map<string, number>,
) {
  const tree = sketch.read('tree');
  const rootFrame = binding.frame ?? frameOfLink(tree, binding, model.root);
  const stageFromRoot = sketch.place(rootFrame ?? sketch.read('fixedFrame'));
  const driven = new Set<string>();
  return (
    stageFromRoot &&
    linkPoses(model, positions, stageFromRoot, ({ name, parent, child, type, mimic }) => {
      if (positions.has(mimic?.joint ?? name) || (type === 'fixed' && driven.has(parent))) driven.add(child);
      return driven.has(child) ? undefined : tree.stageFrom.get(frameOfLink(tree, binding, child) ?? '');
    })
  );
}

/** Where no link has a shape, the chain of joints still shows the robot. */
function paintSkeleton(sketch: Sketch, model: RobotModel, poses: Map<string, Matrix4>, color: Color): void {
  const drawn = new Set(model.visuals.map(({ link }) => link));
  for (const { parent, child, type } of model.joints) {
    const [from, to] = [poses.get(parent), poses.get(child)];
    if (!from || !to || drawn.has(parent) || model.problems.length === 0) continue;
    sketch.line('bold', originOf(from), originOf(to), color);
    if (type !== 'fixed') ball(sketch, originOf(to), sketch.markerM, color);
    sketch.bounds.expandByPoint(originOf(to));
  }
}

function paintVisual(
  sketch: Sketch,
  model: RobotModel,
  visual: Visual,
  pose: Matrix4 | undefined,
  color: Color,
): void {
  const form = typeof visual.form === 'number' ? meshOf(model.meshes[visual.form], visual) : visual.form;
  if (!pose || !form) return;
  const stageFromUnit = pose.clone().multiply(linkFromUnit(model, visual));
  sketch.solid(form, stageFromUnit, color);
  sketch.bounds.union(UNIT_BOX.clone().applyMatrix4(stageFromUnit));
  // An entity that the robot stands for is what a click selects.
  if (!sketch.isGhost && sketch.read('graphs').size === 0)
    sketch.target(stageFromUnit, { name: visual.link, isEntity: false, isSeeThrough: false });
}

export function paintRobot(sketch: Sketch, model: RobotModel, poses: Map<string, Matrix4>): void {
  for (const problem of model.problems.slice(0, MAX_PROBLEMS)) sketch.warn(problem);
  paintSkeleton(sketch, model, poses, themeColor('muted'));
  for (const visual of model.visuals)
    paintVisual(sketch, model, visual, poses.get(visual.link), new Color(...(visual.color ?? PLAIN)));
}

/** Only the links that the command would move. */
export function paintGhost(
  sketch: Sketch,
  model: RobotModel,
  poses: Map<string, Matrix4>,
  measured: Map<string, Matrix4>,
  color: Color,
): void {
  const moves = (link: string) =>
    poses
      .get(link)
      ?.elements.some((value, at) => Math.abs(value - (measured.get(link)?.elements[at] ?? 0)) > 1e-3);
  paintSkeleton(sketch, model, poses, color);
  for (const visual of model.visuals)
    if (moves(visual.link)) paintVisual(sketch, model, visual, poses.get(visual.link), color);
}
