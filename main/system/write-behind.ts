import { withLock } from './file-lock.ts';

interface Storage<Value> {
  path: string;
  /** Nothing if there is no file. */
  read(): Promise<Value | undefined>;
  write(value: Value): Promise<void>;
  /** Called after each attempt to save, with its failure if it failed. */
  onSaved(error?: unknown): void;
}

/**
 * A value in a file that several studios share. A change takes effect at once and reaches the disk later, so the
 * thread that sends heartbeats and setpoints never waits for it. Each is laid over the file as it is by then.
 */
export class WriteBehind<Value> {
  /** Rises whenever `current` may have changed. */
  revision = 0;
  readonly #storage: Storage<Value>;
  #current: Value;
  #unsaved: ((value: Value) => Value)[] = [];
  #queue = Promise.resolve();

  constructor(initial: Value, storage: Storage<Value>) {
    this.#current = initial;
    this.#storage = storage;
  }

  get current(): Value {
    return this.#current;
  }

  /** Resolves once each change so far has been saved, or has failed to be. One that failed goes with the next. */
  get saved(): Promise<void> {
    return this.#queue;
  }

  change(change: (value: Value) => Value): void {
    this.#current = change(this.#current);
    this.revision += 1;
    this.#unsaved.push(change);
    this.#queue = this.#queue.then(() => this.#save());
  }

  /** Takes up what `read` finds, between two saves. */
  refresh(read: () => Promise<Value | undefined>): Promise<void> {
    const refreshed = this.#queue.then(read).then((saved) => this.#adopt(saved));
    this.#queue = refreshed.catch(() => undefined);
    return refreshed;
  }

  #adopt(saved: Value | undefined): void {
    this.revision += 1;
    if (saved) this.#current = this.#unsaved.reduce<Value>((value, change) => change(value), saved);
  }

  async #save(): Promise<void> {
    const storage = this.#storage;
    if (this.#unsaved.length === 0) return;
    try {
      await withLock(storage.path, async () => {
        this.#adopt(await storage.read());
        const count = this.#unsaved.length;
        await storage.write(this.#current);
        this.#unsaved.splice(0, count);
      });
      storage.onSaved();
    } catch (error) {
      storage.onSaved(error);
    }
  }
}
