import { type ActionEvent, hasEnded, type Lifecycle, reduceAction } from '#shared/awp/action-reducer.ts';
import { ACTION_STATES } from '#shared/awp/tables/lifecycle.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { isObject, numberAt, textAt, valueAt } from '#shared/base/json.ts';
import { nowNs } from '../../system/clock.ts';

const objectsIn = (list: unknown) => [list].flat().filter(isObject);

/** What interventions need to know of a session. Either peer may be at fault, so it reads what it can. */
export class TappedSession {
  readonly id: string;
  state: 'open' | 'suspended' | 'ended' = 'open';
  embodiments: string[];
  token: string | undefined;
  reconnectWindowMs = 0;
  /** The latest `ts_mono_ns` that the world has sent. */
  stampNs = 0;
  /** By id, oldest first. It includes submissions that the world has yet to answer. */
  readonly openActions = new Map<string, Lifecycle>();
  readonly #manifest: unknown;
  readonly #isLockstep: boolean;
  #latestWins = new Set<unknown>();
  #offsetNs: number | undefined;

  constructor(manifest: unknown, ready: unknown, embodiments: string[], isLockstep: boolean) {
    this.id = textAt(ready, 'session_id') ?? '';
    this.embodiments = embodiments;
    this.#manifest = manifest;
    this.#isLockstep = isLockstep;
  }

  ready(ready: unknown): void {
    this.state = 'open';
    this.token = textAt(ready, 'session_token');
    this.reconnectWindowMs = numberAt(ready, 'reconnect_window_ms') ?? 0;
    this.grant(valueAt(ready, ['granted', 'channels']));
  }

  grant(channels: unknown): void {
    const names = objectsIn(valueAt(this.#manifest, ['observation_channels']))
      .filter(({ loss_class }) => loss_class === 'latest-wins')
      .map(({ id }) => id);
    const granted = objectsIn(channels).filter(({ channel }) => names.includes(channel));
    this.#latestWins = new Set(granted.map(({ channel_id }) => channel_id));
  }

  /** Lockstep drops nothing (AWP-DAT-002). */
  mayDrop(channelId: number | undefined): boolean {
    return !this.#isLockstep && this.#latestWins.has(channelId);
  }

  /** Reads the session clock off a frame, a pong or a status. */
  noteTime(stamped: unknown): void {
    const stampNs = numberAt(stamped, 'ts_mono_ns');
    const sentNs = numberAt(stamped, 'ts_send_ns') ?? numberAt(stamped, 'transmit_ns');
    this.stampNs = Math.max(this.stampNs, stampNs ?? 0);
    if (sentNs !== undefined) this.#offsetNs = sentNs - nowNs();
    else if (stampNs !== undefined) this.#offsetNs ??= stampNs - nowNs();
  }

  /** When a submission goes stale, in milliseconds since the epoch. In lockstep that is only advisory. */
  staleAtMs(submit: unknown): number | undefined {
    if (this.#isLockstep || this.#offsetNs === undefined) return undefined;
    const maxAgeMs = numberAt(this.#manifest, 'safety_policy', 'max_basis_age_ms') ?? Infinity;
    const staleNs = Math.min(
      (numberAt(submit, 'basis_ts_mono_ns') ?? Infinity) + maxAgeMs * NS_PER_MS,
      numberAt(submit, 'valid_until_ns') ?? Infinity,
    );
    if (staleNs === Infinity) return undefined;
    return Math.round(Date.now() + (staleNs - this.#offsetNs - nowNs()) / NS_PER_MS);
  }

  isAdmitted(submit: unknown): boolean {
    return this.openActions.get(textAt(submit, 'action_id') ?? '')?.isAdmitted ?? false;
  }

  submitted(submit: unknown): void {
    this.#apply(submit, { kind: 'submitted' });
  }

  refused(submit: unknown): void {
    this.#apply(submit, { kind: 'refused' });
  }

  /** Takes a transition from a status or a result. Returns whether it changed the open actions. */
  reported(report: unknown): boolean {
    const given = textAt(report, 'state');
    if (given === undefined) return false;
    // An action in a state that AWP does not have may be running.
    const state = ACTION_STATES.find((known) => known === given) ?? 'executing';
    return this.#apply(report, { kind: 'reported', state, statusSeq: numberAt(report, 'status_seq') ?? 0 });
  }

  /** An action that has ended is forgotten, since the world may forget it too and run its id again (AWP-ACT-006). */
  #apply(body: unknown, event: ActionEvent): boolean {
    const id = textAt(body, 'action_id');
    const next = id !== undefined && reduceAction(this.openActions.get(id), event);
    if (!next) return false;
    if (hasEnded(next)) return this.openActions.delete(id);
    this.openActions.set(id, next);
    return true;
  }
}
