// Decodes JPEG and PNG where there is no browser to do it.
import { inflateSync } from 'node:zlib';
import { decode } from 'fast-png';
import jpeg from 'jpeg-js';
import { messageOf } from '#shared/base/problem.ts';
import type { CompressedPicture } from '#shared/codecs/kinds/picture.ts';

export interface Pixels {
  width: number;
  height: number;
  /** RGBA. */
  data: Uint8Array;
}

const PNG_SIGNATURE_BYTES = 8;
const PIXEL_CHUNKS = ['PLTE', 'IDAT', 'IEND'];

/** fast-png inflates without a limit, so it gets only the pixels' chunks, once they are known to fit the declared size. */
function boundedPng(bytes: Uint8Array): Buffer {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const [kept, pixels] = [[file.subarray(0, PNG_SIGNATURE_BYTES)], [] as Buffer[]];
  for (let at = PNG_SIGNATURE_BYTES; at + 12 <= file.length;) {
    const chunk = file.subarray(at, at + 12 + file.readUInt32BE(at));
    const name = chunk.toString('latin1', 4, 8);
    if (at === PNG_SIGNATURE_BYTES || PIXEL_CHUNKS.includes(name)) kept.push(chunk);
    if (name === 'IDAT') pixels.push(chunk.subarray(8, -4));
    at += chunk.length;
  }
  const maxOutputLength = 8 * (file.readUInt32BE(16) + 1) * (file.readUInt32BE(20) + 1);
  inflateSync(Buffer.concat(pixels), { maxOutputLength });
  return Buffer.concat(kept);
}

function decodePng(bytes: Uint8Array): Pixels {
  const { width, height, depth, channels, palette, data: samples } = decode(boundedPng(bytes));
  const highest = 2 ** depth - 1;
  const rowBytes = Math.ceil((width * depth) / 8);
  const sample = (pixel: number, part: number) => {
    if (depth >= 8) return samples[pixel * channels + part] ?? 0;
    const bit = (pixel % width) * depth;
    const byte = samples[Math.floor(pixel / width) * rowBytes + (bit >> 3)] ?? 0;
    return (byte >> (8 - depth - (bit & 7))) & highest;
  };
  const data = new Uint8Array(4 * width * height).fill(255);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let part = 0; part < 3; part++) {
      data[4 * pixel + part] =
        palette && channels === 1
          ? (palette[sample(pixel, 0)]?.[part] ?? 0)
          : Math.round((255 * sample(pixel, channels < 3 ? 0 : part)) / highest);
    }
  }
  return { width, height, data };
}

export function decompress({ format, bytes }: CompressedPicture): Pixels {
  try {
    return format === 'png' ? decodePng(bytes) : jpeg.decode(bytes, { useTArray: true, formatAsRGBA: true });
  } catch (error) {
    throw new Error(`This frame is not a ${format.toUpperCase()} that can be decoded: ${messageOf(error)}.`, {
      cause: error,
    });
  }
}
