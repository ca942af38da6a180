import type { Channel } from '../awp/schemas/manifest.ts';
import { hasKind, tryDecode } from '../codecs/registry.ts';
import { TF_CHANNEL, UNDECLARED_TF } from '../codecs/transforms.ts';
import type { RecordOf } from '../data/records.ts';
import type { SessionFold } from './session-fold.ts';
import type { Table } from '../tables/table.ts';
import { Keyed, type Tables } from '../tables/tables.ts';
import * as Stored from './stored.ts';

export const MAX_FRAMES = 4096;

/** Stands among the ids of figures for a message that deletes them all. */
export const CLEARING = '\0';

function keysIn(channel: Channel, payload: Uint8Array): string[] {
  if (!hasKind(channel, 'figures'))
    return tryDecode(channel, 'transforms', payload)?.transforms.map(({ frame }) => frame) ?? [];
  const { clears = false, figures = [] } = tryDecode(channel, 'figures', payload) ?? {};
  return [...(clears ? [CLEARING] : []), ...figures.map(({ id }) => id)];
}

/**
 * Which of a session's messages hold each frame's transform, or each figure. A row is a run of consecutive messages that all have
 * the frame, so a world that sends every frame in every message costs one row a frame.
 */
export class TransformIndex {
  readonly channel: Channel;
  private readonly runs: Keyed<Table<'fromNs' | 'lastNs'>>;
  private readonly last: { timeNs: number };

  constructor(tables: Tables, channel: Channel) {
    this.channel = channel;
    this.runs = new Keyed(tables.group('runs'), (all, frame) => all.table(frame, 'fromNs', 'lastNs'));
    this.last = tables.numbers('last', { timeNs: -1 });
  }

  /** In the order in which they first came. */
  get frames(): string[] {
    return this.runs.keys;
  }

  /** Takes every message of the channel, since one that cannot be read also ends the runs. */
  add(timeNs: number, payload: Uint8Array | undefined): void {
    for (const frame of payload ? keysIn(this.channel, payload) : []) {
      const runs =
        this.runs.size < MAX_FRAMES || frame === CLEARING ? this.runs.open(frame) : this.runs.get(frame);
      if (!runs) continue;
      const last = runs.length - 1;
      if (last >= 0 && runs.get(last, 'lastNs') >= this.last.timeNs) runs.set(last, 'lastNs', timeNs);
      else runs.append({ fromNs: timeNs, lastNs: timeNs });
    }
    this.last.timeNs = timeNs;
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

/** Each session's index, which is kept in its tables. */
export class TransformIndexes {
  private readonly opened = new WeakMap<SessionFold, TransformIndex>();
  private readonly declaredAt: (id: string, timeNs: number) => Channel | undefined;

  constructor(channelAt: (id: string, timeNs: number) => Channel | undefined) {
    this.declaredAt = (id, timeNs) =>
      channelAt(id, timeNs) ?? (id === TF_CHANNEL ? UNDECLARED_TF : undefined);
  }

  add(
    session: SessionFold,
    id: string,
    declared: Channel | undefined,
    { timeNs, sha256, frame }: RecordOf<'frame'>,
  ): void {
    if (declared ? !hasKind(declared, 'transforms') : id !== TF_CHANNEL) return;
    const index = this.of(session) ?? this.open(session, { id, timeNs });
    if (index.channel.id === id) index.add(timeNs, sha256 === undefined ? frame.payload : undefined);
  }

  of(session: SessionFold | undefined): TransformIndex | undefined {
    if (!session?.tables.has('transforms')) return undefined;
    return this.opened.get(session) ?? this.open(session);
  }

  private open(session: SessionFold, first?: { id: string; timeNs: number }): TransformIndex {
    const tables = session.tables.group('transforms');
    const { id, timeNs } = tables.json('first', Stored.FirstTransforms, first);
    const index = new TransformIndex(tables, this.declaredAt(id, timeNs) ?? { ...UNDECLARED_TF, id });
    this.opened.set(session, index);
    return index;
  }
}
