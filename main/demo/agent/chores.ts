// What the demo agent does next. It knows the warehouse only from the scene graph.
import Type, { type Static } from 'typebox';
import type { ActionIntent } from '#shared/api/link.ts';
import { Vec3 } from '#shared/awp/schemas/common.ts';
import { violations } from '#shared/awp/validation.ts';
import { decodeJson } from '#shared/codecs/json.ts';

export const ROBOT_ID = 'robot_02';

/** An action, and the agent's reason for it. */
export type Plan = ActionIntent & { why: string };

const Entity = Type.Object({
  id: Type.String(),
  class: Type.String(),
  pose: Type.Object({ p_m: Vec3 }),
  affordances: Type.Array(Type.String()),
});
type Entity = Static<typeof Entity>;

const Scene = Type.Object({
  entities: Type.Array(Entity),
  relations: Type.Array(Type.Object({ type: Type.String(), subject: Type.String(), object: Type.String() })),
});
export type Scene = Static<typeof Scene>;

export function readScene(payload: Uint8Array): Scene {
  const scene = decodeJson(payload);
  const [fault] = violations(Scene, scene);
  if (fault) throw new Error(`The scene’s ${fault.path} ${fault.message}`);
  return scene as Scene;
}

/** The stretch of the aisle that robot_01 sees well from where it starts. */
const WORK_X_M = { from: 4.5, to: 9.5 };
/** Nearer than this to a shelf, another robot may stand where ours has to. */
const ELBOW_ROOM_M = 3.3;
const RUSH_SPEEDS_MPS = [1.5, 1.8, 2];

const oneOf = <T>(choices: T[]): T | undefined => choices[Math.floor(Math.random() * choices.length)];
const apart = ({ pose: a }: Entity, { pose: b }: Entity) =>
  Math.hypot(a.p_m[0] - b.p_m[0], a.p_m[1] - b.p_m[1]);

/** Picks up a crate or puts its crate down: somewhere in view if it can, and away from other robots. */
export function nextChore({ entities, relations }: Scene): Plan | undefined {
  const isLoaded = relations.some(({ type, subject }) => type === 'carries' && subject === ROBOT_ID);
  const type = isLoaded ? 'place' : 'pick';
  // Its own robot counts too, or it would undo what it has just done.
  const robots = entities.filter((entity) => entity.class === 'robot');
  const room = (robot: Entity) => (robot.id === ROBOT_ID ? ELBOW_ROOM_M / 2 : ELBOW_ROOM_M);
  const targets = entities.filter(
    (entity) =>
      entity.affordances.includes(type) && robots.every((robot) => apart(robot, entity) > room(robot)),
  );
  const inView = targets.filter(({ pose }) => pose.p_m[0] > WORK_X_M.from && pose.p_m[0] < WORK_X_M.to);
  const target = oneOf(inView) ?? oneOf(targets);
  const load = isLoaded
    ? 'I am carrying a crate, so I need a free slot'
    : 'My forks are empty, so I need a crate';
  const why = `${load}. ${targets.length} are clear of the other robot, and ${inView.length} of those are in its view. I take ${target?.id}.`;
  return target && { type, params: { entity: target.id }, why };
}

/** A dash to the further end of its stretch, which needs a person's approval. */
export function rush({ entities }: Scene): Plan {
  const x = entities.find(({ id }) => id === ROBOT_ID)?.pose.p_m[0] ?? 0;
  const isOutward = x < (WORK_X_M.from + WORK_X_M.to) / 2;
  const pose = isOutward
    ? { frame: 'world', p_m: [WORK_X_M.to, 0, 0], q: [0, 0, 0, 1] }
    : { frame: 'world', p_m: [WORK_X_M.from + 0.5, 0, 0], q: [0, 0, 1, 0] };
  const why = `I am at x = ${x.toFixed(1)} m, and want to reach the ${isOutward ? 'far' : 'near'} end of my stretch quickly. That speed needs a person’s approval.`;
  return { type: 'rush_to', params: { pose, speed_mps: oneOf(RUSH_SPEEDS_MPS) }, why };
}
