import type { ChannelGrant } from '../awp/schemas/common.ts';
import type { SessionReady } from '../awp/schemas/session.ts';
import type { WorldEvent } from '../awp/schemas/world.ts';
import { isObject, valueAt } from '../base/json.ts';
import type { TimeRange } from '../data/time-range.ts';
import type { History } from '../tables/history.ts';
import type { Table } from '../tables/table.ts';
import type { Tables } from '../tables/tables.ts';
import type { SessionFacts } from './moment.ts';
import { SessionClock } from './session-clock.ts';
import * as Stored from './stored.ts';

/** The text of a task, which may have been redacted in whole or in part. */
export function taskText(task: unknown): string | undefined {
  const content = isObject(task) ? task.content : task;
  if (!Array.isArray(content)) return typeof content === 'string' ? content : undefined;
  return content
    .map((block) => valueAt(block, ['text']))
    .filter((text) => typeof text === 'string')
    .join('\n\n');
}

type Ready = Pick<
  SessionReady,
  'session_id' | 'granted' | 'frame_tree' | 'tick' | 'safe_state' | 'clock_anchor'
>;

export interface Opening {
  request?: unknown;
  ready: Ready;
  /** The name that the agent gave in `initialize`. */
  agent?: string;
  /** When its handshake began. */
  beganNs?: number;
  isShadow?: true;
}

/** Some logs begin with the result of `session.open`; that then has to stand in for the request. */
function firstFacts(openedNs: number, { request, ready, agent, isShadow }: Opening): SessionFacts {
  const implied: Record<string, unknown> = {
    mode: ready.tick === undefined ? 'streaming' : 'lockstep',
    embodiments: [...new Set(ready.granted.envelopes.map(({ embodiment }) => embodiment))],
  };
  const { mode, embodiment, embodiments = [embodiment], task } = isObject(request) ? request : implied;
  return {
    id: ready.session_id,
    openedNs,
    agent,
    ...(isShadow && { isShadow }),
    clockAnchor: ready.clock_anchor,
    mode: mode === 'lockstep' ? mode : 'streaming',
    embodiments: [embodiments].flat().filter((id) => typeof id === 'string'),
    state: 'ready',
    channels: [],
    actionTypes: [],
    envelopes: [],
    admin: [],
    task: taskText(task),
    eStop: 'unknown',
    inSafeState: [],
  };
}

/** One session through time: its grants, its state, its clock, its tick, and which records are its own. */
export class SessionFold {
  readonly tables: Tables;
  readonly id: string;
  /** It identifies the session in its source, since a world may use an id again. */
  readonly openedNs: number;
  readonly clock: SessionClock;
  /** A row for each change of the tick. */
  readonly ticks: Table<'timeNs' | 'tick'>;
  /** Runs of the source's records that are all this session's. */
  readonly records: Table<'fromNs' | 'toNs'>;
  /** The times of the records that tie streams to it. */
  readonly streams: Table<'timeNs'>;
  /** How many open connections serve it. */
  connections = 0;
  private readonly history: History<SessionFacts>;
  private readonly channelNames: Record<number, string>;
  private readonly marks: Record<'beganNs' | 'heardNs' | 'closedNs' | 'noticeSeq', number>;
  private newestFacts: SessionFacts;

  /** Without an opening, it is the one that was saved in `tables`. */
  constructor(tables: Tables, openedNs: number, opening?: Opening & { plottedNs: number }) {
    [this.tables, this.openedNs] = [tables, openedNs];
    this.history = tables.jsonHistory('facts', Stored.SessionFacts);
    this.newestFacts =
      (opening ? firstFacts(openedNs, opening) : this.history.at()) ??
      tables.pages.reject('a session is empty');
    this.id = this.newestFacts.id;
    this.clock = new SessionClock(tables, this.newestFacts.mode, openedNs, opening?.plottedNs);
    this.ticks = tables.table('ticks', 'timeNs', 'tick');
    this.records = tables.table('records', 'fromNs', 'toNs');
    this.streams = tables.table('streams', 'timeNs');
    this.channelNames = tables.json('channelNames', Stored.ChannelNames, {});
    const beganNs = opening?.beganNs ?? openedNs;
    this.marks = tables.numbers('marks', { beganNs, heardNs: openedNs, closedNs: Infinity, noticeSeq: 0 });
    if (opening) this.ready(openedNs, opening.ready);
  }

  get facts(): SessionFacts {
    return this.newestFacts;
  }

  /** When its handshake began. */
  get beganNs(): number {
    return this.marks.beganNs;
  }

  get isOpen(): boolean {
    return this.endedNs === Infinity;
  }

  /** Infinity while it is open. */
  get endedNs(): number {
    return this.marks.closedNs;
  }

  /** Its end, or else its latest message or frame: a session whose agent vanished is never seen to end. */
  get lastNs(): number {
    return this.isOpen ? this.marks.heardNs : this.endedNs;
  }

  noteActivity(timeNs: number): void {
    this.marks.heardNs = timeNs;
  }

  /** Takes a record, which came straight after the one at `previousNs`. */
  claimNext(timeNs: number, previousNs: number): void {
    const { records } = this;
    const last = records.length - 1;
    if (records.get(last, 'toNs') === previousNs) records.set(last, 'toNs', timeNs);
    else records.append({ fromNs: timeNs, toNs: timeNs });
  }

  /** Takes earlier records, such as those of its handshake. */
  claim({ fromNs, toNs }: TimeRange): void {
    const isClaimed = (this.records.latest('fromNs', fromNs)?.toNs ?? -1) >= fromNs;
    if (!isClaimed) this.records.insert('fromNs', { fromNs, toNs });
  }

  /** Each time that its facts changed, with what they then were. */
  get changes(): { timeNs: number; facts: SessionFacts }[] {
    return this.history.upTo(Infinity).map((facts, row) => ({ timeNs: this.history.timeOf(row), facts }));
  }

  /** The times of the records that its state at `timeNs` rests on. */
  evidenceAt(timeNs: number): (number | undefined)[] {
    return [
      ...this.history.index.column('timeNs'),
      this.ticks.latest('timeNs', timeNs)?.timeNs,
      this.clock.evidenceAt(timeNs),
    ];
  }

  /** Plot time stops with the session, which leaves its last moments in view. */
  plotNsAt(timeNs: number): number {
    return this.clock.plotNs(Math.min(timeNs, this.endedNs));
  }

  end(timeNs: number, state: 'closed' | 'lost'): void {
    this.marks.closedNs = timeNs;
    this.change(timeNs, { state });
  }

  factsAt(timeNs: number): SessionFacts | undefined {
    return this.history.at(timeNs);
  }

  tickAt(timeNs: number): number | undefined {
    return this.ticks.latest('timeNs', timeNs)?.tick;
  }

  channelName(channelId: number): string | undefined {
    return this.channelNames[channelId];
  }

  change(timeNs: number, change: Partial<SessionFacts>): void {
    this.newestFacts = { ...this.newestFacts, ...change };
    this.history.append(timeNs, this.newestFacts);
  }

  /** Applies the result of an open or a resume. */
  ready(timeNs: number, { granted, frame_tree, tick, safe_state }: Ready): void {
    this.change(timeNs, {
      state: 'ready',
      actionTypes: granted.action_types,
      envelopes: granted.envelopes,
      admin: granted.admin ?? [],
      frameTree: frame_tree ?? this.newestFacts.frameTree,
      inSafeState: safe_state ? this.newestFacts.embodiments : this.newestFacts.inSafeState,
    });
    this.grant(timeNs, granted.channels);
    this.reach(timeNs, tick);
  }

  grant(timeNs: number, channels: ChannelGrant[]): void {
    // Old ids stay, since frames on a stream may trail the result of an unsubscribe.
    for (const { channel_id, channel } of channels) this.channelNames[channel_id] = channel;
    this.change(timeNs, { channels });
  }

  reach(timeNs: number, tick: number | undefined): void {
    if (tick !== undefined && tick !== this.ticks.get(this.ticks.length - 1, 'tick'))
      this.ticks.append({ timeNs, tick });
  }

  /** Whether an event or a state change is new, and not delivered again (AWP-LIF-009). */
  isNews(statusSeq: number): boolean {
    if (statusSeq <= this.marks.noticeSeq) return false;
    this.marks.noticeSeq = statusSeq;
    return true;
  }

  worldEvent(timeNs: number, { event, detail }: WorldEvent): void {
    const { embodiments, inSafeState } = this.newestFacts;
    const concerned = typeof detail?.embodiment === 'string' ? [detail.embodiment] : embodiments;
    const others = (ids: string[]) => ids.filter((id) => !concerned.includes(id));
    const changes: Record<string, Partial<SessionFacts>> = {
      e_stop_engaged: { eStop: 'engaged' },
      e_stop_released: { eStop: 'released' },
      safe_state_entered: { inSafeState: [...others(inSafeState), ...concerned] },
      safe_state_exited: { inSafeState: others(inSafeState) },
      embodiment_transferred: { embodiments: others(embodiments), inSafeState: others(inSafeState) },
    };
    const change = changes[event];
    if (change) this.change(timeNs, change);
  }
}
