// The VP9 bitstream, section 6.2. A keyframe holds all that a decoder needs, and each message shows one picture.
import type { VideoSyntax } from '../kinds/video.ts';
import { BitReader } from './bit-reader.ts';

const FRAME_MARKER = 2;
const SYNC_CODE = 0x498342;
const RGB = 7;

function readStart(bytes: Uint8Array) {
  const reader = new BitReader(bytes);
  if (reader.bits(2) !== FRAME_MARKER) throw new Error('The frame does not begin as VP9 does.');
  const profile = reader.bits(1) + 2 * reader.bits(1);
  if (profile === 3) reader.skip(1);
  const showsEarlier = reader.flag();
  const isKey = !showsEarlier && !reader.flag() && reader.bits(26) % 2 ** 24 === SYNC_CODE;
  return { reader, profile, isKey };
}

export const vp9: VideoSyntax = {
  scan: (bytes) => ({
    isKey: readStart(bytes).isKey,
    hasPicture: true,
    parameterSets: [],
    delimiterBytes: 0,
  }),
  format(_, key) {
    const { reader, profile } = readStart(key.bytes);
    const depth = profile < 2 ? '08' : reader.flag() ? '12' : '10';
    const hasSubsampling = profile % 2 === 1;
    reader.skip(reader.bits(3) === RGB ? Number(hasSubsampling) : hasSubsampling ? 4 : 1);
    const [width, height] = [reader.bits(16) + 1, reader.bits(16) + 1];
    // The stream states no level, and decoders go by the size.
    return { codecString: `vp09.0${profile}.41.${depth}`, width, height, reorderDepth: 0 };
  },
};
