// A robot model as the home stores it and a recording carries it: gzipped CBOR.
import { hash } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { decode, encode } from 'cborg';
import Type, { type Static, type TSchema } from 'typebox';
import writeFileAtomic from 'write-file-atomic';
import { violations } from '#shared/awp/validation.ts';
import { numberAt } from '#shared/base/json.ts';
import { MIB } from '#shared/base/limits.ts';
import { declined, messageOf } from '#shared/base/problem.ts';
import { isStoredModel } from '#shared/data/robot-binding.ts';
import { JOINT_TYPES, MODEL_LIMITS, type RobotModel } from '#shared/robots/model.ts';

const [FORMAT, VERSION] = ['awp-studio.model', 1];
const MAX_UNPACKED_BYTES = 160 * MIB;

const { Optional } = Type;
const [Text, Real] = [Type.String(), Type.Number()];
const numbers = (length: number) => Type.Array(Real, { minItems: length, maxItems: length });
const upTo = <Item extends TSchema>(maxItems: number, item: Item) => Type.Array(item, { maxItems });
const Origin = Type.Object({ p_m: numbers(3), q: numbers(4) });

/** Beside it, `arrays` has each mesh's vertices, normals and triangles as bytes. */
const Outline = Type.Object({
  name: Text,
  root: Text,
  joints: upTo(
    MODEL_LIMITS.links,
    Type.Object({
      name: Text,
      type: Type.Enum(JOINT_TYPES),
      parent: Text,
      child: Text,
      origin: Origin,
      axis: numbers(3),
      limits: Optional(numbers(2)),
      mimic: Optional(Type.Object({ joint: Text, multiplier: Real, offset: Real })),
    }),
  ),
  visuals: Type.Array(
    Type.Object({
      link: Text,
      origin: Origin,
      form: Type.Union([Type.Enum(['box', 'ball', 'cylinder']), Type.Integer({ minimum: 0 })]),
      scale: numbers(3),
      color: Optional(numbers(3)),
    }),
  ),
  meshes: Type.Array(Type.Object({ centre: numbers(3), size: numbers(3) })),
  problems: Type.Array(Text),
});

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView) =>
  new Uint8Array(buffer, byteOffset, byteLength);

export function packModel({ meshes, ...model }: RobotModel): Buffer {
  const outline = { ...model, meshes: meshes.map(({ centre, size }) => ({ centre, size })) };
  const arrays = meshes.map(({ vertices, normals, triangles }) =>
    [vertices, normals, triangles].map(bytesOf),
  );
  const bytes = gzipSync(encode({ format: FORMAT, version: VERSION, model: outline, arrays }));
  if (bytes.length <= MODEL_LIMITS.storedBytes) return bytes;
  throw declined('This model is too large', {
    detail: `Its meshes are past the limit of ${MODEL_LIMITS.storedBytes / MIB} MiB, once packed.`,
    advice: 'Use coarser ones, such as those for collisions.',
  });
}

function toModel(outline: Static<typeof Outline>, arrays: unknown[][]): RobotModel {
  const meshes = outline.meshes.map((box, at) => {
    const [vertices, normals, triangles] = (arrays[at] ?? []).map(
      (bytes) => new Uint8Array(bytes instanceof Uint8Array ? bytes : []).buffer,
    );
    if (!vertices || !normals || !triangles) throw new Error('A mesh is missing');
    const mesh = {
      ...box,
      vertices: new Float32Array(vertices),
      normals: new Int8Array(normals),
      triangles: new Uint32Array(triangles),
    };
    if (
      mesh.normals.length !== mesh.vertices.length ||
      mesh.triangles.some((index) => 3 * index + 3 > mesh.vertices.length)
    )
      throw new Error('A mesh is not whole');
    return mesh;
  });
  return { ...outline, meshes } as RobotModel;
}

export function unpackModel(bytes: Uint8Array): RobotModel {
  try {
    const file = decode(gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES })) as {
      model: Static<typeof Outline>;
      arrays: unknown[][];
    };
    if ((numberAt(file, 'version') ?? 0) > VERSION) throw new Error('It is from a newer AWP Studio');
    if (violations(Outline, file.model).length > 0) throw new Error('It is damaged');
    return toModel(file.model, file.arrays);
  } catch (error) {
    throw declined('The robot’s model cannot be read', { detail: `${messageOf(error)}.` });
  }
}

const pathOf = (home: string, sha256: string) => join(home, 'models', `${sha256}.model`);

/** Returns its hash. */
export async function storeModel(home: string, bytes: Buffer): Promise<string> {
  const sha256 = hash('sha256', bytes);
  await mkdir(join(home, 'models'), { recursive: true });
  await writeFileAtomic(pathOf(home, sha256), bytes);
  return sha256;
}

/** Nothing if the home lacks it. */
export const storedModel = async (home: string, sha256: string): Promise<Buffer | undefined> =>
  isStoredModel(sha256) ? readFile(pathOf(home, sha256)).catch(() => undefined) : undefined;
