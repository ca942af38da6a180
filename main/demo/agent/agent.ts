import { setTimeout as sleep } from 'node:timers/promises';
import { ProblemError } from '#shared/base/problem.ts';
import { Shift, type WorldAccess } from './shift.ts';

const RETRY_MS = 500;

/** Turns the demo agent on and off. While on, it takes its robot whenever nobody else holds it. */
export class AgentSwitch {
  readonly #access: WorldAccess;
  readonly #onError: (error: unknown) => void;
  #stop: AbortController | undefined;
  #finished = Promise.resolve();
  #isClosed = false;

  constructor(access: WorldAccess, onError: (error: unknown) => void) {
    this.#access = access;
    this.#onError = onError;
  }

  set(running: boolean, url = this.#access.url): void {
    if (!running) {
      this.#stop?.abort();
      this.#stop = undefined;
    } else if (!this.#stop && !this.#isClosed) {
      const { signal } = (this.#stop = new AbortController());
      this.#finished = this.#finished.then(() => this.#run(url, signal));
    }
  }

  /** Resolves once its session has closed. */
  close(): Promise<void> {
    this.#isClosed = true;
    this.set(false);
    return this.#finished;
  }

  async #run(url: string, stop: AbortSignal): Promise<void> {
    while (!stop.aborted) {
      try {
        await new Shift({ ...this.#access, url }).work(stop);
      } catch (error) {
        // A refusal means that someone else has the robot, and only asking again shows when they let go.
        if (!(error instanceof ProblemError && error.problem.kind === 'refused')) this.#onError(error);
      }
      await sleep(RETRY_MS, undefined, { signal: stop }).catch(() => undefined);
    }
  }
}
