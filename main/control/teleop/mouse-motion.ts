import type { InputSample } from '#shared/control/teleop/input-sample.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { clamp } from '#shared/base/clamp.ts';

/** The most that a slot can carry. */
const MAX_COUNTS = 32_767;

/** Turns the mouse's running total into the motion of each slot. A sample that is used twice then moves only once. */
export class MouseMotion {
  readonly #fields: string[];
  readonly #scale: number;
  readonly #oldestMs: number;
  #taken: { mouse_dx: number; mouse_dy: number; atNs: number } | undefined;

  /** `fields` are those that the world takes. Motion that has waited longer than `oldestMs` is dropped. */
  constructor(fields: string[], scale: number, oldestMs: number) {
    [this.#fields, this.#scale, this.#oldestMs] = [fields, scale, oldestMs];
  }

  /** The motion since the last call. Without a sample or the pointer lock, it is forgotten. */
  take(sample: InputSample | undefined, nowNs: number): Record<string, number> {
    const [before, mouse] = [this.#taken, sample?.mouse];
    const now = (this.#taken = mouse && {
      mouse_dx: Math.round(mouse.x * this.#scale),
      mouse_dy: Math.round(mouse.y * this.#scale),
      atNs: nowNs,
    });
    if (!before || !now || nowNs - before.atNs > this.#oldestMs * NS_PER_MS) return {};
    return Object.fromEntries(
      (['mouse_dx', 'mouse_dy'] as const)
        .map((key) => [key, clamp(now[key] - before[key], -MAX_COUNTS, MAX_COUNTS)] as const)
        .filter(([key, counts]) => counts && this.#fields.includes(key)),
    );
  }
}
