// Many lines or solids in one draw call each. GPU buffers are kept, and replaced only when outgrown.
import {
  Color,
  DynamicDrawUsage,
  Group,
  InstancedInterleavedBuffer,
  InstancedMesh,
  InterleavedBufferAttribute,
  MathUtils,
  Vector3,
  type BufferGeometry,
  type Material,
  type Matrix4,
} from 'three';
import { LineMaterial, type LineMaterialParameters } from 'three/addons/lines/LineMaterial.js';
import { LineSegments2 } from 'three/addons/lines/LineSegments2.js';
import { LineSegmentsGeometry } from 'three/addons/lines/LineSegmentsGeometry.js';

const SEGMENT_FLOATS = 9;
export const GHOST_OPACITY = 0.4;

export type Line = [from: Vector3, to: Vector3, color: Color];
export type Solid = [stageFromUnit: Matrix4, color: Color];

export const capacityFor = (count: number) => MathUtils.ceilPowerOfTwo(Math.max(16, count));

export class Strokes {
  readonly object: LineSegments2;
  #pending: number[] = [];
  #buffer?: InstancedInterleavedBuffer;

  constructor({ order, ...pen }: LineMaterialParameters & { order: number }) {
    const material = new LineMaterial({ vertexColors: true, transparent: true, depthWrite: false, ...pen });
    this.object = new LineSegments2(new LineSegmentsGeometry(), material);
    this.object.frustumCulled = false;
    this.object.renderOrder = order;
  }

  add(from: Vector3, to: Vector3, { r, g, b }: Color): void {
    this.#pending.push(from.x, from.y, from.z, to.x, to.y, to.z, r, g, b);
  }

  /** Shows what has been added since the last commit, and nothing else. */
  commit(): void {
    const count = this.#pending.length / SEGMENT_FLOATS;
    const buffer = this.#buffer && this.#buffer.count >= count ? this.#buffer : this.#grow(count);
    buffer.set(this.#pending, 0).needsUpdate = true;
    this.object.geometry.instanceCount = count;
    this.object.visible = count > 0;
    this.#pending = [];
  }

  *shown(): Generator<Line> {
    const floats = this.#buffer?.array ?? [];
    for (let at = 0; at < this.object.geometry.instanceCount * SEGMENT_FLOATS; at += SEGMENT_FLOATS)
      yield [
        new Vector3().fromArray(floats, at),
        new Vector3().fromArray(floats, at + 3),
        new Color().fromArray(floats, at + 6),
      ];
  }

  dispose(): void {
    this.object.geometry.dispose();
    this.object.material.dispose();
  }

  #grow(count: number): InstancedInterleavedBuffer {
    const floats = new Float32Array(capacityFor(count) * SEGMENT_FLOATS);
    const buffer = new InstancedInterleavedBuffer(floats, SEGMENT_FLOATS).setUsage(DynamicDrawUsage);
    const offsets = { instanceStart: 0, instanceEnd: 3, instanceColorStart: 6, instanceColorEnd: 6 };
    this.object.geometry.dispose();
    this.object.geometry = new LineSegmentsGeometry();
    for (const [name, offset] of Object.entries(offsets))
      this.object.geometry.setAttribute(name, new InterleavedBufferAttribute(buffer, 3, offset));
    return (this.#buffer = buffer);
  }
}

export class Solids {
  readonly object = new Group();
  readonly #geometry: BufferGeometry;
  readonly #material: Material;
  shown: Solid[] = [];
  #pending: Solid[] = [];
  #mesh?: InstancedMesh;

  constructor(geometry: BufferGeometry, material: Material, order = 0) {
    this.#geometry = geometry;
    this.#material = material;
    this.object.renderOrder = order;
  }

  asGhost(): this {
    Object.assign(this.#material, { transparent: true, opacity: GHOST_OPACITY, forceSinglePass: true });
    return this;
  }

  add(stageFromUnit: Matrix4, color: Color): void {
    this.#pending.push([stageFromUnit, color]);
  }

  commit(): void {
    const count = this.#pending.length;
    const mesh = this.#mesh && this.#mesh.instanceMatrix.count >= count ? this.#mesh : this.#grow(count);
    this.#pending.forEach(([matrix, color], index) => {
      mesh.setMatrixAt(index, matrix);
      mesh.setColorAt(index, color);
    });
    mesh.count = count;
    mesh.visible = count > 0;
    mesh.instanceMatrix.needsUpdate = true;
    if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
    [this.shown, this.#pending] = [this.#pending, []];
  }

  dispose(): void {
    this.#mesh?.dispose();
    this.#geometry.dispose();
    this.#material.dispose();
  }

  #grow(count: number): InstancedMesh {
    this.#mesh?.removeFromParent().dispose();
    this.#mesh = new InstancedMesh(this.#geometry, this.#material, capacityFor(count));
    this.#mesh.frustumCulled = false;
    this.object.add(this.#mesh);
    return this.#mesh;
  }
}
