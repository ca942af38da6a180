// The actions that a robot carries out by itself.
import { ActionFailure, type StepReport } from '../../awp/host/world.ts';
import { ROBOT } from '../sim/bodies.ts';
import { distance, offset, type Stance } from '../sim/geometry.ts';
import { findPlace, type Place } from '../sim/layout.ts';
import { isMoving } from '../sim/physics.ts';
import { crateOn, log, STEP_S, type DepotState, type Robot } from '../sim/state.ts';
import { GIVE_WAY_M, journey } from './journey.ts';
import { before, CREEP_SPEED, creepTo, liftTo, type Manoeuvre } from './manoeuvres.ts';

/** From a place's centre to where a robot has room to turn. */
const DOCK_DISTANCE = 1.35;
const LIFT_CLEAR = 0.08;
const REACH_S = (DOCK_DISTANCE - ROBOT.loadCentre) / CREEP_SPEED;
/** An errand is given up after this long without getting anywhere new. */
const PATIENCE_S = 8;
const SOMEWHERE_NEW_M = 0.5;

const unavailable = (detail: string) => new ActionFailure('x-awpstudio.unavailable', detail);

/** Turns a manoeuvre's estimates into progress, and fails it when the robot is stuck or only shuffles about. */
export function* supervised(
  state: DepotState,
  robot: Robot,
  manoeuvre: Manoeuvre,
): Generator<StepReport, void> {
  const visited = [{ x: robot.x, y: robot.y }];
  let [elapsedS, stuckS, progress, leastLeftS] = [0, 0, 0, Infinity];
  for (const leftS of manoeuvre) {
    const isSomewhereNew = visited.every((point) => distance(point, robot) > SOMEWHERE_NEW_M);
    if (isSomewhereNew) visited.push({ x: robot.x, y: robot.y });
    if (isSomewhereNew || leftS < leastLeftS - 0.1) [stuckS, leastLeftS] = [0, leftS];
    // Going back the way it came, or waiting for a robot that is busy nearby, deserves longer.
    const isAstir = state.robots.some((any) => isMoving(any) && distance(any, robot) < GIVE_WAY_M);
    stuckS += isAstir && !robot.contact ? STEP_S / 4 : STEP_S;
    if (stuckS > PATIENCE_S) {
      const trouble = robot.contact ? `is held up by ${robot.contact.entity}` : 'found no free route';
      log(state, robot, 'blocked', trouble);
      throw new ActionFailure('x-awpstudio.blocked', `${robot.id} ${trouble}.`);
    }
    elapsedS += STEP_S;
    progress = Math.max(progress, Math.floor((1000 * elapsedS) / (elapsedS + leftS + 0.2)) / 1000);
    yield { progress };
  }
}

export function* driveTo(state: DepotState, robot: Robot, goal: Stance, topSpeed: number): Manoeuvre {
  const where = `(${goal.x.toFixed(1)}, ${goal.y.toFixed(1)})`;
  log(state, robot, 'driving', `set off for ${where}`);
  yield* journey(state, robot, goal, topSpeed);
  log(state, robot, 'arrived', `arrived at ${where}`);
}

interface Handling {
  heightIn: number;
  heightOut: number;
  /** Throws if the other robot got there first. */
  check: () => void;
  handOver: () => void;
}

/** Drives to a place, reaches in at one height, changes to another and backs out. */
function* reachInto(state: DepotState, robot: Robot, place: Place, handling: Handling): Manoeuvre {
  const { heightIn, heightOut, check, handOver } = handling;
  const dock = offset(place, -DOCK_DISTANCE);
  check();
  log(state, robot, 'driving', `set off for ${place.id}`);
  yield* before(1 + 2 * REACH_S, journey(state, robot, dock));
  check();
  yield* before(2 * REACH_S, liftTo(robot, heightIn));
  yield* before(REACH_S, creepTo(state, robot, offset(place, -ROBOT.loadCentre)));
  yield* before(REACH_S, liftTo(robot, place.z));
  check();
  handOver();
  yield* before(REACH_S, liftTo(robot, heightOut));
  yield* creepTo(state, robot, dock);
}

export function* pick(state: DepotState, robot: Robot, crateId: string): Manoeuvre {
  const crate = state.crates.find(({ id }) => id === crateId);
  const place = findPlace(crate?.support);
  const load = crateOn(state, robot.id);
  if (load) throw unavailable(`${robot.id} already carries ${load.id}.`);
  if (!crate || !place) throw unavailable(`Another robot carries ${crateId}.`);
  yield* reachInto(state, robot, place, {
    heightIn: place.z,
    heightOut: place.z + LIFT_CLEAR,
    check() {
      if (crate.support !== place.id) throw unavailable(`${crate.id} has been taken from ${place.id}.`);
    },
    handOver() {
      crate.support = robot.id;
      log(state, robot, 'picked', `picked ${crate.id} from ${place.id}`);
    },
  });
}

export function* place(state: DepotState, robot: Robot, placeId: string): Manoeuvre {
  const [crate, target] = [crateOn(state, robot.id), findPlace(placeId)];
  if (!target) throw unavailable(`${placeId} is neither a slot nor a bay.`);
  if (!crate) throw unavailable(`${robot.id} carries nothing.`);
  yield* reachInto(state, robot, target, {
    heightIn: target.z + LIFT_CLEAR,
    heightOut: target.z,
    check() {
      const occupant = crateOn(state, target.id);
      if (occupant) throw unavailable(`${occupant.id} already stands on ${target.id}.`);
    },
    handOver() {
      crate.support = target.id;
      log(state, robot, 'placed', `placed ${crate.id} on ${target.id}`);
    },
  });
}
