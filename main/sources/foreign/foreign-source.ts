// Makes a source of another program's MCAP files. It has a manifest of its topics, and no session.
import { hash } from 'node:crypto';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { formatBytes } from '#shared/base/format.ts';
import { inFigures, LIMITS } from '#shared/base/limits.ts';
import { declined } from '#shared/base/problem.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { DiskFile } from '../../recording/disk-file.ts';
import { CLIP_METADATA, ROBOTS_METADATA, type ForeignTopic } from '../../recording/foreign-contents.ts';
import { fromMetadata, type RecordingHeader } from '../../recording/recording-header.ts';
import { Source } from '../../recording/source.ts';
import { declareChannels } from './declare-channels.ts';
import type { FileIndex } from './file-index.ts';
import { headerOf, recordAt, type McapFile } from './records.ts';
import { topicsOf } from './topics.ts';

export type IndexedFile = McapFile & { index: FileIndex };

/** A clip keeps the time and the markers of its original. */
function sourceHeader(files: [IndexedFile, ...IndexedFile[]]): RecordingHeader {
  const [first] = files;
  const starts = files.flatMap(({ index }) =>
    index.chunks.filter(({ shares }) => shares.length > 0).map(({ startTime }) => startTime),
  );
  const epochNs = starts.reduce((least, time) => (time < least ? time : least), starts[0] ?? 0n);
  const clipAt = files.length === 1 ? first.index.metadata.get(CLIP_METADATA)?.at : undefined;
  const record = clipAt === undefined ? undefined : recordAt(first, clipAt);
  const clip = record?.type === 'Metadata' ? fromMetadata(record.metadata) : undefined;
  if (clip && (starts.length === 0 || clip.epochNs <= epochNs)) return clip;
  const names = [...first.index.channels.values()].map(({ topic }) => topic);
  return {
    id: hash('sha256', JSON.stringify([String(epochNs), first.size, names])).slice(0, 32),
    epochNs,
    fromNs: 0,
  };
}

function robotsIn(file: IndexedFile): Record<string, unknown> | undefined {
  const at = file.index.metadata.get(ROBOTS_METADATA)?.at;
  const record = at === undefined ? undefined : recordAt(file, at, LIMITS.compressedChunkBytes);
  if (record?.type !== 'Metadata') return undefined;
  return Object.fromEntries(
    Array.from(record.metadata, ([event, text]) => [event, tryDecodeJson(Buffer.from(text))]),
  );
}

/** Files with the same topics count as one world, and so share a layout. */
const manifestOf = (title: string, library: string, topics: ForeignTopic[]): WorldManifest => ({
  protocol_version: '',
  world: {
    name: title,
    version: library,
    vendor: hash('sha256', topics.map(({ name }) => name).join('\n')).slice(0, 16),
  },
  time_models: [],
  embodiments: [],
  observation_channels: [],
  action_schemas: [],
  safety_policy: { envelopes: [] },
});

/** `missing` has a sentence for each file that should be among them and is not. */
export function foreignSource(
  files: [IndexedFile, ...IndexedFile[]],
  missing: string[],
  scratchFolder: string,
): Source {
  const header = sourceHeader(files);
  const topics = topicsOf(
    files.map(({ index }) => index),
    header.epochNs,
  );
  if (topics.length > LIMITS.channels)
    throw declined(`This file has more than ${inFigures(LIMITS.channels)} topics`, {
      advice: 'Take some out with `mcap filter`.',
    });
  const { profile = '', library = '' } = headerOf(files[0]) ?? {};
  const source = new Source(header, undefined, {
    files: files.map(({ file }) => file),
    scratchFolder,
    foreign: { profile, topics, robots: robotsIn(files[0]) },
    isChecked: false,
  });
  for (const { bytes } of files) source.store.segments.add(bytes, header.fromNs);
  source.reachLastMessage();

  const { fold, fromNs, endNs } = source;
  const named = (name: string, sentence: string) => (files.length > 1 ? `${name}: ${sentence}` : sentence);
  const damage = files.flatMap(({ name, index }) => index.damage.map((sentence) => named(name, sentence)));
  for (const detail of [...missing, ...damage]) fold.markGap({ fromNs, toNs: endNs, detail, isCut: false });
  const cuts = files.flatMap(({ name, size, index: { cutAt } }) => {
    const lost =
      cutAt === undefined || cutAt === size
        ? ''
        : ` Its last ${formatBytes(size - cutAt)} could not be read.`;
    return cutAt === undefined
      ? []
      : [named(name, `It was not finished, so later messages may be missing.${lost}`)];
  });
  fold.reachEnd(endNs, cuts);

  const channels = declareChannels(source, topics, files[0].file instanceof DiskFile);
  const manifest = manifestOf(profile === 'ros2' ? 'ROS 2 bag' : 'MCAP file', library, topics);
  fold.manifests.append(0, { timeNs: 0, manifest: { ...manifest, observation_channels: channels } });
  return source;
}
