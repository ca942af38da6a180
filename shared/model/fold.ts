import type { Static } from 'typebox';
import { parseMessage, type RpcMessage } from '../awp/json-rpc.ts';
import { findChannel } from '../awp/manifest.ts';
import { isHeartbeatMethod } from '../awp/methods.ts';
import { salvageManifest } from '../awp/salvage-manifest.ts';
import type { ActionSubmit } from '../awp/schemas/action.ts';
import type { Channel } from '../awp/schemas/manifest.ts';
import type { SessionReady } from '../awp/schemas/session.ts';
import { shadowOf } from '../awp/shadow-extension.ts';
import { conforms } from '../awp/validation.ts';
import { isObject, textAt, valueAt } from '../base/json.ts';
import { senderOf, type RecordOf, type StudioRecord } from '../data/records.ts';
import type { History } from '../tables/history.ts';
import type { Table } from '../tables/table.ts';
import type { Tables } from '../tables/tables.ts';
import { ActionTable } from './action-table.ts';
import { Connections } from './connections.ts';
import { DriverLog } from './driver-log.ts';
import { EventLog } from './event-log.ts';
import { Exchanges, type PendingRequest } from './exchanges.ts';
import type { Scope } from './finding.ts';
import { Findings } from './findings.ts';
import type { FoldChecker } from './fold-checker.ts';
import { LinkHealth } from './link-health.ts';
import { ALL_TIME, Losses, type Gap } from './losses.ts';
import { manifestEncoding, type ManifestAt } from './manifests.ts';
import type { Profile } from '../awp/tables/profiles.ts';
import type { Moment } from './moment.ts';
import { OperatorLog } from './operator-log.ts';
import { readSubmit, submitOf } from './read-submit.ts';
import { ReasoningLog } from './reasoning-log.ts';
import type { Opening, SessionFold } from './session-fold.ts';
import { Sessions } from './sessions.ts';
import * as Stored from './stored.ts';
import { applyReasoning, applyStudioEvent } from './studio-events.ts';
import {
  channelTopic,
  CONTROL_TOPIC,
  HEARTBEAT_TOPIC,
  isRobotTopic,
  REASONING_TOPICS,
  studioTopic,
} from './topics.ts';
import { TransformIndexes } from './transform-index.ts';
import { isDelta, UsableFrames } from './usable-frames.ts';
import { applyNotification, applyRefusal, applyResult } from './world-messages.ts';

export interface FoldOptions {
  fromNs: number;
  /** Reads a record that has been applied, since rows point at records in place of copying them. */
  recordAt: (timeNs: number) => StudioRecord | undefined;
  /** Set if its manifest is the studio's own list of a file's topics, which AWP's schema does not fit. */
  hasOwnManifest?: boolean;
  /** Without it nothing is found. */
  createChecker?: (fold: Fold) => FoldChecker;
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
  readonly manifests: History<ManifestAt>;
  readonly sessions: Sessions;
  readonly events: EventLog;
  readonly actions: ActionTable;
  readonly driver: DriverLog;
  readonly exchanges: Exchanges;
  readonly health: LinkHealth;
  readonly findings: Findings;
  readonly operator: OperatorLog;
  readonly reasoning: ReasoningLog;
  readonly losses: Losses;
  readonly usableFrames: UsableFrames;
  readonly transforms = new TransformIndexes((id, timeNs) => this.channelAt(id, timeNs));
  /** The records that are on no connection, which concern whoever is there. An intervention lasts until it is lifted. */
  readonly commonRecords: Table<'timeNs' | 'isLasting'>;
  /** Set it before the first record is applied. */
  checksEveryPayload = false;
  /** The profiles that the world is held to. Set it as early. */
  profiles: readonly Profile[] = [];
  /** The records before this time are a selection, which gives those after it their context. */
  readonly fromNs: number;
  readonly #facts: Static<typeof Stored.FoldFacts>;
  readonly #recordAt: FoldOptions['recordAt'];
  readonly #connections: Connections;
  readonly #topics = new Map<string, string>();
  readonly #checker: FoldChecker | undefined;
  #isTapped = false;

  /** On tables that were saved it can be queried, but no record can be applied. */
  constructor(tables: Tables, { fromNs, recordAt, hasOwnManifest = false, createChecker }: FoldOptions) {
    [this.fromNs, this.#recordAt] = [fromNs, recordAt];
    this.#facts = tables.json('facts', Stored.FoldFacts, { hasTraffic: false });
    this.manifests = tables.history('manifests', manifestEncoding(tables.pages, hasOwnManifest));
    this.events = new EventLog(tables.group('events'));
    this.actions = new ActionTable(tables.group('actions'), (timeNs) => this.submitAt(timeNs));
    this.driver = new DriverLog(tables, this);
    this.exchanges = new Exchanges(tables);
    this.health = new LinkHealth(tables.group('health'));
    this.findings = new Findings(tables.group('findings'));
    this.operator = new OperatorLog(tables.group('operator'));
    this.reasoning = new ReasoningLog(tables.group('reasoning'));
    this.losses = new Losses(tables.group('losses'));
    this.usableFrames = new UsableFrames(tables.group('usableFrames'));
    this.commonRecords = tables.table('commonRecords', 'timeNs', 'isLasting');
    this.sessions = new Sessions(tables.group('sessions'), {
      onHold: (session) => {
        this.actions.hold(session);
        if (session.facts.isShadow) this.driver.actions.hold(session);
      },
      onRelease: (session) => {
        this.actions.release(session);
        if (session.facts.isShadow) this.driver.actions.release(session);
        this.findings.release({ session });
      },
    });
    this.#connections = new Connections(this.sessions, (number) => {
      this.exchanges.connectionClosed(number);
      this.findings.release({ connection: number });
      this.#checker?.forgetConnection(number);
    });
    this.#checker = createChecker?.(this);
  }

  /** Set if the records come from a log. */
  get log() {
    return this.#facts.log;
  }

  /** When probe mode was first switched on. From then, an invalid manifest is read as far as it can be. */
  get probeNs(): number | undefined {
    return this.#facts.probeNs;
  }

  /** Whether any message or frame has come. */
  get hasTraffic(): boolean {
    return this.#facts.hasTraffic;
  }

  /** Call it before the first record of that stretch is applied. */
  markGap(gap: Gap): void {
    this.losses.addGap(gap);
    this.#checker?.markGap(gap);
  }

  /** Call it when a file has been read to its end. `cuts` say why that is not where its writer ended it. */
  reachEnd(endNs: number, cuts: string[] = []): void {
    this.losses.reachEnd({ fromNs: this.fromNs, toNs: endNs }, cuts);
    this.#checker?.reachEnd(endNs, this.losses.gapsIn(ALL_TIME));
  }

  /** Returns the topic that the record belongs to. */
  apply(record: StudioRecord): string {
    if (record.kind === 'studio' && (record.event === 'span' || record.event === 'note_values')) {
      applyReasoning(this, this.#connections, record);
      return REASONING_TOPICS[record.event];
    }
    this.#checker?.reach(record);
    const topic = this.#apply(record);
    if (!this.#connections.assign(record)) {
      const isLasting = isRobotTopic(topic) || (record.kind === 'studio' && record.event === 'intervention');
      this.commonRecords.append({ timeNs: record.timeNs, isLasting: Number(isLasting) });
    }
    this.sessions.releaseIdle(record.timeNs);
    return topic;
  }

  momentAt(atNs: number): Moment {
    const session = this.sessions.at(atNs);
    return {
      atNs,
      plotNs: session?.plotNsAt(atNs) ?? atNs,
      manifestNs: this.manifests.neighbour(atNs + 1, -1),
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

  isDelta(id: string, record: RecordOf<'frame'>): boolean {
    return isDelta(this.channelAt(id, record.timeNs), record);
  }

  /** The submission that the record at a time holds. */
  submitAt(timeNs: number): ActionSubmit | undefined {
    const record = this.#recordAt(timeNs);
    return record && submitOf(record);
  }

  scopeOf(connection: number): Scope {
    const session = this.#connections.sessionOf(connection);
    if (session) return { session: { id: session.id, openedNs: session.openedNs } };
    return connection > 0 ? { connection } : {};
  }

  #apply(record: StudioRecord): string {
    this.#facts.hasTraffic ||= record.kind === 'frame' || record.kind === 'message';
    switch (record.kind) {
      case 'frame':
        return this.#topicOf(this.#frame(record));
      case 'message':
        return isHeartbeatMethod(this.#message(record)) ? HEARTBEAT_TOPIC : CONTROL_TOPIC;
      case 'connection':
        this.#checker?.connection(record);
        this.#isTapped ||= record.tapped === true;
        this.#connections.apply(record);
        return CONTROL_TOPIC;
      case 'studio':
        this.#studioEvent(record);
        return studioTopic(record);
    }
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
    if (author === 'studio') return this.driver.channelOf(frame);
    const own = this.#connections.sessionOf(connection);
    const session = own ?? this.sessions.holdNewest(timeNs);
    session?.noteActivity(timeNs);
    if (session && (own || this.log)) this.#checker?.frame(record, session);
    const channel = session?.channelName(frame.channel_id) ?? `#${frame.channel_id}`;
    let isOvertaken = false;
    if (session && author === 'world') {
      if (this.log) session.clock.refineFromLog(timeNs, frame.ts_mono_ns);
      // A frame of an earlier tick may trail on a stream; its clock gives it away.
      const isLatest = session.clock.stamp(timeNs, frame.ts_mono_ns);
      isOvertaken = this.health.frame(channel, session, record, timeNs < this.fromNs);
      if (isLatest && !isOvertaken) session.reach(timeNs, frame.tick);
    }
    const declared = this.channelAt(channel);
    this.usableFrames.add(channel, record, !isOvertaken && !isDelta(declared, record));
    if (session) this.transforms.add(session, channel, declared, record);
    return channel;
  }

  /** Returns the message's method, which for a reply is that of its request. */
  #message(record: RecordOf<'message'>): string | undefined {
    const parsed = parseMessage(record.text);
    const { message } = parsed;
    const { connection, timeNs } = record;
    const sender = senderOf(record);
    if (this.log && this.sessions.length === 0 && 'method' in message && message.method.startsWith('action.'))
      this.#open(record, UNSEEN_OPENING);
    if (message.type === 'request') this.#connections.noteRequest(connection, message.method);
    const session = this.#connections.sessionOf(connection);
    session?.noteActivity(timeNs);
    if (record.loggedNs !== undefined) session?.clock.refineFromLog(timeNs, record.loggedNs);
    const request = this.#pair(record, message);
    this.#checker?.message(record, parsed, request, session);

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
    const session = this.#connections.sessionOf(connection);
    switch (request.method) {
      case 'initialize':
        this.#connections.greet(connection, textAt(request.params, 'agent', 'name'), request.timeNs, timeNs);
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
      default:
        if (session) applyResult(this.actions, session, record, request, result);
    }
  }

  #manifest(timeNs: number, manifest: unknown): void {
    if (conforms('world-manifest', manifest)) this.manifests.append(timeNs, { timeNs, manifest });
    // Only the studio's own link refuses an invalid manifest; other agents and logs are shown as far as can be.
    else if (isObject(manifest) && (this.#facts.probeNs !== undefined || this.log || this.#isTapped))
      this.manifests.append(timeNs, { timeNs, manifest: salvageManifest(manifest).manifest });
  }

  #ready(record: StudioRecord, request: PendingRequest | undefined, ready: SessionReady): void {
    const { timeNs } = record;
    const row =
      request?.method === 'session.open' ? undefined : this.sessions.rowOf(ready.session_id, 'newest');
    let session = row === undefined ? undefined : this.sessions.hold(row, timeNs);
    if (row !== undefined && session) {
      session.ready(timeNs, ready);
      session.noteActivity(timeNs);
      this.#serve(record, row, request);
    } else {
      if (valueAt(request?.params, ['takeover']) === true) this.events.addIncident(timeNs, 'takeover');
      const { agent = this.log?.agent, askedNs = request?.timeNs } = this.#connections.takeGreeting(
        record.connection,
      );
      const asked = request?.method === 'session.open' ? request.params : undefined;
      session = this.#open(record, { request: asked, ready, agent, beganNs: askedNs }, request);
    }
    this.#checker?.ready(record, request, ready, session);
  }

  #open(record: StudioRecord, opening: Opening, request?: PendingRequest): SessionFold {
    const isShadow = shadowOf(this.manifests.at()?.manifest) && true;
    const session = this.sessions.open(record.timeNs, { ...opening, isShadow });
    this.#serve(record, this.sessions.length - 1, request);
    return session;
  }

  #serve({ connection }: StudioRecord, row: number, request: PendingRequest | undefined): void {
    this.#connections.serve(connection, row, [request?.timeNs, this.log?.timeNs]);
    this.findings.move({ connection }, this.scopeOf(connection));
  }

  #studioEvent(record: RecordOf<'studio'>): void {
    const { timeNs } = record;
    const session = this.sessions.holdNewest(timeNs);
    this.#checker?.studioEvent(record);
    this.operator.apply(record);
    this.losses.apply(record);
    this.driver.apply(record, this.#connections.sessionOf(record.connection));
    if (record.event === 'given_action') {
      const owner = session ?? this.#open(record, UNSEEN_OPENING);
      this.actions.submitted(owner, record, record.submit);
      this.actions.reported(owner, record, record.status);
    }
    if (record.event === 'log_header') {
      this.#facts.log = { timeNs, format: record.format, origin: record.origin, agent: record.agent };
      this.#manifest(timeNs, record.manifest);
    }
    if (record.event === 'intervention' && record.action === 'probe') this.#facts.probeNs ??= timeNs;
    applyStudioEvent(this, session, record);
  }
}
