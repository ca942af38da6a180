// Chooses the few frames that go with an excerpt.
import { hasFailed } from '#shared/model/outcome.ts';
import type { RecordOf } from '#shared/data/records.ts';
import type { ExportRun } from '../../analysis/exports/export-run.ts';
import { basisFrames } from '../../analysis/queries/basis.ts';
import { usableFrame } from '../../recording/frame-search.ts';
import type { Track } from '../../recording/track.ts';

export const JSON_SAMPLE = { spread: 40, actions: 20 };
export const PICTURE_SAMPLE = { spread: 2, actions: 4 };

/** Frames at even steps to the end of the range, and the bases of the last actions, failed ones first. */
export function sampleFrames(
  { source, range: { fromNs, toNs } }: ExportRun,
  { channel, track }: { channel: string; track: Track },
  { spread, actions }: typeof JSON_SAMPLE,
): RecordOf<'frame'>[] {
  const [first, end] = [track.countUpTo(fromNs - 1), track.countUpTo(toNs)];
  const evenly = Array.from({ length: end > first ? spread : 0 }, (_, step) =>
    track.at(first + Math.ceil(((step + 1) * (end - first)) / spread) - 1),
  );
  const bases = [...source.fold.actions.viewsDuring(fromNs, toNs, toNs)]
    .sort((a, b) => Number(hasFailed(a)) - Number(hasFailed(b)))
    .slice(-actions)
    .map((action) => basisFrames(source, action).find((basis) => basis.channel === channel)?.record);
  const byTime = new Map<number, RecordOf<'frame'>>();
  for (const chosen of [...evenly, ...bases]) {
    // A reviewer can read no delta, and must not take a lost frame for one that was seen.
    const record = chosen && usableFrame(source, channel, 'delivered', chosen.timeNs);
    if (record && record.timeNs >= fromNs) byTime.set(record.timeNs, record);
  }
  return [...byTime.values()].sort((a, b) => a.timeNs - b.timeNs);
}
