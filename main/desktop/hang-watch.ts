import { sleep, systemClock, type Clock } from '../system/timing.ts';

/** Counted one at a time, so that a sleep of the machine, or a stall of this process, adds at most one. */
const SILENT_SECONDS = 10;

interface Watched {
  /** Settles when the process answers, or has died. */
  ping(): Promise<unknown>;
  /** Resolves with whether to end it. The question is withdrawn when `answered` aborts. */
  ask(answered: AbortSignal): Promise<boolean>;
  kill(): void;
}

/**
 * Returns a function that checks whether a process still answers, however often it is called. One that is only
 * starved looks the same as one that hangs, so it is a person who decides to end it.
 */
export function watchForHang(watched: Watched, clock: Clock = systemClock): () => Promise<void> {
  let isChecking = false;
  return async () => {
    if (isChecking) return;
    isChecking = true;
    const answer = new AbortController();
    const { signal } = answer;
    const noteAnswer = () => answer.abort();
    const rested = new Promise<void>((resolve) => clock.after(1000, resolve));
    watched.ping().then(noteAnswer, noteAnswer);
    try {
      let seconds = 0;
      while (seconds < SILENT_SECONDS && (await sleep(clock, 1000, signal))) seconds++;
      if (seconds === SILENT_SECONDS && (await watched.ask(signal)) && !signal.aborted) watched.kill();
      await rested;
    } finally {
      isChecking = false;
    }
  };
}
