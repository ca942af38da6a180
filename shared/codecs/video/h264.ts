// ITU-T H.264, clauses 7.3 and E.1: as much as it takes to order pictures and to set a decoder up.
import type { ParameterSet, VideoFormat, VideoSyntax } from '../kinds/video.ts';
import { describeNals, leadingNals, readCounterBits, readCrop, readNal, type NalTypes } from './annex-b.ts';
import type { BitReader } from './bit-reader.ts';

const [IDR, SEI, SPS, PPS, DELIMITER] = [5, 6, 7, 8, 9];
const RECOVERY_POINT = 6;
const BASELINE = 66;
const PROFILES_WITHOUT_CHROMA_FORMAT = [BASELINE, 77, 88];
const EXTENDED_ASPECT_RATIO = 255;

const TYPES: NalTypes = {
  typeOf: (byte) => byte & 0x1f,
  isSlice: (type) => type >= 1 && type <= IDR,
  parameterSets: [SPS, PPS],
  delimiter: DELIMITER,
};

/** It says that pictures are whole from here on, as in an open group. A gradual refresh has a count above 0 instead. */
const isRecoveryPoint = ({ type, bytes }: ParameterSet) =>
  type === SEI && bytes[4] === RECOVERY_POINT && (bytes[6] ?? 0) >= 0x80;

function skipScalingLists(reader: BitReader, count: number): void {
  for (let list = 0; list < count; list++) {
    if (!reader.flag()) continue;
    for (let left = list < 6 ? 16 : 64, scale = 8; left > 0 && scale !== 0; left--)
      scale = (scale + reader.signedGolomb() + 256) % 256;
  }
}

/** Returns whether there were any. */
function skipBufferParameters(reader: BitReader): boolean {
  if (!reader.flag()) return false;
  const count = reader.golomb() + 1;
  reader.skip(8);
  for (let each = 0; each < count; each++) {
    reader.skipGolombs(2);
    reader.skip(1);
  }
  reader.skip(20);
  return true;
}

/** It is nearly the last thing in the usability information, which is optional and which some cameras cut short. */
function readReorderDepth(reader: BitReader): number | undefined {
  try {
    if (!reader.flag()) return undefined;
    if (reader.flag() && reader.bits(8) === EXTENDED_ASPECT_RATIO) reader.skip(32);
    if (reader.flag()) reader.skip(1);
    if (reader.flag()) {
      reader.skip(4);
      if (reader.flag()) reader.skip(24);
    }
    if (reader.flag()) reader.skipGolombs(2);
    if (reader.flag()) reader.skip(65);
    if ([skipBufferParameters(reader), skipBufferParameters(reader)].includes(true)) reader.skip(1);
    reader.skip(1);
    if (!reader.flag()) return undefined;
    reader.skip(1);
    reader.skipGolombs(4);
    return reader.golomb();
  } catch {
    return undefined;
  }
}

function readChromaFormat(reader: BitReader, profile: number) {
  if (PROFILES_WITHOUT_CHROMA_FORMAT.includes(profile)) return { chromaFormat: 1, hasPlanes: false };
  const chromaFormat = reader.golomb();
  const hasPlanes = chromaFormat === 3 && reader.flag();
  reader.skipGolombs(2);
  reader.skip(1);
  if (reader.flag()) skipScalingLists(reader, chromaFormat === 3 ? 12 : 8);
  return { chromaFormat, hasPlanes };
}

function readSps(sps: ParameterSet): VideoFormat {
  const reader = readNal(sps, 'parameterSet');
  reader.skip(8);
  const profileAndLevel = reader.bits(24);
  const profile = profileAndLevel >> 16;
  reader.skipGolombs(1);
  const { chromaFormat, hasPlanes } = readChromaFormat(reader, profile);
  const numberBits = readCounterBits(reader);
  const orderType = reader.golomb();
  const orderBits = orderType === 0 ? readCounterBits(reader) : 0;
  if (orderType === 1) {
    reader.skip(1);
    reader.skipGolombs(2);
    reader.skipGolombs(reader.golomb());
  }
  reader.skipGolombs(1);
  const maySkipNumbers = reader.flag();
  const [columns, rows] = [reader.golomb() + 1, reader.golomb() + 1];
  const fields = reader.flag() ? 1 : 2;
  reader.skip(fields);
  const crop = readCrop(reader, chromaFormat);
  return {
    codecString: `avc1.${profileAndLevel.toString(16).padStart(6, '0')}`,
    width: 16 * columns - crop.across,
    height: fields * (16 * rows - crop.down),
    reorderDepth: readReorderDepth(reader) ?? (orderType === 2 || profile === BASELINE ? 0 : undefined),
    headerOf({ bytes }) {
      const slice = readNal(leadingNals(bytes, TYPES).at(-1), 'slice');
      const [isReference, type] = [slice.bits(3) > 0, slice.bits(5)];
      slice.skipGolombs(3);
      if (hasPlanes) slice.skip(2);
      const number = { value: slice.bits(numberBits), modulus: 2 ** numberBits };
      if (fields === 2 && slice.flag()) slice.skip(1);
      if (type === IDR) slice.skipGolombs(1);
      const order = orderBits > 0 ? { value: slice.bits(orderBits), modulus: 2 ** orderBits } : undefined;
      return { order, number: maySkipNumbers ? undefined : number, isReference };
    },
  };
}

export const h264: VideoSyntax = {
  scan(bytes) {
    const nals = leadingNals(bytes, TYPES);
    const parts = describeNals(bytes, nals, TYPES);
    return {
      ...parts,
      isKey: parts.hasPicture && nals.some((nal) => nal.type === IDR || isRecoveryPoint(nal)),
    };
  },
  format(sets) {
    const sps = sets.findLast(({ type }) => type === SPS);
    return sps && sets.some(({ type }) => type === PPS) ? readSps(sps) : undefined;
  },
};
