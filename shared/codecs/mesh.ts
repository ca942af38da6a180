// The meshes that a scene channel declares in its schema, as docs/3d-view.md describes them.
import type { Vec3 } from '../awp/schemas/common.ts';
import { isObject } from '../base/json.ts';
import type { Mesh } from './kinds/scene.ts';

const BYTES_PER_NUMBER = 4;

/** A list of numbers, or base64 of little-endian 32-bit ones. */
function numbersOf(value: unknown, read: (view: DataView, at: number) => number): number[] | undefined {
  if (Array.isArray(value)) return value.every(Number.isFinite) ? (value as number[]) : undefined;
  if (typeof value !== 'string') return undefined;
  try {
    const text = atob(value);
    const view = new DataView(new ArrayBuffer(text.length));
    for (let at = 0; at < text.length; at++) view.setUint8(at, text.charCodeAt(at));
    const length = Math.ceil(text.length / BYTES_PER_NUMBER);
    return Array.from({ length }, (_, index) => read(view, BYTES_PER_NUMBER * index));
  } catch {
    return undefined; // It is no base64, or ends within a number.
  }
}

/** Nothing unless it is whole triangles, each of three of its finite vertices. */
export function readMesh(value: unknown): Mesh | undefined {
  if (!isObject(value)) return undefined;
  const vertices = numbersOf(value.vertices, (view, at) => view.getFloat32(at, true));
  const triangles = numbersOf(value.triangles, (view, at) => view.getUint32(at, true));
  if (!vertices || !triangles?.length || vertices.length % 3 !== 0 || triangles.length % 3 !== 0)
    return undefined;
  const isVertex = (index: number) => Number.isInteger(index) && index >= 0 && index < vertices.length / 3;
  const stored = Float32Array.from(vertices);
  if (!triangles.every(isVertex) || !stored.every(Number.isFinite)) return undefined;

  const ranges = [0, 1, 2].map((axis) => {
    const along = stored.filter((_, at) => at % 3 === axis);
    return { low: along.reduce((a, b) => Math.min(a, b)), high: along.reduce((a, b) => Math.max(a, b)) };
  });
  return {
    vertices: stored,
    triangles: Uint32Array.from(triangles),
    centre: ranges.map(({ low, high }) => (low + high) / 2) as Vec3,
    size: ranges.map(({ low, high }) => high - low) as Vec3,
  };
}
