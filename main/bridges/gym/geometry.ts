import type { Quaternion, Vec3 } from '#shared/awp/schemas/common.ts';

/** To the micrometre, which halves the length of a pose in JSON. */
export const rounded = (value: number) => Math.round(value * 1e6) / 1e6;

export const inverse = ([x, y, z, w]: Quaternion): Quaternion => [-x, -y, -z, w];

export const multiply = ([ax, ay, az, aw]: Quaternion, [bx, by, bz, bw]: Quaternion): Quaternion => [
  aw * bx + ax * bw + ay * bz - az * by,
  aw * by - ax * bz + ay * bw + az * bx,
  aw * bz + ax * by - ay * bx + az * bw,
  aw * bw - ax * bx - ay * by - az * bz,
];

export function rotate(q: Quaternion, point: Vec3): Vec3 {
  const [x, y, z] = multiply(multiply(q, [...point, 0]), inverse(q));
  return [x, y, z];
}
