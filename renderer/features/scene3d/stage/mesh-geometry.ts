import { BufferAttribute, BufferGeometry, Vector3 } from 'three';
import { toCreasedNormals } from 'three/addons/utils/BufferGeometryUtils.js';
import type { Mesh } from '#shared/codecs/kinds/scene.ts';

/** Faces that meet at a sharper angle have an edge between them. */
const CREASE_RAD = Math.PI / 5;
/** `toCreasedNormals` takes vertices that are within 0.01 for one. */
const WELDING_SIZE = 1000;

/** A sheet encloses less than this share of its box. */
const LEAST_SOLID_SHARE = 0.02;

/** Whether its triangles enclose a body and face outwards, so that their backs need not be drawn. */
export function facesOutwards({ vertices, triangles, centre, size }: Mesh): boolean {
  const [a, b, c, middle] = [new Vector3(), new Vector3(), new Vector3(), new Vector3(...centre)];
  const corner = (into: Vector3, at: number) =>
    into.fromArray(vertices, 3 * (triangles[at] ?? 0)).sub(middle);
  let volume = 0;
  for (let at = 0; at < triangles.length; at += 3)
    volume += corner(a, at).dot(corner(b, at + 1).cross(corner(c, at + 2))) / 6;
  return volume > LEAST_SOLID_SHARE * size[0] * size[1] * size[2] && Math.min(...size) > 0;
}

/** Fitted into a cube one metre across, like every other form. */
export function unitGeometry({
  vertices,
  normals,
  triangles,
  centre: [x, y, z],
  size,
}: Mesh): BufferGeometry {
  const largest = Math.max(...size) || 1;
  const enlarged = WELDING_SIZE / largest;
  const geometry = new BufferGeometry()
    .setAttribute('position', new BufferAttribute(vertices.slice(), 3))
    .setIndex(new BufferAttribute(triangles, 1))
    .translate(-x, -y, -z)
    .scale(enlarged, enlarged, enlarged);
  const shrunk = (length: number) => 1 / (enlarged * (length || largest));
  if (normals) geometry.setAttribute('normal', new BufferAttribute(Float32Array.from(normals), 3));
  return (normals ? geometry : toCreasedNormals(geometry, CREASE_RAD)).scale(
    shrunk(size[0]),
    shrunk(size[1]),
    shrunk(size[2]),
  );
}
