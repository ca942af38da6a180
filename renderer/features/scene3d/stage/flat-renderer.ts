// Draws sketches on a 2D canvas, for when WebGL in software would take too much of the machine.
import { Vector3, type Color, type Matrix4, type PerspectiveCamera } from 'three';
import { clipToNear } from '../../../ui/camera/near-plane.ts';
import { originOf } from './shapes.ts';
import { PENS, type Pen, type Sketch } from './sketch.ts';
import { GHOST_OPACITY } from './batches.ts';

/** The WebGL view is lit by the same. */
export const LIGHT = { ambient: 0.5, direct: 0.6, from: new Vector3(-0.2, -0.5, 0.84).normalize() };

const SQUARE = [
  [-0.5, -0.5],
  [0.5, -0.5],
  [0.5, 0.5],
  [-0.5, 0.5],
] as const;
const FLOOR = SQUARE.map(([x, y]) => new Vector3(x, y, 0));
const BOX_FACES = [0, 1, 2].flatMap((axis) =>
  [-1, 1].map((side) => {
    const normal = new Vector3().setComponent(axis, side);
    const corners = SQUARE.map(([u, v]) =>
      normal
        .clone()
        .divideScalar(2)
        .setComponent((axis + 1) % 3, u)
        .setComponent((axis + 2) % 3, v),
    );
    return { normal, corners };
  }),
);

const SIDES = 10;
const onRim = (step: number, z: number) =>
  new Vector3(0.5, 0, z).applyAxisAngle(new Vector3(0, 0, 1), (2 * Math.PI * step) / SIDES);
const STEPS = Array.from({ length: SIDES }, (_, step) => step);
const CYLINDER_FACES = [
  ...[-1, 1].map((side) => ({
    normal: new Vector3(0, 0, side),
    corners: STEPS.map((step) => onRim(step, side / 2)),
  })),
  ...STEPS.map((step) => ({
    normal: onRim(step + 0.5, 0).normalize(),
    corners: SQUARE.map(([along, z]) => onRim(step + 0.5 + along, z)),
  })),
];

/** Solids are painted from far to near, and lines over them all. A mesh is its box, and point clouds are not drawn. */
export class FlatRenderer {
  readonly #context: CanvasRenderingContext2D;
  readonly #camera: PerspectiveCamera;
  readonly #sketches: () => Sketch[];
  #size = { width: 0, height: 0 };
  #pixelRatio = 1;

  constructor(canvas: HTMLCanvasElement, camera: PerspectiveCamera, sketches: () => Sketch[]) {
    // The hint keeps the canvas away from the GPU, which here is the slow way.
    const context = canvas.getContext('2d', { willReadFrequently: true });
    if (!context) throw new Error('The window has no 2D canvas');
    [this.#context, this.#camera, this.#sketches] = [context, camera, sketches];
  }

  get domElement(): HTMLCanvasElement {
    return this.#context.canvas;
  }

  setPixelRatio(ratio: number): void {
    this.#pixelRatio = ratio;
  }

  setSize(width: number, height: number): void {
    const [{ canvas }, ratio] = [this.#context, this.#pixelRatio];
    this.#size = { width, height };
    Object.assign(canvas, { width: width * ratio, height: height * ratio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  }

  render(): void {
    const sketches = this.#sketches();
    this.#context.reset();
    this.#context.scale(this.#pixelRatio, this.#pixelRatio);

    for (const [matrix, color] of sketches.flatMap((sketch) => sketch.solidsOf('floor')))
      this.#fill(FLOOR, matrix, color);
    this.#stroke(sketches, 'ground');

    const solids = sketches
      .flatMap((sketch) =>
        sketch.forms.flatMap((form) =>
          form === 'floor'
            ? []
            : sketch.solidsOf(form).map((solid) => ({ form, solid, isGhost: sketch.isGhost })),
        ),
      )
      .map((each) => ({ ...each, depth: this.#seen(originOf(each.solid[0])).z }))
      .sort((a, b) => a.depth - b.depth);
    for (const { form, solid, isGhost } of solids) {
      this.#context.globalAlpha = isGhost ? GHOST_OPACITY : 1;
      if (form === 'ball') this.#ball(...solid);
      else this.#faces(form === 'cylinder' ? CYLINDER_FACES : BOX_FACES, ...solid);
    }

    this.#context.globalAlpha = 1;
    // Faint edges are left out, since those that a solid should hide would show.
    for (const pen of ['thin', 'bold', 'over'] as const) this.#stroke(sketches, pen);
  }

  #seen(point: Vector3): Vector3 {
    return point.clone().applyMatrix4(this.#camera.matrixWorldInverse);
  }

  #onScreen(seen: Vector3): [x: number, y: number] {
    const { x, y } = seen.clone().applyMatrix4(this.#camera.projectionMatrix);
    return [((1 + x) * this.#size.width) / 2, ((1 - y) * this.#size.height) / 2];
  }

  #trace(points: Vector3[]): void {
    const seen = points.map((point) => this.#seen(point));
    this.#context.beginPath();
    for (const point of clipToNear(seen, this.#camera.near)) this.#context.lineTo(...this.#onScreen(point));
  }

  #fill(corners: Vector3[], stageFromUnit: Matrix4, color: Color): void {
    this.#trace(corners.map((corner) => corner.clone().applyMatrix4(stageFromUnit)));
    this.#context.fillStyle = color.getStyle();
    this.#context.fill();
  }

  #faces(faces: typeof BOX_FACES, stageFromUnit: Matrix4, color: Color): void {
    const eye = this.#camera.position.clone().applyMatrix4(stageFromUnit.clone().invert());
    for (const { normal, corners } of faces.filter((face) => face.normal.dot(eye) > 0.5)) {
      const lit = Math.max(0, normal.clone().transformDirection(stageFromUnit).dot(LIGHT.from));
      this.#fill(corners, stageFromUnit, color.clone().multiplyScalar(LIGHT.ambient + LIGHT.direct * lit));
    }
  }

  #ball(stageFromUnit: Matrix4, color: Color): void {
    const centre = this.#seen(originOf(stageFromUnit));
    if (-centre.z < this.#camera.near) return;
    const [x, y] = this.#onScreen(centre);
    const [rimX] = this.#onScreen(centre.setX(centre.x + stageFromUnit.getMaxScaleOnAxis() / 2));
    this.#context.beginPath();
    this.#context.arc(x, y, rimX - x, 0, 2 * Math.PI);
    this.#context.fillStyle = color.getStyle();
    this.#context.fill();
  }

  #stroke(sketches: Sketch[], pen: Pen): void {
    const { linewidth, opacity } = { opacity: 1, ...PENS[pen] };
    Object.assign(this.#context, { lineWidth: linewidth, globalAlpha: opacity });
    for (const sketch of sketches)
      for (const [from, to, color] of sketch.linesOf(pen)) {
        this.#trace([from, to]);
        this.#context.strokeStyle = color.getStyle();
        this.#context.stroke();
      }
    this.#context.globalAlpha = 1;
  }
}
