// The shapes of what moves, and whether they collide.
import { around, boxAt, distance, offset, overlaps, type Box, type Point, type Stance } from './geometry.ts';
import { findPlace, FIXED_SOLIDS } from './layout.ts';
import { crateOn, type Crate, type DepotState, type Robot } from './state.ts';

export const CRATE = { size: 0.6, height: 0.62, palletHeight: 0.12 };

/** In the robot's frame, whose origin is on the floor below the point that it turns about. */
export const ROBOT = {
  back: -0.65,
  front: 0.06,
  width: 0.7,
  bodyHeight: 0.5,
  mastHeight: 1.6,
  forkTip: 0.76,
  forkWidth: 0.38,
  /** The tines, above `forkHeight`. */
  tines: [0.04, 0.08] as const,
  highestFork: 2.3,
  loadCentre: 0.48,
  /** The circle that it sweeps when it turns with a load. */
  radius: 0.85,
};

export function crateBox(state: DepotState, { id, support }: Crate): Box {
  const carrier = state.robots.find((robot) => robot.id === support);
  const base = carrier ? loadBase(carrier) : findPlace(support);
  if (!base) throw new Error(`${id} stands on ${support}, which does not exist`);
  return crateAt(base);
}

const loadBase = (robot: Robot) => ({ ...offset(robot, ROBOT.loadCentre), z: robot.forkHeight });

const crateAt = (base: Stance & { z: number }) =>
  boxAt(base, around(0, CRATE.size), around(0, CRATE.size), [base.z, base.z + CRATE.height]);

function robotSolids(state: DepotState, robot: Robot) {
  const { back, front, width, mastHeight, forkTip, forkWidth, tines } = ROBOT;
  const forks = boxAt(robot, [front, forkTip], around(0, forkWidth), [
    robot.forkHeight + tines[0],
    robot.forkHeight + tines[1],
  ]);
  const hull = [boxAt(robot, [back, front], around(0, width), [0, mastHeight])];
  if (crateOn(state, robot.id)) hull.push(crateAt(loadBase(robot)));
  return { forks, hull };
}

/** Rules out most pairs before any box is built or compared, since this runs at every step. */
const mayReach = (robot: Robot, radius: number, centre: Point) =>
  distance(robot, centre) < ROBOT.radius + radius;

/** The entity that a robot would be inside of, were it as given. Forks may slide into a crate's pallet. */
export function collision(state: DepotState, robot: Robot): string | undefined {
  const { forks, hull } = robotSolids(state, robot);
  const parts = [forks, ...hull];
  const hits = (box: Box) => (part: Box) => overlaps(part, box);
  const isInside = (box: Box) => mayReach(robot, (box.length + box.width) / 2, box) && parts.some(hits(box));
  const solid = FIXED_SOLIDS.find(isInside);
  if (solid) return solid.owner;
  const other = state.robots.find((each) => {
    if (each.id === robot.id || !mayReach(robot, ROBOT.radius, each)) return false;
    const solids = robotSolids(state, each);
    return [solids.forks, ...solids.hull].some(isInside);
  });
  if (other) return other.id;
  return state.crates.find(({ support }) => {
    const place = findPlace(support);
    if (!place || !mayReach(robot, CRATE.size, place)) return false;
    const box = crateAt(place);
    return hull.some(hits(box)) || overlaps(forks, { ...box, bottom: box.bottom + CRATE.palletHeight });
  })?.id;
}
