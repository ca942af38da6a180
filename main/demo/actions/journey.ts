// Driving across the hall: planning, following, and giving way.
import { ROBOT } from '../sim/bodies.ts';
import { bearing, distance, distanceAhead, wrapAngle, type Point, type Stance } from '../sim/geometry.ts';
import { isMoving, LIMITS } from '../sim/physics.ts';
import { STEPS_PER_SECOND, TRAVEL_FORK_HEIGHT, type DepotState, type Robot } from '../sim/state.ts';
import {
  before,
  hasRoomToTurn,
  liftRateToward,
  retreat,
  speedToClose,
  turnRateToClose,
  turnTo,
  type Manoeuvre,
} from './manoeuvres.ts';
import { isClear, obstaclesFor, planRoute } from './route.ts';

const ARRIVED_M = 0.05;
const LEVEL_M = 0.004;
/** With its goal further off the bow than this, a robot turns on the spot. */
const WIDEST_STEER = 0.35;
export const GIVE_WAY_M = 3.2;
const STEPS_BETWEEN_PLANS = STEPS_PER_SECOND / 2;

/** Of two robots that meet only one dodges, so they never mirror each other for ever. */
function mustGiveWay({ robots }: DepotState, robot: Robot): boolean {
  const seniors = robots.slice(0, robots.indexOf(robot));
  return seniors.some((other) => isMoving(other) && distance(other, robot) < GIVE_WAY_M);
}

function secondsAlong(from: Stance, route: Point[], finalYaw: number, speed: number): number {
  let [seconds, at] = [0, from];
  for (const point of route) {
    const yaw = distance(at, point) > ARRIVED_M ? bearing(at, point) : at.yaw;
    seconds += Math.abs(wrapAngle(yaw - at.yaw)) / LIMITS.turnRate + distance(at, point) / speed;
    at = { x: point.x, y: point.y, yaw };
  }
  return seconds + Math.abs(wrapAngle(finalYaw - at.yaw)) / LIMITS.turnRate;
}

/** Steers for the first waypoint, and says whether it has been reached. */
function steer(robot: Robot, waypoint: Point, next: Point | undefined, topSpeed: number): boolean {
  const [away, ahead] = [distance(robot, waypoint), distanceAhead(robot, waypoint)];
  if (away < ARRIVED_M && (next || ahead < LEVEL_M)) return true;
  // The bearing of a point this close swings wildly.
  const error = away < ARRIVED_M ? 0 : wrapAngle(bearing(robot, waypoint) - robot.yaw);
  const bend = next ? Math.abs(wrapAngle(bearing(waypoint, next) - bearing(robot, waypoint))) : Infinity;
  const runOn = 0.3 * Math.max(0, 1 - bend / (2 * WIDEST_STEER));
  robot.command = {
    speed:
      speedToClose(Math.max(0, ahead) + runOn, topSpeed) * Math.max(0, 1 - Math.abs(error) / WIDEST_STEER),
    turnRate: turnRateToClose(error),
    liftRate: liftRateToward(robot, TRAVEL_FORK_HEIGHT),
  };
  return false;
}

export function* journey(state: DepotState, robot: Robot, goal: Stance, topSpeed = LIMITS.speed): Manoeuvre {
  const secondsLeft = (route: Point[]) => secondsAlong(robot, [...route, goal], goal.yaw, topSpeed);
  let route: Point[] = [];
  let plannedStep = -Infinity;
  for (;;) {
    const obstacles = obstaclesFor(state, robot);
    const isOpen = route.every((point, index) =>
      isClear(route[index - 1] ?? robot, point, obstacles, ROBOT.radius),
    );
    if (!isOpen) route = [];
    if (
      route.at(-1) !== goal &&
      state.step - plannedStep >= STEPS_BETWEEN_PLANS &&
      !mustGiveWay(state, robot)
    ) {
      if (!hasRoomToTurn(state, robot)) yield* before(secondsLeft([]), retreat(state, robot));
      route = planRoute(robot, goal, obstaclesFor(state, robot));
      plannedStep = state.step;
    }

    const [waypoint, next] = route;
    robot.command = {};
    if (waypoint && !mustGiveWay(state, robot) && steer(robot, waypoint, next, topSpeed)) {
      if (waypoint === goal) break;
      route.shift();
    } else {
      yield secondsLeft(route);
    }
  }
  yield* turnTo(robot, goal.yaw);
}
