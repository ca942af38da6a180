export interface Deferred<Value> {
  promise: Promise<Value>;
  resolve: (value: Value) => void;
  reject: (error: unknown) => void;
}

/** A promise that is settled from outside. It may fail with nobody waiting for it. */
export function deferred<Value = void>(): Deferred<Value> {
  let settlers: Omit<Deferred<Value>, 'promise'> | undefined;
  const promise = new Promise<Value>((resolve, reject) => (settlers = { resolve, reject }));
  promise.catch(() => undefined);
  return {
    promise,
    resolve: (value) => settlers?.resolve(value),
    reject: (error) => settlers?.reject(error),
  };
}

/** Lets code wait until some state is as it needs; whoever changes that state calls `changed`. */
export class Condition {
  readonly #checks = new Set<() => void>();

  changed(): void {
    for (const check of this.#checks) check();
  }

  /** Resolves with true once `holds` does, or with false as soon as `signal` aborts. */
  until(holds: () => boolean, signal: AbortSignal): Promise<boolean> {
    return new Promise((resolve) => {
      const check = () => {
        if (!signal.aborted && !holds()) return;
        this.#checks.delete(check);
        signal.removeEventListener('abort', check);
        resolve(!signal.aborted);
      };
      this.#checks.add(check);
      signal.addEventListener('abort', check);
      check();
    });
  }
}
