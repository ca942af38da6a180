import { CAMERA, cameraViewpoint } from '../sim/mounts.ts';
import { contents, ROOM } from '../sim/structure.ts';
import type { DepotState, Robot } from '../sim/state.ts';
import { decor, PAINTWORK } from './decor.ts';
import { JpegEncoder } from '#shared/codecs/jpeg-encoder.ts';
import { Lighting } from './lighting.ts';
import { Rasteriser, type Face } from './rasteriser.ts';
import { CHANNEL_BITS, Shader, surfaceOf, type Surface } from './shader.ts';

/** At 480 × 320 the world needs over half a core on a busy machine. */
const WIDTH = 384;
const HEIGHT = 256;
export const PICTURE = { width: WIDTH, height: HEIGHT };

const PER_PIXEL = Math.tan(CAMERA.fovY / 2) / (HEIGHT / 2);
const BACKDROP = [...ROOM, ...PAINTWORK];
/** Light changes slowly along a row, so one colour serves a face for this many pixels. */
const FLOOR_RUN = 3;
const OTHER_RUN = 8;

/** The colour of each face near the pixel that was last asked for. Ask in reading order. */
class Palette {
  readonly #shader: Shader;
  readonly #surfaces: Surface[];
  readonly #colours: Int32Array;
  readonly #goodUntil: Int32Array;

  constructor(faces: Face[], shader: Shader) {
    this.#shader = shader;
    this.#surfaces = faces.map(surfaceOf);
    this.#colours = new Int32Array(faces.length);
    this.#goodUntil = new Int32Array(faces.length);
  }

  at(face: number, row: number, column: number): number {
    if ((this.#goodUntil[face] ?? 0) <= row * WIDTH + column) this.#shade(face, row, column);
    return this.#colours[face] ?? 0;
  }

  #shade(face: number, row: number, column: number): void {
    const surface = this.#surfaces[face];
    if (!surface) return;
    const end = column + (surface.finish === 'floor' ? FLOOR_RUN : OTHER_RUN);
    const aside = (WIDTH / 2 - column - 1) * PER_PIXEL;
    this.#colours[face] = this.#shader.colour(surface, aside, (HEIGHT / 2 - row - 0.5) * PER_PIXEL);
    this.#goodUntil[face] = row * WIDTH + (end < WIDTH ? end : WIDTH);
  }
}

/** The colour camera. It finds edges on a grid twice as fine as the picture, and light on a coarser one. */
export class Camera {
  readonly #rasteriser = new Rasteriser(2 * WIDTH, 2 * HEIGHT);
  readonly #lighting = new Lighting();
  readonly #encoder = new JpegEncoder(WIDTH, HEIGHT);
  readonly #rgb = new Uint8Array(3 * WIDTH * HEIGHT);
  #last: { scene: string; picture: Uint8Array } | undefined;

  /** While nothing moves, the last picture is given again. */
  shoot(state: DepotState, robot: Robot): Uint8Array {
    const viewpoint = cameraViewpoint(robot);
    const parts = [...decor(state, robot), ...contents(state, robot)];
    const scene = JSON.stringify([viewpoint, parts]);
    if (this.#last?.scene === scene) return this.#last.picture;

    this.#rasteriser.draw(viewpoint, parts, BACKDROP);
    this.#lighting.update(state);
    const palette = new Palette(this.#rasteriser.faces, new Shader(viewpoint, this.#lighting));
    for (let row = 0; row < HEIGHT; row++) this.#developRow(row, palette);
    this.#last = { scene, picture: this.#encoder.encode(this.#rgb) };
    return this.#last.picture;
  }

  #developRow(row: number, palette: Palette): void {
    const { faceAt } = this.#rasteriser;
    const rgb = this.#rgb;
    let sum = 0;
    let runFace = -1;
    let runEnd = 0;
    for (
      let column = 0, corner = 4 * row * WIDTH, at = 3 * row * WIDTH;
      column < WIDTH;
      column++, corner += 2
    ) {
      const a = faceAt[corner] ?? 0;
      const b = faceAt[corner + 1] ?? 0;
      const c = faceAt[corner + 2 * WIDTH] ?? 0;
      const d = faceAt[corner + 2 * WIDTH + 1] ?? 0;
      if (a !== b || a !== c || a !== d) {
        sum = palette.at(a, row, column) + palette.at(b, row, column);
        sum += palette.at(c, row, column) + palette.at(d, row, column);
        runFace = -1;
      } else if (a !== runFace || column >= runEnd) {
        sum = 4 * palette.at(a, row, column);
        runFace = a;
        runEnd = column + FLOOR_RUN;
      }
      // Each store keeps the low eight bits of a quarter of the sum.
      rgb[at++] = sum >> (2 * CHANNEL_BITS + 2);
      rgb[at++] = sum >> (CHANNEL_BITS + 2);
      rgb[at++] = sum >> 2;
    }
  }
}
