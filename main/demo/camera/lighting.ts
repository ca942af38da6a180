import { crateBox, ROBOT } from '../sim/bodies.ts';
import { around, boxAt, distanceToBox, type Box } from '../sim/geometry.ts';
import { findPlace, HALL, RACKS, WALLS } from '../sim/layout.ts';
import { noise } from '../sim/noise.ts';
import type { DepotState } from '../sim/state.ts';

export const LAMP_HEIGHT = 3.95;
export const LAMPS = [-2, 1.2, 4.4, 7.6, 10.8].flatMap((x) => [-4.5, -1.2, 1.2, 4.5].map((y) => ({ x, y })));

const CELLS_PER_M = 20;
/** A reading just outside the hall still lands on the map. */
const WEST = HALL.x[0] - 0.5;
const SOUTH = HALL.y[0] - 0.5;
const COLUMNS = (HALL.x[1] - HALL.x[0] + 1) * CELLS_PER_M;
const ROWS = (HALL.y[1] - HALL.y[0] + 1) * CELLS_PER_M;

/** A quantity over the floor plan. */
export type Plan = Float32Array;

function planOf(valueAt: (x: number, y: number) => number): Plan {
  return new Float32Array(COLUMNS * ROWS).map((_, cell) =>
    valueAt(WEST + (cell % COLUMNS) / CELLS_PER_M, SOUTH + Math.floor(cell / COLUMNS) / CELLS_PER_M),
  );
}

/** Zero off the plan. */
export function readPlan(plan: Plan, x: number, y: number): number {
  const column = (x - WEST) * CELLS_PER_M;
  const row = (y - SOUTH) * CELLS_PER_M;
  if (!(column >= 0 && column < COLUMNS - 1 && row >= 0 && row < ROWS - 1)) return 0;
  const cell = (row | 0) * COLUMNS + (column | 0);
  const east = column - (column | 0);
  const south = (plan[cell] ?? 0) * (1 - east) + (plan[cell + 1] ?? 0) * east;
  const north = (plan[cell + COLUMNS] ?? 0) * (1 - east) + (plan[cell + COLUMNS + 1] ?? 0) * east;
  return south + (north - south) * (row - (row | 0));
}

/** Darkens the floor under a box, fading out over `blur` metres. */
function castShadow(plan: Plan, box: Box, depth: number, blur: number): void {
  const [cos, sin] = [Math.abs(Math.cos(box.yaw)), Math.abs(Math.sin(box.yaw))];
  const cells = (centre: number, size: number, count: number) =>
    around(centre, size + 2 * blur).map((edge) =>
      Math.min(count, Math.max(0, Math.round(edge * CELLS_PER_M))),
    );
  const [west = 0, east = 0] = cells(box.x - WEST, box.length * cos + box.width * sin, COLUMNS);
  const [south = 0, north = 0] = cells(box.y - SOUTH, box.length * sin + box.width * cos, ROWS);
  for (let row = south; row < north; row++) {
    for (let column = west; column < east; column++) {
      const away = distanceToBox({ x: WEST + column / CELLS_PER_M, y: SOUTH + row / CELLS_PER_M }, box);
      const cell = row * COLUMNS + column;
      plan[cell] = (plan[cell] ?? 0) * (1 - depth * Math.max(0, 1 - away / blur) ** 2);
    }
  }
}

/** Smooth blotches about `scale` metres across, between −1 and 1. */
function blotches(x: number, y: number, scale: number): number {
  const [u, v] = [(x - WEST) / scale, (y - SOUTH) / scale];
  const ease = (t: number) => t * t * (3 - 2 * t);
  const mix = (from: number, to: number, t: number) => from + (to - from) * ease(t % 1);
  const rowAt = (row: number) => mix(noise(1, u | 0, row), noise(1, (u | 0) + 1, row), u);
  return 2 * mix(rowAt(v | 0), rowAt((v | 0) + 1), v) - 1;
}

function nearLamps(x: number, y: number, lengthwise: number, crosswise: number): number {
  let sum = 0;
  for (const lamp of LAMPS)
    sum += 1 / (1 + ((x - lamp.x) / lengthwise) ** 2 + ((y - lamp.y) / crosswise) ** 2) ** 2;
  return sum;
}

/** The light of the hall, worked out once, and the shadows of what moves in it. */
export class Lighting {
  /** How strongly the lamps light what stands at each spot. */
  readonly lamplight = planOf((x, y) => 0.66 + 0.3 * nearLamps(x, y, 2.1, 2.1));
  /** The lamps as the polished floor mirrors them. */
  readonly glare = planOf((x, y) => nearLamps(x, y, 1.5, 0.5));
  readonly floor = new Float32Array(COLUMNS * ROWS);

  readonly #bareFloor = planOf((x, y) => {
    const concrete =
      1 + 0.03 * blotches(x, y, 1.3) + 0.018 * blotches(x, y, 0.35) + 0.012 * blotches(x, y, 0.09);
    return readPlan(this.lamplight, x, y) * concrete;
  });

  constructor() {
    for (const wall of WALLS) castShadow(this.#bareFloor, wall, 0.3, 1.1);
    for (const { bounds } of RACKS) castShadow(this.#bareFloor, bounds, 0.55, 0.75);
  }

  update(state: DepotState): void {
    this.floor.set(this.#bareFloor);
    for (const crate of state.crates) {
      const box = crateBox(state, crate);
      // A rack's own shadow covers what is in it.
      if (!findPlace(crate.support)?.rack)
        castShadow(this.floor, box, 0.6 / (1 + box.bottom), 0.35 + box.bottom / 3);
    }
    for (const robot of state.robots) {
      castShadow(
        this.floor,
        boxAt(robot, [ROBOT.back, ROBOT.front], around(0, ROBOT.width), [0, 0]),
        0.6,
        0.4,
      );
      const forks = boxAt(
        robot,
        [ROBOT.front, ROBOT.forkTip - 0.1],
        around(0, ROBOT.forkWidth - 0.1),
        [0, 0],
      );
      castShadow(this.floor, forks, 0.2 / (1 + robot.forkHeight), 0.35);
    }
  }
}
