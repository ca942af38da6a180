import { MOUSE, PerspectiveCamera, Ray, Vector3, type Box3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { clamp } from '#shared/base/clamp.ts';
import { diagonalOf, frameBox } from './framing.ts';

const VIEWS = {
  orbit: { fov: 36, toCamera: new Vector3(-0.9, -0.5, 0.74).normalize() },
  // So narrow a lens is all but a plan. The slight lean keeps y pointing up the screen.
  top: { fov: 0.4, toCamera: new Vector3(0, -1e-5, 1).normalize() },
};

/** How far the camera stays above the floor, as a share of its distance from what it looks at. */
const CLEARANCE = 0.02;

/** A followed frame is seen from this share of the distance that shows everything. */
const FOLLOWING_SHARE = 0.52;

/** From here, less stands between the camera and a robot in an aisle that runs along x. */
const FOLLOWING_FROM = new Vector3(-0.9, -0.1, 0.8).normalize();

/** The camera, and every way in which it moves. */
export class CameraRig {
  readonly camera = new PerspectiveCamera(VIEWS.orbit.fov);
  readonly #controls: OrbitControls;
  #view: keyof typeof VIEWS = 'orbit';
  #isDragTaken = false;
  #followed?: Vector3;
  /** It was last fitted from `FOLLOWING_FROM`. */
  #isBehind = false;
  /** Applied at the next draw, after any fit that is still due. */
  #zoom = 1;
  readonly #onMove: () => void;
  /** Until the user moves the camera, it keeps everything in view. */
  #isFitting = true;
  /** The controls report the rig's own moves as they do the user's. */
  #isSteering = false;

  constructor(onMove: () => void) {
    this.#onMove = onMove;
    this.camera.up.set(0, 0, 1);
    this.camera.position.copy(VIEWS.orbit.toCamera);
    this.#controls = new OrbitControls(this.camera);
    this.#controls.zoomToCursor = true;
    this.#controls.addEventListener('change', () => {
      if (this.#isSteering) return;
      this.#isFitting = false;
      onMove();
    });
  }

  attach(element: HTMLElement): () => void {
    this.#controls.connect(element);
    this.#controls.listenToKeyEvents(element);
    return () => this.#controls.disconnect();
  }

  setView(view: keyof typeof VIEWS): void {
    [this.#view, this.#isBehind] = [view, false];
    this.camera.fov = VIEWS[view].fov;
    this.camera.position.copy(this.#controls.target).add(VIEWS[view].toCamera);
    this.#controls.enableRotate = view === 'orbit';
    this.takeDrag(this.#isDragTaken);
    this.fit();
  }

  /** Leaves the left button to a tool; the others still move the camera. */
  takeDrag(isTaken: boolean): void {
    this.#isDragTaken = isTaken;
    const usual = this.#view === 'top' ? MOUSE.PAN : MOUSE.ROTATE;
    this.#controls.mouseButtons.LEFT = isTaken ? null : usual;
  }

  fit(): void {
    [this.#isFitting, this.#followed] = [true, undefined];
  }

  zoom(factor: number): void {
    this.#zoom *= factor;
    this.#onMove();
  }

  /** Readies the camera for a draw. It moves with `followed`, keeping whatever offset the user has given it. */
  aim(subject: Box3, extent: Box3, followed: Vector3 | undefined): void {
    const { camera } = this;
    const { target } = this.#controls;
    const offset = camera.position.clone().sub(target);
    if (this.#isFitting) {
      const isFollowing = followed !== undefined && this.#view === 'orbit';
      if (isFollowing !== this.#isBehind)
        offset.copy(isFollowing ? FOLLOWING_FROM : VIEWS[this.#view].toCamera);
      this.#isBehind = isFollowing;
      const framing = frameBox(subject, offset, camera.fov, camera.aspect);
      target.copy(framing.target);
      offset.setLength(framing.distance * (followed ? FOLLOWING_SHARE : 1));
    }
    if (followed && this.#followed && !this.#isFitting) target.add(followed).sub(this.#followed);
    else if (followed) target.copy(followed);
    this.#followed = followed;
    if (this.#zoom !== 1) this.#isFitting = false;
    offset.multiplyScalar(this.#zoom);
    this.#zoom = 1;
    // The floor is the grid, or the lowest thing where the world has some below that.
    const floorZ = Math.min(0, extent.min.z);
    if (!this.#isFitting) target.z = Math.max(target.z, floorZ);
    this.#controls.maxPolarAngle = Math.acos(clamp((floorZ - target.z) / offset.length() + CLEARANCE, -1, 1));
    camera.position.copy(target).add(offset);

    const reach = diagonalOf(extent) + extent.distanceToPoint(target);
    camera.near = Math.max(offset.length() / 100, offset.length() - 2 * reach);
    camera.far = offset.length() + 2 * reach;
    this.#isSteering = true;
    this.#controls.update();
    this.#isSteering = false;
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }

  /** `x` and `y` run from −1 to 1 across the view, with y up. */
  rayThrough(x: number, y: number): Ray {
    const { position } = this.camera;
    return new Ray(position.clone(), new Vector3(x, y, 1).unproject(this.camera).sub(position).normalize());
  }
}
