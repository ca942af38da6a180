import type { Channel } from '../awp/schemas/manifest.ts';
import { hasKind, tryDecode } from '../codecs/registry.ts';
import { TF_CHANNEL, UNDECLARED_TF } from '../codecs/transforms.ts';
import type { RecordOf } from '../data/records.ts';
import type { SessionFold } from './session-fold.ts';
import { Table } from './table.ts';

export const MAX_FRAMES = 4096;

/**
 * Which of a session's messages hold each frame's transform. A row is a run of consecutive messages that all have
 * the frame, so a world that sends every frame in every message costs one row a frame.
 */
export class TransformIndex {
  readonly channel: Channel;
  private readonly runs = new Map<string, Table<'fromNs' | 'lastNs'>>();
  private lastNs = -1;

  constructor(channel: Channel) {
    this.channel = channel;
  }

  /** In the order in which they first came. */
  get frames(): string[] {
    return [...this.runs.keys()];
  }

  /** Takes every message of the channel, since one that cannot be read also ends the runs. */
  add(timeNs: number, payload: Uint8Array | undefined): void {
    const decoded = payload && tryDecode(this.channel, 'transforms', payload);
    for (const { frame } of decoded?.transforms ?? []) {
      let runs = this.runs.get(frame);
      if (!runs && this.runs.size >= MAX_FRAMES) continue;
      if (!runs) this.runs.set(frame, (runs = new Table('fromNs', 'lastNs')));
      const last = runs.length - 1;
      if (last >= 0 && runs.get(last, 'lastNs') >= this.lastNs) runs.set(last, 'lastNs', timeNs);
      else runs.append({ fromNs: timeNs, lastNs: timeNs });
    }
    this.lastNs = timeNs;
  }

  /** The frame's newest transform at `atNs` is in the newest message at the time returned. */
  latestNs(frame: string, atNs: number): number | undefined {
    const run = this.runs.get(frame)?.latest('fromNs', atNs);
    return run && Math.min(run.lastNs, atNs);
  }

  /** The frame's first transform after `afterNs` is in the first message from the time returned. */
  nextNs(frame: string, afterNs: number): number | undefined {
    const runs = this.runs.get(frame);
    const run = runs?.row(runs.countUpTo('lastNs', afterNs));
    return run && Math.max(run.fromNs, afterNs + 1);
  }
}

export class TransformIndexes {
  private readonly bySession = new Map<SessionFold | undefined, TransformIndex>();

  add(
    session: SessionFold | undefined,
    id: string,
    declared: Channel | undefined,
    record: RecordOf<'frame'>,
  ): void {
    const channel = declared ?? (id === TF_CHANNEL ? UNDECLARED_TF : undefined);
    if (!session || !channel || !hasKind(channel, 'transforms')) return;
    let index = this.of(session);
    if (!index) this.bySession.set(session, (index = new TransformIndex(channel)));
    if (index.channel.id === id)
      index.add(record.timeNs, record.sha256 === undefined ? record.frame.payload : undefined);
  }

  of(session: SessionFold | undefined): TransformIndex | undefined {
    return this.bySession.get(session);
  }
}
