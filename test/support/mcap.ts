import { readFileSync } from 'node:fs';
import { McapIndexedReader } from '@mcap/core';

/** Reads a file with the MCAP project's own reader, which checks its index and checksums. */
export async function readMcap(path) {
  const bytes = readFileSync(path);
  const readable = {
    size: async () => BigInt(bytes.length),
    read: async (offset, size) => bytes.subarray(Number(offset), Number(offset + size)),
  };
  const reader = await McapIndexedReader.Initialize({ readable });
  const [messages, metadata] = [[], []];
  for await (const message of reader.readMessages({ validateCrcs: true })) {
    messages.push({ ...message, topic: reader.channelsById.get(message.channelId).topic });
  }
  for await (const record of reader.readMetadata()) metadata.push(record);
  return { bytes, messages, metadata, statistics: reader.statistics };
}
