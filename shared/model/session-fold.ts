import type { ChannelGrant, TimeModel } from '../awp/schemas/common.ts';
import type { SessionReady } from '../awp/schemas/session.ts';
import type { WorldEvent } from '../awp/schemas/world.ts';
import { isObject, valueAt } from '../base/json.ts';
import { History } from './history.ts';
import type { SessionFacts } from './moment.ts';
import { SessionClock } from './session-clock.ts';
import { Table } from './table.ts';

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
  /** When that `initialize` was answered. */
  greetedNs?: number;
  /** When its handshake began. */
  beganNs?: number;
}

/** One session through time: its grants, its state, its clock and its tick. */
export class SessionFold {
  readonly id: string;
  readonly clock: SessionClock;
  readonly greetedNs: number | undefined;
  readonly beganNs: number;
  private readonly history = new History<SessionFacts>();
  /** A row for each change of the tick. */
  readonly ticks = new Table('timeNs', 'tick');
  private newestFacts: SessionFacts;
  private readonly channelNames = new Map<number, string>();
  private noticeSeq = 0;
  private closedNs = Infinity;
  private heardNs: number;

  /** Some logs begin with the result of `session.open`; that then has to stand in for the request. */
  constructor(timeNs: number, plottedNs: number, { request, ready, agent, greetedNs, beganNs }: Opening) {
    const implied: Record<string, unknown> = {
      mode: ready.tick === undefined ? 'streaming' : 'lockstep',
      embodiments: [...new Set(ready.granted.envelopes.map(({ embodiment }) => embodiment))],
    };
    const {
      mode: asked,
      embodiment,
      embodiments = [embodiment],
      task,
    } = isObject(request) ? request : implied;
    const mode: TimeModel = asked === 'lockstep' ? asked : 'streaming';
    this.id = ready.session_id;
    this.greetedNs = greetedNs;
    this.beganNs = beganNs ?? timeNs;
    this.heardNs = timeNs;
    this.clock = new SessionClock(mode, timeNs, plottedNs);
    this.newestFacts = {
      id: this.id,
      openedNs: timeNs,
      agent,
      clockAnchor: ready.clock_anchor,
      mode,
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
    this.ready(timeNs, ready);
  }

  get facts(): SessionFacts {
    return this.newestFacts;
  }

  get isOpen(): boolean {
    return this.closedNs === Infinity;
  }

  /** Infinity while it is open. */
  get endedNs(): number {
    return this.closedNs;
  }

  /** Its end, or else its latest message or frame: a session whose agent vanished is never seen to end. */
  get lastNs(): number {
    return this.isOpen ? this.heardNs : this.closedNs;
  }

  noteActivity(timeNs: number): void {
    this.heardNs = timeNs;
  }

  /** Each time that its facts changed, with what they then were. */
  get changes(): { timeNs: number; facts: SessionFacts }[] {
    const all = this.history.upTo(Infinity);
    return this.history
      .timesUpTo(Infinity)
      .map((timeNs, index) => ({ timeNs, facts: all[index] ?? this.newestFacts }));
  }

  /** The times of the records that its state at `timeNs` rests on. */
  evidenceAt(timeNs: number): (number | undefined)[] {
    return [
      ...this.history.timesUpTo(timeNs),
      this.ticks.latest('timeNs', timeNs)?.timeNs,
      this.clock.evidenceAt(timeNs),
    ];
  }

  /** Plot time stops with the session, which leaves its last moments in view. */
  plotNsAt(timeNs: number): number {
    return this.clock.plotNs(Math.min(timeNs, this.closedNs));
  }

  end(timeNs: number, state: 'closed' | 'lost'): void {
    this.closedNs = timeNs;
    this.change(timeNs, { state });
  }

  factsAt(timeNs: number): SessionFacts | undefined {
    return this.history.at(timeNs);
  }

  tickAt(timeNs: number): number | undefined {
    return this.ticks.latest('timeNs', timeNs)?.tick;
  }

  channelName(channelId: number): string | undefined {
    return this.channelNames.get(channelId);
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
    for (const { channel_id, channel } of channels) this.channelNames.set(channel_id, channel);
    this.change(timeNs, { channels });
  }

  reach(timeNs: number, tick: number | undefined): void {
    if (tick !== undefined && tick !== this.ticks.get(this.ticks.length - 1, 'tick'))
      this.ticks.append({ timeNs, tick });
  }

  /** Whether an event or a state change is new, and not delivered again (AWP-LIF-009). */
  isNews(statusSeq: number): boolean {
    if (statusSeq <= this.noticeSeq) return false;
    this.noticeSeq = statusSeq;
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
