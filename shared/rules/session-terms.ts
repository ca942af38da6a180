import { type Lifecycle, reduceAction, reported } from '../awp/action-reducer.ts';
import { isTerminal } from '../awp/tables/lifecycle.ts';
import type { CheckedManifest } from '../awp/manifest-check.ts';
import { findChannel } from '../awp/manifest.ts';
import type { ChannelGrant, TimeModel } from '../awp/schemas/common.ts';
import type { Channel } from '../awp/schemas/manifest.ts';
import type { SessionReady } from '../awp/schemas/session.ts';
import { LIMITS } from '../base/limits.ts';
import { RecentMap } from '../base/recent-map.ts';
import type { SessionFold } from '../model/session-fold.ts';
import { intentOf, type Intent } from './intent.ts';
import type { SeenMessage, Side } from './rule.ts';

/** One grant of a channel. Subscribing again after an unsubscribe makes another. */
export interface ChannelTerms {
  name: string;
  /** Absent, like `sender`, without a valid manifest. */
  declared: Channel | undefined;
  sender: Side | undefined;
  rateHz: number | null;
}

/** The last that was heard of an action. Unlike the fold's table, this follows it past its end. */
export interface KnownAction extends Lifecycle {
  timeNs: number;
  stampNs?: number;
  /** The time of the record that holds its submission. */
  submitNs?: number;
  /** Absent without its submission, or without a valid manifest. */
  intent?: Intent;
}

/** What a session is held to, and how far it has got. */
export class SessionTerms {
  readonly session: SessionFold;
  readonly world: CheckedManifest | undefined;
  readonly openActions = new Map<string, KnownAction>();
  /** The result of its latest open or resume, and where that came. */
  ready: SessionReady | undefined;
  readyNs = -Infinity;
  connection: number | undefined;
  /** −∞ if the source begins later. */
  openedNs = -Infinity;
  /** Whether the source has its `session.open` request, and not only the result. */
  hasOpenRequest = false;
  /** The highest `status_seq` so far, and the time as of which that is certain. */
  statusSeq = 0;
  statusSeqNs = -Infinity;
  readonly #endedActions = new RecentMap<string, KnownAction>(LIMITS.endedActions);
  #grants: ChannelGrant[] | undefined;
  #channels = new Map<number, ChannelTerms>();

  constructor(session: SessionFold, world: CheckedManifest | undefined) {
    this.session = session;
    this.world = world;
  }

  /** Unknown in a trace that begins in mid-session. */
  get mode(): TimeModel | undefined {
    return this.ready && this.session.facts.mode;
  }

  get isInlineOnly(): boolean {
    return this.ready?.stream_endpoints.every(({ binding }) => binding === 'inline') ?? false;
  }

  /** By channel id. */
  get channels(): ReadonlyMap<number, ChannelTerms> {
    return this.#channels;
  }

  actionOf(id: string): KnownAction | undefined {
    return this.openActions.get(id) ?? this.#endedActions.get(id);
  }

  /** Catches up with the session's grants. */
  followGrants(): void {
    const grants = this.session.facts.channels;
    if (grants === this.#grants) return;
    this.#grants = grants;
    this.#channels = new Map(grants.map((grant) => [grant.channel_id, this.#termsOf(grant)]));
  }

  /** Whether the world may by now have dropped an action, whose id then counts as new (AWP-ACT-006). */
  mayHaveForgotten({ state, stampNs }: KnownAction, nowNs: number | undefined): boolean {
    if (!isTerminal(state)) return false;
    if (this.mode !== 'streaming' || stampNs === undefined || nowNs === undefined) return true;
    return (nowNs - stampNs) / 1e6 >= (this.ready?.reconnect_window_ms ?? 0);
  }

  /** Takes in a message, once the rules have seen it. `wasCertain` says whether `statusSeq` still was. */
  follow(
    { record: { timeNs }, message, request, submit, sequenced, action }: SeenMessage,
    wasCertain: boolean,
  ): void {
    if (submit && message.type === 'request') {
      const next = reduceAction(action, { kind: 'submitted' });
      const intent = this.world && intentOf(this.world.manifest, this.session.facts.embodiments, submit);
      if (next) this.#note(submit.action_id, next, timeNs, undefined, timeNs, intent);
    }
    // A refused submission leaves no action behind (AWP-ACT-010).
    if (submit && message.type === 'error' && reduceAction(action, { kind: 'refused' }))
      this.openActions.delete(submit.action_id);
    if (!sequenced) return;

    const { seq, status, stampNs = action?.stampNs } = sequenced;
    if (seq > this.statusSeq) {
      this.statusSeq = seq;
      // A result may repeat an old number, so it cannot end a doubt.
      if (wasCertain || message.type === 'notification') this.statusSeqNs = timeNs;
    }
    const next = status && reduceAction(action, reported(status));
    const submitNs = submit ? request?.timeNs : action?.submitNs;
    if (next) this.#note(status.action_id, next, timeNs, stampNs, submitNs, action?.intent);
  }

  #note(
    id: string,
    { state, isAdmitted, statusSeq }: Lifecycle,
    timeNs: number,
    stampNs?: number,
    submitNs?: number,
    intent?: Intent,
  ): void {
    const action = { state, isAdmitted, statusSeq, timeNs, stampNs, submitNs, intent };
    const hasEnded = isTerminal(state);
    (hasEnded ? this.openActions : this.#endedActions).delete(id);
    (hasEnded ? this.#endedActions : this.openActions).set(id, action);
  }

  #termsOf({ channel: name, channel_id, rate_hz }: ChannelGrant): ChannelTerms {
    const known = this.#channels.get(channel_id);
    if (known?.name === name) return Object.assign(known, { rateHz: rate_hz });
    const manifest = this.world?.manifest;
    const declared = manifest && findChannel(manifest, name);
    const sender = declared && (manifest.observation_channels.includes(declared) ? 'world' : 'agent');
    return { name, declared, sender, rateHz: rate_hz };
  }
}
