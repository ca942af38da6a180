import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { hasKind, isVideo, tryDecode } from '#shared/codecs/registry.ts';
import { DiskFile } from '../../recording/disk-file.ts';
import { decodeRecord, type RawRecord } from '../../recording/entry-codec.ts';
import { LazyIndex } from '../../recording/lazy-index.ts';
import { recordsToDecode } from '../../recording/video-track.ts';
import { startTimeSlice } from '../../system/time-slice.ts';
import type { ExportRun } from './export-run.ts';

/** Finding the last word on every frame means reading all that came before, which a server is spared. */
async function holders(run: ExportRun, channel: Channel, atNs: number): Promise<number[]> {
  const lazy = new LazyIndex(run.source, channel);
  const isLocal = run.source.files.every((file) => file instanceof DiskFile || file.isCopied);
  let found = lazy.upTo(atNs, () => false);
  while (isLocal && !found.isComplete) {
    found = lazy.upTo(atNs, startTimeSlice());
    await run.reach(atNs);
  }
  const { index, isComplete } = found;
  if (!isComplete) run.omit('topics’ earlier transforms and markers, but for their first and their latest');
  return [...new Set(index.frames.map((frame) => index.latestNs(frame, atNs) ?? -1))];
}

function standsAlone(channel: Channel, raw: RawRecord): boolean {
  if (hasKind(channel, 'transforms')) return false;
  const record = decodeRecord(raw);
  return (
    !hasKind(channel, 'figures') ||
    (record.kind === 'frame' && tryDecode(channel, 'figures', record.frame.payload)?.clears === true)
  );
}

/** The earlier messages of another program's file that give the state at the start of the range. */
export async function foreignContext(run: ExportRun): Promise<RawRecord[]> {
  const [{ source }, atNs] = [run, run.range.fromNs - 1];
  const records = new Map<string, RawRecord>();
  for (const { channel: id, track } of source.store.channels) {
    const [channel, latest] = [run.declaredAt(id, atNs), source.store.latestRaw(track.topic, atNs)];
    if (!channel || !latest) continue;
    const earlier = standsAlone(channel, latest) ? [] : await holders(run, channel, atNs);
    const needed = isVideo(channel)
      ? recordsToDecode(source, channel, atNs)
      : [latest, ...earlier.flatMap((timeNs) => source.store.latestRaw(track.topic, timeNs) ?? [])];
    for (const record of needed) records.set(`${record.index} ${id}`, record);
  }
  return [...records.values()].sort((a, b) => a.timeNs - b.timeNs);
}
