import { ClockOffset, clockSample } from '../awp/clock-offset.ts';
import type { TimeModel } from '../awp/schemas/common.ts';
import type { PingResult } from '../awp/schemas/session.ts';
import type { Table } from '../tables/table.ts';
import type { Tables } from '../tables/tables.ts';

/** A log's records that share a stamp are set a microsecond apart, which never adds up to this. */
const LOG_SPREAD_NS = 1e6;

/** Relates one session's clock to the time of its source. */
export class SessionClock {
  private readonly isLockstep: boolean;
  private readonly openedNs: number;
  private readonly estimate = new ClockOffset();
  /** Session clock = source time + offset. In lockstep there is one row for each value of the clock. */
  private readonly offsets: Table<'timeNs' | 'offsetNs'>;
  /** A stamp is −1 until there is one. */
  private readonly marks: Record<'plottedNs' | 'firstStampNs' | 'lastStampNs', number>;

  /** Plot time never goes back, so it is shifted if it would begin before `plottedNs`, where the last session's ended. */
  constructor(tables: Tables, mode: TimeModel, openedNs: number, plottedNs = 0) {
    this.isLockstep = mode === 'lockstep';
    this.openedNs = openedNs;
    this.offsets = tables.table('offsets', 'timeNs', 'offsetNs');
    this.marks = tables.numbers('clock', { plottedNs, firstStampNs: -1, lastStampNs: -1 });
  }

  /**
   * Notes a session-clock value that arrived at `timeNs`, and says whether none was later. In streaming the
   * first stands in for a ping.
   */
  stamp(timeNs: number, stampNs: number): boolean {
    const { marks } = this;
    const isNews = this.isLockstep ? stampNs > marks.lastStampNs : this.offsets.length === 0;
    if (isNews) this.offsets.append({ timeNs, offsetNs: stampNs - timeNs });
    if (marks.firstStampNs < 0) marks.firstStampNs = stampNs;
    marks.lastStampNs = Math.max(marks.lastStampNs, stampNs);
    return stampNs === marks.lastStampNs;
  }

  /** A log's time is the session clock, except in a record that was set apart from another, as the first stamped one is. */
  refineFromLog(timeNs: number, stampNs: number): void {
    if (this.isLockstep) return;
    const gainNs = stampNs - timeNs - this.offsets.get(this.offsets.length - 1, 'offsetNs');
    if (gainNs > 0 && gainNs < LOG_SPREAD_NS) this.offsets.append({ timeNs, offsetNs: stampNs - timeNs });
  }

  /** Notes one of the agent's pings and returns what it measured. Only its round trip means anything in lockstep. */
  pong(sentNs: number, arrivedNs: number, pong: PingResult): { rttNs: number; offsetNs?: number } {
    const sample = clockSample({ ...pong, origin_ns: sentNs }, arrivedNs);
    if (this.isLockstep) return { rttNs: sample.rttNs };

    this.estimate.add(sample);
    const best = this.estimate.best ?? sample;
    // Following changes within the estimate's own error would only put kinks in plots.
    const current = this.offsets.get(this.offsets.length - 1, 'offsetNs');
    if (!(Math.abs(best.offsetNs - current) <= best.rttNs / 2)) {
      this.offsets.append({ timeNs: arrivedNs, offsetNs: best.offsetNs });
    }
    return { rttNs: sample.rttNs, offsetNs: best.offsetNs };
  }

  /** When something that arrived at `timeNs` with this stamp happened, as a time of the source. */
  captureNs(timeNs: number, stampNs: number): number {
    if (this.isLockstep) return timeNs;
    const offsetNs = this.offsets.get(this.offsets.countUpTo('timeNs', timeNs) - 1, 'offsetNs');
    return Number.isNaN(offsetNs) ? timeNs : Math.min(timeNs, stampNs - offsetNs);
  }

  /** Session clock = source time + this, by the newest estimate. Lockstep has no such relation. */
  get offsetNs(): number | undefined {
    return this.isLockstep ? undefined : this.offsets.latest('timeNs', Infinity)?.offsetNs;
  }

  /** The session clock at a time of the source, once anything has told of it. */
  readingAt(timeNs: number): number | undefined {
    const known = this.offsets.latest('timeNs', timeNs);
    return known && (this.isLockstep ? known.timeNs : timeNs) + known.offsetNs;
  }

  /** The time of the record that the clock's relation at `timeNs` rests on. */
  evidenceAt(timeNs: number): number | undefined {
    return this.offsets.latest('timeNs', timeNs)?.timeNs;
  }

  /** About a stamp's place on the plot axis, by the clock's first relation, so that stamps keep their exact distances. */
  steadyNs(stampNs: number): number {
    if (this.isLockstep) return this.plotNs(0, stampNs);
    const shiftNs = Math.max(0, this.marks.plottedNs - this.openedNs);
    return stampNs - Math.round(this.offsets.get(0, 'offsetNs') - shiftNs);
  }

  /** As `plotNs`, but a lockstep session that has had no stamp yet is placed at its first. */
  startPlotNs(timeNs: number): number {
    const { firstStampNs } = this.marks;
    const isEarly = this.isLockstep && firstStampNs >= 0 && this.readingAt(timeNs) === undefined;
    return this.plotNs(timeNs, isEarly ? firstStampNs : undefined);
  }

  /** The place on the plot axis of a time of the source, or of a stamp that arrived then. */
  plotNs(timeNs: number, stampNs?: number): number {
    const { plottedNs, firstStampNs } = this.marks;
    if (!this.isLockstep) {
      const happenedNs = stampNs === undefined ? timeNs : this.captureNs(timeNs, stampNs);
      return happenedNs + Math.max(0, plottedNs - this.openedNs);
    }
    const clockNs = stampNs ?? this.readingAt(timeNs);
    return clockNs === undefined
      ? plottedNs
      : clockNs + Math.max(0, plottedNs - (firstStampNs < 0 ? clockNs : firstStampNs));
  }
}
