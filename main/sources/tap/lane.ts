import type { WebSocket } from 'ws';
import { systemClock } from '../../system/timing.ts';
import { CLOSE } from '../../system/close-codes.ts';

/** With this much unsent, the tap stops reading, so the sender feels a slow receiver. */
const MAX_UNSENT_BYTES = 1024 * 1024;
/** Past this, delayed messages leave early. To stop reading instead would delay a cancel. */
const MAX_DELAYED_BYTES = 32 * 1024 * 1024;
/** What a waiting message costs beside its data, so that empty ones count too. */
const OVERHEAD_BYTES = 128;
const DRAIN_MS = 2000;

type Opcode = 'text' | 'binary' | 'ping' | 'pong';

/** One direction of a relayed connection. Nothing in it overtakes anything else. */
export class Lane {
  /** While set, what the sender says is lost. */
  isSilenced = false;
  readonly #from: WebSocket;
  readonly #to: WebSocket;
  readonly #delayMs: () => number;
  readonly #delayed: { dueMs: number; bytes: number; pass: () => void }[] = [];
  #delayedBytes = 0;
  #unsentBytes = 0;
  #awaitedReplies = 0;
  #cancelTimer: (() => void) | undefined;
  #onDrained: (() => void) | undefined;

  constructor(from: WebSocket, to: WebSocket, delayMs: () => number) {
    this.#from = from;
    this.#to = to;
    this.#delayMs = delayMs;
  }

  get isOpen(): boolean {
    return this.#to.readyState === this.#to.OPEN;
  }

  get delivers(): boolean {
    return this.isOpen && !this.isSilenced;
  }

  /** Runs `pass` after the delay in force, and after everything before it. */
  enqueue(bytes: number, pass: () => void): void {
    const delayMs = this.isOpen ? this.#delayMs() : 0;
    if (delayMs === 0 && this.#delayed.length === 0) {
      pass();
      return;
    }
    this.#delayed.push({ dueMs: performance.now() + delayMs, bytes: bytes + OVERHEAD_BYTES, pass });
    this.#delayedBytes += bytes + OVERHEAD_BYTES;
    this.#passDue(performance.now());
  }

  /** Ends the wait of everything that is delayed. */
  flush(): void {
    this.#passDue(Infinity);
  }

  /** Sends after the delay. Returns whether it is on its way. */
  carry(data: Buffer, opcode: Opcode): boolean {
    if (!this.delivers) return false;
    this.enqueue(data.length, () => this.send(data, opcode));
    return true;
  }

  /** Sends now, even through silence. */
  send(data: Buffer, opcode: Opcode): void {
    if (!this.isOpen) return;
    const bytes = data.length + OVERHEAD_BYTES;
    const onSent = () => {
      this.#unsentBytes -= bytes;
      if (this.#unsentBytes <= MAX_UNSENT_BYTES && this.#from.isPaused) this.#from.resume();
      if (this.#unsentBytes === 0) this.#onDrained?.();
    };
    this.#unsentBytes += bytes;
    if (opcode === 'ping' || opcode === 'pong') this.#to[opcode](data, undefined, onSent);
    else this.#to.send(data, { binary: opcode === 'binary' }, onSent);
    if (this.#unsentBytes > MAX_UNSENT_BYTES && this.#awaitedReplies === 0) this.#from.pause();
  }

  /** Keeps reading however much is unsent, so that a hung receiver cannot keep a reply from the tap. */
  async readUntil<Value>(reply: Promise<Value>): Promise<Value> {
    this.#awaitedReplies++;
    this.#from.resume();
    try {
      return await reply;
    } finally {
      this.#awaitedReplies--;
    }
  }

  /** Ends the receiver's leg as the sender's ended, after what is still unsent. */
  end(code: number, reason: Buffer | string): void {
    if (!this.isOpen) return;
    if (code !== CLOSE.abnormal) {
      this.#to.close(code === CLOSE.none ? undefined : code, reason);
    } else if (this.#unsentBytes === 0) {
      this.#to.terminate();
    } else {
      this.#onDrained = () => this.#to.terminate();
      this.#to.once('close', systemClock.after(DRAIN_MS, this.#onDrained));
    }
  }

  #passDue(untilMs: number): void {
    this.#cancelTimer?.();
    for (let next = this.#delayed[0]; next; next = this.#delayed[0]) {
      if (next.dueMs > untilMs && this.#delayedBytes <= MAX_DELAYED_BYTES) {
        const waitMs = next.dueMs - performance.now();
        this.#cancelTimer = systemClock.after(waitMs, () => this.#passDue(performance.now()));
        return;
      }
      this.#delayed.shift();
      this.#delayedBytes -= next.bytes;
      next.pass();
    }
  }
}
