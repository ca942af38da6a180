import { crateBox, ROBOT } from '../sim/bodies.ts';
import { around, boxAt, type Box } from '../sim/geometry.ts';
import { BAY_SIZE, findPlace, PLACES, RACK, RACKS, SHELF_HEIGHTS, WALLS, type Place } from '../sim/layout.ts';
import { isMoving } from '../sim/physics.ts';
import { crateOn, type DepotState, type Robot } from '../sim/state.ts';
import { rounded, transformOf } from '../sim/mounts.ts';
import { PAINT } from '../sim/structure.ts';

function entity(id: string, kind: string, box: Box, state: object, affordances: string[] = []) {
  return {
    id,
    class: kind,
    pose: { frame: 'world', ...transformOf(box, (box.bottom + box.top) / 2) },
    size_m: [box.length, box.width, box.top - box.bottom].map(rounded),
    affordances,
    state,
    controlled_by: null as 'session' | null,
  };
}

/** A slot is its stretch of shelf, and a bay its patch of paint, so neither hides its crate. */
function placeEntity(state: DepotState, place: Place) {
  const isFree = !crateOn(state, place.id);
  const box = place.rack
    ? boxAt(place, around(0, RACK.depth), around(0, RACK.columnWidth - RACK.post), [place.z - 0.05, place.z])
    : boxAt(place, around(0, BAY_SIZE), around(0, BAY_SIZE), [0, 0.01]);
  const color = place.rack ? PAINT.shelf : PAINT.marking;
  return entity(place.id, place.rack ? 'slot' : 'bay', box, { color, free: isFree }, isFree ? ['place'] : []);
}

/** The box is the robot's body. Its forks have a frame in `awp.tf`. */
function robotEntity(state: DepotState, robot: Robot) {
  const box = boxAt(robot, [ROBOT.back, ROBOT.front], around(0, ROBOT.width), [0, ROBOT.bodyHeight]);
  return entity(robot.id, 'robot', box, {
    color: robot.color,
    moving: isMoving(robot),
    fork_height_m: rounded(robot.forkHeight),
    carrying: crateOn(state, robot.id)?.id ?? null,
  });
}

const FIXED_ENTITIES = [
  ...RACKS.map(({ id, bounds }) =>
    entity(id, 'rack', bounds, { color: PAINT.post, shelf_heights_m: SHELF_HEIGHTS }),
  ),
  ...WALLS.map((wall) => entity(wall.owner, 'wall', wall, { color: PAINT.wall })),
];

export function sceneGraph(state: DepotState, heldRobots: ReadonlySet<string>) {
  const robots = state.robots.map((robot) => ({
    ...robotEntity(state, robot),
    controlled_by: heldRobots.has(robot.id) ? 'session' : null,
  }));
  const crates = state.crates.map((crate) => {
    const affordances = findPlace(crate.support) ? ['pick'] : [];
    return entity(crate.id, 'crate', crateBox(state, crate), { color: crate.color }, affordances);
  });
  const supports = state.crates.map(({ id, support }) =>
    findPlace(support)
      ? { type: 'on', subject: id, object: support }
      : { type: 'carries', subject: support, object: id },
  );
  const shelves = PLACES.flatMap(({ id, rack }) =>
    rack ? { type: 'part_of', subject: id, object: rack } : [],
  );
  return {
    entities: [...robots, ...crates, ...PLACES.map((place) => placeEntity(state, place)), ...FIXED_ENTITIES],
    relations: [...supports, ...shelves],
  };
}
