import { KEYFRAME } from '../awp/frames.ts';
import { parseMessage, type RpcMessage } from '../awp/json-rpc.ts';
import { findChannel } from '../awp/manifest.ts';
import { isHeartbeatMethod } from '../awp/methods.ts';
import { salvageManifest } from '../awp/salvage-manifest.ts';
import type { Channel, WorldManifest } from '../awp/schemas/manifest.ts';
import type { SessionReady } from '../awp/schemas/session.ts';
import { conforms } from '../awp/validation.ts';
import { isObject, textAt, valueAt } from '../base/json.ts';
import { isKeyframe } from '../codecs/registry.ts';
import { senderOf, type LogFormat, type RecordOf, type StudioRecord } from '../data/records.ts';
import { Findings, type Scope } from './findings.ts';
import { ActionTable } from './action-table.ts';
import { Exchanges, type PendingRequest } from './exchanges.ts';
import type { FoldChecker } from './fold-checker.ts';
import { History } from './history.ts';
import { LinkHealth } from './link-health.ts';
import { ALL_TIME, Losses, type Gap } from './losses.ts';
import type { EventView, Moment } from './moment.ts';
import { OperatorLog } from './operator-log.ts';
import { readSubmit } from './read-submit.ts';
import { SessionFold, taskText, type Opening } from './session-fold.ts';
import { SessionOwners } from './session-owners.ts';
import { channelTopic, CONTROL_TOPIC, HEARTBEAT_TOPIC } from './topics.ts';
import { TransformIndexes } from './transform-index.ts';
import { UsableFrames } from './usable-frames.ts';
import {
  applyActionResult,
  applyNotification,
  applyRefusal,
  endSession,
  type Incident,
} from './world-messages.ts';

interface Greeting {
  agent: string | undefined;
  timeNs: number;
  /** When it was asked for, until a session has begun with it. */
  askedNs?: number;
}

/** Stands in for the session of a log that begins in the middle of one. */
const UNSEEN_OPENING: Opening = {
  ready: { session_id: '', granted: { channels: [], action_types: [], envelopes: [] } },
};

/**
 * Derives meaning from a source's records, one at a time and in order. It only appends to tables that are
 * indexed by time, so the state at any cursor is a look-up. A record that it cannot read changes nothing.
 */
export class Fold {
  readonly manifests = new History<{ timeNs: number; manifest: WorldManifest }>();
  readonly sessions = new History<SessionFold>();
  readonly owners = new SessionOwners();
  readonly events = new History<EventView>();
  readonly actions = new ActionTable();
  readonly exchanges = new Exchanges();
  readonly health = new LinkHealth();
  readonly findings = new Findings();
  readonly operator = new OperatorLog();
  readonly losses = new Losses();
  readonly usableFrames = new UsableFrames();
  readonly transforms = new TransformIndexes();
  readonly incidents = new History<Incident>();
  /** Set if the records come from a log. */
  log: { timeNs: number; format: LogFormat; origin?: LogFormat; agent?: string } | undefined;
  /** The time of each log's header, since a file may join several. */
  readonly logHeaders = new History<number>();
  /** Whether any message or frame has come. */
  hasTraffic = false;
  /** Set it before the first record is applied. */
  checksEveryPayload = false;
  /** The records before this time are a selection, which gives those after it their context. */
  readonly fromNs: number;
  // An index leaves out the `#` members, so they may serve only `apply`.
  readonly #sessionByConnection = new Map<number, SessionFold>();
  readonly #controlOfStream = new Map<number, number>();
  readonly #greetings = new Map<number, Greeting>();
  readonly #topics = new Map<string, string>();
  readonly #checker: FoldChecker;
  /** When probe mode was first switched on. From then, an invalid manifest is read as far as it can be. */
  private probeNs: number | undefined;
  #isTapped = false;

  constructor(fromNs: number, createChecker: (fold: Fold) => FoldChecker) {
    this.fromNs = fromNs;
    this.#checker = createChecker(this);
  }

  /** Call it before the first record of that stretch is applied. */
  markGap(gap: Gap): void {
    this.losses.addGap(gap);
    this.#checker.markGap(gap);
  }

  /** Call it when a file has been read to its end. `cuts` say why that is not where its writer ended it. */
  reachEnd(endNs: number, cuts: string[] = []): void {
    this.losses.reachEnd({ fromNs: this.fromNs, toNs: endNs }, cuts);
    this.#checker.reachEnd(endNs, this.losses.gapsIn(ALL_TIME));
  }

  /** Returns the topic that the record belongs to. */
  apply(record: StudioRecord): string {
    this.#checker.reach(record);
    this.hasTraffic ||= record.kind === 'frame' || record.kind === 'message';
    switch (record.kind) {
      case 'frame':
        return this.#topicOf(this.#frame(record));
      case 'message':
        return isHeartbeatMethod(this.#message(record)) ? HEARTBEAT_TOPIC : CONTROL_TOPIC;
      case 'connection':
        this.#checker.connection(record);
        this.#isTapped ||= record.tapped === true;
        if (record.event === 'closed') this.#closed(record);
        else if (record.parent !== undefined) {
          this.#controlOfStream.set(record.connection, record.parent);
          this.owners.attachStream(record.connection, record.timeNs, record.parent);
        }
        return CONTROL_TOPIC;
      case 'studio':
        this.#studioEvent(record);
        return CONTROL_TOPIC;
    }
  }

  momentAt(atNs: number): Moment {
    const session = this.sessions.at(atNs);
    return {
      atNs,
      plotNs: session?.plotNsAt(atNs) ?? atNs,
      manifestNs: this.manifests.at(atNs)?.timeNs,
      session: session?.factsAt(atNs),
      sessionNs: session?.clock.readingAt(Math.min(atNs, session.endedNs)),
      tick: session?.tickAt(atNs),
      rttNs: this.health.rttAt(atNs),
      openActions: this.actions.openCountAt(atNs),
    };
  }

  /** A channel as the manifest in force declares it. */
  channelAt(id: string, timeNs = Infinity): Channel | undefined {
    const manifest = this.manifests.at(timeNs)?.manifest;
    return manifest && findChannel(manifest, id);
  }

  /** Where a channel declares no keyframes, the flag is not to be relied on. Commands have no deltas. */
  isDelta(id: string, { frame: { flags, payload }, timeNs, author }: RecordOf<'frame'>): boolean {
    const channel = this.channelAt(id, timeNs);
    const isFlaggedDelta = !(flags & KEYFRAME) && channel?.keyframe_interval !== undefined;
    return author === 'world' && !isKeyframe(channel, { payload, isFlaggedDelta });
  }

  /** The session that a connection serves, or last served. */
  sessionOf(connection: number): SessionFold | undefined {
    return this.#sessionByConnection.get(this.#controlOfStream.get(connection) ?? connection);
  }

  scopeOf(connection: number): Scope {
    const facts = this.sessionOf(connection)?.facts;
    if (facts) return { session: { id: facts.id, openedNs: facts.openedNs } };
    return connection > 0 ? { connection } : {};
  }

  /** The times of the records that a new fold needs, to go on from `timeNs` as this one does. */
  evidenceAt(timeNs: number): number[] {
    const newest = this.sessions.at(timeNs);
    const sessions = this.sessions.upTo(timeNs).filter((each) => each === newest || each.endedNs > timeNs);
    const times = [
      this.log?.timeNs,
      this.probeNs,
      this.manifests.at(timeNs)?.timeNs,
      ...sessions.flatMap((session) => [
        this.manifests.at(session.facts.openedNs)?.timeNs,
        ...session.evidenceAt(timeNs),
      ]),
      // Among several sessions, only its stream says whose a frame is.
      ...(sessions.length > 1 ? this.owners.streamEvidence(sessions) : []),
      ...this.actions.evidenceAt(timeNs),
      ...this.operator.evidenceAt(timeNs),
      ...this.usableFrames.evidenceAt(timeNs).filter((heldNs) => heldNs > (newest?.facts.openedNs ?? 0)),
      ...this.exchanges.unansweredAt(timeNs),
    ].flatMap((time) => (time === undefined ? [] : [time, this.exchanges.pairOf(time, timeNs) ?? time]));
    return [...new Set(times)].filter((time) => time <= timeNs);
  }

  /** The same string each time, since a new one would be hashed anew by every look-up. */
  #topicOf(channel: string): string {
    let topic = this.#topics.get(channel);
    if (topic === undefined) this.#topics.set(channel, (topic = channelTopic(channel)));
    return topic;
  }

  /** Returns the frame's channel, or its id where no grant names it. */
  #frame(record: RecordOf<'frame'>): string {
    const { connection, timeNs, frame, author } = record;
    const own = this.sessionOf(connection);
    const session = own ?? this.sessions.at();
    session?.noteActivity(timeNs);
    if (session && (own || this.log)) this.#checker.frame(record, session);
    const channel = session?.channelName(frame.channel_id) ?? `#${frame.channel_id}`;
    if (session && author === 'world') {
      if (this.log) session.clock.refineFromLog(timeNs, frame.ts_mono_ns);
      // A frame of an earlier tick may trail on a stream; its clock gives it away.
      if (session.clock.stamp(timeNs, frame.ts_mono_ns)) session.reach(timeNs, frame.tick);
      this.health.frame(channel, session, record, timeNs < this.fromNs);
    }
    this.usableFrames.add(channel, record, !this.isDelta(channel, record));
    this.transforms.add(this.sessions.at(), channel, this.channelAt(channel), record);
    return channel;
  }

  /** Returns the message's method, which for a reply is that of its request. */
  #message(record: RecordOf<'message'>): string | undefined {
    const parsed = parseMessage(record.text);
    const { message } = parsed;
    const { connection, timeNs } = record;
    const sender = senderOf(record);
    if (this.log && !this.sessions.at() && 'method' in message && message.method.startsWith('action.'))
      this.#open(record, UNSEEN_OPENING);
    const session = this.#sessionByConnection.get(connection);
    session?.noteActivity(timeNs);
    if (record.loggedNs !== undefined) session?.clock.refineFromLog(timeNs, record.loggedNs);
    const request = this.#pair(record, message);
    this.#checker.message(record, parsed, request, session);

    if (message.type === 'invalid') return undefined;
    if (message.type === 'result' || message.type === 'error') {
      if (request && sender === 'world') {
        if (message.type === 'result') this.#result(record, request, message.result);
        else if (session) applyRefusal(this.actions, session, record, request, message.error);
      } else if (this.log && message.type === 'result' && conforms('session-ready', message.result)) {
        this.#ready(record, undefined, message.result);
      }
      // A refused ping is news.
      return message.type === 'result' ? request?.method : undefined;
    }

    if (sender === 'agent' || sender === 'studio') {
      // No watchdog runs before there is a session.
      if (session) this.health.agentSpoke(timeNs);
      const submit = message.method === 'action.submit' && readSubmit(message.params);
      if (session && submit) this.actions.submitted(session, record, submit);
    } else if (session && sender === 'world' && message.type === 'notification') {
      applyNotification(this, session, record, message.method, message.params);
    }
    return message.method;
  }

  /** Returns the request that a message is, or answers. */
  #pair(record: RecordOf<'message'>, message: RpcMessage): PendingRequest | undefined {
    if (message.type === 'request')
      return this.exchanges.request(record, message.id, message.method, message.params);
    return 'id' in message ? this.exchanges.reply(record, message.id) : undefined;
  }

  #result(record: RecordOf<'message'>, request: PendingRequest, result: unknown): void {
    const { connection, timeNs } = record;
    const session = this.#sessionByConnection.get(connection);
    switch (request.method) {
      case 'initialize':
        this.#greetings.set(connection, {
          agent: textAt(request.params, 'agent', 'name'),
          timeNs,
          askedNs: request.timeNs,
        });
        this.#manifest(timeNs, result);
        break;
      case 'session.open':
      case 'session.resume':
        if (conforms('session-ready', result)) this.#ready(record, request, result);
        break;
      case 'ping':
        // A log is written at the world, where a ping takes no time.
        if (session && !this.log && conforms('ping-result', result))
          this.health.pong(timeNs, session.clock.pong(request.timeNs, timeNs, result));
        break;
      case 'obs.subscribe':
      case 'obs.unsubscribe':
        if (conforms('subscribe-result', result)) session?.grant(timeNs, result.granted);
        break;
      case 'action.submit':
      case 'action.cancel':
      case 'action.status':
        if (session) applyActionResult(this.actions, session, record, request.method, result);
        break;
      case 'world.tick':
      case 'world.reset':
      case 'world.restore':
        if (conforms('tick-result', result)) session?.reach(timeNs, result.tick);
        break;
      case 'task.update':
        session?.change(timeNs, { task: taskText(valueAt(request.params, ['task'])) });
        break;
      case 'session.close':
        if (session) endSession(this.actions, session, timeNs, 'closed');
        break;
    }
  }

  #manifest(timeNs: number, manifest: unknown): void {
    if (conforms('world-manifest', manifest)) this.manifests.append(timeNs, { timeNs, manifest });
    // Only the studio's own link refuses an invalid manifest; other agents and logs are shown as far as can be.
    else if (isObject(manifest) && (this.probeNs !== undefined || this.log || this.#isTapped))
      this.manifests.append(timeNs, { timeNs, manifest: salvageManifest(manifest).manifest });
  }

  #ready(record: StudioRecord, request: PendingRequest | undefined, ready: SessionReady): void {
    const { connection, timeNs } = record;
    const resumed =
      request?.method !== 'session.open' &&
      this.sessions.upTo(timeNs).findLast(({ id }) => id === ready.session_id);
    if (resumed) {
      resumed.ready(timeNs, ready);
      resumed.noteActivity(timeNs);
      this.#serve(connection, request?.timeNs ?? timeNs, resumed);
      this.#checker.ready(record, request, ready, resumed);
      return;
    }
    if (valueAt(request?.params, ['takeover']) === true)
      this.incidents.append(timeNs, { timeNs, kind: 'takeover' });
    const greeting = this.#greetings.get(connection);
    const opening = {
      request: request?.method === 'session.open' ? request.params : undefined,
      ready,
      agent: greeting?.agent ?? this.log?.agent,
      greetedNs: greeting?.timeNs,
      beganNs: greeting?.askedNs ?? request?.timeNs,
    };
    if (greeting) greeting.askedNs = undefined;
    const session = this.#open(record, opening, request?.timeNs);
    this.#checker.ready(record, request, ready, session);
  }

  #open({ connection, timeNs }: StudioRecord, opening: Opening, askedNs = timeNs): SessionFold {
    const session = new SessionFold(timeNs, this.sessions.at()?.plotNsAt(timeNs) ?? 0, opening);
    this.sessions.append(timeNs, session);
    this.#serve(connection, askedNs, session);
    return session;
  }

  #serve(connection: number, askedNs: number, session: SessionFold): void {
    this.#sessionByConnection.set(connection, session);
    this.owners.serve(connection, askedNs, session);
    this.findings.move({ connection }, this.scopeOf(connection));
  }

  #closed({ connection, timeNs }: RecordOf<'connection'>): void {
    const session = this.#sessionByConnection.get(connection);
    this.#sessionByConnection.delete(connection);
    this.#controlOfStream.delete(connection);
    this.#greetings.delete(connection);
    this.exchanges.connectionClosed(connection);
    const isReplaced = [...this.#sessionByConnection.values()].some((other) => other === session);
    if (session?.isOpen && !isReplaced) session.change(timeNs, { state: 'suspended' });
  }

  #studioEvent(record: RecordOf<'studio'>): void {
    const { timeNs } = record;
    const session = this.sessions.at();
    this.#checker.studioEvent(record);
    this.operator.apply(record);
    this.losses.apply(record);
    if (record.event === 'given_action') {
      const owner = session ?? this.#open(record, UNSEEN_OPENING);
      this.actions.submitted(owner, record, record.submit);
      this.actions.reported(owner, record, record.status);
    }
    if (record.event === 'log_header') {
      this.log = { timeNs, format: record.format, origin: record.origin, agent: record.agent };
      this.logHeaders.append(timeNs, timeNs);
      this.#manifest(timeNs, record.manifest);
    }
    if (record.event === 'intervention' && record.action === 'probe') this.probeNs ??= timeNs;
    if (record.event === 'intervention')
      this.events.append(timeNs, {
        timeNs,
        event: record.event,
        detail: { action: record.action, detail: record.detail },
      });
    if (record.event === 'session_lost' && session) {
      if (session.isOpen) this.events.append(timeNs, { timeNs, event: record.event });
      endSession(this.actions, session, timeNs, 'lost');
    }
    // A lapse with nothing to cancel is of no consequence.
    if (record.event === 'lease_lapsed' && this.actions.openCountAt(timeNs) > 0)
      this.events.append(timeNs, { timeNs, event: record.event });
  }
}
