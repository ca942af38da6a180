import type { Vec3 } from '#shared/awp/schemas/common.ts';
import type { Viewpoint } from '../sim/mounts.ts';
import type { Part } from '../sim/structure.ts';

/** One side of a part that faces the viewer. */
export interface Face {
  part: Part;
  /** Outward, in the world's frame. */
  normal: Vec3;
  /** In the viewer's frame: `plane` · point = 1 all over the face. */
  plane: Vec3;
}

type Outlined = Face & { outline: Vec3[] };

const NEAR_M = 0.05;

const dot = (a: Vec3, b: Vec3) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const along = (from: Vec3, edge: Vec3, times: number): Vec3 => [
  from[0] + edge[0] * times,
  from[1] + edge[1] * times,
  from[2] + edge[2] * times,
];
const scaled = (vector: Vec3, times: number): Vec3 => [
  vector[0] * times,
  vector[1] * times,
  vector[2] * times,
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

/** Of the two faces at `centre` ± `out`, the one that faces the viewer, if either does. */
function nearSide(
  part: Part,
  centre: Vec3,
  out: Vec3,
  u: Vec3,
  v: Vec3,
  worldOut: Vec3,
): Outlined | undefined {
  const normal = cross(u, v);
  const side = dot(normal, centre) < 0 ? 1 : -1;
  const middle = along(centre, out, side);
  const planeOffset = dot(normal, middle);
  if (side * planeOffset >= 0) return undefined;
  const [behind, ahead] = [along(middle, u, -side), along(middle, u, side)];
  return {
    part,
    normal: scaled(worldOut, side),
    plane: scaled(normal, 1 / planeOffset),
    outline: clipToNear([along(behind, v, -1), along(ahead, v, -1), along(ahead, v, 1), along(behind, v, 1)]),
  };
}

/** Finds, for the centre of each pixel, the nearest face and how near it is. */
export class Rasteriser {
  readonly width: number;
  readonly height: number;
  /** One over the depth, which unlike depth is linear across a face's pixels. Zero where nothing is. */
  readonly nearness: Float32Array;
  /** Indexes `faces`, wherever something was drawn. */
  readonly faceAt: Uint16Array;
  faces: Face[] = [];

  readonly #rowStart: Int32Array;
  readonly #rowEnd: Int32Array;
  #focalPx = 1;

  constructor(width: number, height: number) {
    this.width = width;
    this.height = height;
    this.nearness = new Float32Array(width * height);
    this.faceAt = new Uint16Array(width * height);
    this.#rowStart = new Int32Array(height);
    this.#rowEnd = new Int32Array(height);
  }

  /** `backdrop` lies behind all of `parts`. It is painted in order and left out of `nearness`, which is far quicker. */
  draw(viewpoint: Viewpoint, parts: Part[], backdrop: Part[] = []): void {
    this.#focalPx = this.height / 2 / Math.tan(viewpoint.fovY / 2);
    this.nearness.fill(0);
    this.faces = [];
    for (const face of this.#facesInView(viewpoint, backdrop)) this.#paint(face);
    for (const face of this.#facesInView(viewpoint, parts)) this.#paintWhereNearest(face);
  }

  #facesInView(viewpoint: Viewpoint, parts: Part[]): Outlined[] {
    const [forward, left, up] = axesOf(viewpoint);
    const inView = (vector: Vec3): Vec3 => [dot(vector, forward), dot(vector, left), dot(vector, up)];
    const halfWidth = this.width / 2 / this.#focalPx;
    const faces: (Outlined | undefined)[] = [];
    for (const part of parts) {
      const { length, width, bottom, top, lean = 0 } = part;
      const centre = inView([part.x - viewpoint.x, part.y - viewpoint.y, (bottom + top) / 2 - viewpoint.z]);
      const reach = (length + width + top - bottom + Math.abs(lean)) / 2;
      if (Math.abs(centre[1]) - reach > (centre[0] + reach) * halfWidth) continue;

      const [cos, sin] = [Math.cos(part.yaw), Math.sin(part.yaw)];
      const x = inView([(cos * length) / 2, (sin * length) / 2, 0]);
      const y = inView([(-sin * width) / 2, (cos * width) / 2, 0]);
      const z = inView([(cos * lean) / 2, (sin * lean) / 2, (top - bottom) / 2]);
      faces.push(
        nearSide(part, centre, x, y, z, [cos, sin, 0]),
        nearSide(part, centre, y, z, x, [-sin, cos, 0]),
        nearSide(part, centre, z, x, y, [0, 0, 1]),
      );
    }
    return faces.filter((face) => face !== undefined);
  }

  /** Works out the columns that an outline covers on each row, and returns its rows. */
  #trace(outline: Vec3[]): [first: number, end: number] {
    const { width, height } = this;
    const focal = this.#focalPx;
    let firstRow = height;
    let endRow = 0;
    let from = outline.at(-1);
    for (const to of outline) {
      from ??= to;
      // Whole coordinates are pixel centres.
      const fromX = (width - 1) / 2 - (focal * from[1]) / from[0];
      const fromY = (height - 1) / 2 - (focal * from[2]) / from[0];
      const toY = (height - 1) / 2 - (focal * to[2]) / to[0];
      const slope = ((width - 1) / 2 - (focal * to[1]) / to[0] - fromX) / (toY - fromY);
      const first = Math.min(height, Math.max(0, Math.ceil(Math.min(fromY, toY)))) | 0;
      const end = Math.max(0, Math.min(height, Math.ceil(Math.max(fromY, toY)))) | 0;
      // Outlines run anticlockwise, so down their left side and up their right.
      const columns = toY > fromY ? this.#rowStart : this.#rowEnd;
      for (let row = first; row < end; row++) {
        const x = fromX + (row - fromY) * slope;
        columns[row] = x < 0 ? 0 : x >= width ? width : x + 1;
      }
      if (first < end && first < firstRow) firstRow = first;
      if (first < end && end > endRow) endRow = end;
      from = to;
    }
    return [firstRow, endRow];
  }

  #paint(face: Outlined): void {
    const [firstRow, endRow] = this.#trace(face.outline);
    if (firstRow >= endRow) return;
    const index = this.faces.push(face) - 1;
    for (let row = firstRow, at = row * this.width; row < endRow; row++, at += this.width)
      this.faceAt.fill(index, at + (this.#rowStart[row] ?? 0), at + (this.#rowEnd[row] ?? 0));
  }

  #paintWhereNearest(face: Outlined): void {
    const { width, height, nearness, faceAt } = this;
    const [firstRow, endRow] = this.#trace(face.outline);
    if (firstRow >= endRow) return;
    const index = this.faces.push(face) - 1;
    const perColumn = -face.plane[1] / this.#focalPx;
    const perRow = -face.plane[2] / this.#focalPx;
    const atCorner = face.plane[0] - (perColumn * (width - 1) + perRow * (height - 1)) / 2;
    for (let row = firstRow; row < endRow; row++) {
      const first = this.#rowStart[row] ?? 0;
      const end = row * width + (this.#rowEnd[row] ?? 0);
      let near = atCorner + perRow * row + perColumn * first;
      for (let pixel = row * width + first; pixel < end; pixel++, near += perColumn) {
        if (near <= (nearness[pixel] ?? 0)) continue;
        nearness[pixel] = near;
        faceAt[pixel] = index;
      }
    }
  }
}
