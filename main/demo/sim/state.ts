// The one state behind every channel. It is plain data, so a snapshot is a clone.
import type { Stance } from './geometry.ts';
import { PLACES } from './layout.ts';
import { noise } from './noise.ts';

export const STEPS_PER_SECOND = 60;
export const STEP_S = 1 / STEPS_PER_SECOND;
export const TRAVEL_FORK_HEIGHT = 0.24;

export interface Command {
  speed?: number;
  turnRate?: number;
  liftRate?: number;
}

export interface Robot extends Stance, Required<Command> {
  id: string;
  color: string;
  /** The height at which the forks hold a crate's underside. */
  forkHeight: number;
  /** Good for one step, so a robot that nothing commands comes to a stop. */
  command?: Command;
  /** Device input. It too lasts one step, and overrides `command`. */
  manual?: Command;
  wasCommanded: boolean;
  /** For how many steps it has stood still with nothing commanding it. */
  restSteps: number;
  /** What it has run into and where it stood then, until it has moved away from there. */
  contact?: Stance & { entity: string };
  /** Counts `stop` actions, which end device input although that is in another concurrency group. */
  stops: number;
  motorCycles: number;
}

export interface Crate {
  id: string;
  color: string;
  /** The place or robot that bears it. */
  support: string;
}

export interface LogEntry {
  severity: 'info' | 'warning';
  kind: 'driving' | 'arrived' | 'picked' | 'placed' | 'stopped' | 'blocked' | 'collision';
  entity: string;
  text: string;
}

/** A steady tone for the length of one step; `cycles` is its phase at the start. */
export interface Tone {
  hz: number;
  cycles: number;
  level: number;
}

export interface DepotState {
  seed: number;
  step: number;
  /** In order of right of way. The first carries the sensors. */
  robots: [Robot, Robot];
  crates: Crate[];
  log: { step: number; entry: LogEntry }[];
  /** What the microphone heard in each of the latest steps. */
  sound: Tone[][];
}

export const INITIAL_STATES = ['stocked', 'shuffled'];
const LOG_ENTRIES_KEPT = 256;

const [KRAFT, TEAL, RED, GREEN, CREAM] = ['#c8975a', '#2f93b8', '#cf4b3c', '#5aa05f', '#e2d9c3'];

const STOCK = Object.entries({
  bay_1: RED,
  bay_2: TEAL,
  bay_4: KRAFT,
  slot_a11: KRAFT,
  slot_a13: TEAL,
  slot_a21: GREEN,
  slot_a22: KRAFT,
  slot_a31: KRAFT,
  slot_a32: CREAM,
  slot_a33: RED,
  slot_b12: KRAFT,
  slot_b21: CREAM,
  slot_b23: TEAL,
  slot_b32: KRAFT,
  slot_c12: GREEN,
  slot_c13: KRAFT,
  slot_c21: RED,
  slot_c23: CREAM,
  slot_c32: KRAFT,
  slot_c33: TEAL,
  slot_d13: KRAFT,
  slot_d22: KRAFT,
  slot_d31: RED,
  slot_d33: GREEN,
}).map(([support, color], index) => ({ id: `crate_${String(index + 1).padStart(2, '0')}`, color, support }));

export const CRATE_IDS = STOCK.map(({ id }) => id);

function parkedRobot(id: string, color: string, stance: Stance): Robot {
  const atRest = {
    speed: 0,
    turnRate: 0,
    liftRate: 0,
    wasCommanded: false,
    restSteps: 0,
    stops: 0,
    motorCycles: 0,
  };
  return { id, color, ...stance, forkHeight: TRAVEL_FORK_HEIGHT, ...atRest };
}

export function initialState(name: string | undefined, seed: number): DepotState {
  const shuffled = PLACES.map(({ id }, index) => ({ id, rank: noise(seed, index) })).sort(
    (a, b) => a.rank - b.rank,
  );
  const places = name === 'shuffled' ? shuffled : [];
  return {
    seed,
    step: 0,
    robots: [
      parkedRobot('robot_01', '#f2b21c', { x: 0, y: 0, yaw: 0 }),
      parkedRobot('robot_02', '#f2762a', { x: 5.2, y: -0.7, yaw: 2.2 }),
    ],
    crates: STOCK.map((crate, index) => ({ ...crate, support: places[index]?.id ?? crate.support })),
    log: [],
    sound: [],
  };
}

export const crateOn = (state: DepotState, support: string) =>
  state.crates.find((it) => it.support === support);

/** An entry belongs to the step that is under way. */
export function log(state: DepotState, { id }: Robot, kind: LogEntry['kind'], deed: string): void {
  const severity = kind === 'collision' || kind === 'blocked' ? 'warning' : 'info';
  state.log.push({ step: state.step + 1, entry: { severity, kind, entity: id, text: `${id} ${deed}` } });
  if (state.log.length > LOG_ENTRIES_KEPT) state.log.shift();
}
