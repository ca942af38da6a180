import { Matrix4 } from 'three/src/math/Matrix4.js';
import { Vector3 } from 'three/src/math/Vector3.js';
import type { Vec3 } from '../../awp/schemas/common.ts';
import { toMatrix } from '../../awp/transform-matrix.ts';
import { valueAt } from '../../base/json.ts';
import { originMatrix, type PointCloud } from '../kinds/cloud.ts';
import { bytesIn, frameOf, listIn, numberIn, numbersIn, poseIn, stampOf, textIn } from './fields.ts';

type Read = (view: DataView, at: number, isLittleEndian: boolean) => number;

/** `full` is what stands for the strongest colour. */
const NUMBER_TYPES = {
  int8: { bytes: 1, full: 127, read: (view, at) => view.getInt8(at) },
  uint8: { bytes: 1, full: 255, read: (view, at) => view.getUint8(at) },
  int16: { bytes: 2, full: 32_767, read: (view, at, isLittle) => view.getInt16(at, isLittle) },
  uint16: { bytes: 2, full: 65_535, read: (view, at, isLittle) => view.getUint16(at, isLittle) },
  int32: { bytes: 4, full: 2 ** 31 - 1, read: (view, at, isLittle) => view.getInt32(at, isLittle) },
  uint32: { bytes: 4, full: 2 ** 32 - 1, read: (view, at, isLittle) => view.getUint32(at, isLittle) },
  float32: { bytes: 4, full: 1, read: (view, at, isLittle) => view.getFloat32(at, isLittle) },
  float64: { bytes: 8, full: 1, read: (view, at, isLittle) => view.getFloat64(at, isLittle) },
} satisfies Record<string, { bytes: number; full: number; read: Read }>;
type NumberType = keyof typeof NUMBER_TYPES;

/** Both number them from 1, in different orders. */
const ROS_TYPES: NumberType[] = ['int8', 'uint8', 'int16', 'uint16', 'int32', 'uint32', 'float32', 'float64'];
const FOXGLOVE_TYPES: NumberType[] = [
  'uint8',
  'int8',
  'uint16',
  'int16',
  'uint32',
  'int32',
  'float32',
  'float64',
];

const NEAR_M = 1e4;

interface Field {
  name: string;
  offset: number;
  type: NumberType | undefined;
}

interface Packing {
  data: Uint8Array;
  fields: Field[];
  rows: number;
  columns: number;
  rowBytes: number;
  pointBytes: number;
  isLittleEndian: boolean;
}

const fieldsIn = (message: unknown, typeKey: string, types: NumberType[]): Field[] =>
  listIn(message, 'fields').map((field) => ({
    name: textIn(field, 'name'),
    offset: numberIn(field, 'offset'),
    type: types[numberIn(field, typeKey) - 1],
  }));

/** Writes one field of every point into every `step`th place of `into`, from `first` on. */
function copyField(
  { data, rows, columns, rowBytes, pointBytes, isLittleEndian }: Packing,
  { name, offset, type }: Field,
  into: {
    values: Float32Array | Uint8ClampedArray;
    first: number;
    step: number;
    less?: number;
    isColor?: true;
  },
): void {
  if (!type) throw new Error(`The field “${name}” is of an unknown type.`);
  const { bytes, full, read }: { bytes: number; full: number; read: Read } = NUMBER_TYPES[type];
  if (!(offset >= 0 && offset + bytes <= pointBytes))
    throw new Error(`The field “${name}” lies outside the ${pointBytes} bytes of a point.`);
  const view = new DataView(data.buffer, data.byteOffset, data.length);
  const [{ values, step, less = 0 }, scale] = [into, into.isColor ? 255 / full : 1];
  for (let row = 0, to = into.first; row < rows; row++) {
    const [start, end] = [row * rowBytes + offset, row * rowBytes + columns * pointBytes];
    // The usual type has a loop of its own, which is several times as fast.
    if (type === 'float32')
      for (let at = start; at < end; at += pointBytes, to += step)
        values[to] = scale * view.getFloat32(at, isLittleEndian) - less;
    else
      for (let at = start; at < end; at += pointBytes, to += step)
        values[to] = scale * read(view, at, isLittleEndian) - less;
  }
}

/** Three fields, or the bytes of PCL's one `rgb` field, which is 0xAARRGGBB whatever type it claims. */
function colorFields({ fields, isLittleEndian }: Packing): Field[] | undefined {
  const named = (...names: string[]) => fields.find(({ name }) => names.includes(name));
  const [red, green, blue, packed] = [
    named('red', 'r'),
    named('green', 'g'),
    named('blue', 'b'),
    named('rgb', 'rgba'),
  ];
  if (red && green && blue) return [red, green, blue];
  const places = isLittleEndian ? [2, 1, 0] : [1, 2, 3];
  return packed && places.map((place) => ({ ...packed, offset: packed.offset + place, type: 'uint8' }));
}

/** Moves the finite points to the front, with their colours and intensities. */
function withoutInvalid({ points, colors, intensities }: Omit<PointCloud, 'invalid'>): PointCloud {
  let kept = 0;
  for (let at = 0; 3 * at < points.length; at++) {
    if (!Number.isFinite((points[3 * at] ?? 0) + (points[3 * at + 1] ?? 0) + (points[3 * at + 2] ?? 0)))
      continue;
    for (let axis = 0; kept < at && axis < 3; axis++) {
      points[3 * kept + axis] = points[3 * at + axis] ?? 0;
      if (colors) colors[3 * kept + axis] = colors[3 * at + axis] ?? 0;
    }
    if (intensities) intensities[kept] = intensities[at] ?? 0;
    kept++;
  }
  return {
    points: points.subarray(0, 3 * kept),
    invalid: points.length / 3 - kept,
    colors: colors?.subarray(0, 3 * kept),
    intensities: intensities?.subarray(0, kept),
  };
}

/** A round number near a coordinate that float32 would blur, and else zero. */
const originNear = (value: number) => (Math.abs(value) > NEAR_M ? Math.round(value / 1000) * 1000 : 0);

function unpack(packing: Packing): PointCloud {
  const { data, fields, rows, columns, rowBytes, pointBytes } = packing;
  const count = rows * columns;
  if (count === 0) return { points: new Float32Array(), invalid: 0 };
  const fits = pointBytes > 0 && rowBytes >= columns * pointBytes && count > 0;
  if (!fits || (rows - 1) * rowBytes + columns * pointBytes > data.length)
    throw new Error(
      `The cloud has ${data.length} bytes, too few for ${rows}×${columns} points of ${pointBytes}.`,
    );
  const axes = ['x', 'y', 'z'].map((axis) => fields.find(({ name }) => name === axis));
  if (axes.filter(Boolean).length < 2)
    throw new Error('The cloud has fewer than two of the fields x, y and z.');

  const points = new Float32Array(3 * count);
  const originAlong = (first: number) => {
    const [field, into] = [axes[first], { values: points, first, step: 3 }];
    if (field) copyField(packing, field, into);
    if (field?.type !== 'float64') return 0;
    const less = originNear(points.find((value, at) => at % 3 === first && Number.isFinite(value)) ?? 0);
    if (less !== 0) copyField(packing, field, { ...into, less });
    return less;
  };
  const origin: Vec3 = [originAlong(0), originAlong(1), originAlong(2)];
  const channels = colorFields(packing);
  const colors = new Uint8ClampedArray(channels ? 3 * count : 0);
  channels?.forEach((field, first) =>
    copyField(packing, field, { values: colors, first, step: 3, isColor: true }),
  );
  const intensity = fields.find(({ name }) => /^(intensity|intensities|reflectivity|i)$/.test(name));
  const intensities = intensity && new Float32Array(count);
  if (intensity && intensities) copyField(packing, intensity, { values: intensities, first: 0, step: 1 });
  return {
    ...withoutInvalid({ points, colors: channels && new Uint8Array(colors.buffer), intensities }),
    origin,
  };
}

/** Foxglove's clouds and scans have a pose within their frame. */
function placed(cloud: PointCloud, message: unknown): PointCloud {
  const [matrix, { points }, point] = [
    toMatrix(poseIn(message)).multiply(originMatrix(cloud)),
    cloud,
    new Vector3(),
  ];
  const { x, y, z } = point.setFromMatrixPosition(matrix);
  const origin: Vec3 = [originNear(x), originNear(y), originNear(z)];
  matrix.premultiply(originMatrix({ origin }).invert());
  if (!matrix.equals(new Matrix4()))
    for (let at = 0; at < points.length; at += 3)
      point.fromArray(points, at).applyMatrix4(matrix).toArray(points, at);
  return {
    ...cloud,
    origin: origin.some(Boolean) ? origin : undefined,
    frame: frameOf(message),
    stampNs: stampOf(message),
  };
}

export function readRosCloud(message: unknown): PointCloud {
  const [columns, pointBytes] = [numberIn(message, 'width'), numberIn(message, 'point_step')];
  const cloud = unpack({
    data: bytesIn(message, 'data'),
    fields: fieldsIn(message, 'datatype', ROS_TYPES),
    rows: numberIn(message, 'height'),
    columns,
    // Many drivers leave it unset, or count it in points.
    rowBytes: Math.max(numberIn(message, 'row_step'), columns * pointBytes),
    pointBytes,
    isLittleEndian: numberIn(message, 'is_bigendian') === 0,
  });
  // A cloud that is not dense marks each pixel without a return so, which is no fault.
  return placed(valueAt(message, ['is_dense']) === true ? cloud : { ...cloud, invalid: 0 }, message);
}

export function readFoxgloveCloud(message: unknown): PointCloud {
  const [data, pointBytes] = [bytesIn(message, 'data'), numberIn(message, 'point_stride')];
  const columns = data.length && data.length / pointBytes;
  if (!Number.isInteger(columns))
    throw new Error(`The cloud has ${data.length} bytes, and a point takes ${pointBytes}.`);
  const fields = fieldsIn(message, 'type', FOXGLOVE_TYPES);
  const packing = { data, fields, rows: 1, columns, rowBytes: data.length, pointBytes, isLittleEndian: true };
  return placed(unpack(packing), message);
}

/** A range outside its bounds is a beam that came back from nothing, which is no fault. */
function readScan(
  message: unknown,
  startRad: number,
  stepRad: number,
  [least, most]: [number, number],
): PointCloud {
  const [ranges, strengths] = [numbersIn(message, 'ranges'), numbersIn(message, 'intensities')];
  const points = new Float32Array(3 * ranges.length);
  for (let beam = 0; beam < ranges.length; beam++) {
    const [range = NaN, angle] = [ranges[beam], startRad + beam * stepRad];
    const reach = range >= least && range <= most ? range : NaN;
    points.set([reach * Math.cos(angle), reach * Math.sin(angle)], 3 * beam);
  }
  const intensities = strengths.length === ranges.length ? Float32Array.from(strengths) : undefined;
  return placed({ ...withoutInvalid({ points, intensities }), invalid: 0 }, message);
}

export const readRosScan = (message: unknown): PointCloud =>
  readScan(message, numberIn(message, 'angle_min'), numberIn(message, 'angle_increment'), [
    numberIn(message, 'range_min'),
    numberIn(message, 'range_max') || Infinity,
  ]);

export function readFoxgloveScan(message: unknown): PointCloud {
  const [startRad, endRad] = [numberIn(message, 'start_angle'), numberIn(message, 'end_angle')];
  const steps = Math.max(1, numbersIn(message, 'ranges').length - 1);
  return readScan(message, startRad, (endRad - startRad) / steps, [0, Infinity]);
}
