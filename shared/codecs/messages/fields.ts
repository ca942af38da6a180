// Reads the parts that ROS 2's and Foxglove's messages share. A schema's name proves nothing, so none is trusted.
import { base64Decode } from '@bufbuild/protobuf/wire';
import type { Quaternion, Transform, Vec3 } from '../../awp/schemas/common.ts';
import { textAt, valueAt } from '../../base/json.ts';

export const UPRIGHT: Transform = { p_m: [0, 0, 0], q: [0, 0, 0, 1] };

/** Protobuf and its JSON leave a zero out. */
export const numberIn = (message: unknown, key: string): number => Number(valueAt(message, [key]) ?? 0);

export const textIn = (message: unknown, key: string): string => textAt(message, key) ?? '';

export function listIn(message: unknown, key: string): unknown[] {
  const list = valueAt(message, [key]);
  return Array.isArray(list) ? list : [];
}

/** JSON writes NaN and infinity as null. */
export function numbersIn(message: unknown, key: string): ArrayLike<number> {
  const list = valueAt(message, [key]);
  return ArrayBuffer.isView(list)
    ? (list as Float64Array)
    : listIn(message, key).map((item) => Number(item ?? NaN));
}

export function bytesIn(message: unknown, key: string): Uint8Array {
  const bytes = valueAt(message, [key]);
  if (bytes instanceof Uint8Array) return bytes;
  return typeof bytes === 'string' ? base64Decode(bytes) : Uint8Array.from(numbersIn(message, key));
}

/** A time or a duration, in any of its three spellings. Zero means that there is none. */
export function nanosecondsOf(time: unknown): number | undefined {
  const seconds = numberIn(time, 'sec') + numberIn(time, 'seconds');
  return (
    1e9 * seconds + numberIn(time, 'nanosec') + numberIn(time, 'nsec') + numberIn(time, 'nanos') || undefined
  );
}

export const stampOf = (message: unknown) =>
  nanosecondsOf(valueAt(message, ['header', 'stamp']) ?? valueAt(message, ['timestamp']));

/** tf2 takes `/map` and `map` for one frame. */
export const frameName = (text: string | undefined) => text?.replace(/^\//, '') || undefined;

export const frameOf = (message: unknown) =>
  frameName(textAt(message, 'header', 'frame_id') ?? textAt(message, 'frame_id'));

export const vectorOf = (value: unknown): Vec3 => [
  numberIn(value, 'x'),
  numberIn(value, 'y'),
  numberIn(value, 'z'),
];

/** A rotation that was never set is all zeros, and is taken as upright. */
export function transformOf(translation: unknown, rotation: unknown): Transform {
  const q: Quaternion = [...vectorOf(rotation), numberIn(rotation, 'w')];
  return { p_m: vectorOf(translation), q: Math.hypot(...q) === 0 ? UPRIGHT.q : q };
}

export const poseOf = (pose: unknown): Transform =>
  transformOf(valueAt(pose, ['position']), valueAt(pose, ['orientation']));

export const poseIn = (message: unknown): Transform => poseOf(valueAt(message, ['pose']));

export const isFinitePose = ({ p_m, q }: Transform) => [...p_m, ...q].every(Number.isFinite);
