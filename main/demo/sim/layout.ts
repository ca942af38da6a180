// What never moves: the hall, its racks, and the places where a crate can stand.
import { around, boxAt, offset, ORIGIN, type Box, type Span, type Stance } from './geometry.ts';

export const HALL = { x: [-4, 13], y: [-6, 6], height: 4.8 } as const;
const WALL_THICKNESS = 0.2;

export const RACK = {
  columns: 3,
  columnWidth: 1.25,
  depth: 0.7,
  height: 3.1,
  post: 0.08,
  shelfThickness: 0.1,
};
export const SHELF_HEIGHTS = [0.16, 1.12, 2.08];
export const BAY_SIZE = 1;

/** A shelf slot or a floor bay. Its yaw is the heading of a robot that reaches into it. */
export interface Place extends Stance {
  id: string;
  z: number;
  /** None for a floor bay. */
  rack?: string;
}

interface Rack extends Stance {
  id: string;
  bounds: Box;
  posts: Box[];
  shelves: Box[];
  slots: Place[];
}

export interface Solid extends Box {
  /** The entity that it is part of. */
  owner: string;
}

function buildRack(letter: string, stance: Stance): Rack {
  const { columns, columnWidth, depth, height, post, shelfThickness } = RACK;
  const id = `rack_${letter}`;
  const [deep, wide] = [around(0, depth), around(0, columns * columnWidth)];
  const leftOf = (column: number) => wide[1] - column * columnWidth;
  const posts = Array.from({ length: columns + 1 }, (_, column) =>
    [-1, 1].map((side) =>
      boxAt(stance, around((side * (depth - post)) / 2, post), around(leftOf(column), post), [0, height]),
    ),
  );
  const slots = SHELF_HEIGHTS.flatMap((z, level) =>
    Array.from({ length: columns }, (_, column) => ({
      ...offset(stance, 0, leftOf(column + 0.5)),
      id: `slot_${letter}${level + 1}${column + 1}`,
      z,
      rack: id,
    })),
  );
  return {
    ...stance,
    id,
    bounds: boxAt(stance, deep, around(0, columns * columnWidth + post), [0, height]),
    posts: posts.flat(),
    shelves: SHELF_HEIGHTS.map((z) => boxAt(stance, deep, wide, [z - shelfThickness, z])),
    slots,
  };
}

const NORTH = Math.PI / 2;

export const RACKS = [
  buildRack('a', { x: 5, y: 2.85, yaw: NORTH }),
  buildRack('b', { x: 9, y: 2.85, yaw: NORTH }),
  buildRack('c', { x: 5, y: -2.85, yaw: -NORTH }),
  buildRack('d', { x: 9, y: -2.85, yaw: -NORTH }),
];

export const BAYS: Place[] = [
  { id: 'bay_1', x: 2.1, y: 1.8, yaw: NORTH, z: 0 },
  { id: 'bay_2', x: 2.1, y: -1.8, yaw: -NORTH, z: 0 },
  { id: 'bay_3', x: 12.2, y: 0.7, yaw: 0, z: 0 },
  { id: 'bay_4', x: 12.2, y: -0.7, yaw: 0, z: 0 },
];

export const PLACES = [...RACKS.flatMap(({ slots }) => slots), ...BAYS];
const PLACE_BY_ID = new Map<unknown, Place>(PLACES.map((place) => [place.id, place]));
export const findPlace = (id: unknown) => PLACE_BY_ID.get(id);

function buildWall(side: string, x: Span, y: Span): Solid {
  return { ...boxAt(ORIGIN, x, y, [0, HALL.height]), owner: `wall_${side}` };
}

export const WALLS = [
  buildWall('north', HALL.x, [HALL.y[1], HALL.y[1] + WALL_THICKNESS]),
  buildWall('south', HALL.x, [HALL.y[0] - WALL_THICKNESS, HALL.y[0]]),
  buildWall('east', [HALL.x[1], HALL.x[1] + WALL_THICKNESS], HALL.y),
  buildWall('west', [HALL.x[0] - WALL_THICKNESS, HALL.x[0]], HALL.y),
];

export const FIXED_SOLIDS: Solid[] = [
  ...WALLS,
  ...RACKS.flatMap(({ id, posts, shelves }) => [...posts, ...shelves].map((box) => ({ ...box, owner: id }))),
];
