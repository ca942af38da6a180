// IVF, the simplest container that gives ffmpeg a time with each frame.

export const IVF_TICKS_PER_SECOND = 90_000;

export function ivfHeader(fourcc: string, { width, height } = { width: 0, height: 0 }): Buffer {
  const header = Buffer.alloc(32);
  header.write('DKIF', 0, 'latin1');
  header.writeUInt16LE(header.length, 6);
  header.write(fourcc, 8, 'latin1');
  header.writeUInt16LE(width, 12);
  header.writeUInt16LE(height, 14);
  header.writeUInt32LE(IVF_TICKS_PER_SECOND, 16);
  header.writeUInt32LE(1, 20);
  return header;
}

export function ivfFrame(bytes: Uint8Array, ticks: number): Buffer {
  const header = Buffer.alloc(12);
  header.writeUInt32LE(bytes.length, 0);
  header.writeBigInt64LE(BigInt(ticks), 4);
  return Buffer.concat([header, bytes]);
}
