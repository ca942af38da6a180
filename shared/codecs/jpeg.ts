import { unlessFlaggedDelta, type Codec } from './codec.ts';
import { checkImageSize } from './kinds/picture.ts';

const MARKER = 0xff;
const START_OF_IMAGE = 0xd8;
const START_OF_SCAN = 0xda;
/** Among C0 to CF, these three are tables and not the start of a frame. */
const TABLES = [0xc4, 0xc8, 0xcc];

export const beginsAsJpeg = (bytes: Uint8Array) => bytes[0] === MARKER && bytes[1] === START_OF_IMAGE;

/**
 * The size in the frame header. Like a decoder, it passes over stray bytes between segments. image-size, image-meta and
 * image-dimensions each stumble on some, and the first and last can then be led to a false, small size.
 */
export function jpegSize(bytes: Uint8Array): [width: number, height: number] | undefined {
  if (!beginsAsJpeg(bytes)) return undefined;
  const u16 = (at: number) => (bytes[at] ?? 0) * 256 + (bytes[at + 1] ?? 0);
  for (let at = 2; (at = bytes.indexOf(MARKER, at)) >= 0;) {
    const code = bytes[at + 1] ?? START_OF_SCAN;
    if (code === START_OF_SCAN) return undefined;
    if (code >= 0xc0 && code <= 0xcf && !TABLES.includes(code)) return [u16(at + 7), u16(at + 5)];
    const hasLength = code > 0x01 && code !== MARKER && (code < 0xd0 || code > 0xd9);
    at += hasLength ? 2 + u16(at + 2) : 1;
  }
  return undefined;
}

/**
 * Throws unless a payload is a JPEG that may be decoded. A few bytes can declare gigabytes of pixels, and a
 * browser decodes a PNG or a WebP too, whatever type it is told.
 */
export function checkJpegSize(payload: Uint8Array): void {
  const size = jpegSize(payload);
  if (!size) throw new Error('This frame is not a JPEG that can be decoded.');
  checkImageSize(...size);
}

export const jpeg: Codec<'picture'> = {
  kind: 'picture',
  matches: ({ encoding }) => encoding === 'image/jpeg',
  isKeyframe: unlessFlaggedDelta,
  decoder: () => (bytes) => {
    checkJpegSize(bytes);
    return { format: 'jpeg', bytes };
  },
  role: () => 'color',
  check: (_, payload) => (beginsAsJpeg(payload) ? undefined : 'It does not begin as a JPEG does.'),
  fileExtension: 'jpg',
};
