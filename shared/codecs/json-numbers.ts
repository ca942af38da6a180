// Reads a JSON number from bytes, to exactly the double that `JSON.parse` gives, and several times as fast.

const PLUS = 0x2b;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const LOWER_E = 0x65;
/** Each is exact. */
const POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
/** So many significant digits are gathered in each of two integers. */
const PART_DIGITS = 9;
const FULL_PART = 100_000_000;
const SPLITTER = 0x8_00_00_01;
/** Far more than the error of the correction below, as a share of it. */
const DOUBT = 1e-9;

const text = new TextDecoder();

/** What `a * b` loses to rounding, by Dekker's method. */
function errorOfProduct(a: number, b: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

/** `(high × scale + low) / divisor`, rounded once. NaN if that lies too near the middle between two doubles to tell. */
function quotient(high: number, scale: number, low: number, divisor: number): number {
  const product = high * scale;
  const whole = product + low;
  if (whole <= Number.MAX_SAFE_INTEGER) return whole / divisor;
  // These are all integers, so what `whole` lacks is exact.
  const lacking = errorOfProduct(high, scale) + (low - (whole - product));
  const rough = whole / divisor;
  const correction = (whole - rough * divisor - errorOfProduct(rough, divisor) + lacking) / divisor;
  const value = rough + correction * (1 + DOUBT);
  return value === rough + correction * (1 - DOUBT) ? value : NaN;
}

const isDigit = (byte: number | undefined) => byte !== undefined && byte >= ZERO && byte <= ZERO + 9;

/** Puts the number that begins at `start` in `out[slot]`, if there is an `out`. Returns where it ends, or −1 if none begins there. */
export function readNumber(
  bytes: Uint8Array,
  start: number,
  out: Float64Array | undefined,
  slot: number,
): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  if (!isDigit(bytes[first]) || (bytes[first] === ZERO && isDigit(bytes[first + 1]))) return -1;
  let at = first;
  let high = 0;
  let low = 0;
  let lowDigits = 0;
  let pointAt = -1;
  for (const { length } = bytes; at < length; at++) {
    const digit = (bytes[at] as number) - ZERO;
    if (digit < 0 || digit > 9) {
      if (digit !== POINT - ZERO || pointAt >= 0) break;
      pointAt = at;
    } else if (!out) continue;
    else if (high < FULL_PART) high = (high * 10 + digit) | 0;
    else if (lowDigits++ < PART_DIGITS) low = (low * 10 + digit) | 0;
  }
  if (pointAt === at - 1) return -1;
  const decimals = pointAt < 0 ? 0 : at - pointAt - 1;
  let value = NaN;
  if (at < bytes.length && ((bytes[at] as number) | 0x20) === LOWER_E) {
    at += bytes[at + 1] === PLUS || bytes[at + 1] === MINUS ? 2 : 1;
    if (!isDigit(bytes[at])) return -1;
    while (isDigit(bytes[at])) at++;
  } else if (out && lowDigits <= PART_DIGITS && decimals < POWERS.length) {
    value = quotient(high, POWERS[lowDigits] as number, low, POWERS[decimals] as number);
  }
  if (!out) return at;
  if (Number.isNaN(value)) value = Number(text.decode(bytes.subarray(first, at)));
  out[slot] = first > start ? -value : value;
  return at;
}
