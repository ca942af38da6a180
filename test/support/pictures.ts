import jpeg from 'jpeg-js';

/** A JPEG of a few hundred bytes whose header declares any size. */
export function jpegDeclaring(width, height) {
  const { data } = jpeg.encode({ width: 8, height: 8, data: Buffer.alloc(256) });
  const headerAt = data.indexOf(Buffer.of(0xff, 0xc0));
  data.writeUInt16BE(height, headerAt + 5);
  data.writeUInt16BE(width, headerAt + 7);
  return data;
}
