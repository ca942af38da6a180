import { Box3, Matrix4, Vector3 } from 'three';

/** Farther than this, float32 can no longer draw a thing, and it would only shrink the rest to nothing. */
const MAX_REACH_M = 1e6;
const MIN_SIZE_M = 0.25;
const MARGIN = 1.08;
const UP = new Vector3(0, 0, 1);

export const UNIT_BOX = new Box3(new Vector3(-0.5, -0.5, -0.5), new Vector3(0.5, 0.5, 0.5));

export const diagonalOf = (box: Box3) => box.getSize(new Vector3()).length();

/** The box around all that can be drawn. */
export const boundsOf = (boxes: Box3[]): Box3 =>
  boxes
    .filter(({ min, max }) => min.length() + max.length() < MAX_REACH_M)
    .reduce((all, box) => all.union(box), new Box3());

/** Grows only when outgrown by a clear margin, so that the grid and the camera stay still while things move. */
export class GrowingBox {
  #seen?: Box3;

  get isEmpty(): boolean {
    return this.#seen?.isEmpty() ?? true;
  }

  /** A copy that a camera can be fitted to, even if nothing has been seen, or only a single point. */
  get box(): Box3 {
    const box = this.#seen && !this.isEmpty ? this.#seen.clone() : new Box3(new Vector3(), new Vector3());
    return diagonalOf(box) < MIN_SIZE_M ? box.expandByScalar(MIN_SIZE_M) : box;
  }

  /** Returns whether it has changed. */
  include(box: Box3): boolean {
    const tolerated = this.#seen?.clone().expandByScalar(diagonalOf(this.#seen) / 20);
    if (tolerated && (box.isEmpty() || tolerated.containsBox(box))) return false;
    this.#seen = box.clone().union(this.#seen ?? box);
    return true;
  }
}

/** What a camera along `toCamera` must look at, and from how far, for a box to fill its view evenly. */
export function frameBox(box: Box3, toCamera: Vector3, fovYDegrees: number, aspect: number) {
  const stageFromView = new Matrix4()
    .lookAt(toCamera, new Vector3(), UP)
    .setPosition(box.getCenter(new Vector3()));
  const viewFromStage = stageFromView.clone().invert();
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => {
    const end = (axis: number) => (bits & axis ? box.max : box.min);
    return new Vector3(end(1).x, end(2).y, end(4).z).applyMatrix4(viewFromStage);
  });
  // Two opposite sides of the view are slid in until each touches a corner; the camera is where they meet.
  const squeeze = (axis: 'x' | 'y', slope: number) => {
    const reach = (side: number) =>
      Math.max(...corners.map((corner) => side * corner[axis] + slope * corner.z));
    return { shift: (reach(1) - reach(-1)) / 2, distance: (reach(1) + reach(-1)) / 2 / slope };
  };
  const slope = Math.tan((fovYDegrees * Math.PI) / 360) / MARGIN;
  const [across, up] = [squeeze('x', slope * aspect), squeeze('y', slope)];
  return {
    target: new Vector3(across.shift, up.shift, 0).applyMatrix4(stageFromView),
    distance: Math.max(across.distance, up.distance, 0.6 * diagonalOf(box)),
  };
}

/** 1, 2 or 5 times a power of ten, at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power;
}
