// `@mcap/core` reads every message of a recording, and `JSON.parse` parses it, or its payload.
import { createReadStream } from 'node:fs';
import zstd from '@foxglove/wasm-zstd';
import { McapStreamReader } from '@mcap/core';

/** The studio's own header, and then the frame's, which has the payload's length. The payload comes last. */
const PAYLOAD_LENGTH_AT = 10 + 24;

await zstd.isLoaded;
const reader = new McapStreamReader({
  decompressHandlers: { zstd: (stored, size) => zstd.decompress(stored, Number(size)) },
});
const isJson = new Map();
for await (const piece of createReadStream(process.argv[2], { highWaterMark: 2 ** 20 })) {
  reader.append(piece);
  for (let record; (record = reader.nextRecord());) {
    if (record.type === 'Channel') isJson.set(record.id, record.messageEncoding === 'json');
    if (record.type !== 'Message') continue;
    const bytes = Buffer.from(record.data.buffer, record.data.byteOffset, record.data.length);
    const from = isJson.get(record.channelId) ? 0 : bytes.length - bytes.readUInt32LE(PAYLOAD_LENGTH_AT);
    JSON.parse(bytes.toString('utf8', from));
  }
}
