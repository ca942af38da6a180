import { framesLost } from '../awp/frames.ts';
import type { Notice } from '../awp/methods.ts';
import type { RecordOf } from '../data/records.ts';
import type { HealthSecond } from './moment.ts';
import type { SessionFold } from './session-fold.ts';
import type { Table } from '../tables/table.ts';
import { Keyed, type Tables } from '../tables/tables.ts';

const SECOND_NS = 1e9;
const TELEMETRY_FIELDS = [
  'observation_latency_ns',
  'admission_latency_ns',
  'observation_to_action_ns',
  'command_latency_ns',
] as const;

/** One channel's deliveries: its losses exactly, and the rest summed by the second. */
class ChannelHealth {
  readonly gaps: Table<'timeNs' | 'total'>;
  readonly seconds: Table<'second' | 'frames' | 'bytes' | 'gaps' | 'stalenessNs' | 'jitterNs'>;
  /** Each session counts `seq` for itself, and several may be open at once. */
  private readonly latest = new WeakMap<
    SessionFold,
    { channelId: number; connection: number; seq: number; stampNs: number; transitNs: number }
  >();
  private lostTotal = 0;

  constructor(tables: Tables) {
    this.gaps = tables.table('gaps', 'timeNs', 'total');
    this.seconds = tables.table('seconds', 'second', 'frames', 'bytes', 'gaps', 'stalenessNs', 'jitterNs');
  }

  /** Context is a selection of frames, so what lies between them was not lost. Returns whether it is out of date. */
  add(session: SessionFold, { timeNs, connection, frame }: RecordOf<'frame'>, isContext: boolean): boolean {
    const latest = this.latest.get(session);
    // `seq` starts afresh with a new grant.
    const previous = latest?.channelId === frame.channel_id ? latest : undefined;
    const lost = isContext ? 0 : framesLost(previous?.seq, frame);
    if (lost > 0) this.gaps.append({ timeNs, total: (this.lostTotal += lost) });

    const transitNs = timeNs - (frame.ts_send_ns ?? NaN);
    // A frame that another connection has overtaken leaves no gap behind it (AWP-TRN-012).
    const isOvertaken =
      previous !== undefined && previous.connection !== connection && frame.seq <= previous.seq;
    if (!isOvertaken)
      this.latest.set(session, {
        channelId: frame.channel_id,
        connection,
        seq: frame.seq,
        stampNs: frame.ts_mono_ns,
        transitNs,
      });

    const { seconds } = this;
    const second = Math.floor(timeNs / SECOND_NS);
    if (seconds.get(seconds.length - 1, 'second') !== second) {
      seconds.append({ second, frames: 0, bytes: 0, gaps: 0, stalenessNs: 0, jitterNs: 0 });
    }
    const row = seconds.length - 1;
    seconds.add(row, 'frames', 1);
    seconds.add(row, 'bytes', frame.payload.length);
    if (lost > 0) seconds.add(row, 'gaps', lost);
    seconds.add(row, 'stalenessNs', timeNs - session.clock.captureNs(timeNs, frame.ts_mono_ns));
    seconds.add(row, 'jitterNs', Math.abs(transitNs - (previous?.transitNs ?? NaN)) || 0);
    // A world that wrongly counts afresh on a new connection still stamps its frames later. A lockstep reset does not.
    return isOvertaken && frame.ts_mono_ns <= previous.stampNs;
  }
}

/** How well a source's links work: round trips, the agent's silences, telemetry and deliveries. */
export class LinkHealth {
  private readonly channels: Keyed<ChannelHealth>;
  private readonly pongs: Table<'timeNs' | 'rttNs' | 'offsetNs'>;
  private readonly reports: Table<'timeNs' | (typeof TELEMETRY_FIELDS)[number]>;
  private readonly agentMessages: Table<'timeNs'>;

  constructor(tables: Tables) {
    this.channels = new Keyed(tables.group('channels'), (all, id) => new ChannelHealth(all.group(id)));
    this.pongs = tables.table('pongs', 'timeNs', 'rttNs', 'offsetNs');
    this.reports = tables.table('reports', 'timeNs', ...TELEMETRY_FIELDS);
    this.agentMessages = tables.table('agentMessages', 'timeNs');
  }

  /** Returns whether a newer frame has come before it, on another connection. */
  frame(channel: string, session: SessionFold, record: RecordOf<'frame'>, isContext: boolean): boolean {
    return this.channels.open(channel).add(session, record, isContext);
  }

  pong(timeNs: number, { rttNs, offsetNs = NaN }: { rttNs: number; offsetNs?: number }): void {
    this.pongs.append({ timeNs, rttNs, offsetNs });
  }

  telemetry(timeNs: number, report: Notice<'session.telemetry'>): void {
    const p95 = Object.fromEntries(TELEMETRY_FIELDS.map((field) => [field, report[field]?.p95 ?? NaN]));
    this.reports.append({ timeNs, ...(p95 as Record<(typeof TELEMETRY_FIELDS)[number], number>) });
  }

  /** Notes a request or a notification of the agent's. Pongs do not feed the watchdog (AWP-SAF-003). */
  agentSpoke(timeNs: number): void {
    this.agentMessages.append({ timeNs });
  }

  rttAt(cursorNs: number): number | undefined {
    return this.pongs.latest('timeNs', cursorNs)?.rttNs;
  }

  gapsAt(channel: string, cursorNs: number): number {
    return this.channels.get(channel)?.gaps.latest('timeNs', cursorNs)?.total ?? 0;
  }

  /** The last `count` whole seconds before the cursor. */
  secondsAt(cursorNs: number, count: number): HealthSecond[] {
    const end = Math.floor(cursorNs / SECOND_NS);
    const start = Math.max(0, end - count);
    return Array.from({ length: end - start }, (_, index) => this.second(start + index));
  }

  private second(second: number): HealthSecond {
    const timeNs = (second + 1) * SECOND_NS;
    const ifWithin = <Row extends { timeNs: number }>(row: Row | undefined) =>
      row && row.timeNs > timeNs - SECOND_NS ? row : undefined;
    const pong = ifWithin(this.pongs.latest('timeNs', timeNs));
    const telemetry = Object.entries(ifWithin(this.reports.latest('timeNs', timeNs)) ?? {});
    const channels = this.channels.keys.flatMap((channel) => {
      const row = this.channels.open(channel).seconds.latest('second', second);
      if (row?.second !== second) return [];
      const { frames, bytes, gaps } = row;
      return [
        [
          channel,
          { frames, bytes, gaps, stalenessNs: row.stalenessNs / frames, jitterNs: row.jitterNs / frames },
        ] as const,
      ];
    });
    return {
      timeNs,
      rttNs: pong?.rttNs,
      offsetNs: Number.isNaN(pong?.offsetNs) ? undefined : pong?.offsetNs,
      quietNs: this.longestQuietNs(timeNs - SECOND_NS, timeNs),
      telemetry: Object.fromEntries(
        telemetry.filter(([field, value]) => field !== 'timeNs' && !Number.isNaN(value)),
      ),
      channels: Object.fromEntries(channels),
    };
  }

  private longestQuietNs(fromNs: number, toNs: number): number | undefined {
    const messages = this.agentMessages;
    const end = messages.countUpTo('timeNs', toNs);
    if (end === 0) return undefined;
    let longestNs = toNs - messages.get(end - 1, 'timeNs');
    for (let index = Math.max(1, messages.countUpTo('timeNs', fromNs)); index < end; index++) {
      longestNs = Math.max(longestNs, messages.get(index, 'timeNs') - messages.get(index - 1, 'timeNs'));
    }
    return longestNs;
  }
}
