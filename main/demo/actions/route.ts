// Shortest routes for a robot that may turn anywhere: a visibility graph around the obstacles' corners.
import { crateBox, ROBOT } from '../sim/bodies.ts';
import { distance, distanceToBox, offset, type Box, type Point } from '../sim/geometry.ts';
import { BAYS, HALL, RACKS, WALLS } from '../sim/layout.ts';
import { crateOn, type DepotState, type Robot } from '../sim/state.ts';

/** A footprint, grown by `margin` all round. */
export interface Obstacle {
  box: Box;
  margin: number;
}

/** A route keeps this far from everything. Its corners keep further, since a robot cuts them a little. */
export const CLEARANCE = ROBOT.radius + 0.04;
const CORNER_CLEARANCE = CLEARANCE + 0.1;
const SMALLEST_STRIDE = 0.03;

export const FIXED_OBSTACLES: Obstacle[] = [...WALLS, ...RACKS.map(({ bounds }) => bounds)].map((box) => ({
  box,
  margin: 0,
}));

export function obstaclesFor(state: DepotState, robot: Robot): Obstacle[] {
  const crates = BAYS.flatMap(({ id }) => crateOn(state, id) ?? []);
  const robots = state.robots.filter((other) => other !== robot);
  return [
    ...FIXED_OBSTACLES,
    ...crates.map((crate) => ({ box: crateBox(state, crate), margin: 0 })),
    ...robots.map(({ x, y }) => ({
      box: { x, y, yaw: 0, length: 0, width: 0, bottom: 0, top: 0 },
      margin: ROBOT.radius,
    })),
  ];
}

export function clearanceAt(point: Point, obstacles: Obstacle[]): number {
  let least = Infinity;
  for (const { box, margin } of obstacles) least = Math.min(least, distanceToBox(point, box) - margin);
  return least;
}

/** Walks the line in strides as long as the room to spare. */
export function isClear(from: Point, to: Point, obstacles: Obstacle[], clearance: number): boolean {
  const length = distance(from, to);
  for (let along = 0; ;) {
    const fraction = along >= length ? 1 : along / length;
    const point = { x: from.x + (to.x - from.x) * fraction, y: from.y + (to.y - from.y) * fraction };
    const spare = clearanceAt(point, obstacles) - clearance;
    if (spare < 0 || fraction === 1) return spare >= 0;
    along += Math.max(SMALLEST_STRIDE, spare);
  }
}

/** The corners of an octagon that keeps its distance from an obstacle. */
function cornersAround({ box, margin }: Obstacle): Point[] {
  const reach = (margin + CORNER_CLEARANCE) / Math.cos(Math.PI / 8);
  return Array.from({ length: 8 }, (_, index) => {
    const [cos, sin] = [Math.cos(((index + 0.5) * Math.PI) / 4), Math.sin(((index + 0.5) * Math.PI) / 4)];
    return offset(
      box,
      (Math.sign(cos) * box.length) / 2 + reach * cos,
      (Math.sign(sin) * box.width) / 2 + reach * sin,
    );
  });
}

const isInHall = ({ x, y }: Point) => x > HALL.x[0] && x < HALL.x[1] && y > HALL.y[0] && y < HALL.y[1];

interface Node {
  point: Point;
  cost: number;
  previous?: Node;
}

const routeTo = ({ point, previous }: Node): Point[] => (previous ? [...routeTo(previous), point] : []);

/** The waypoints after `from`, by A*. Where `to` cannot be reached they end at the nearest corner that can. */
export function planRoute(from: Point, to: Point, obstacles: Obstacle[]): Point[] {
  if (isClear(from, to, obstacles, CLEARANCE)) return [to];
  const points = [...obstacles.flatMap(cornersAround), to];
  const usable = points.filter((point) => isInHall(point) && clearanceAt(point, obstacles) >= CLEARANCE);
  const open: Node[] = usable.map((point) => ({ point, cost: Infinity }));
  const estimate = ({ point, cost }: Node) => Math.min(Number.MAX_VALUE, cost + distance(point, to));
  let nearest: Node = { point: from, cost: 0 };
  for (let node: Node | undefined = nearest; node && node.cost < Infinity; node = open.shift()) {
    if (node.point === to) return routeTo(node);
    if (distance(node.point, to) < distance(nearest.point, to) - CORNER_CLEARANCE / 4) nearest = node;
    for (const next of open) {
      const cost = node.cost + distance(node.point, next.point);
      if (cost < next.cost && isClear(node.point, next.point, obstacles, CLEARANCE))
        Object.assign(next, { cost, previous: node });
    }
    open.sort((a, b) => estimate(a) - estimate(b));
  }
  return routeTo(nearest);
}
