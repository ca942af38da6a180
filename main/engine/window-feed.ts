import type { Activity, EngineState, WindowApi } from '#shared/api/engine.ts';
import type { Remote } from '#shared/api/rpc.ts';
import { channelOfTopic, CONTROL_TOPIC } from '#shared/model/topics.ts';

const LEASE_POLL_MS = 100;

/** Sends to one window, a message at a time. What piles up meanwhile is merged, so a slow window costs nothing. */
export class WindowFeed {
  readonly #window: Remote<WindowApi>;
  readonly #activity = new Map<string, Set<string>>();
  readonly #revised = new Set<string>();
  readonly #readState: () => EngineState;
  readonly #timer: NodeJS.Timeout;
  #isStateStale = false;
  #isSending = false;

  constructor(window: Remote<WindowApi>, readState: () => EngineState, onAlive: () => void) {
    this.#window = window;
    this.#readState = readState;
    let isAsking = false;
    this.#timer = setInterval(() => {
      if (isAsking) return;
      isAsking = true;
      window.renewLease().then(() => {
        isAsking = false;
        onAlive();
      }, ignoreGoneWindow);
    }, LEASE_POLL_MS);
  }

  stateChanged(): void {
    this.#isStateStale = true;
    this.#drain();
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
    clearInterval(this.#timer);
    this.#window.$close();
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
  return { source, channels, hasControl: topics.has(CONTROL_TOPIC), isRevised };
}
