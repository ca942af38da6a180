import jpeg from 'jpeg-js';

export const SIGNALS = 8;

/** Eight curves that never repeat, so that a plot of a part of them cannot pass for the whole. */
export function signalPayload(atS, lengthS = 600) {
  const share = atS / lengthS;
  const q_rad = Array.from({ length: SIGNALS }, (_, lane) => {
    const slow = Math.sin((4 + lane) * (1 + 2 * share) * share + lane);
    return Number((2.5 * lane + slow + 0.1 * Math.sin(atS * (31 + lane))).toFixed(6));
  });
  return Buffer.from(JSON.stringify({ q_rad }));
}

/** A rolling surface, 20 m across. */
export function cloudPayload(count, phase) {
  const side = Math.ceil(Math.sqrt(count));
  const points = new Float32Array(3 * count);
  for (let point = 0; point < count; point++) {
    const [x, y] = [(20 * (point % side)) / side - 10, (20 * Math.floor(point / side)) / side - 10];
    points[3 * point] = x;
    points[3 * point + 1] = y;
    points[3 * point + 2] = 1.5 + Math.sin(x / 2 + phase) + 0.5 * Math.cos(y / 1.5 - phase);
  }
  return Buffer.from(points.buffer);
}

/** A noisy 1280×720 picture that is red or blue all over. */
export function videoPayload(isRed) {
  const [width, height] = [1280, 720];
  const data = Buffer.alloc(4 * width * height);
  for (let at = 0, noise = 1; at < data.length; at += 4) {
    noise = (noise * 48_271) % 0x7fffffff;
    data[at + (isRed ? 0 : 2)] = 215 + (noise % 40);
    data[at + 1] = noise % 40;
  }
  return jpeg.encode({ width, height, data }, 75).data;
}
