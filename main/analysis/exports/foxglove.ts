import type { McapWriter, Schema } from '@mcap/core';
import { isObject } from '#shared/base/json.ts';
import type { Kind } from '#shared/codecs/codec.ts';
import { isJsonText, isVideo, mainKindOf, tryDecodeValues, valuesAsJson } from '#shared/codecs/registry.ts';
import { channelOfTopic, HEARTBEAT_TOPIC, isWireTopic } from '#shared/model/topics.ts';
import type { RecordOf } from '#shared/data/records.ts';
import { decodeRecord, type RawRecord } from '../../recording/entry-codec.ts';
import { viewFrame } from '../queries/frames.ts';
import { describeRecord } from '../queries/wire-row.ts';
import { HASH_ONLY, type Exporter, type ExportRun } from './export-run.ts';
import { frameMessage, sessionMessages, type FoxgloveMessage, type Timestamp } from './foxglove-messages.ts';
import { foxgloveCodec, type FoxgloveName } from './foxglove-protobuf.ts';
import { FoxgloveVideos } from './foxglove-video.ts';
import { SceneUpdates } from './foxglove-scene.ts';
import { toJsonSchema, widen, type Shape } from './json-shape.ts';
import { withMcapFile } from './mcap-file.ts';

const [INFO, ERROR] = [2, 4];
const MEDIA: (Kind | undefined)[] = ['picture', 'video', 'audio', 'cloud'];
const SECOND_NS = 1_000_000_000n;

/** Foxglove offers for plotting only the fields that a schema names, and any frame may be the first to show one. */
async function shapesOf(run: ExportRun, context: RawRecord[]): Promise<Map<string, Shape>> {
  const { source, range } = run;
  const shapes = new Map<string, Shape>();
  const tracks = source.store.channels
    .filter(({ channel }) => !MEDIA.includes(mainKindOf(run.declaredAt(channel, range.toNs))))
    .map(({ track }) => track);
  const learn = (raw: RawRecord) => {
    const channel = channelOfTopic(raw.topic) ?? '';
    const view = viewFrame(source, channel, decodeRecord(raw));
    const value =
      view && !view.isDelta
        ? tryDecodeValues(source.fold.channelAt(channel, raw.timeNs), view.frame.payload)
        : undefined;
    if (isObject(value)) shapes.set(channel, widen(shapes.get(channel) ?? {}, value));
  };
  context.forEach(learn);
  for await (const raw of run.records(tracks, { number: 0, of: 2 })) learn(raw);
  return shapes;
}

class FoxgloveFile {
  readonly #run: ExportRun;
  readonly #writer: McapWriter;
  readonly #codecs = new Map<FoxgloveName, ReturnType<typeof foxgloveCodec>>();
  readonly #channelIds = new Map<string, number>();
  readonly #scenes = new SceneUpdates();
  readonly #shapes: Map<string, Shape>;
  readonly #videos = new FoxgloveVideos();
  #describedSession: unknown;

  constructor(run: ExportRun, writer: McapWriter, shapes: Map<string, Shape>) {
    [this.#run, this.#writer, this.#shapes] = [run, writer, shapes];
  }

  async add(raw: RawRecord): Promise<void> {
    const { source, range } = this.#run;
    const timeNs = Math.max(range.fromNs, raw.timeNs);
    const session = source.fold.sessions.at(timeNs);
    if (session && session !== this.#describedSession) {
      this.#describedSession = session;
      const channels = source.store.channels.flatMap(
        ({ channel }) => this.#run.declaredAt(channel, timeNs) ?? [],
      );
      for (const message of sessionMessages(session.facts.frameTree, channels, this.#stamp(timeNs)))
        await this.#write(timeNs, message);
    }

    const record = decodeRecord(raw);
    const channel = channelOfTopic(raw.topic);
    if (channel !== undefined && record.kind === 'frame') return this.#addFrame(timeNs, channel, record);
    const { title, summary, isFault } = describeRecord(source, raw.topic, record, Infinity);
    const fields = {
      timestamp: this.#stamp(timeNs),
      level: isFault ? ERROR : INFO,
      name: record.author,
      message: `${title} ${summary}`,
    };
    await this.#write(timeNs, { topic: '/awp/control', type: 'Log', fields });
  }

  async #addFrame(timeNs: number, channel: string, record: RecordOf<'frame'>): Promise<void> {
    const run = this.#run;
    const [view, unusable] = [viewFrame(run.source, channel, record), run.whyUnusable(channel, record)];
    if (!view || view.missingSha256 !== undefined || unusable) {
      run.omit(unusable ?? HASH_ONLY);
      return;
    }
    const { payload } = view.frame;
    const declared = run.declaredAt(channel, timeNs);
    const stamp = this.#stamp(Math.max(run.range.fromNs, view.captureNs));
    if (declared && isVideo(declared)) {
      const video = this.#videos.messageAt(run, declared, record.timeNs, stamp);
      return video && this.#write(timeNs, video);
    }
    const scene = declared && this.#scenes.next(declared, payload, stamp);
    if (scene) await this.#write(timeNs, scene);
    let message: FoxgloveMessage | undefined;
    try {
      message = declared && frameMessage(declared, payload, stamp);
    } catch {
      run.omit(`frames of “${channel}” that do not fit its layout`);
      return;
    }
    if (message) return this.#write(timeNs, message);

    const value = tryDecodeValues(declared, payload);
    const schema = () => ({
      name: `awp.${channel}`,
      encoding: 'jsonschema',
      data: Buffer.from(JSON.stringify(toJsonSchema(this.#shapes.get(channel) ?? widen({}, value)))),
    });
    const json = () => (isJsonText(declared) ? payload : Buffer.from(valuesAsJson(declared, payload) ?? ''));
    if (isObject(value)) await this.#writeBytes(timeNs, `/${channel}`, 'json', schema, json());
    else if (value === undefined && this.#shapes.has(channel))
      run.omit(`frames of “${channel}” that are not JSON`);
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
export const writeFoxglove: Exporter = (run, path) =>
  withMcapFile(path, { profile: '', isCompressed: false }, async (writer) => {
    const context = run.context().filter(({ encoding }) => encoding !== 'json');
    const file = new FoxgloveFile(run, writer, await shapesOf(run, context));
    for (const raw of context) await file.add(raw);
    const tracks = run.source.store.tracks.filter(
      ({ topic }) => topic !== HEARTBEAT_TOPIC && isWireTopic(topic),
    );
    for await (const raw of run.records(tracks, { number: 1, of: 2 })) await file.add(raw);
  });
