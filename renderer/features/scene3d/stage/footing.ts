// How the fixed frame stands on the stage, where z is up and the origin is near enough for float32.
import { Vector3, type Box3, type Matrix4 } from 'three';
import type { SceneGraph } from '#shared/codecs/kinds/scene.ts';
import type { PlacedFrames } from '#shared/model/placed-frames.ts';
import { LEAST_RESTING, upOfBoxes, upOfFrame, uprightFrom, type UpAxis } from '#shared/model/up-axis.ts';
import { entityBox } from './entity-boxes.ts';
import { diagonalOf } from '../../../ui/camera/framing.ts';

/** Within this of the origin, float32 is good to a millimetre. */
const NEAR_M = 1e4;
/** The origin moves in steps of this, so that the grid keeps to round coordinates. */
const STEP_M = 1000;
/** Things farther apart than this cannot share a view. */
export const APART_M = 1e5;

export class Footing {
  chosenUp?: UpAxis;
  guessedUp?: UpAxis;
  #isJudged = false;
  /** Upright. */
  #origin = new Vector3();

  get up(): UpAxis {
    return this.chosenUp ?? this.guessedUp ?? 'z';
  }

  get stageFromFixed(): Matrix4 {
    return uprightFrom(this.up).setPosition(this.#origin.clone().negate());
  }

  /** Forgets what was found of another fixed frame. */
  restart(fixedFrame: string): void {
    [this.guessedUp, this.#isJudged, this.#origin] = [upOfFrame(fixedFrame), false, new Vector3()];
  }

  /** Judges the first scene that has enough in it, so that the view never turns over while things move. */
  guessUp(tree: PlacedFrames, graphs: Iterable<SceneGraph>): void {
    if (this.#isJudged) return;
    const fixedFromStage = tree.stageFromFixed.clone().invert();
    const place = (frame = '') => tree.stageFrom.get(frame)?.clone().premultiply(fixedFromStage);
    const boxes = [...graphs]
      .flatMap(({ entities }) => [...entities.values()].filter(({ size_m }) => size_m))
      .flatMap((entity) => entityBox({ place, markerM: 0, up: 'z' }, entity)?.bounds ?? []);
    this.#isJudged = boxes.length >= LEAST_RESTING;
    this.guessedUp ??= upOfBoxes(boxes);
  }

  /** Moves the origin to where more of the layers are, if they are far from it. */
  approach(bounds: Box3[]): void {
    const centres = bounds
      .filter((box) => !box.isEmpty() && diagonalOf(box) < APART_M)
      .map((box) => box.getCenter(new Vector3()));
    const near = (point: Vector3) => centres.filter((each) => each.distanceTo(point) < NEAR_M).length;
    const held = near(new Vector3());
    const better = centres.find((centre) => centre.length() >= NEAR_M && near(centre) > held);
    if (!better) return;
    const step = better.divideScalar(STEP_M).round().multiplyScalar(STEP_M);
    // The ground stays at the height of zero, unless that is what is far.
    this.#origin.add(Math.abs(step.z) < NEAR_M / 2 ? step.setZ(0) : step);
  }
}
