import { open } from 'node:fs/promises';
import { McapWriter } from '@mcap/core';
import { PRODUCT } from '#shared/base/product.ts';
import { compress } from '../../recording/compression.ts';

/** Writes a new, indexed MCAP file for other programs to read. */
export async function withMcapFile(
  path: string,
  { profile, isCompressed }: { profile: string; isCompressed: boolean },
  fill: (writer: McapWriter) => Promise<void>,
): Promise<void> {
  const handle = await open(path, 'wx');
  let position = 0n;
  const writable = {
    position: () => position,
    write(bytes: Uint8Array) {
      position += BigInt(bytes.length);
      return handle.writeFile(bytes);
    },
  };
  function compressChunk(chunk: Uint8Array) {
    const packed = isCompressed ? compress([chunk]) : undefined;
    return { compression: packed ? 'zstd' : '', compressedData: packed ?? chunk };
  }
  try {
    const writer = new McapWriter({ writable, compressChunk });
    await writer.start({ profile, library: `${PRODUCT.name} ${PRODUCT.version}` });
    await fill(writer);
    await writer.end();
  } finally {
    await handle.close();
  }
}
