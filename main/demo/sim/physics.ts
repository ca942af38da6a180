import type { WorldNotice } from '../../awp/host/world.ts';
import { collision, ROBOT } from './bodies.ts';
import { clamp, distance, offset, wrapAngle, type Stance } from './geometry.ts';
import { recordSound } from './sound.ts';
import { log, STEP_S, type DepotState, type Robot } from './state.ts';

export const LIMITS = {
  speed: 1.2,
  /** With a person's approval. */
  rushSpeed: 2,
  turnRate: 1.6,
  liftRate: 0.9,
  acceleration: 3,
  turnAcceleration: 8,
};

const PARKING_BRAKE_S = 0.3;

/** Where a robot is after driving an arc for a short time. */
export function driven(from: Stance, speed: number, turnRate: number, seconds: number): Stance {
  const { x, y } = offset(
    { x: from.x, y: from.y, yaw: from.yaw + (turnRate * seconds) / 2 },
    speed * seconds,
  );
  return { x, y, yaw: wrapAngle(from.yaw + turnRate * seconds) };
}

export const isMoving = (robot: Robot) => robot.speed !== 0 || robot.turnRate !== 0 || robot.liftRate !== 0;

/** A stop is over once the parking brake has set. */
export const isParked = (robot: Robot) => robot.restSteps * STEP_S >= PARKING_BRAKE_S;

export function halt(robot: Robot): void {
  Object.assign(robot, { speed: 0, turnRate: 0, liftRate: 0, command: undefined, manual: undefined });
}

const rampTo = (target: number, value: number, most: number) =>
  Math.abs(target - value) <= most ? target : value + clamp(target - value, most);

/** Moves one robot, unless that would put it inside something: then it stops dead, and names what it hit. */
function move(state: DepotState, robot: Robot): string | undefined {
  const command = robot.manual ?? robot.command;
  const { speed = 0, turnRate = 0, liftRate = 0 } = command ?? {};
  const forkHeight = Math.min(ROBOT.highestFork, Math.max(0, robot.forkHeight + liftRate * STEP_S));
  robot.wasCommanded = command !== undefined;
  robot.command = robot.manual = undefined;
  robot.speed = rampTo(speed, robot.speed, LIMITS.acceleration * STEP_S);
  robot.turnRate = rampTo(turnRate, robot.turnRate, LIMITS.turnAcceleration * STEP_S);
  robot.liftRate = (forkHeight - robot.forkHeight) / STEP_S;
  robot.restSteps = robot.wasCommanded || isMoving(robot) ? 0 : robot.restSteps + 1;
  if (!isMoving(robot)) return undefined;

  const moved = { ...robot, ...driven(robot, robot.speed, robot.turnRate, STEP_S), forkHeight };
  const obstacle = collision(state, moved);
  if (obstacle === undefined) Object.assign(robot, moved);
  else halt(robot);
  return obstacle;
}

/** Pushing on against an obstacle closes the last gap in nudges, which are all one collision. */
const hasPulledAway = (robot: Robot, from: Stance) =>
  distance(robot, from) > 0.1 || Math.abs(wrapAngle(robot.yaw - from.yaw)) > 0.1;

export function stepPhysics(state: DepotState): WorldNotice[] {
  const happenings: WorldNotice[] = [];
  for (const robot of state.robots) {
    const speed_mps = Math.abs(robot.speed);
    const obstacle = move(state, robot);
    if (robot.contact && hasPulledAway(robot, robot.contact)) robot.contact = undefined;
    if (obstacle !== undefined && obstacle !== robot.contact?.entity) {
      robot.contact = { entity: obstacle, x: robot.x, y: robot.y, yaw: robot.yaw };
      log(state, robot, 'collision', `ran into ${obstacle}`);
      happenings.push({ event: 'collision', detail: { entities: [robot.id, obstacle], speed_mps } });
    }
  }
  state.step++;
  recordSound(state);
  return happenings;
}
