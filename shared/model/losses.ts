import { formatBytes, formatCount } from '../base/format.ts';
import type { LogFault, RecordOf } from '../data/records.ts';
import type { TimeRange } from '../data/time-range.ts';
import type { History } from '../tables/history.ts';
import type { Table } from '../tables/table.ts';
import { Keyed, type Tables } from '../tables/tables.ts';
import * as Stored from './stored.ts';

const MAX_LISTED = 20;

/** A stretch in which records of a file may be missing. */
export interface Gap extends TimeRange {
  /** Why, as a sentence. */
  detail: string;
  /** Whether the file only ends early, so that all before the gap is whole. */
  isCut: boolean;
}

export interface Loss {
  kind: LogFault | 'dropped';
  detail: string;
}

export const ALL_TIME: TimeRange = { fromNs: 0, toNs: Infinity };

export const overlaps = (a: TimeRange, b: TimeRange) => a.fromNs <= b.toNs && a.toNs >= b.fromNs;

/** Anything worse than a cut end. */
export const isDamage = ({ kind }: Loss) => kind !== 'cut';

export const describeDrop = ({ frames, bytes }: { frames: number; bytes: number }) =>
  `The recorder dropped ${formatCount(frames, 'frame')} (${formatBytes(bytes)}) that came faster than the disk took them.`;

const LINE_FAULTS = {
  unreadable: 'A line of the log could not be read',
  chain: 'The hash chain of the log is broken',
  payload: 'A payload does not match its hash',
};
type LineFault = keyof typeof LINE_FAULTS;

/** These have keys of their own in a log's status. */
export const isLineFault = (kind: string): kind is LineFault => Object.hasOwn(LINE_FAULTS, kind);

/** Everything that a source lacks or holds damaged. Whatever presents the source asks here. */
export class Losses {
  /** Gaps are only added, and cuts are replaced. */
  readonly stretches: Record<'gaps' | 'cuts', Gap[]>;
  private readonly reported: History<Loss>;
  private readonly lines: Keyed<Table<'timeNs' | 'line'>>;
  /** Running totals. */
  private readonly drops: Table<'timeNs' | 'frames' | 'bytes'>;

  constructor(tables: Tables) {
    this.stretches = tables.json('stretches', Stored.AllGaps, { gaps: [], cuts: [] });
    this.reported = tables.jsonHistory('reported', Stored.Loss);
    this.lines = new Keyed(tables.group('lines'), (all, fault) => all.table(fault, 'timeNs', 'line'));
    this.drops = tables.table('drops', 'timeNs', 'frames', 'bytes');
  }

  apply(record: RecordOf<'studio'>): void {
    const { timeNs, line = 0 } = record;
    if (record.event === 'loss') {
      const { frames = 0, bytes = 0 } = this.drops.latest('timeNs', timeNs) ?? {};
      this.drops.append({ timeNs, frames: frames + record.frames, bytes: bytes + record.bytes });
    } else if (record.event === 'unrecorded') {
      this.reported.append(timeNs, { kind: 'dropped', detail: record.detail });
    } else if (record.event === 'log_fault') {
      const { fault, detail } = record;
      if (!isLineFault(fault)) {
        this.reported.append(timeNs, { kind: fault, detail });
        return;
      }
      this.lines.open(fault).append({ timeNs, line });
    }
  }

  addGap(gap: Gap): void {
    this.stretches.gaps.push(gap);
  }

  /** Brings every gap within what was read. A log may grow past a cut, so `cuts` replace the earlier ones. */
  reachEnd({ fromNs, toNs }: TimeRange, cuts: string[]): void {
    this.stretches.gaps = this.stretches.gaps.map((gap) => ({
      ...gap,
      fromNs: Math.min(gap.fromNs, toNs),
      toNs: Math.max(gap.toNs, fromNs),
    }));
    this.stretches.cuts = cuts.map((detail) => ({ fromNs: toNs, toNs, detail, isCut: true }));
  }

  gapsIn(range: TimeRange): Gap[] {
    return [...this.stretches.gaps, ...this.stretches.cuts].filter((gap) => overlaps(gap, range));
  }

  /** The worst come first. */
  within(range: TimeRange): Loss[] {
    const { fromNs, toNs } = range;
    const lines = this.lines.keys.filter(isLineFault).flatMap((kind): Loss[] => {
      const table = this.lines.open(kind);
      const [start, end] = [table.countUpTo('timeNs', fromNs - 1), table.countUpTo('timeNs', toNs)];
      const others = end - start > 1 ? `, and ${end - start - 1} more times` : '';
      return end > start
        ? [{ kind, detail: `${LINE_FAULTS[kind]}: at line ${table.get(start, 'line')}${others}.` }]
        : [];
    });
    const all = [
      ...this.droppedIn(range),
      ...lines,
      ...this.reported.between(fromNs - 1, toNs),
      ...this.gapsIn(range).map(({ isCut, detail }): Loss => ({ kind: isCut ? 'cut' : 'damaged', detail })),
    ].sort((a, b) => Number(isDamage(b)) - Number(isDamage(a)));
    const unlisted = all[MAX_LISTED];
    if (!unlisted) return all;
    const detail = `Records are missing in ${formatCount(all.length - MAX_LISTED, 'more place')}.`;
    return [...all.slice(0, MAX_LISTED), { kind: unlisted.kind, detail }];
  }

  private droppedIn({ fromNs, toNs }: TimeRange): Loss[] {
    const [before, after] = [this.drops.latest('timeNs', fromNs - 1), this.drops.latest('timeNs', toNs)];
    const frames = (after?.frames ?? 0) - (before?.frames ?? 0);
    const bytes = (after?.bytes ?? 0) - (before?.bytes ?? 0);
    return frames > 0 ? [{ kind: 'dropped', detail: describeDrop({ frames, bytes }) }] : [];
  }
}
