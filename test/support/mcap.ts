import { readFileSync } from 'node:fs';
import zstd from '@foxglove/wasm-zstd';
import { MCAP_MAGIC, McapIndexedReader, McapStreamReader, McapWriter, TempBuffer } from '@mcap/core';

await zstd.isLoaded;
const decompressHandlers = { zstd: (stored, size) => zstd.decompress(stored, Number(size)) };

/** The bytes of any file, and after them its messages if it is a recording: a search would miss what is compressed. */
export function unpackedBytes(path) {
  const pieces = [readFileSync(path)];
  if (pieces[0].indexOf(Buffer.from(MCAP_MAGIC)) !== 0) return pieces[0];
  const reader = new McapStreamReader({ decompressHandlers });
  reader.append(pieces[0]);
  for (let record; (record = reader.nextRecord());) if (record.type === 'Message') pieces.push(record.data);
  return Buffer.concat(pieces);
}

/** Reads a file with the MCAP project's own reader, which checks its index and checksums. */
export async function readMcap(path) {
  const bytes = readFileSync(path);
  const readable = {
    size: async () => BigInt(bytes.length),
    read: async (offset, size) => bytes.subarray(Number(offset), Number(offset + size)),
  };
  const reader = await McapIndexedReader.Initialize({ readable, decompressHandlers });
  const [messages, metadata, attachments] = [[], [], []];
  for await (const message of reader.readMessages({ validateCrcs: true })) {
    messages.push({ ...message, topic: reader.channelsById.get(message.channelId).topic });
  }
  for await (const record of reader.readMetadata()) metadata.push(record);
  for await (const record of reader.readAttachments({ validateCrcs: true })) attachments.push(record);
  return { messages, metadata, attachments, statistics: reader.statistics, chunks: reader.chunkIndexes };
}

/** A recording as the MCAP project's writer gives it: in small zstd chunks that mix topics, with its metadata last. */
export async function repacked(path, { keepsAttachments = false, omits = undefined, edit = undefined } = {}) {
  const { messages, metadata, attachments } = await readMcap(path);
  const compressChunk = (records) => ({ compression: 'zstd', compressedData: zstd.compress(records) });
  const writable = new TempBuffer();
  const writer = new McapWriter({ writable, chunkSize: 1000, compressChunk });
  await writer.start({ profile: 'awp-studio', library: 'another tool' });
  const ids = new Map();
  for (const { topic, ...message } of messages.filter((each) => each.topic !== omits)) {
    if (edit && topic === 'control') message.data = Buffer.from(edit(Buffer.from(message.data).toString()));
    const messageEncoding = topic.startsWith('channels/') ? 'awp-studio.frame' : 'json';
    if (!ids.has(topic))
      ids.set(
        topic,
        await writer.registerChannel({ topic, messageEncoding, schemaId: 0, metadata: new Map() }),
      );
    await writer.addMessage({ ...message, channelId: ids.get(topic) });
  }
  await writer.addMetadata(metadata[0]);
  for (const attachment of keepsAttachments ? attachments : []) await writer.addAttachment(attachment);
  await writer.end();
  return Buffer.from(writable.get());
}
