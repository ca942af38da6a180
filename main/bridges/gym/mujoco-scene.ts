// A MuJoCo model's visible geoms and sites as scene entities. Each is fixed in its body's frame, so only the
// transforms change.
import type { Quaternion, Vec3 } from '#shared/awp/schemas/common.ts';
import { MIB } from '#shared/base/limits.ts';
import type { Problem } from '#shared/base/problem.ts';
import type { Shape } from '#shared/codecs/kinds/scene.ts';
import { readMesh } from '#shared/codecs/mesh.ts';
import { json, type ChannelSource } from './channels.ts';
import { rotate, rounded } from './geometry.ts';
import { frameNames } from './mujoco.ts';
import type { Model, ModelShape } from './protocol.ts';
import { namer, objectSchema } from './spaces.ts';

interface Look {
  class: string;
  shape: Shape;
  halfSize: Vec3;
  /** Of its box, in its own frame. */
  centre?: Vec3;
  mesh?: string;
}

const [PLANE, SPHERE, CAPSULE, ELLIPSOID, CYLINDER, BOX, MESH] = [0, 2, 3, 4, 5, 6, 7];
/** In base64. They travel in the manifest, which is one message. */
const MOST_MESH_BYTES = 6 * MIB;
const SCENE_RATE_HZ = 2;
const PLANE_HALF_THICKNESS_M = 0.001;
/** A plane that is wider than this many times the model is the ground, for which the 3D view has its grid. */
const WIDEST_PLANE = 2;

/** The smallest first, as far as there is room. */
function chooseMeshes({ meshes, shapes }: Model) {
  const nameOf = namer('__proto__');
  const shown = meshes
    .map(({ name, ...data }, index) => ({ index, name: nameOf(name || `mesh_${index}`), data }))
    .filter(({ index }) => shapes.some(({ type, mesh }) => type === MESH && mesh === index))
    .map((mesh) => ({ ...mesh, bytes: mesh.data.vertices.length + mesh.data.triangles.length }));
  let room = MOST_MESH_BYTES;
  return shown
    .toSorted((a, b) => a.bytes - b.bytes)
    .map((mesh) => ({ ...mesh, box: readMesh(mesh.data), isSent: (room -= mesh.bytes) >= 0 }));
}

function lookOf(shape: ModelShape, model: Model, meshes: ReturnType<typeof chooseMeshes>): Look | undefined {
  const [x, y] = shape.size;
  switch (shape.type) {
    case PLANE: {
      if (Math.min(x, y) === 0 || Math.max(x, y) > WIDEST_PLANE * model.extent) return undefined;
      const half = PLANE_HALF_THICKNESS_M;
      return { class: 'plane', shape: 'box', halfSize: [x, y, half], centre: [0, 0, -half] };
    }
    case SPHERE:
      return { class: 'sphere', shape: 'ellipsoid', halfSize: [x, x, x] };
    case CAPSULE:
      return { class: 'capsule', shape: 'capsule', halfSize: [x, x, x + y] };
    case ELLIPSOID:
      return { class: 'ellipsoid', shape: 'ellipsoid', halfSize: shape.size };
    case CYLINDER:
      return { class: 'cylinder', shape: 'cylinder', halfSize: [x, x, y] };
    case BOX:
      return { class: 'box', shape: 'box', halfSize: shape.size };
    case MESH: {
      const mesh = meshes.find(({ index }) => index === shape.mesh);
      if (!mesh?.box) return undefined;
      const placed = {
        class: 'mesh',
        centre: mesh.box.centre,
        halfSize: mesh.box.size.map((it) => it / 2) as Vec3,
      };
      return mesh.isSent ? { ...placed, shape: 'mesh', mesh: mesh.name } : { ...placed, shape: 'box' };
    }
    default:
      return undefined;
  }
}

const hexOf = (rgba: number[]) =>
  `#${Buffer.from(rgba.slice(0, 3).map((it) => Math.round(255 * Math.min(Math.max(it, 0), 1)))).toString('hex')}`;

export function sceneOf(model: Model): { channel: ChannelSource; warning?: Problem } {
  const [frames, meshes, nameOf] = [frameNames(model), chooseMeshes(model), namer()];
  const entities = model.shapes.flatMap((shape) => {
    const look = lookOf(shape, model, meshes);
    if (!look) return [];
    const [w, x, y, z] = shape.wxyz;
    const [q, frame]: [Quaternion, string | undefined] = [[x, y, z, w], frames[shape.body]];
    const p_m = rotate(q, look.centre ?? [0, 0, 0]).map((it, axis) =>
      rounded(it + (shape.position[axis] ?? 0)),
    );
    return {
      id: nameOf(shape.name || `${frame}.${look.class}`),
      class: look.class,
      pose: { frame, p_m, q: q.map(rounded) },
      size_m: look.halfSize.map((it) => rounded(2 * it)),
      shape: look.shape,
      mesh: look.mesh,
      state: { color: hexOf(shape.rgba) },
    };
  });
  const payload = json({ entities });
  const sent = meshes.filter(({ isSent }) => isSent).map(({ name, data }) => [name, data] as const);
  const boxed = meshes.filter(({ isSent }) => !isSent).map(({ name }) => name);
  const list = { type: 'array', description: 'The model’s shapes, each in the frame of its body.' };
  const channel = {
    id: 'scene',
    modality: 'text/event+json',
    schema: objectSchema([['entities', list]], sent.length > 0 ? { meshes: Object.fromEntries(sent) } : {}),
    maxRateHz: SCENE_RATE_HZ,
    read: () => payload,
  };
  if (boxed.length === 0) return { channel };
  const warning: Problem = {
    kind: 'invalid-input',
    title: `The model’s meshes are over ${MOST_MESH_BYTES / MIB} MiB`,
    detail: `The 3D view shows these as boxes: ${boxed.join(', ')}.`,
    advice: 'Simplify them to see their shapes. The camera shows them as they are.',
  };
  return { channel, warning };
}
