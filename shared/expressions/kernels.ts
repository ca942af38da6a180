// The loops over columns. The common ones are written out, since a loop that calls what it is given is several times slower,
// as is one whose variables come from destructuring. The simplest take four rows a turn, which halves their time.

/** A column has this many rows past its last. */
export const SPARE_ROWS = 4;

type Column = Float64Array;
type Kernel = (out: Column, count: number, a: Column, b: Column, c: Column) => void;

const each =
  (apply: (a: number, b: number) => number): Kernel =>
  (out, count, a, b) => {
    for (let i = 0; i < count; i++) {
      const result = apply(a[i] as number, b[i] as number);
      out[i] = Number.isFinite(result) ? result : NaN;
    }
  };

const isBelow = (a: number, b: number) => (a < b ? 1 : a >= b ? 0 : a + b);

export const KERNELS = {
  add(out, count, a, b) {
    for (let i = 0; i < count; i += 4) {
      out[i] = (a[i] as number) + (b[i] as number);
      out[i + 1] = (a[i + 1] as number) + (b[i + 1] as number);
      out[i + 2] = (a[i + 2] as number) + (b[i + 2] as number);
      out[i + 3] = (a[i + 3] as number) + (b[i + 3] as number);
    }
  },
  subtract(out, count, a, b) {
    for (let i = 0; i < count; i += 4) {
      out[i] = (a[i] as number) - (b[i] as number);
      out[i + 1] = (a[i + 1] as number) - (b[i + 1] as number);
      out[i + 2] = (a[i + 2] as number) - (b[i + 2] as number);
      out[i + 3] = (a[i + 3] as number) - (b[i + 3] as number);
    }
  },
  multiply(out, count, a, b) {
    for (let i = 0; i < count; i += 4) {
      out[i] = (a[i] as number) * (b[i] as number);
      out[i + 1] = (a[i + 1] as number) * (b[i + 1] as number);
      out[i + 2] = (a[i + 2] as number) * (b[i + 2] as number);
      out[i + 3] = (a[i + 3] as number) * (b[i + 3] as number);
    }
  },
  multiplyAdd(out, count, a, b, c) {
    for (let i = 0; i < count; i++) out[i] = (a[i] as number) * (b[i] as number) + (c[i] as number);
  },
  length3(out, count, a, b, c) {
    for (let i = 0; i < count; i++) {
      const x = a[i] as number;
      const y = b[i] as number;
      const z = c[i] as number;
      out[i] = Math.sqrt(x * x + y * y + z * z);
    }
  },
  divide(out, count, a, b) {
    for (let i = 0; i < count; i++) out[i] = b[i] === 0 ? NaN : (a[i] as number) / (b[i] as number);
  },
  abs(out, count, a) {
    for (let i = 0; i < count; i += 4) {
      out[i] = Math.abs(a[i] as number);
      out[i + 1] = Math.abs(a[i + 1] as number);
      out[i + 2] = Math.abs(a[i + 2] as number);
      out[i + 3] = Math.abs(a[i + 3] as number);
    }
  },
  sqrt(out, count, a) {
    for (let i = 0; i < count; i++) out[i] = Math.sqrt(a[i] as number);
  },
  less(out, count, a, b) {
    for (let i = 0; i < count; i++) out[i] = isBelow(a[i] as number, b[i] as number);
  },
  /** Whether `c * a < b`, for constants `b` and `c`. Nearly every condition holds a value, or its size, to a limit. */
  below(out, count, a, b, c) {
    const limit = b[0] as number;
    const sign = c[0] as number;
    for (let i = 0; i < count; i += 4) {
      out[i] = isBelow(sign * (a[i] as number), limit);
      out[i + 1] = isBelow(sign * (a[i + 1] as number), limit);
      out[i + 2] = isBelow(sign * (a[i + 2] as number), limit);
      out[i + 3] = isBelow(sign * (a[i + 3] as number), limit);
    }
  },
  sizeBelow(out, count, a, b, c) {
    const limit = b[0] as number;
    const sign = c[0] as number;
    for (let i = 0; i < count; i += 4) {
      out[i] = isBelow(sign * Math.abs(a[i] as number), limit);
      out[i + 1] = isBelow(sign * Math.abs(a[i + 1] as number), limit);
      out[i + 2] = isBelow(sign * Math.abs(a[i + 2] as number), limit);
      out[i + 3] = isBelow(sign * Math.abs(a[i + 3] as number), limit);
    }
  },
  equal(out, count, a, b) {
    for (let i = 0; i < count; i++) {
      const x = a[i] as number;
      const y = b[i] as number;
      out[i] = x === y ? 1 : x < y || x > y ? 0 : NaN;
    }
  },
  not(out, count, a) {
    for (let i = 0; i < count; i++) out[i] = 1 - (a[i] as number);
  },
  and(out, count, a, b) {
    let sum = 0;
    for (let i = 0; i < count; i += 4)
      sum +=
        (out[i] = (a[i] as number) * (b[i] as number)) +
        (out[i + 1] = (a[i + 1] as number) * (b[i + 1] as number)) +
        (out[i + 2] = (a[i + 2] as number) * (b[i + 2] as number)) +
        (out[i + 3] = (a[i + 3] as number) * (b[i + 3] as number));
    // One side can settle it, though the other is missing.
    if (Number.isNaN(sum)) for (let i = 0; i < count; i++) if (a[i] === 0 || b[i] === 0) out[i] = 0;
  },
  or(out, count, a, b) {
    for (let i = 0; i < count; i++)
      out[i] = a[i] === 1 || b[i] === 1 ? 1 : (a[i] as number) + (b[i] as number);
  },
  choose(out, count, a, b, c) {
    for (let i = 0; i < count; i++)
      out[i] = a[i] === 1 ? (b[i] as number) : a[i] === 0 ? (c[i] as number) : NaN;
  },
  otherwise: each((a, b) => (Number.isNaN(a) ? b : a)),
  remainder: each((a, b) => a % b),
  // In JavaScript, NaN ** 0 is 1.
  power: each((a, b) => (Number.isNaN(a) ? NaN : a ** b)),
  min: each(Math.min),
  max: each(Math.max),
  atan2: each(Math.atan2),
  sign: each(Math.sign),
  round: each(Math.round),
  floor: each(Math.floor),
  exp: each(Math.exp),
  log: each(Math.log),
  sin: each(Math.sin),
  cos: each(Math.cos),
  asin: each((a) => Math.asin(Math.max(-1, Math.min(1, a)))),
  wrap: each((a) => a - 2 * Math.PI * Math.round(a / (2 * Math.PI))),
} satisfies Record<string, Kernel>;

export type KernelName = keyof typeof KERNELS;

/** A kernel that remembers has this many numbers of state, each NaN at first. */
export const STATE_LENGTH = 4;

type MemoryKernel = (
  out: Column,
  count: number,
  args: [value: Column, clockNs: Column, timeNs: Column],
  state: Float64Array,
  spanNs: number,
) => void;

const slope = (change: number, spanNs: number) => (spanNs > 0 ? (change * 1e9) / spanNs : NaN);

export const MEMORY_KERNELS = {
  /** It follows the frames of the value's own channel, and holds between them. */
  rate(out, count, [values, clocks, times], state) {
    let before = state[0] as number;
    let beforeNs = state[1] as number;
    let frameNs = state[2] as number;
    let rate = state[3] as number;
    for (let i = 0; i < count; i++) {
      if (times[i] !== frameNs) {
        const value = values[i] as number;
        const clockNs = clocks[i] as number;
        rate = slope(value - before, clockNs - beforeNs);
        before = value;
        beforeNs = clockNs;
        frameNs = times[i] as number;
      }
      out[i] = rate;
    }
    state.set([before, beforeNs, frameNs, rate]);
  },
  /** The same where each row is a new frame. */
  ownRate(out, count, args, state) {
    const values = args[0];
    const clocks = args[1];
    let before = state[0] as number;
    let beforeNs = state[1] as number;
    for (let i = 0; i < count; i += 2) {
      const one = values[i] as number;
      const oneNs = clocks[i] as number;
      out[i] = slope(one - before, oneNs - beforeNs);
      before = values[i + 1] as number;
      beforeNs = clocks[i + 1] as number;
      out[i + 1] = slope(before - one, beforeNs - oneNs);
    }
    state[0] = values[count - 1] as number;
    state[1] = clocks[count - 1] as number;
  },
  smooth(out, count, [values, clocks], state, spanNs) {
    let level = state[0] as number;
    let beforeNs = state[1] as number;
    let stepNs = state[2] as number;
    let weight = state[3] as number;
    for (let i = 0; i < count; i++) {
      const value = values[i] as number;
      const clockNs = clocks[i] as number;
      out[i] = NaN;
      if (Number.isNaN(value)) continue;
      if (clockNs - beforeNs !== stepNs) {
        stepNs = clockNs - beforeNs;
        weight = 1 - Math.exp(-Math.max(0, stepNs) / spanNs);
      }
      out[i] = level = Number.isNaN(weight) ? value : level + weight * (value - level);
      beforeNs = clockNs;
    }
    state.set([level, beforeNs, stepNs, weight]);
  },
  held(out, count, [conditions, clocks], state, spanNs) {
    let sinceNs = state[0] as number;
    for (let i = 0; i < count; i++) {
      const condition = conditions[i] as number;
      const clockNs = clocks[i] as number;
      if (condition !== 1) sinceNs = NaN;
      else if (Number.isNaN(sinceNs)) sinceNs = clockNs;
      out[i] = clockNs - sinceNs >= spanNs ? 1 : 0 * condition;
    }
    state[0] = sinceNs;
  },
  /** Seconds since the sample before. */
  interval(out, count, [clocks], state) {
    for (let i = 0; i < count; i++) {
      out[i] = ((clocks[i] as number) - (state[0] as number)) / 1e9;
      state[0] = clocks[i] as number;
    }
  },
} satisfies Record<string, MemoryKernel>;

export type MemoryKernelName = keyof typeof MEMORY_KERNELS;
