// Paint, signs and fittings: what only the camera sees.
import { bothSides, PAINT, part, type Part } from '../sim/structure.ts';
import { CRATE, crateBox, ROBOT } from '../sim/bodies.ts';
import { around, offset, ORIGIN, type Span, type Stance } from '../sim/geometry.ts';
import { BAY_SIZE, BAYS, HALL, RACK, RACKS, SHELF_HEIGHTS } from '../sim/layout.ts';
import type { DepotState, Robot } from '../sim/state.ts';
import { LAMP_HEIGHT, LAMPS } from './lighting.ts';

const [NAVY, WHITE, DAYLIGHT, DOOR, JOINT] = ['#27405f', '#f4f4ef', '#d6ebff', '#b4bec8', '#8b8e90'];

const glowing = (lit: Part): Part => Object.assign(lit, { glows: true });
const every = (pitch: number, [from, to]: Span) =>
  Array.from({ length: Math.floor((to - from) / pitch + 1e-9) + 1 }, (_, index) => from + index * pitch);

const onFloor = (stance: Stance, color: string, x: Span, y: Span) => part(stance, color, x, y, [0, 0]);

/** `wall` stands at the wall's foot and faces it. */
const onWall = (wall: Stance, color: string, y: Span, z: Span) => part(wall, color, [0, 0], y, z);

const FLOOR = [
  ...every(3, [-1.4, 11]).map((x) => onFloor(ORIGIN, JOINT, around(x, 0.02), HALL.y)),
  ...[-3.6, -1.2, 1.2, 3.6].map((y) => onFloor(ORIGIN, JOINT, HALL.x, around(y, 0.012))),
  ...bothSides((side) => [
    onFloor(ORIGIN, PAINT.marking, [3, 11], around(side * 2.15, 0.1)),
    onFloor(ORIGIN, '#5f9474', HALL.x, around(side * 5.4, 0.9)),
    onFloor(ORIGIN, WHITE, HALL.x, around(side * 4.92, 0.08)),
  ]),
  ...every(1.4, [-3, 10.6]).map((x) => onFloor(ORIGIN, WHITE, [x, x + 0.7], around(0, 0.07))),
  ...BAYS.flatMap((bay) =>
    bothSides((side) => [
      onFloor(bay, PAINT.marking, around((side * (BAY_SIZE - 0.06)) / 2, 0.06), around(0, BAY_SIZE)),
      onFloor(bay, PAINT.marking, around(0, BAY_SIZE), around((side * (BAY_SIZE - 0.06)) / 2, 0.06)),
    ]),
  ),
];

/** Each letter is strokes on a grid three wide and five high: left, bottom, right, top. */
const SIGN = [
  ['0015', '0021', '0425', '2134'],
  ['0015', '0031', '0223', '0435'],
  ['0015', '0435', '0233', '2235'],
  ['0015', '2035', '0031', '0435'],
  ['1025', '0435'],
];

function sign(wall: Stance, bottom: number): Part[] {
  const unit = 0.11;
  const width = (4 * SIGN.length - 1) * unit;
  const strokes = SIGN.flatMap((letter, index) =>
    letter.map((stroke) => {
      const [left = 0, low = 0, right = 0, high = 0] = Array.from(stroke, (digit) => Number(digit) * unit);
      const start = width / 2 - 4 * unit * index;
      return glowing(onWall(wall, WHITE, [start - right, start - left], [bottom + low, bottom + high]));
    }),
  );
  return [onWall(wall, NAVY, around(0, width + 0.7), [bottom - 0.16, bottom + 5 * unit + 0.16]), ...strokes];
}

const rollerDoor = (wall: Stance): Part[] => [
  onWall(wall, PAINT.marking, around(0, 3.1), [0, 2.85]),
  onWall(wall, DOOR, around(0, 2.8), [0, 2.7]),
  ...every(0.3, [0.3, 2.4]).map((z) => onWall(wall, PAINT.steel, around(0, 2.8), around(z, 0.022))),
  ...[-0.9, 0, 0.9].map((y) => glowing(onWall(wall, DAYLIGHT, around(y, 0.6), [1.55, 1.75]))),
];

function wallDressing(wall: Stance, length: number): Part[] {
  const whole = around(0, length);
  const piers = every(length / 5, whole);
  const windows = piers.slice(1).map((y) => y - length / 10);
  return [
    onWall(wall, NAVY, whole, [0, 1.15]),
    onWall(wall, PAINT.marking, whole, [1.15, 1.22]),
    ...piers.slice(1, -1).map((y) => onWall(wall, '#c3c7ca', around(y, 0.26), [1.22, HALL.height])),
    ...windows.flatMap((y) =>
      [-0.55, 0, 0.55].map((pane) => glowing(onWall(wall, DAYLIGHT, around(y + pane, 0.49), [3.35, 3.85]))),
    ),
  ];
}

const [MIDDLE_X, LENGTH, WIDTH] = [(HALL.x[0] + HALL.x[1]) / 2, HALL.x[1] - HALL.x[0], HALL.y[1] - HALL.y[0]];

const WALLS = [
  ...bothSides((side) =>
    wallDressing({ x: MIDDLE_X, y: (side * WIDTH) / 2, yaw: (side * Math.PI) / 2 }, LENGTH),
  ),
  ...[
    { x: HALL.x[1], y: 0, yaw: 0 },
    { x: HALL.x[0], y: 0, yaw: Math.PI },
  ].flatMap((wall) => [...wallDressing(wall, WIDTH), ...rollerDoor(wall), ...sign(wall, 3.3)]),
];

const ROOF = [
  ...every(3.2, [-3.6, 12.5]).map((x) =>
    part(ORIGIN, '#8791a0', around(x, 0.16), HALL.y, [4.42, HALL.height]),
  ),
  ...[-2.9, 0, 2.9].map((y) => part(ORIGIN, '#7c8694', HALL.x, around(y, 0.1), [4.62, HALL.height])),
  ...LAMPS.flatMap(({ x, y }) => [
    glowing(part(ORIGIN, '#fffdf2', around(x, 1.5), around(y, 0.26), [LAMP_HEIGHT, LAMP_HEIGHT + 0.05])),
    part(ORIGIN, PAINT.steel, around(x, 1.54), around(y, 0.3), [LAMP_HEIGHT + 0.05, LAMP_HEIGHT + 0.1]),
    ...bothSides((end) =>
      part(ORIGIN, PAINT.rubber, around(x + end * 0.6, 0.015), around(y, 0.015), [
        LAMP_HEIGHT + 0.1,
        HALL.height,
      ]),
    ),
  ]),
];

function rackFittings(rack: Stance): Part[] {
  const { columns, columnWidth, depth, post, shelfThickness } = RACK;
  const wide = around(0, columns * columnWidth);
  const beams = SHELF_HEIGHTS.flatMap((z) =>
    bothSides((side) =>
      part(rack, PAINT.beam, around(side * (depth / 2 - 0.03), 0.05), wide, [
        z - shelfThickness - 0.004,
        z + 0.002,
      ]),
    ),
  );
  const frames = every(columnWidth, wide).flatMap((left) => {
    const frame = offset(rack, 0, left);
    const braces = every(0.56, [0.2, 2.5]).map((z, index) => ({
      ...part(frame, PAINT.post, around(0, 0.045), around(0, 0.02), [z, z + 0.56]),
      lean: (index % 2 ? 1 : -1) * (depth - post),
    }));
    const guard = part(
      frame,
      PAINT.marking,
      around((post - depth) / 2, post + 0.03),
      around(0, post + 0.03),
      [0, 0.42],
    );
    return [...braces, guard];
  });
  return [...beams, ...frames];
}

/** Flat on the room's surfaces, each over those before it. */
export const PAINTWORK = [...FLOOR, ...WALLS];

const FITTINGS = [...RACKS.flatMap(rackFittings), ...ROOF];

function crateTrim(state: DepotState): Part[] {
  return state.crates.flatMap((crate) => {
    const box = crateBox(state, crate);
    const [deck, outer] = [box.bottom + CRATE.palletHeight, around(0, CRATE.size - 0.014)];
    return [
      ...bothSides((side) =>
        part(box, '#3b3a38', outer, around(side * 0.19, 0.018), [deck, box.top + 0.003]),
      ),
      part(box, WHITE, outer, [-0.13, 0.02], [deck + 0.06, deck + 0.16]),
      part(box, WHITE, [-0.22, -0.06], outer, [deck + 0.06, deck + 0.16]),
    ];
  });
}

function robotTrim({ robots, step }: DepotState, sensing: Robot): Part[] {
  return robots
    .filter((robot) => robot !== sensing)
    .flatMap((robot) => {
      const { back, front, width, mastHeight } = ROBOT;
      const mastTop = Math.max(mastHeight, robot.forkHeight + 0.3);
      const beacon = part(robot, '#ffb020', around(front - 0.05, 0.1), around(0, 0.1), [
        mastTop,
        mastTop + 0.12,
      ]);
      return [
        robot.wasCommanded && step % 40 < 20 ? glowing({ ...beacon, color: '#fff0a0' }) : beacon,
        glowing(part(robot, '#7fe7ff', [back + 0.015, front - 0.2], around(0, width - 0.03), [0.37, 0.4])),
        ...[back + 0.14, front - 0.14].map((x) =>
          part(robot, '#121417', around(x, 0.2), around(0, width + 0.01), [0, 0.2]),
        ),
      ];
    });
}

export const decor = (state: DepotState, sensing: Robot): Part[] => [
  ...robotTrim(state, sensing),
  ...crateTrim(state),
  ...FITTINGS,
];
