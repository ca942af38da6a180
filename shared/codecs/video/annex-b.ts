// The byte stream of H.264 and H.265: NAL units, each after a start code.
import type { ParameterSet, VideoUnit } from '../kinds/video.ts';
import { BitReader } from './bit-reader.ts';

/** More than any header that is read here. */
const HEADER_BYTES = { parameterSet: 4096, slice: 64 };
const START_CODE_BYTES = 3;

export interface NalTypes {
  typeOf: (firstByte: number) => number;
  isSlice: (type: number) => boolean;
  parameterSets: number[];
  delimiter: number;
}

/** Where the next start code begins, or −1. */
function startCodeAt(bytes: Uint8Array, from: number): number {
  for (let at = from + 2; (at = bytes.indexOf(1, at)) >= 0; at++)
    if (bytes[at - 1] === 0 && bytes[at - 2] === 0) return at - 2;
  return -1;
}

/** The NAL units up to the first slice, each with its start code. That slice runs to the end, so its data is never searched. */
export function leadingNals(bytes: Uint8Array, { typeOf, isSlice }: NalTypes): ParameterSet[] {
  let at = startCodeAt(bytes, 0);
  if (at < 0 || bytes.subarray(0, at).some(Boolean))
    throw new Error('The frame does not begin with an Annex B start code.');
  const nals: ParameterSet[] = [];
  while (at >= 0 && at + START_CODE_BYTES < bytes.length) {
    const type = typeOf(bytes[at + START_CODE_BYTES] ?? 0);
    const next = isSlice(type) ? -1 : startCodeAt(bytes, at + START_CODE_BYTES);
    nals.push({ type, bytes: bytes.subarray(at, next < 0 ? bytes.length : next) });
    at = next;
  }
  return nals;
}

export function describeNals(
  bytes: Uint8Array,
  nals: ParameterSet[],
  types: NalTypes,
): Pick<VideoUnit, 'hasPicture' | 'parameterSets' | 'delimiterBytes'> {
  const [first, second] = nals;
  return {
    hasPicture: nals.some(({ type }) => types.isSlice(type)),
    parameterSets: nals.filter(({ type }) => types.parameterSets.includes(type)),
    delimiterBytes:
      first?.type === types.delimiter && second ? second.bytes.byteOffset - bytes.byteOffset : 0,
  };
}

/** A NAL unit from its own header on, without the bytes that keep its data from looking like a start code. */
export function readNal(nal: ParameterSet | undefined, kind: keyof typeof HEADER_BYTES): BitReader {
  const bytes = nal?.bytes.subarray(START_CODE_BYTES, HEADER_BYTES[kind]) ?? new Uint8Array();
  return new BitReader(bytes.filter((byte, at) => byte !== 3 || bytes[at - 1] !== 0 || bytes[at - 2] !== 0));
}

/** Reads the four edges that are cropped, which count in chroma samples. */
export function readCrop(reader: BitReader, chromaFormat: number): { across: number; down: number } {
  if (!reader.flag()) return { across: 0, down: 0 };
  const [across, down] = [reader.golomb() + reader.golomb(), reader.golomb() + reader.golomb()];
  return {
    across: across * (chromaFormat === 1 || chromaFormat === 2 ? 2 : 1),
    down: down * (chromaFormat === 1 ? 2 : 1),
  };
}

/** The width of a counter, which the standards hold to 16 bits. */
export const readCounterBits = (reader: BitReader) => Math.min(16, reader.golomb() + 4);
