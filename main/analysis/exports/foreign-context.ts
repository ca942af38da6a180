import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { hasKind, isVideo, tryDecode } from '#shared/codecs/registry.ts';
import type { TransformIndex } from '#shared/model/transform-index.ts';
import { DiskFile } from '../../recording/disk-file.ts';
import type { RawRecord } from '../../recording/entry-codec.ts';
import { LazyIndex } from '../../recording/lazy-index.ts';
import type { Track } from '../../recording/track.ts';
import { TransformReader, type Capture } from '../../recording/transform-reader.ts';
import { recordsToDecode } from '../../recording/video-track.ts';
import { startTimeSlice } from '../../system/time-slice.ts';
import type { ExportRun } from './export-run.ts';

interface Topic {
  channel: Channel;
  track: Track;
}

/** Finding the last word on every frame means reading all that came before, which a server is spared. */
async function indexUpTo(run: ExportRun, channel: Channel, atNs: number): Promise<TransformIndex> {
  const lazy = new LazyIndex(run.source, channel);
  const isLocal = run.source.files.every((file) => file instanceof DiskFile || file.isCopied);
  let found = lazy.upTo(atNs, () => false);
  while (isLocal && !found.isComplete) {
    found = lazy.upTo(atNs, startTimeSlice());
    await run.reach(atNs);
  }
  if (!found.isComplete)
    run.omit(
      'what topics of transforms or markers sent only between the file’s start and shortly before the range',
    );
  return found.index;
}

function payloadAt({ track }: Topic, index: number) {
  const record = track.at(index);
  return record?.kind === 'frame' ? { ...record.frame, timeNs: record.timeNs } : undefined;
}

/** A cloud is placed by the transforms of its capture. That of the first one in the range may lie before it too. */
function capturesAround(run: ExportRun, topics: Topic[], atNs: number): Capture[] {
  return topics
    .filter(({ channel }) => hasKind(channel, 'cloud'))
    .flatMap((topic) => {
      const count = topic.track.countUpTo(atNs);
      return (count < topic.track.countUpTo(run.range.toNs) ? [count - 1, count] : [count - 1]).flatMap(
        (index) => {
          const message = payloadAt(topic, index);
          return message
            ? [{ ...message, stampNs: tryDecode(topic.channel, 'cloud', message.payload)?.stampNs }]
            : [];
        },
      );
    });
}

/** The times of the earlier messages that a topic of transforms or figures still rests on. */
async function heldTimes(run: ExportRun, topic: Topic, captures: Capture[], atNs: number): Promise<number[]> {
  const { channel, track } = topic;
  const isFigures = hasKind(channel, 'figures');
  if (!isFigures && !hasKind(channel, 'transforms')) return [];
  const latest = payloadAt(topic, track.countUpTo(atNs) - 1);
  if (!latest || (isFigures && tryDecode(channel, 'figures', latest.payload)?.clears)) return [];
  const index = await indexUpTo(run, channel, atNs);
  const reader = new TransformReader(run.source.store, index, () => undefined);
  return index.frames.flatMap((frame) => [
    index.latestNs(frame, atNs) ?? -1,
    ...(isFigures ? [] : captures)
      .flatMap((capture) => reader.around(frame, capture, atNs) ?? [])
      .map((sample) => sample?.timeNs ?? -1),
  ]);
}

/** The earlier messages of another program's file that give the state at the start of the range. */
export async function foreignContext(run: ExportRun): Promise<RawRecord[]> {
  const [{ source }, atNs] = [run, run.range.fromNs - 1];
  const topics = source.store.channels.flatMap(({ channel: id, track }) => {
    const channel = run.declaredAt(id, run.range.fromNs);
    return channel ? [{ channel, track }] : [];
  });
  const captures = atNs < 0 ? [] : capturesAround(run, topics, atNs);
  const records = new Map<string, RawRecord>();
  for (const topic of topics) {
    const times = new Set([atNs, ...(await heldTimes(run, topic, captures, atNs))]);
    const needed = isVideo(topic.channel)
      ? recordsToDecode(source, topic.channel, atNs)
      : [...times].flatMap((timeNs) => source.store.latestRaw(topic.track.topic, timeNs) ?? []);
    for (const record of needed) records.set(`${record.index} ${record.topic}`, record);
  }
  return [...records.values()].sort((a, b) => a.timeNs - b.timeNs);
}
