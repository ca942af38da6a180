// ITU-T H.265, clause 7.3: as much as it takes to order pictures and to set a decoder up.
import type { ParameterSet, VideoFormat, VideoSyntax } from '../kinds/video.ts';
import { describeNals, leadingNals, readCounterBits, readCrop, readNal, type NalTypes } from './annex-b.ts';
import type { BitReader } from './bit-reader.ts';

const [VPS, SPS, PPS, DELIMITER] = [32, 33, 34, 35];
const FIRST_LEADING = 6;
const IDRS = [19, 20];

const TYPES: NalTypes = {
  typeOf: (byte) => (byte >> 1) & 0x3f,
  isSlice: (type) => type < VPS,
  parameterSets: [VPS, SPS, PPS],
  delimiter: DELIMITER,
};

const isRandomAccess = (type: number) => type >= 16 && type <= 23;

/** As ISO/IEC 14496-15, annex E, spells it. */
function readCodecString(reader: BitReader, subLayers: number): string {
  const [space, tier, profile] = [reader.bits(2), reader.flag() ? 'H' : 'L', reader.bits(5)];
  let compatibility = 0;
  for (let bit = 0; bit < 32; bit++) if (reader.flag()) compatibility += 2 ** bit;
  const constraints = Array.from({ length: 6 }, () => reader.bits(8).toString(16));
  const level = reader.bits(8);
  const subLayerBits = Array.from({ length: subLayers }, () => 88 * reader.bits(1) + 8 * reader.bits(1));
  if (subLayers > 0) reader.skip(subLayerBits.reduce((sum, bits) => sum + bits, 2 * (8 - subLayers)));
  const parts = [
    'hev1',
    `${['', 'A', 'B', 'C'][space] ?? ''}${profile}`,
    compatibility.toString(16),
    `${tier}${level}`,
  ];
  return [...parts, ...constraints].join('.').replace(/(\.0)+$/, '');
}

function readSets(sps: ParameterSet, pps: ParameterSet): VideoFormat {
  const reader = readNal(sps, 'parameterSet');
  reader.skip(20);
  const subLayers = reader.bits(3);
  reader.skip(1);
  const codecString = readCodecString(reader, subLayers);
  reader.skipGolombs(1);
  const chromaFormat = reader.golomb();
  const hasPlanes = chromaFormat === 3 && reader.flag();
  const [width, height] = [reader.golomb(), reader.golomb()];
  const crop = readCrop(reader, chromaFormat);
  reader.skipGolombs(2);
  const orderBits = readCounterBits(reader);
  reader.skipGolombs(reader.flag() ? 3 * subLayers + 1 : 1);
  const reorderDepth = reader.golomb();

  const picture = readNal(pps, 'parameterSet');
  picture.skip(16);
  picture.skipGolombs(2);
  picture.skip(1);
  const [outputBits, extraBits] = [picture.bits(1), picture.bits(3)];
  return {
    codecString,
    width: width - crop.across,
    height: height - crop.down,
    reorderDepth,
    headerOf({ bytes }) {
      const slice = readNal(leadingNals(bytes, TYPES).at(-1), 'slice');
      const [type, isLowestLayer] = [slice.bits(7), slice.bits(9) === 1];
      slice.skip(isRandomAccess(type) ? 2 : 1);
      slice.skipGolombs(1);
      slice.skip(extraBits);
      slice.skipGolombs(1);
      slice.skip(outputBits + (hasPlanes ? 2 : 0));
      return {
        order: { value: IDRS.includes(type) ? 0 : slice.bits(orderBits), modulus: 2 ** orderBits },
        isReference: isLowestLayer && (isRandomAccess(type) || (type < FIRST_LEADING && type % 2 === 1)),
      };
    },
  };
}

export const h265: VideoSyntax = {
  scan(bytes) {
    const nals = leadingNals(bytes, TYPES);
    return { ...describeNals(bytes, nals, TYPES), isKey: nals.some(({ type }) => isRandomAccess(type)) };
  },
  format(sets) {
    const [vps, sps, pps] = TYPES.parameterSets.map((wanted) => sets.findLast(({ type }) => type === wanted));
    return vps && sps && pps && readSets(sps, pps);
  },
};
