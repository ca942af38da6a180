import type { Vec3 } from '#shared/awp/schemas/common.ts';
import type { Viewpoint } from '../sensors/mounts.ts';
import type { Part } from '../sensors/structure.ts';

/** One side of a part that faces the viewer. */
export interface Face {
  part: Part;
  /** Outward, in the world's frame. */
  normal: Vec3;
}

const NEAR_M = 0.05;

const dot = (a: Vec3, b: Vec3) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const along = (from: Vec3, edge: Vec3, times: number): Vec3 => [
  from[0] + edge[0] * times,
  from[1] + edge[1] * times,
  from[2] + edge[2] * times,
];
const cross = (a: Vec3, b: Vec3): Vec3 => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** The viewer's forward, left and up, in the world's frame. */
export function axesOf({ yaw, pitch }: Viewpoint): [Vec3, Vec3, Vec3] {
  const [cos, sin, level, down] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
  return [
    [cos * level, sin * level, -down],
    [-sin, cos, 0],
    [cos * down, sin * down, level],
  ];
}

function clipToNear(polygon: Vec3[]): Vec3[] {
  if (polygon.every((point) => point[0] >= NEAR_M)) return polygon;
  return polygon.flatMap((from, index) => {
    const to = polygon[(index + 1) % polygon.length] ?? from;
    const kept = from[0] >= NEAR_M ? [from] : [];
    if (from[0] >= NEAR_M === to[0] >= NEAR_M) return kept;
    return [...kept, along(from, along(to, from, -1), (NEAR_M - from[0]) / (to[0] - from[0]))];
  });
}

/** Finds, for the centre of each pixel, the nearest face and how near it is. */
export class Rasteriser {
  readonly width: number;
  readonly height: number;
  /** One over the depth, which unlike depth is linear across a face's pixels. Zero where nothing is. */
  readonly nearness: Float32Array;
  /** Indexes `faces`. */
  readonly faceAt: Uint16Array;
  faces: Face[] = [];

  readonly #rowStart: Float64Array;
  readonly #rowEnd: Float64Array;
  #focalPx = 1;

  constructor(width: number, height: number) {
    this.width = width;
    this.height = height;
    this.nearness = new Float32Array(width * height);
    this.faceAt = new Uint16Array(width * height);
    this.#rowStart = new Float64Array(height);
    this.#rowEnd = new Float64Array(height);
  }

  draw(viewpoint: Viewpoint, parts: Part[]): void {
    const [forward, left, up] = axesOf(viewpoint);
    const inView = (vector: Vec3): Vec3 => [dot(vector, forward), dot(vector, left), dot(vector, up)];
    this.#focalPx = this.height / 2 / Math.tan(viewpoint.fovY / 2);
    const halfWidth = this.width / 2 / this.#focalPx;
    this.nearness.fill(0);
    this.faceAt.fill(0);
    this.faces = [];

    for (const part of parts) {
      const { length, width, bottom, top, lean = 0 } = part;
      const centre = inView([part.x - viewpoint.x, part.y - viewpoint.y, (bottom + top) / 2 - viewpoint.z]);
      const reach = (length + width + top - bottom + Math.abs(lean)) / 2;
      if (Math.abs(centre[1]) - reach > (centre[0] + reach) * halfWidth) continue;

      const [cos, sin] = [Math.cos(part.yaw), Math.sin(part.yaw)];
      const x = inView([(cos * length) / 2, (sin * length) / 2, 0]);
      const y = inView([(-sin * width) / 2, (cos * width) / 2, 0]);
      const z = inView([(cos * lean) / 2, (sin * lean) / 2, (top - bottom) / 2]);
      this.#drawNearSide(part, centre, x, y, z, [cos, sin, 0]);
      this.#drawNearSide(part, centre, y, z, x, [-sin, cos, 0]);
      this.#drawNearSide(part, centre, z, x, y, [0, 0, 1]);
    }
  }

  /** Of the two faces at `centre` ± `out`, draws the one that faces the viewer, if either does. */
  #drawNearSide(part: Part, centre: Vec3, out: Vec3, u: Vec3, v: Vec3, worldOut: Vec3): void {
    const normal = cross(u, v);
    const side = dot(normal, centre) < 0 ? 1 : -1;
    const middle = along(centre, out, side);
    const planeOffset = dot(normal, middle);
    if (side * planeOffset >= 0) return;
    const [behind, ahead] = [along(middle, u, -1), along(middle, u, 1)];
    const polygon = clipToNear([
      along(behind, v, -1),
      along(ahead, v, -1),
      along(ahead, v, 1),
      along(behind, v, 1),
    ]);
    if (this.#fill(polygon, along([0, 0, 0], normal, 1 / planeOffset)))
      this.faces.push({ part, normal: along([0, 0, 0], worldOut, side) });
  }

  /** `plane` · point = 1 all over the polygon. Says whether any row was touched. */
  #fill(polygon: Vec3[], plane: Vec3): boolean {
    const { width, height, nearness, faceAt } = this;
    const [focal, rowStart, rowEnd] = [this.#focalPx, this.#rowStart, this.#rowEnd];
    // Whole coordinates are pixel centres.
    const [middleX, middleY] = [(width - 1) / 2, (height - 1) / 2];
    let firstRow = height;
    let endRow = 0;
    polygon.forEach((from, index) => {
      const to = polygon[(index + 1) % polygon.length] ?? from;
      const fromX = middleX - (focal * from[1]) / from[0];
      const fromY = middleY - (focal * from[2]) / from[0];
      const toY = middleY - (focal * to[2]) / to[0];
      const slope = (middleX - (focal * to[1]) / to[0] - fromX) / (toY - fromY);
      const first = Math.max(0, Math.ceil(Math.min(fromY, toY)));
      const end = Math.min(height, Math.ceil(Math.max(fromY, toY)));
      // A convex outline crosses each of its rows once going down and once going up.
      const crossings = toY > fromY ? rowStart : rowEnd;
      for (let row = first; row < end; row++) crossings[row] = fromX + (row - fromY) * slope;
      if (first < end) [firstRow, endRow] = [Math.min(firstRow, first), Math.max(endRow, end)];
    });

    const face = this.faces.length;
    const perColumn = -plane[1] / focal;
    for (let row = firstRow; row < endRow; row++) {
      const a = rowStart[row] ?? 0;
      const b = rowEnd[row] ?? 0;
      const first = Math.min(width, Math.max(0, Math.ceil(Math.min(a, b)))) | 0;
      const end = (row * width + Math.max(0, Math.min(width, Math.ceil(Math.max(a, b))))) | 0;
      let near = plane[0] + (plane[2] * (middleY - row)) / focal + perColumn * (first - middleX);
      for (let pixel = row * width + first; pixel < end; pixel++, near += perColumn) {
        if (near <= (nearness[pixel] ?? 0)) continue;
        nearness[pixel] = near;
        faceAt[pixel] = face;
      }
    }
    return firstRow < endRow;
  }
}
