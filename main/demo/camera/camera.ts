import { cameraViewpoint, type Viewpoint } from '../sensors/mounts.ts';
import { structure } from '../sensors/structure.ts';
import type { DepotState } from '../sim/state.ts';
import { decor } from './decor.ts';
import { JpegEncoder } from './jpeg.ts';
import { LAMP_HEIGHT, Lighting, readPlan } from './lighting.ts';
import { axesOf, Rasteriser, type Face } from './rasteriser.ts';

export const PICTURE = { width: 480, height: 320 };

/** Edges are found on a grid twice as fine as the picture, and only a pixel that straddles one is shaded more than once. */
const SAMPLES_WIDE = 2 * PICTURE.width;
const SAMPLES_HIGH = 2 * PICTURE.height;
const HAZE = { red: 196, green: 206, blue: 218, halfwayM: 27 };
const VIGNETTE = 0.13;

interface Surface {
  finish: 'floor' | 'matt' | 'lamp';
  red: number;
  green: number;
  blue: number;
  /** Its share of the lamplight is `gain + gainPerM * z`. */
  gain: number;
  gainPerM: number;
}

function surfaceOf({ part, normal: [east, north, up] }: Face): Surface {
  const rgb = Number.parseInt(part.color.slice(1), 16);
  const finish = part.glows ? 'lamp' : up > 0 && part.top < 0.01 ? 'floor' : 'matt';
  const facing = up > 0 ? 1.1 : up < 0 ? 0.66 : 0.9 - 0.09 * east + 0.035 * north;
  // Sides darken towards their foot, where less light reaches.
  const gainPerM = up === 0 ? (0.2 * facing) / Math.max(0.5, part.top - part.bottom) : 0;
  const gain = facing * (up === 0 ? 1.08 : 1) - gainPerM * part.top;
  return { finish, red: rgb >> 16, green: (rgb >> 8) & 0xff, blue: rgb & 0xff, gain, gainPerM };
}

/** The colour camera: a rasteriser, then light, haze and JPEG. */
export class Camera {
  readonly #rasteriser = new Rasteriser(SAMPLES_WIDE, SAMPLES_HIGH);
  readonly #lighting = new Lighting();
  readonly #encoder = new JpegEncoder(PICTURE.width, PICTURE.height);
  readonly #rgb = new Uint8ClampedArray(3 * PICTURE.width * PICTURE.height);

  shoot(state: DepotState): Uint8Array {
    const viewpoint = cameraViewpoint(state);
    this.#rasteriser.draw(viewpoint, [...decor(state), ...structure(state)]);
    this.#lighting.update(state);
    const surfaces = this.#rasteriser.faces.map(surfaceOf);
    for (let row = 0; row < PICTURE.height; row++) this.#shadeRow(row, viewpoint, surfaces);
    return this.#encoder.encode(this.#rgb);
  }

  #shadeRow(row: number, eye: Viewpoint, surfaces: Surface[]): void {
    const { faceAt, nearness } = this.#rasteriser;
    const { floor, glare, lamplight } = this.#lighting;
    const rgb = this.#rgb;
    const [forward, left, up] = axesOf(eye);
    const perPixel = Math.tan(eye.fovY / 2) / (PICTURE.height / 2);
    const above = (PICTURE.height / 2 - row - 0.5) * perPixel;
    const rayZ = forward[2] + above * up[2];
    const { x: eyeX, y: eyeY, z: eyeZ } = eye;

    for (let column = 0; column < PICTURE.width; column++) {
      const aside = (PICTURE.width / 2 - column - 0.5) * perPixel;
      const rayX = forward[0] + above * up[0] + aside * left[0];
      const rayY = forward[1] + above * up[1] + aside * left[1];
      const corner = 2 * (row * SAMPLES_WIDE + column);
      const face = faceAt[corner];
      const isOneFace =
        face === faceAt[corner + 1] &&
        face === faceAt[corner + SAMPLES_WIDE] &&
        face === faceAt[corner + SAMPLES_WIDE + 1];
      const samples = isOneFace ? 1 : 4;
      let red = 0;
      let green = 0;
      let blue = 0;
      for (let index = 0; index < samples; index++) {
        const sample = corner + (index & 1) + (index >> 1) * SAMPLES_WIDE;
        const surface = surfaces[faceAt[sample] ?? 0];
        if (!surface) continue;
        const depth = 1 / Math.max(0.01, nearness[sample] ?? 0);
        const x = eyeX + rayX * depth;
        const y = eyeY + rayY * depth;
        let light = 1;
        let veil = 0;
        if (surface.finish === 'floor') {
          // A ray that meets the floor rises to the lamps at the angle that it came down at.
          const onward = (depth * LAMP_HEIGHT) / eyeZ;
          light = readPlan(floor, x, y);
          veil = 0.2 * light * light * readPlan(glare, x + rayX * onward, y + rayY * onward);
        } else if (surface.finish === 'matt') {
          light = readPlan(lamplight, x, y) * (surface.gain + surface.gainPerM * (eyeZ + rayZ * depth));
        }
        const haze = surface.finish === 'lamp' ? 0 : (depth * depth) / (depth * depth + HAZE.halfwayM ** 2);
        light *= 1 - haze;
        red += surface.red * light + HAZE.red * (haze + veil);
        green += surface.green * light + HAZE.green * (haze + veil);
        blue += surface.blue * light + HAZE.blue * (haze + veil);
      }
      const exposure = (1.06 - VIGNETTE * (aside * aside + above * above)) / samples;
      const at = 3 * (row * PICTURE.width + column);
      rgb[at] = red * exposure;
      rgb[at + 1] = green * exposure;
      rgb[at + 2] = blue * exposure;
    }
  }
}
