// Small motions. Each commands its robot for one step at a time, and yields the seconds that it still needs.
import { collision } from '../sim/bodies.ts';
import { clamp, distanceAhead, offset, wrapAngle, type Point } from '../sim/geometry.ts';
import { driven, LIMITS } from '../sim/physics.ts';
import { STEP_S, type DepotState, type Robot } from '../sim/state.ts';
import { CLEARANCE, clearanceAt, obstaclesFor } from './route.ts';

export type Manoeuvre = Generator<number, void>;

export const CREEP_SPEED = 0.7;
const CREEP_LOOKAHEAD_M = 0.25;
const FINAL_GAIN = 12;
const ON_THE_SPOT = { distance: 0.003, angle: 0.003, height: 1e-6 };
const LONGEST_RETREAT_S = 4;
/** Gentlest first, and backwards before forwards, since the forks may be in a rack. */
const RETREAT_ARCS = [0, 0.2, -0.2, 0.6, -0.6].flatMap((turnRate) =>
  [-CREEP_SPEED, CREEP_SPEED].map((speed) => ({ speed, turnRate })),
);

/** The rate that closes an error soonest without overshoot. It plans on half the braking that there is. */
function closingRate(error: number, most: number, acceleration: number): number {
  const size = Math.abs(error);
  return Math.sign(error) * Math.min(most, Math.sqrt(acceleration * size), FINAL_GAIN * size);
}

export const speedToClose = (metres: number, most: number) => closingRate(metres, most, LIMITS.acceleration);
export const turnRateToClose = (angle: number) =>
  closingRate(angle, LIMITS.turnRate, LIMITS.turnAcceleration);
export const liftRateToward = (robot: Robot, height: number) =>
  clamp((height - robot.forkHeight) / STEP_S, LIMITS.liftRate);

/** Counts the time of what will follow into a manoeuvre's estimate. */
export function* before(seconds: number, manoeuvre: Manoeuvre): Manoeuvre {
  for (const left of manoeuvre) yield left + seconds;
}

export function* turnTo(robot: Robot, yaw: number): Manoeuvre {
  for (let error; Math.abs((error = wrapAngle(yaw - robot.yaw))) > ON_THE_SPOT.angle;) {
    robot.command = { turnRate: turnRateToClose(error) };
    yield Math.abs(error) / LIMITS.turnRate;
  }
}

/** Drives straight, forwards or backwards, until level with a point. It waits for a robot in its way. */
export function* creepTo(state: DepotState, robot: Robot, point: Point): Manoeuvre {
  for (let error; Math.abs((error = distanceAhead(robot, point))) > ON_THE_SPOT.distance;) {
    const obstacle = collision(state, { ...robot, ...offset(robot, clamp(error, CREEP_LOOKAHEAD_M)) });
    const mustWait = state.robots.some(({ id }) => id === obstacle);
    robot.command = mustWait ? {} : { speed: speedToClose(error, CREEP_SPEED) };
    yield Math.abs(error) / CREEP_SPEED;
  }
}

export function* liftTo(robot: Robot, height: number): Manoeuvre {
  while (Math.abs(height - robot.forkHeight) > ON_THE_SPOT.height) {
    robot.command = { liftRate: liftRateToward(robot, height) };
    yield Math.abs(height - robot.forkHeight) / LIMITS.liftRate;
  }
}

export const hasRoomToTurn = (state: DepotState, robot: Robot) =>
  clearanceAt(robot, obstaclesFor(state, robot)) >= CLEARANCE;

/** Gets out of a spot too tight to turn in, along the first arc that is free. With none it waits a moment. */
export function* retreat(state: DepotState, robot: Robot): Manoeuvre {
  const obstacles = obstaclesFor(state, robot);
  const trialS = 0.05;
  const arc = RETREAT_ARCS.find(({ speed, turnRate }) => {
    for (let seconds = 0, at = robot; seconds < LONGEST_RETREAT_S; seconds += trialS) {
      at = { ...at, ...driven(at, speed, turnRate, trialS) };
      if (collision(state, at) !== undefined) return false;
      if (clearanceAt(at, obstacles) >= CLEARANCE) return true;
    }
    return false;
  });
  for (
    let seconds = 0;
    seconds < (arc ? LONGEST_RETREAT_S : 0.5) && !hasRoomToTurn(state, robot);
    seconds += STEP_S
  ) {
    robot.command = arc ?? {};
    yield 1;
  }
}
