// Turns mesh files into triangles with a colour. Textures are not read.
import { dirname, extname } from 'node:path';
import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  Color,
  Matrix4,
  Mesh,
  SRGBColorSpace,
  Vector3,
  type Material,
  type Object3D,
} from 'three';
import { ColladaLoader } from 'three/addons/loaders/ColladaLoader.js';
import { MTLLoader } from 'three/addons/loaders/MTLLoader.js';
import { OBJLoader } from 'three/addons/loaders/OBJLoader.js';
import { STLLoader } from 'three/addons/loaders/STLLoader.js';
import { toCreasedNormals } from 'three/addons/utils/BufferGeometryUtils.js';
import type { Rgb } from '#shared/codecs/kinds/figures.ts';
import { MODEL_LIMITS, type RobotModel } from '#shared/robots/model.ts';
import { ownBuffer, parseGltf } from './gltf.ts';
import type { ModelFiles } from './model-files.ts';
import './xml.ts';

// The COLLADA loader prints each file's version.
console.debug = () => undefined;

const CREASE_RAD = Math.PI / 5;
/** `toCreasedNormals` takes vertices that are within 0.01 for one. */
const WELDING_SIZE = 1000;

export interface MeshPart {
  mesh: RobotModel['meshes'][number];
  color: Rgb | undefined;
}

const textOf = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

function parseStl(bytes: Buffer): Object3D {
  // The loader believes the count in the header, and makes room for it.
  const stated = bytes.length < 84 ? Infinity : 84 + 50 * bytes.readUInt32LE(80);
  if (stated > bytes.length && !bytes.subarray(0, 10).includes('solid')) throw new Error('is cut short');
  return new Mesh(new STLLoader().parse(ownBuffer(bytes)), []);
}

/** As in ROS, its unit counts and its up axis does not. */
function parseDae(bytes: Buffer): Object3D {
  const text = textOf(bytes)
    .replace(/<(library_images|library_lights|up_axis)\b[^]*?<\/\1>/g, '')
    .replace(/<(texture|instance_light)\b[^>]*?(\/>|>[^]*?<\/\1>)/g, '');
  const scene = new ColladaLoader().parse(text, '')?.scene;
  if (!scene) throw new Error('is not COLLADA');
  return scene;
}

function parseObj(bytes: Buffer, path: string, files: ModelFiles): Object3D {
  const [text, loader] = [textOf(bytes), new OBJLoader()];
  try {
    const library = files.readText(files.find(/^mtllib (.*)/m.exec(text)?.[1] ?? '', dirname(path)));
    const colors = library.split('\n').filter((line) => /^\s*(newmtl|Kd)\s/i.test(line));
    return loader.setMaterials(new MTLLoader().parse(colors.join('\n'), '')).parse(text);
  } catch {
    // Without its materials it takes the colour that the URDF gives it.
    return new OBJLoader().parse(text);
  }
}

const PARSERS: Record<
  string,
  (bytes: Buffer, path: string, files: ModelFiles) => Object3D | Promise<Object3D>
> = {
  '.stl': parseStl,
  '.dae': parseDae,
  '.obj': parseObj,
  '.gltf': parseGltf,
  '.glb': parseGltf,
};

/** Throws the reason, to follow its name. */
export async function parseMeshFile(path: string, files: ModelFiles): Promise<Object3D> {
  const parse = PARSERS[extname(path).toLowerCase()];
  if (!parse) throw new Error('is not STL, DAE, OBJ or glTF');
  const object = await parse(files.read(path, MODEL_LIMITS.meshBytes), path, files);
  object.updateMatrixWorld(true);
  return object;
}

/** Triangles that share corners, with normals that are smooth but at edges. */
function toMesh(corners: Float32Array): MeshPart['mesh'] {
  const box = new Box3().setFromArray(corners);
  const [centre, size] = [box.getCenter(new Vector3()), box.getSize(new Vector3())];
  const enlarged = WELDING_SIZE / (Math.max(size.x, size.y, size.z) || 1);
  const geometry = new BufferGeometry().setAttribute('position', new BufferAttribute(corners.slice(), 3));
  const smooth = toCreasedNormals(geometry.scale(enlarged, enlarged, enlarged), CREASE_RAD).getAttribute(
    'normal',
  ).array;
  const [vertices, normals, triangles] = [
    [] as number[],
    [] as number[],
    new Uint32Array(corners.length / 3),
  ];
  const known = new Map<string, number>();
  triangles.forEach((_, corner) => {
    const at = 3 * corner;
    const [x = 0, y = 0, z = 0] = [corners[at], corners[at + 1], corners[at + 2]];
    const normal = [0, 1, 2].map((axis) => Math.round(127 * (smooth[at + axis] ?? 0)));
    const key = `${x} ${y} ${z} ${normal.join()}`;
    if (!known.has(key)) {
      known.set(key, known.size);
      vertices.push(x, y, z);
      normals.push(...normal);
    }
    triangles[corner] = known.get(key) ?? 0;
  });
  return {
    vertices: Float32Array.from(vertices),
    normals: Int8Array.from(normals),
    triangles,
    centre: centre.toArray(),
    size: size.toArray(),
  };
}

/** A loader's own white stands for no colour. */
function colorOf(material: Material | undefined): Rgb | undefined {
  const color =
    material && 'color' in material && material.color instanceof Color ? material.color : undefined;
  if (!color || (color.getHex() === 0xff_ff_ff && !material?.name)) return undefined;
  const { r, g, b } = color.getRGB(new Color(), SRGBColorSpace);
  return [r, g, b];
}

export const isMesh = (object: Object3D): object is Mesh => object instanceof Mesh;

export const countTriangles = (meshes: Mesh[]) =>
  meshes.reduce(
    (sum, { geometry }) => sum + (geometry.index ?? geometry.getAttribute('position')).count / 3,
    0,
  );

/** One part for each colour, in the frame that `partFromWorld` leads to. */
export function partsOf(meshes: Mesh[], partFromWorld = new Matrix4()): MeshPart[] {
  const byColor = new Map<string, { color: Rgb | undefined; corners: number[] }>();
  const point = new Vector3();
  for (const { geometry, material, matrixWorld } of meshes) {
    const [{ index }, positions] = [geometry, geometry.getAttribute('position')];
    const [matrix, total] = [partFromWorld.clone().multiply(matrixWorld), (index ?? positions).count];
    const hasGroups = Array.isArray(material) && material.length > 0 && geometry.groups.length > 0;
    for (const { start, count, materialIndex = 0 } of hasGroups
      ? geometry.groups
      : [{ start: 0, count: total, materialIndex: 0 }]) {
      const color = colorOf([material].flat()[materialIndex]);
      const part = byColor.get(String(color)) ?? { color, corners: [] };
      byColor.set(String(color), part);
      const end = start + 3 * Math.floor(Math.min(count, total - start) / 3);
      for (let at = start; at < end; at++) {
        point.fromBufferAttribute(positions, index ? index.getX(at) : at).applyMatrix4(matrix);
        if (!Number.isFinite(point.x + point.y + point.z))
          throw new Error('has a corner that is not a number');
        part.corners.push(point.x, point.y, point.z);
      }
    }
  }
  return [...byColor.values()].flatMap(({ color, corners }) =>
    corners.length > 0 ? [{ color, mesh: toMesh(Float32Array.from(corners)) }] : [],
  );
}
