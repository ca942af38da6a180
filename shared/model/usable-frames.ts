import { KEYFRAME } from '../awp/frames.ts';
import type { Channel } from '../awp/schemas/manifest.ts';
import { isKeyframe, isVideo } from '../codecs/registry.ts';
import type { RecordOf } from '../data/records.ts';
import type { Table } from '../tables/table.ts';
import { Keyed, type Tables } from '../tables/tables.ts';

/** A `keyframe` can be decoded by itself. A `delivered` one also reached the other side. */
export type FrameQuality = 'keyframe' | 'delivered';

/** Where a channel declares no keyframes, the flag is not to be relied on. Commands have no deltas, and a video's can be decoded. */
export function isDelta(
  channel: Channel | undefined,
  { frame: { flags, payload }, author }: Pick<RecordOf<'frame'>, 'frame' | 'author'>,
): boolean {
  const isFlaggedDelta = !(flags & KEYFRAME) && channel?.keyframe_interval !== undefined;
  return author === 'world' && !isVideo(channel) && !isKeyframe(channel, { payload, isFlaggedDelta });
}

interface Runs {
  /** A row where a run of unusable frames begins, with the last frame before it, and one where it ends. */
  changes: Table<'timeNs' | 'heldNs'>;
  lastUsableNs: number;
  isUsable: boolean;
}

const openRuns = (tables: Tables, quality: FrameQuality): Runs => ({
  changes: tables.table(quality, 'timeNs', 'heldNs'),
  lastUsableNs: -1,
  isUsable: true,
});

function extend(runs: Runs, timeNs: number, isUsable: boolean): void {
  if (isUsable !== runs.isUsable)
    runs.changes.append({ timeNs, heldNs: isUsable ? Infinity : runs.lastUsableNs });
  runs.isUsable = isUsable;
  if (isUsable) runs.lastUsableNs = timeNs;
}

/** Finds the frame that stands in for deltas and for lost or overtaken frames, however many come in a row. Other frames cost nothing. */
export class UsableFrames {
  private readonly channels: Keyed<Record<FrameQuality, Runs>>;

  constructor(tables: Tables) {
    this.channels = new Keyed(tables, (all, channel) => {
      const own = all.group(channel);
      return { keyframe: openRuns(own, 'keyframe'), delivered: openRuns(own, 'delivered') };
    });
  }

  add(channel: string, { timeNs, undelivered }: RecordOf<'frame'>, standsAlone: boolean): void {
    const runs = this.channels.open(channel);
    extend(runs.keyframe, timeNs, standsAlone);
    extend(runs.delivered, timeNs, standsAlone && !undelivered);
  }

  /** The time to look at in place of `atNs`, for a channel's newest frame of that quality. It is −1 if there is none. */
  latestNs(channel: string, quality: FrameQuality, atNs: number): number {
    const change = this.channels.get(channel)?.[quality].changes.latest('timeNs', atNs);
    return Math.min(atNs, change?.heldNs ?? Infinity);
  }

  /** The times of the frames that stand in for newer ones at `timeNs`. */
  evidenceAt(timeNs: number): number[] {
    return this.channels.keys
      .flatMap((channel) => [
        this.latestNs(channel, 'keyframe', timeNs),
        this.latestNs(channel, 'delivered', timeNs),
      ])
      .filter((heldNs) => heldNs >= 0 && heldNs < timeNs);
  }
}
