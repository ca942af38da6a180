import { open } from 'node:fs/promises';
import { McapWriter, type Schema } from '@mcap/core';
import { findChannel } from '#shared/awp/manifest.ts';
import { isObject } from '#shared/json.ts';
import { channelOfTopic, HEARTBEAT_TOPIC } from '#shared/model/topics.ts';
import { tryDecodeJson } from '#shared/payloads/json.ts';
import { PRODUCT } from '#shared/product.ts';
import { decodeRecord, type RawRecord } from '../store/entry-codec.ts';
import { viewFrame } from '../store/queries/frames.ts';
import { describeRecord } from '../store/queries/wire-row.ts';
import { HASH_ONLY, type Exporter, type ExportRun } from './export-run.ts';
import { frameMessage, sessionMessages, type FoxgloveMessage, type Timestamp } from './foxglove-messages.ts';
import { foxgloveCodec, type FoxgloveName } from './foxglove-protobuf.ts';

const [INFO, ERROR] = [2, 4];
const SECOND_NS = 1_000_000_000n;

/** Foxglove offers for plotting only the fields that a schema names. */
function schemaOf(value: unknown): object {
  if (Array.isArray(value)) return { type: 'array', items: schemaOf(value[0]) };
  if (!isObject(value))
    return { type: typeof value === 'number' || typeof value === 'boolean' ? typeof value : 'string' };
  return {
    type: 'object',
    properties: Object.fromEntries(Object.entries(value).map(([key, item]) => [key, schemaOf(item)])),
  };
}

class FoxgloveFile {
  readonly #run: ExportRun;
  readonly #writer: McapWriter;
  readonly #codecs = new Map<FoxgloveName, ReturnType<typeof foxgloveCodec>>();
  readonly #channelIds = new Map<string, number>();
  #describedSession: unknown;

  constructor(run: ExportRun, writer: McapWriter) {
    [this.#run, this.#writer] = [run, writer];
  }

  async add(raw: RawRecord): Promise<void> {
    const { source, manifest, range } = this.#run;
    const timeNs = Math.max(range.fromNs, raw.timeNs);
    const session = source.fold.sessions.at(timeNs);
    if (session && session !== this.#describedSession) {
      this.#describedSession = session;
      const channels = manifest?.observation_channels.filter(({ id }) =>
        source.store.channels.some(({ channel }) => channel === id),
      );
      for (const message of sessionMessages(session.facts.frameTree, channels ?? [], this.#stamp(timeNs)))
        await this.#write(timeNs, message);
    }

    const record = decodeRecord(raw);
    const channel = channelOfTopic(raw.topic);
    if (channel !== undefined) return this.#addFrame(timeNs, channel, viewFrame(source, channel, record));
    const { title, summary, isFault } = describeRecord(source, raw.topic, record, Infinity);
    const fields = {
      timestamp: this.#stamp(timeNs),
      level: isFault ? ERROR : INFO,
      name: record.author,
      message: `${title} ${summary}`,
    };
    await this.#write(timeNs, { topic: '/awp/control', type: 'Log', fields });
  }

  async #addFrame(timeNs: number, channel: string, view: ReturnType<typeof viewFrame>): Promise<void> {
    const run = this.#run;
    if (!view || view.missingSha256 !== undefined) {
      run.omit(HASH_ONLY);
      return;
    }
    const { payload } = view.frame;
    const declared = run.manifest && findChannel(run.manifest, channel);
    let message: FoxgloveMessage | undefined;
    try {
      message =
        declared && frameMessage(declared, payload, this.#stamp(Math.max(run.range.fromNs, view.captureNs)));
    } catch {
      run.omit(`frames of “${channel}” that do not fit its layout`);
      return;
    }
    if (message) return this.#write(timeNs, message);

    const value = tryDecodeJson(payload);
    const schema = () => ({
      name: `awp.${channel}`,
      encoding: 'jsonschema',
      data: Buffer.from(JSON.stringify(schemaOf(value))),
    });
    if (isObject(value)) await this.#writeBytes(timeNs, `/${channel}`, 'json', schema, payload);
    else run.omit(`frames of “${channel}”, for which Foxglove has no schema`);
  }

  #stamp(timeNs: number): Timestamp {
    const wallNs = this.#run.epochNs + BigInt(Math.round(timeNs));
    return { seconds: wallNs / SECOND_NS, nanos: Number(wallNs % SECOND_NS) };
  }

  #write(timeNs: number, { topic, type, fields }: FoxgloveMessage): Promise<void> {
    const codec = this.#codecs.get(type) ?? foxgloveCodec(type);
    this.#codecs.set(type, codec);
    return this.#writeBytes(timeNs, topic, 'protobuf', () => codec.schema, codec.encode(fields));
  }

  async #writeBytes(
    timeNs: number,
    topic: string,
    messageEncoding: string,
    schema: () => Omit<Schema, 'id'>,
    data: Uint8Array,
  ): Promise<void> {
    const key = messageEncoding + topic;
    let channelId = this.#channelIds.get(key);
    if (channelId === undefined) {
      const schemaId = await this.#writer.registerSchema(schema());
      channelId = await this.#writer.registerChannel({
        topic,
        schemaId,
        messageEncoding,
        metadata: new Map(),
      });
      this.#channelIds.set(key, channelId);
    }
    const logTime = this.#run.epochNs + BigInt(timeNs);
    await this.#writer.addMessage({ channelId, sequence: 0, logTime, publishTime: logTime, data });
  }
}

/** MCAP in Foxglove's schemas. Each channel's frame from before the range is written at its start. */
export const writeFoxglove: Exporter = async (run, path) => {
  const handle = await open(path, 'wx');
  let position = 0n;
  const writable = {
    position: () => position,
    write(bytes: Uint8Array) {
      position += BigInt(bytes.length);
      return handle.writeFile(bytes);
    },
  };
  try {
    const writer = new McapWriter({ writable });
    await writer.start({ profile: '', library: `${PRODUCT.name} ${PRODUCT.version}` });
    const file = new FoxgloveFile(run, writer);
    const { source, range } = run;
    for (const raw of source.contextAt(range.fromNs - 1)) if (raw.encoding !== 'json') await file.add(raw);
    for await (const raw of run.records(source.store.tracks.filter(({ topic }) => topic !== HEARTBEAT_TOPIC)))
      await file.add(raw);
    await writer.end();
  } finally {
    await handle.close();
  }
};
