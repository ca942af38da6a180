// The scene graph. AWP gives it an example and no schema, so all but an entity's id is optional here.
import type { Pose, Quaternion, Vec3 } from '../awp/schemas/common.ts';
import { isObject, valueAt } from '../base/json.ts';
import { unlessFlaggedDelta, type Codec, type Topic } from './codec.ts';
import { decodeJson, isNumbers } from './json.ts';
import { SHAPES, type Entity, type Mesh, type Relation, type SceneGraph } from './kinds/scene.ts';
import { readMesh } from './mesh.ts';

const MAX_ENTITIES = 20_000;

/** By its conventional name, or because its schema lists `entities` in either style. */
function isScene({ id, encoding, schema }: Topic): boolean {
  if (encoding !== 'text/event+json') return false;
  const listsEntities = Array.isArray(schema.fields)
    ? schema.fields.includes('entities')
    : valueAt(schema, ['properties', 'entities']) !== undefined;
  return listsEntities || /(^|[.:])scene(_graph)?$/.test(id);
}

/** A pose, if the value is one. A missing rotation is taken as upright. */
export function readPose(value: unknown): Pose | undefined {
  if (!isObject(value)) return undefined;
  const { frame, p_m, q = [0, 0, 0, 1] } = value;
  const isPose = typeof frame === 'string' && isNumbers<Vec3>(p_m, 3) && isNumbers<Quaternion>(q, 4);
  return isPose && Math.hypot(...q) > 0 ? { frame, p_m, q } : undefined;
}

const text = (value: unknown) => (typeof value === 'string' ? value : undefined);
const items = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

type MeshFinder = (name: unknown) => Mesh | undefined;

/** Each is read once, when an entity first names it. */
function meshFinder({ meshes }: Topic['schema']): MeshFinder {
  const read = new Map<string, Mesh | undefined>();
  return (name) => {
    if (typeof name !== 'string' || !isObject(meshes) || !Object.hasOwn(meshes, name)) return undefined;
    if (!read.has(name)) read.set(name, readMesh(meshes[name]));
    return read.get(name);
  };
}

function readEntity(value: unknown, findMesh: MeshFinder): Entity | undefined {
  if (!isObject(value) || typeof value.id !== 'string') return undefined;
  const { id, size_m } = value;
  const state = isObject(value.state) ? value.state : {};
  const shape = SHAPES.find((name) => name === value.shape);
  const mesh = shape === 'mesh' ? findMesh(value.mesh) : undefined;
  return {
    id,
    class: text(value.class) ?? 'entity',
    pose: readPose(value.pose),
    size_m: isNumbers<Vec3>(size_m, 3) && Math.min(...size_m) >= 0 ? size_m : mesh?.size,
    shape,
    mesh,
    affordances: [...new Set(items(value.affordances))].filter((name) => typeof name === 'string'),
    state,
    controlled_by: text(value.controlled_by),
    color: text(state.color)?.match(/^#([\da-f]{3}){1,2}$/i)?.[0],
  };
}

const isRelation = (value: unknown): value is Relation =>
  isObject(value) && [value.type, value.subject, value.object].every((part) => typeof part === 'string');

/** Throws a sentence if the payload is no scene graph at all. */
export function readSceneGraph(payload: Uint8Array, findMesh: MeshFinder = () => undefined): SceneGraph {
  const json = decodeJson(payload);
  if (!isObject(json) || !Array.isArray(json.entities)) throw new Error('The frame has no list of entities.');
  const entities = new Map<string, Entity>();
  for (const value of json.entities.slice(0, MAX_ENTITIES)) {
    const entity = readEntity(value, findMesh);
    if (entity && !entities.has(entity.id)) entities.set(entity.id, entity);
  }
  return {
    entities,
    relations: items(json.relations).slice(0, MAX_ENTITIES).filter(isRelation),
    skipped: json.entities.length - entities.size,
  };
}

export const sceneGraph: Codec<'scene'> = {
  kind: 'scene',
  matches: isScene,
  isKeyframe: unlessFlaggedDelta,
  decoder({ schema }) {
    const findMesh = meshFinder(schema);
    return (payload) => readSceneGraph(payload, findMesh);
  },
};
