import { beginsAsJpeg, checkJpegSize, jpegSize } from './jpeg.ts';
import { checkImageSize, isCompressed, type CompressedPicture, type Picture } from './kinds/picture.ts';

/** The signature, and the length and name of the header chunk, which must come first. */
const PNG_START = [0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10, 0, 0, 0, 13, 0x49, 0x48, 0x44, 0x52];

/** A JPEG or a PNG, told by its bytes. Throws on anything else, and on a declared size past the limit. */
export function compressedPicture(bytes: Uint8Array): CompressedPicture {
  if (beginsAsJpeg(bytes)) {
    checkJpegSize(bytes);
    return { format: 'jpeg', bytes };
  }
  if (bytes.length < PNG_START.length + 8 || PNG_START.some((byte, at) => bytes[at] !== byte))
    throw new Error('This frame is neither a JPEG nor a PNG.');
  checkImageSize(...pictureSize({ format: 'png', bytes }));
  return { format: 'png', bytes };
}

export function pictureSize(picture: Picture): [width: number, height: number] {
  if (!isCompressed(picture)) return [picture.width, picture.height];
  const { format, bytes } = picture;
  if (format === 'jpeg') return jpegSize(bytes) ?? [0, 0];
  const header = new DataView(bytes.buffer, bytes.byteOffset + PNG_START.length);
  return [header.getUint32(0), header.getUint32(4)];
}
