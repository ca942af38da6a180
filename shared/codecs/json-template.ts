// A channel's payloads mostly differ only in their numbers, so one is parsed, and the others only fill it in.
import { JsonTokens } from '../base/json-tokens.ts';
import { readNumber } from './json-numbers.ts';
import { tryDecodeJson } from './json.ts';

const LARGEST_BYTES = 16 * 1024;

const [decoder, encoder] = [new TextDecoder('utf-8', { ignoreBOM: true }), new TextEncoder()];

type Holder = Record<string | number, unknown>;

/** One valid payload, with holes where its numbers are. */
export class Template {
  readonly value: unknown;
  /** Where each number of the last payload that fitted begins and ends. */
  readonly spans: Uint32Array;
  /** What stands before each number, and after the last. */
  readonly #between: Uint8Array[] = [];
  readonly #holes: { holder: Holder; key: string | number; slot: number }[] = [];
  readonly #numbers: Float64Array;

  constructor(payload: Uint8Array) {
    const text = decoder.decode(payload);
    const tokens = new JsonTokens(text);
    // With its count in place of each number, the parser itself says where each belongs.
    let [counted, end] = ['', 0];
    for (let token; (token = tokens.next());) {
      if (token !== 'number') continue;
      const before = text.slice(end, tokens.start);
      counted += before + String(this.#between.push(encoder.encode(before)) - 1);
      end = tokens.end;
    }
    this.#between.push(encoder.encode(text.slice(end)));
    this.#numbers = new Float64Array(this.#between.length);
    this.spans = new Uint32Array(2 * this.#between.length);
    this.value = JSON.parse((counted + text.slice(end)).trimStart());
    if (typeof this.value === 'object' && this.value !== null) this.#findHoles(this.value as Holder);
  }

  /** Whether the payload is the same but for its numbers. If so, `value` is now its value. */
  fill(payload: Uint8Array): boolean {
    const numbers = this.#numbers;
    if (!this.fits(payload, numbers)) return false;
    for (const { holder, key, slot } of this.#holes) holder[key] = numbers[slot];
    return true;
  }

  /** The same, but it leaves `value` as it is. Until the first `fill`, that has each number's count in its place. */
  fits(payload: Uint8Array, numbers?: Float64Array): boolean {
    const between = this.#between;
    const spans = this.spans;
    let at = 0;
    for (let slot = 0; ; slot++) {
      const expected = between[slot] as Uint8Array;
      for (let step = 0; step < expected.length; step++) if (payload[at++] !== expected[step]) return false;
      if (slot === between.length - 1) break;
      spans[2 * slot] = at;
      at = readNumber(payload, at, numbers, slot);
      if (at < 0) return false;
      spans[2 * slot + 1] = at;
    }
    return at === payload.length;
  }

  #findHoles(holder: Holder): void {
    for (const key of Array.isArray(holder) ? holder.keys() : Object.keys(holder)) {
      const child = holder[key];
      if (typeof child === 'number') this.#holes.push({ holder, key, slot: child });
      else if (typeof child === 'object' && child !== null) this.#findHoles(child as Holder);
    }
  }
}

/** Gives what `tryDecodeJson` does, but a value holds only until the next call, which may write into it. */
export function transientJsonDecoder(): (payload: Uint8Array) => unknown {
  let template: Template | undefined;
  /** It falls with each payload that fits, so that a channel whose payloads never do seldom gets a new template. */
  let misses = 0;
  return (payload) => {
    if (template?.fill(payload)) {
      misses = Math.max(0, misses - 1);
      return template.value;
    }
    const value = tryDecodeJson(payload);
    misses += 8;
    const isDue = misses <= 32 || misses % 1024 < 8;
    if (isDue && typeof value === 'object' && value !== null && payload.length <= LARGEST_BYTES)
      template = new Template(payload);
    return value;
  };
}
