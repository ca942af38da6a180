import type { Vec3 } from '#shared/awp/schemas/common.ts';
import type { Viewpoint } from '../sim/mounts.ts';
import { LAMP_HEIGHT, readPlan, type Lighting } from './lighting.ts';
import { axesOf, type Face } from './rasteriser.ts';

const HAZE = { red: 196, green: 206, blue: 218, halfwayM: 27 };
const EXPOSURE = 1.06;
const VIGNETTE = 0.13;
const FLOOR_GLOSS = 0.17;
const DIMMEST = 0.3;
const FURTHEST_M = 25;

/** Each of red, green and blue has this many bits of a colour, so four colours can be added as one number. */
export const CHANNEL_BITS = 10;

export interface Surface {
  finish: 'floor' | 'matt' | 'lamp';
  rgb: number;
  plane: Vec3;
  /** Its share of the lamplight is `gain + gainPerM * z`. */
  gain: number;
  gainPerM: number;
}

export function surfaceOf({ part, plane, normal: [east, north, up] }: Face): Surface {
  const finish = part.glows ? 'lamp' : up > 0 && part.top === 0 ? 'floor' : 'matt';
  const facing = up > 0 ? 1.1 : up < 0 ? 0.66 : 0.97 - 0.1 * east + 0.04 * north;
  // Sides darken towards their foot, where less light reaches.
  const gainPerM = up === 0 ? (0.2 * facing) / Math.max(0.5, part.top - part.bottom) : 0;
  const rgb = Number.parseInt(part.color.slice(1), 16);
  return { finish, rgb, plane, gain: facing - gainPerM * part.top, gainPerM };
}

const toByte = (value: number) => (value > 255 ? 255 : value | 0);

/** Lights surfaces as they look from one viewpoint. */
export class Shader {
  readonly #eye: Viewpoint;
  readonly #lighting: Lighting;
  readonly #forward: Vec3;
  readonly #left: Vec3;
  readonly #up: Vec3;

  constructor(eye: Viewpoint, lighting: Lighting) {
    this.#eye = eye;
    this.#lighting = lighting;
    [this.#forward, this.#left, this.#up] = axesOf(eye);
  }

  /** Along the ray that runs `aside` to the left and `above` upward for each metre forward. */
  colour({ finish, rgb, plane, gain, gainPerM }: Surface, aside: number, above: number): number {
    const eye = this.#eye;
    const { floor, glare, lamplight } = this.#lighting;
    // At the rim of a face seen edge on, the ray can miss its plane.
    const nearness = plane[0] + plane[1] * aside + plane[2] * above;
    const depth = nearness > 1 / FURTHEST_M ? 1 / nearness : FURTHEST_M;
    const rayX = (this.#forward[0] + above * this.#up[0] + aside * this.#left[0]) * depth;
    const rayY = (this.#forward[1] + above * this.#up[1] + aside * this.#left[1]) * depth;
    const haze = finish === 'lamp' ? 0 : (depth * depth) / (depth * depth + HAZE.halfwayM * HAZE.halfwayM);
    let light = 1;
    let veil = haze;
    if (finish === 'floor') {
      // A ray that meets the floor rises to the lamps at the angle that it came down at.
      const onward = 1 + LAMP_HEIGHT / eye.z;
      light = readPlan(floor, eye.x + rayX, eye.y + rayY);
      veil += FLOOR_GLOSS * light * light * readPlan(glare, eye.x + rayX * onward, eye.y + rayY * onward);
    } else if (finish === 'matt') {
      const share = gain + gainPerM * (eye.z + (this.#forward[2] + above * this.#up[2]) * depth);
      light = Math.max(DIMMEST, readPlan(lamplight, eye.x + rayX, eye.y + rayY) * share);
    }
    const exposure = EXPOSURE - VIGNETTE * (aside * aside + above * above);
    light *= (1 - haze) * exposure;
    veil *= exposure;
    return (
      (toByte((rgb >> 16) * light + HAZE.red * veil) << (2 * CHANNEL_BITS)) |
      (toByte(((rgb >> 8) & 0xff) * light + HAZE.green * veil) << CHANNEL_BITS) |
      toByte((rgb & 0xff) * light + HAZE.blue * veil)
    );
  }
}
