import type { Activity, EngineState, WindowApi } from '#shared/api/engine.ts';
import type { Remote } from '#shared/api/rpc.ts';
import { channelOfTopic, CONTROL_TOPIC, REASONING_TOPICS } from '#shared/model/topics.ts';
import { PausableInterval } from '../system/pausable-interval.ts';
import type { LeaseHolder } from './core/feature.ts';

const LEASE_POLL_MS = 100;

/** Sends to one window, a message at a time. What piles up meanwhile is merged, so a slow window costs nothing. */
export class WindowFeed {
  readonly #window: Remote<WindowApi>;
  readonly #activity = new Map<string, Set<string>>();
  readonly #revised = new Set<string>();
  readonly #readState: () => EngineState;
  readonly #lease: LeaseHolder;
  readonly #leasePoll = new PausableInterval(LEASE_POLL_MS, () => this.#askForLease());
  #isAsking = false;
  #isStateStale = false;
  #isSending = false;

  constructor(window: Remote<WindowApi>, readState: () => EngineState, lease: LeaseHolder) {
    this.#window = window;
    this.#readState = readState;
    this.#lease = lease;
    this.#leasePoll.runIf(lease.isNeeded());
  }

  stateChanged(): void {
    this.#isStateStale = true;
    this.#leasePoll.runIf(this.#lease.isNeeded());
    this.#drain();
  }

  /** This does not wait its turn, since the window must hear of it before its queries are refused. */
  sourceClosed(): void {
    this.#window.onState(this.#readState()).catch(ignoreGoneWindow);
  }

  sourceGrew(source: string, topics: string[]): void {
    this.#activity.set(source, new Set([...(this.#activity.get(source) ?? []), ...topics]));
    this.#drain();
  }

  sourceRevised(source: string): void {
    this.#revised.add(source);
    this.sourceGrew(source, []);
  }

  close(): void {
    this.#leasePoll.runIf(false);
    this.#window.$close();
  }

  #askForLease(): void {
    if (this.#isAsking) return;
    this.#isAsking = true;
    this.#window.renewLease().then(() => {
      this.#isAsking = false;
      this.#lease.renew();
    }, ignoreGoneWindow);
  }

  #drain(): void {
    if (this.#isSending || (!this.#isStateStale && this.#activity.size === 0)) return;
    this.#isSending = true;
    const sent = [...this.#activity].map(([source, topics]) =>
      this.#window.onActivity(toActivity(source, topics, this.#revised.delete(source))),
    );
    if (this.#isStateStale) sent.push(this.#window.onState(this.#readState()));
    this.#activity.clear();
    this.#isStateStale = false;
    Promise.all(sent).then(() => {
      this.#isSending = false;
      this.#drain();
    }, ignoreGoneWindow);
  }
}

/** A window that has gone answers no more, and its lease lapses; there is nothing else to do about it. */
const ignoreGoneWindow = () => undefined;

function toActivity(source: string, topics: Set<string>, isRevised: boolean): Activity {
  const channels = [...topics].map(channelOfTopic).filter((channel) => channel !== undefined);
  return {
    source,
    channels,
    hasControl: topics.has(CONTROL_TOPIC) || topics.has(REASONING_TOPICS.span),
    isRevised,
  };
}
