// The joint rates that move a link at a given velocity, by damped least squares.
import { Vector3 } from 'three/src/math/Vector3.js';
import { clamp } from '../base/clamp.ts';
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

/** Why a link moves slower than it is asked to. */
export type JogLimit = { by: 'singularity' } | { by: 'limit' | 'scale' | 'unmeasured'; joint: string };

/** As a share of the arm's reach. */
const DAMPING = 0.02;
/** How many times faster the joints may turn than they would to swing the outstretched arm at the same speed. */
const MAX_GAIN = 6;
/** Here an approach to a singularity ends. In one, the link could not be pulled back, or an elbow would flip. */
const STOP_GAIN = 15;
const LOOK_AHEAD_S = 1e-4;
/** A joint takes at least this long for what is left to its limit, and so never passes it. */
const BRAKING_S = 0.25;
const LEAST_REACH_M = 0.05;
/** Below this share of the speed that was asked for, a link counts as slowed. */
const SLOWED = 0.5;

/** The joints from the root to a link, in that order. */
export function chainTo({ joints }: RobotModel, link: string): ModelJoint[] {
  const chain: ModelJoint[] = [];
  for (const joint of joints.toReversed())
    if (joint.child === (chain[0]?.parent ?? link)) chain.unshift(joint);
  return chain;
}

/** With fewer than six joints that move, only the three axes of the position are followed. */
export const followedAxes = (chain: ChainJoint[]) =>
  chain.filter(({ type }) => type !== 'fixed').length < 6 ? 3 : 6;

const finiteRate = (rate: number) => (Number.isFinite(rate) && Math.abs(rate) >= 1e-9 ? rate : 0);

const dot = (a: number[], b: number[]) => a.reduce((sum, value, at) => sum + value * (b[at] ?? 0), 0);

/** Gauss-Jordan elimination. A positive definite matrix needs no pivoting. */
function solve(matrix: number[][], vector: number[]) {
  let rows = matrix.map((row, at) => [...row, vector[at] ?? 0]);
  let determinant = 1;
  for (const at of matrix.keys()) {
    determinant *= rows[at]?.[at] ?? 1;
    const pivot = (rows[at] ?? []).map((value, _, row) => value / (row[at] ?? 1));
    rows = rows.map((row, other) =>
      other === at ? pivot : row.map((value, column) => value - (row[at] ?? 0) * (pivot[column] ?? 0)),
    );
  }
  return { solution: rows.map((row) => row.at(-1) ?? 0), determinant };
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

/** How far the link can be from the axis of the first joint that turns. What the arm stands on is no part of that. */
function reachOf(chain: ChainJoint[]): number {
  const first = chain.findIndex(({ type }) => type === 'revolute' || type === 'continuous');
  const axis = chain[first]?.axis;
  if (!axis) return LEAST_REACH_M;
  const offsets = chain.slice(first + 1).map(({ origin }) => new Vector3(...origin.p_m));
  offsets[0]?.projectOnPlane(new Vector3(...axis));
  return Math.max(
    LEAST_REACH_M,
    offsets.reduce((sum, offset) => sum + offset.length(), 0),
  );
}

/** The rates that damped least squares gives, before any limit. */
function leastSquares(chain: ChainJoint[], states: ReadonlyMap<string, JointState>, twist: number[]) {
  const columns = columnsOf(chain, states);
  const reachM = reachOf(chain);
  const weights = [1, 1, 1, reachM / 2, reachM / 2, reachM / 2].slice(0, followedAxes(chain));
  const rows = weights.map((weight, at) => columns.map(({ column }) => weight * (column[at] ?? 0)));
  const wanted = weights.map((weight, at) => weight * (twist[at] ?? 0));
  const damped = rows.map((row, at) =>
    rows.map((other, column) => dot(row, other) + (at === column ? (DAMPING * reachM) ** 2 : 0)),
  );
  const { solution, determinant } = solve(damped, wanted);
  const rates = columns.map((_, at) =>
    dot(
      rows.map((row) => row[at] ?? 0),
      solution,
    ),
  );
  const achieved = rows.map((row) => dot(row, rates));
  return {
    motions: columns.map(({ joint }, at) => ({ joint, rate: rates[at] ?? 0 })),
    gain: (Math.hypot(...rates) * reachM) / Math.hypot(...wanted) || 0,
    /** The share of the twist that they achieve. */
    reached: dot(achieved, wanted) / dot(wanted, wanted),
    /** It falls toward a singularity. */
    determinant,
  };
}

type Solved = ReturnType<typeof leastSquares>;

/** The share of its rates that the nearness of a singularity allows. Leaving one is slowed, and never stopped. */
function singularShare(
  chain: ChainJoint[],
  states: ReadonlyMap<string, JointState>,
  { motions, gain, determinant }: Solved,
): number {
  if (gain <= MAX_GAIN) return 1;
  const ahead = motions.map(({ joint: { name }, rate }) => {
    const { position = 0, maxRate = 0 } = states.get(name) ?? {};
    return [name, { position: position + rate * LOOK_AHEAD_S, maxRate }] as const;
  });
  const isNearing = leastSquares(chain, new Map(ahead), []).determinant < determinant;
  return (MAX_GAIN / gain) * (isNearing ? clamp((STOP_GAIN - gain) / (STOP_GAIN - MAX_GAIN), 0, 1) : 1);
}

/** The share of a rate that a joint can take, and what holds it to that. */
function allowanceOf(
  { name: joint, limits = [-Infinity, Infinity] }: ChainJoint,
  state: JointState | undefined,
  rate: number,
): { share: number; limit: JogLimit } {
  if (!state) return { share: 0, limit: { by: 'unmeasured', joint } };
  const { position, maxRate, min = -Infinity, max = Infinity } = state;
  const room = rate > 0 ? Math.min(limits[1], max) - position : position - Math.max(limits[0], min);
  const brakingRate = Math.max(0, room) / BRAKING_S;
  return {
    share: Math.abs(rate) < 1e-9 ? 1 : Math.min(maxRate, brakingRate) / Math.abs(rate),
    limit: { by: brakingRate < maxRate ? 'limit' : 'scale', joint },
  };
}

/**
 * The rates by joint, for a `twist` of linear and then angular velocity in the root's frame. All joints slow together,
 * so the link keeps its direction: near a singularity, near a limit, and where one would be too fast.
 */
export function jog(
  chain: ChainJoint[],
  states: ReadonlyMap<string, JointState>,
  twist: number[],
): { rates: Map<string, number>; limit?: JogLimit } {
  const solved = leastSquares(chain, states, twist);
  const { motions, reached } = solved;
  const [tightest] = motions
    .map(({ joint, rate }) => allowanceOf(joint, states.get(joint.name), rate))
    .sort((a, b) => a.share - b.share);
  const allowed = singularShare(chain, states, solved);
  const share = Math.min(allowed, tightest?.share ?? 1);
  // Near a singularity some joint is always at its scale, which then is not the cause.
  const isSingular = allowed * reached < SLOWED && (tightest?.limit.by === 'scale' || share === allowed);
  const limit = isSingular ? ({ by: 'singularity' } as const) : tightest?.limit;
  return {
    rates: new Map(motions.map(({ joint, rate }) => [joint.name, finiteRate(share * rate)])),
    limit: share * reached < SLOWED ? limit : undefined,
  };
}
