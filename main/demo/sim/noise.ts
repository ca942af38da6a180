/**
 * A number in [0, 1) that depends on nothing but its arguments. With no generator to advance, a sensor
 * that is read more or less often changes nothing (AWP-REP-001).
 */
export function noise(seed: number, a: number, b = 0): number {
  let bits =
    seed ^ Math.imul(seed / 2 ** 32, 0x2c1b3c6d) ^ Math.imul(a, 0x9e3779b1) ^ Math.imul(b, 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}
