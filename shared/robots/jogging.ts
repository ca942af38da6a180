// The joint rates that move a link at a given velocity, by damped least squares.
import { Vector3 } from 'three/src/math/Vector3.js';
import { linkPoses } from './kinematics.ts';
import type { ModelJoint, RobotModel } from './model.ts';

export type ChainJoint = Pick<ModelJoint, 'name' | 'type' | 'origin' | 'axis' | 'limits'>;

export interface JointState {
  position: number;
  maxRate: number;
  /** Further limits, besides the model's. */
  min?: number;
  max?: number;
}

/** As a share of the arm's reach. */
const DAMPING = 0.02;
/** How many times faster the joints may turn than they would to swing the outstretched arm at the same speed. */
const MAX_GAIN = 6;
/** A joint takes at least this long for what is left to its limit, and so never passes it. */
const BRAKING_S = 0.25;
const LEAST_REACH_M = 0.05;

/** The joints from the root to a link, in that order. */
export function chainTo({ joints }: RobotModel, link: string): ModelJoint[] {
  const chain: ModelJoint[] = [];
  for (const joint of joints.toReversed())
    if (joint.child === (chain[0]?.parent ?? link)) chain.unshift(joint);
  return chain;
}

const dot = (a: number[], b: number[]) => a.reduce((sum, value, at) => sum + value * (b[at] ?? 0), 0);

/** Gauss-Jordan elimination. A positive definite matrix needs no pivoting. */
function solve(matrix: number[][], vector: number[]): number[] {
  let rows = matrix.map((row, at) => [...row, vector[at] ?? 0]);
  for (const at of matrix.keys()) {
    const pivot = (rows[at] ?? []).map((value, _, row) => value / (row[at] ?? 1));
    rows = rows.map((row, other) =>
      other === at ? pivot : row.map((value, column) => value - (row[at] ?? 0) * (pivot[column] ?? 0)),
    );
  }
  return rows.map((row) => row.at(-1) ?? 0);
}

/** The Jacobian: for each movable joint, the linear and angular velocity that it gives the chain's end. */
function columnsOf(chain: ChainJoint[], states: ReadonlyMap<string, JointState>) {
  const joints = chain.map((joint, at) => ({ ...joint, parent: String(at), child: String(at + 1) }));
  const positions = new Map([...states].map(([name, { position }]) => [name, position]));
  const poses = [...linkPoses({ root: '0', joints }, positions).values()].slice(1);
  const origins = poses.map((pose) => new Vector3().setFromMatrixPosition(pose));
  return poses.flatMap((pose, at) => {
    const [joint, origin, end] = [chain[at], origins[at], origins.at(-1)];
    if (!joint || !origin || !end || joint.type === 'fixed') return [];
    const axis = new Vector3(...joint.axis).transformDirection(pose);
    const [linear, angular] =
      joint.type === 'prismatic'
        ? [axis, new Vector3()]
        : [axis.clone().cross(end.clone().sub(origin)), axis];
    return [{ joint, column: [...linear.toArray(), ...angular.toArray()] }];
  });
}

/**
 * By joint, for a `twist` of linear and then angular velocity in the root's frame. With fewer than six joints only the
 * position is followed. All joints slow together, so the link keeps its direction: near a singularity, near a limit,
 * and where one would be too fast.
 */
export function jogRates(
  chain: ChainJoint[],
  states: ReadonlyMap<string, JointState>,
  twist: number[],
): Map<string, number> {
  const columns = columnsOf(chain, states);
  const lengthM = chain.slice(1).reduce((sum, { origin }) => sum + Math.hypot(...origin.p_m), 0);
  const reachM = Math.max(LEAST_REACH_M, lengthM);
  const weights = columns.length < 6 ? [1, 1, 1] : [1, 1, 1, reachM / 2, reachM / 2, reachM / 2];
  const rows = weights.map((weight, at) => columns.map(({ column }) => weight * (column[at] ?? 0)));
  const wanted = weights.map((weight, at) => weight * (twist[at] ?? 0));
  const damped = rows.map((row, at) =>
    rows.map((other, column) => dot(row, other) + (at === column ? (DAMPING * reachM) ** 2 : 0)),
  );
  const solution = solve(damped, wanted);
  const rates = columns.map((_, at) =>
    dot(
      rows.map((row) => row[at] ?? 0),
      solution,
    ),
  );
  const shares = columns.map(({ joint: { name, limits = [-Infinity, Infinity] } }, at) => {
    const [rate = 0, state] = [rates[at], states.get(name)];
    if (!state) return 0;
    const { position, maxRate, min = -Infinity, max = Infinity } = state;
    const room = rate > 0 ? Math.min(limits[1], max) - position : position - Math.max(limits[0], min);
    return Math.abs(rate) < 1e-9 ? 1 : Math.min(maxRate, Math.max(0, room) / BRAKING_S) / Math.abs(rate);
  });
  const share = Math.min(1, ...shares, (MAX_GAIN * Math.hypot(...wanted)) / reachM / Math.hypot(...rates));
  return new Map(
    columns.map(({ joint }, at) => {
      const rate = share * (rates[at] ?? 0);
      return [joint.name, Number.isFinite(rate) && Math.abs(rate) >= 1e-9 ? rate : 0];
    }),
  );
}
