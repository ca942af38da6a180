// Finds the frames that stand for a channel at a time, and those that an action rests on.
import type { RecordOf } from '#shared/data/records.ts';
import type { Fold } from '#shared/model/fold.ts';
import { countAtMost } from '#shared/tables/table.ts';
import { channelTopic } from '#shared/model/topics.ts';
import type { FrameQuality } from '#shared/model/usable-frames.ts';
import { decodeRecord, type RawRecord } from './entry-codec.ts';
import type { Store } from './store.ts';
import type { Track } from './track.ts';

export interface FoldedStore {
  store: Store;
  fold: Fold;
}

type FrameRecord = RecordOf<'frame'>;

/** A channel's newest frame of a quality, within the session that its newest frame of any is from. */
export function usableFrame(
  { store, fold }: FoldedStore,
  channel: string,
  quality: FrameQuality,
  atNs: number,
): FrameRecord | undefined {
  const heldNs = fold.usableFrames.latestNs(channel, quality, atNs);
  if (heldNs < atNs && heldNs < (fold.sessions.at(atNs)?.facts.openedNs ?? 0)) return undefined;
  const raw = store.latestRaw(channelTopic(channel), heldNs);
  const record = raw && decodeRecord(raw);
  return record?.kind === 'frame' ? record : undefined;
}

/** The world's newest frame since `openedNs` that reached the agent and can be decoded by itself. */
export function seenFrame(source: FoldedStore, channel: string, openedNs: number, atNs: number) {
  const record = usableFrame(source, channel, 'delivered', atNs);
  return record?.author === 'world' && record.timeNs > openedNs ? record : undefined;
}

function asObservation(raw: RawRecord | undefined): FrameRecord | undefined {
  const record = raw && decodeRecord(raw);
  return record?.kind === 'frame' && record.author === 'world' ? record : undefined;
}

/** The last frame in `[first, end)` with at most that stamp. A basis is recent, so the search widens from the end. */
function lastStampedBy(track: Track, first: number, end: number, stampNs: number): FrameRecord | undefined {
  const frameAt = (index: number) => asObservation([...track.readRaw(index, index + 1)][0]);
  const stampAt = (index: number) => frameAt(index)?.frame.ts_mono_ns ?? 0;
  let reach = 1;
  while (end - reach > first && stampAt(end - reach) > stampNs) reach *= 2;
  const start = Math.max(first, end - reach);
  const count = countAtMost(end - start, (index) => stampAt(start + index), stampNs);
  return count > 0 ? frameAt(start + count - 1) : undefined;
}

/** The frame of a channel that an action rests on: the one that it cites, or else the newest that its agent had. */
export function basisFrame(
  source: FoldedStore,
  { channel, track }: { channel: string; track: Track },
  { openedNs, submittedNs, citedNs }: { openedNs: number; submittedNs: number; citedNs: number | undefined },
): FrameRecord | undefined {
  const { store } = source;
  const isCited = (record: FrameRecord | undefined) =>
    record && record.frame.ts_mono_ns === citedNs && !record.undelivered && record.timeNs > openedNs;
  if (citedNs !== undefined) {
    const held = lastStampedBy(track, track.countUpTo(openedNs), track.countUpTo(submittedNs), citedNs);
    if (isCited(held)) return held;
    // Its own segment may have been dropped.
    const copies = held
      ? []
      : store.segments.allCarried(({ topic, timeNs }) => topic === track.topic && timeNs <= submittedNs);
    const copy = copies.map(asObservation).findLast(isCited);
    if (copy) return copy;
  }
  const newest =
    seenFrame(source, channel, openedNs, submittedNs) ??
    asObservation(store.latestRaw(track.topic, submittedNs));
  return newest && newest.timeNs > openedNs ? newest : undefined;
}
