import { BufferAttribute, BufferGeometry } from 'three';
import { toCreasedNormals } from 'three/addons/utils/BufferGeometryUtils.js';
import type { Mesh } from '#shared/codecs/kinds/scene.ts';

/** Faces that meet at a sharper angle have an edge between them. */
const CREASE_RAD = Math.PI / 5;
/** `toCreasedNormals` takes vertices that are within 0.01 for one. */
const WELDING_SIZE = 1000;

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
