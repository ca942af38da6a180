// Everything that has bulk, as coloured boxes. The camera, the depth image and the lidar all see these.
import { CRATE, crateBox, ROBOT } from './bodies.ts';
import { around, boxAt, ORIGIN, type Box, type Span, type Stance } from './geometry.ts';
import { HALL, RACKS, WALLS } from './layout.ts';
import type { DepotState, Robot } from './state.ts';

export interface Part extends Box {
  color: string;
  /** A lamp shows its own colour, whatever the light. */
  glows?: boolean;
  /** How far its top lies ahead of its bottom. Only the camera heeds this. */
  lean?: number;
}

export const PAINT = {
  floor: '#a4a7a8',
  ceiling: '#6d7785',
  wall: '#dfe0dc',
  post: '#2860ad',
  beam: '#ee7a22',
  shelf: '#9aa1a8',
  marking: '#f3c629',
  timber: '#c9a673',
  steel: '#555d68',
  rubber: '#23272d',
};

export function part(stance: Stance, color: string, x: Span, y: Span, z: Span): Part {
  return Object.assign(boxAt(stance, x, y, z), { color });
}

export const bothSides = <T>(build: (side: number) => T | T[]): T[] => [-1, 1].flatMap(build);

const painted = (color: string) => (box: Box) =>
  part(box, color, around(0, box.length), around(0, box.width), [box.bottom, box.top]);

export const ROOM: Part[] = [
  part(ORIGIN, PAINT.floor, HALL.x, HALL.y, [-0.1, 0]),
  part(ORIGIN, PAINT.ceiling, HALL.x, HALL.y, [HALL.height, HALL.height + 0.1]),
  ...WALLS.map(painted(PAINT.wall)),
];

const RACKING = RACKS.flatMap(({ posts, shelves }) => [
  ...posts.map(painted(PAINT.post)),
  // A little shy of the posts, which would otherwise share their faces.
  ...shelves.map((shelf) => painted(PAINT.shelf)({ ...shelf, length: shelf.length - 0.02 })),
]);

function crateParts(box: Box, color: string): Part[] {
  const [whole, deck] = [around(0, CRATE.size), box.bottom + CRATE.palletHeight];
  const runner = (side: number) => around((side * (CRATE.size - 0.08)) / 2, 0.08);
  return [
    part(box, color, around(0, CRATE.size - 0.02), around(0, CRATE.size - 0.02), [deck, box.top]),
    part(box, PAINT.timber, whole, whole, [deck - 0.035, deck]),
    ...bothSides((side) => part(box, PAINT.timber, whole, runner(side), [box.bottom, deck - 0.035])),
  ];
}

export function forkParts(robot: Robot): Part[] {
  const { front, forkTip, forkWidth, tines } = ROBOT;
  const above = (from: number, to: number): Span => [robot.forkHeight + from, robot.forkHeight + to];
  const tine = (side: number) => around((side * (forkWidth - 0.08)) / 2, 0.08);
  return [
    ...bothSides((side) => [
      part(robot, PAINT.steel, [front, forkTip - 0.07], tine(side), above(...tines)),
      part(robot, robot.color, [forkTip - 0.07, forkTip], tine(side), above(...tines)),
    ]),
    part(robot, PAINT.rubber, [front, front + 0.04], around(0, 0.56), above(tines[0], 0.2)),
  ];
}

export function bodyParts(robot: Robot): Part[] {
  const { back, front, width, bodyHeight, mastHeight } = ROBOT;
  const mastTop = Math.max(mastHeight, robot.forkHeight + 0.3);
  return [
    part(robot, PAINT.rubber, [back, front], around(0, width), [0.04, 0.16]),
    part(robot, robot.color, [back + 0.02, front - 0.06], around(0, width - 0.04), [0.16, bodyHeight]),
    part(robot, PAINT.rubber, [back + 0.08, front - 0.16], around(0, width - 0.2), [
      bodyHeight,
      bodyHeight + 0.08,
    ]),
    part(robot, PAINT.rubber, [back + 0.02, back + 0.07], around(0, 0.05), [bodyHeight, 0.96]),
    part(robot, PAINT.wall, [back, back + 0.12], around(0, 0.18), [0.96, 1.08]),
    part(robot, robot.color, [front - 0.11, front + 0.01], around(0, 0.58), [mastTop - 0.08, mastTop + 0.01]),
    ...bothSides((side) =>
      part(robot, PAINT.steel, [front - 0.1, front], around(side * 0.24, 0.07), [0.16, mastTop]),
    ),
  ];
}

/** What is in the room, but for the sensing robot's own body, which a real robot too filters from its sensors. */
export function contents(state: DepotState, sensing = state.robots[0]): Part[] {
  return [
    ...state.robots.flatMap(forkParts),
    ...state.robots.filter((robot) => robot !== sensing).flatMap(bodyParts),
    ...state.crates.flatMap((crate) => crateParts(crateBox(state, crate), crate.color)),
    ...RACKING,
  ];
}
