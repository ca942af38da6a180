import type { ActionIntent, SessionChoices, WorldAddress } from '#shared/api/link.ts';
import { findActionType } from '#shared/awp/manifest.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import type { Entry } from '#shared/records.ts';
import type { ActionEnding } from '../link/actions.ts';
import { Refusal } from '../link/failures.ts';
import type { Room } from '../link/journal.ts';
import { Link } from '../link/link.ts';
import { settleWithin, sleep, systemClock } from '../timing.ts';
import { Condition } from '../waiting.ts';

const LEASE_RENEWAL_MS = 100;
const FIRST_FRAME_MS = 2000;
const RATE_LIMIT_RETRIES = 10;

export interface AgentOptions {
  address: WorldAddress;
  token: string | undefined;
  record: (entry: Entry) => void;
  room?: Room;
}

/** A link with the habits of an unattended agent: it sits out resumes and rate limits, and states its basis. */
export class ScriptedAgent {
  readonly link: Link;
  isLockstep = false;
  readonly #changes = new Condition();
  #isWatching = false;
  #newestFrameNs: number | undefined;
  #renewals: NodeJS.Timeout | undefined;

  constructor({ address, token, record, room }: AgentOptions) {
    this.link = new Link({
      address,
      token,
      room,
      record: (entry) => {
        record(entry);
        if (entry.kind !== 'frame') return;
        const isFirst = this.#newestFrameNs === undefined;
        this.#newestFrameNs = Math.max(this.#newestFrameNs ?? 0, entry.frame.ts_mono_ns);
        if (isFirst) this.#changes.changed();
      },
      onStatus: () => this.#changes.changed(),
    });
  }

  async open(choices: SessionChoices, signal: AbortSignal): Promise<void> {
    this.isLockstep = choices.mode === 'lockstep';
    this.#isWatching = choices.subscribe.length > 0;
    this.#renewals = setInterval(() => this.link.renewLease(), LEASE_RENEWAL_MS);
    await this.link.open(choices);
    const hasFrame = this.#changes.until(
      () => !this.#isWatching || this.#newestFrameNs !== undefined,
      signal,
    );
    await settleWithin(systemClock, FIRST_FRAME_MS, Promise.race([hasFrame, this.failed(signal)]));
  }

  async close(): Promise<void> {
    await this.link.close();
    clearInterval(this.#renewals);
  }

  /** Resolves if the link fails, and when `signal` aborts. */
  async failed(signal: AbortSignal): Promise<void> {
    await this.#changes.until(() => this.link.status.phase === 'failed', signal);
  }

  /** The link, once it is not resuming. */
  async ready(signal: AbortSignal): Promise<Link> {
    await this.#changes.until(() => this.link.status.phase !== 'resuming', signal);
    signal.throwIfAborted();
    return this.link;
  }

  /** With `mayTick` false, a rate limit in lockstep is a refusal like any other, since only ticks lift it. */
  async submit(
    intent: ActionIntent,
    { mayTick }: { mayTick: boolean },
    signal: AbortSignal,
  ): Promise<string> {
    for (let retries = 0; ; retries++) {
      const link = await this.ready(signal);
      try {
        return await link.submit({ ...intent, basis_ts_mono_ns: this.#basisFor(intent.type) });
      } catch (error) {
        const data = error instanceof Refusal ? error.error.data : undefined;
        const waitMs = data?.retryable ? data.retry_after_ms : undefined;
        if (waitMs === undefined || retries === RATE_LIMIT_RETRIES) throw error;
        if (!this.isLockstep) await sleep(systemClock, waitMs, signal);
        else if (mayTick) await this.#tickFor(waitMs, signal);
        else throw error;
      }
    }
  }

  /** Waits for an action to end. In lockstep that takes ticks, and this is the helper of AWP-AGT-009. */
  async runToEnd(actionId: string, signal: AbortSignal): Promise<ActionEnding> {
    const ending = this.link.ended(actionId);
    const tick = async () => (await this.ready(signal)).advance({ untilEnded: actionId });
    const [ended] = await Promise.all([ending, this.isLockstep && tick()]);
    return ended;
  }

  /** A basis is checked again at approval, which a person cannot give before it is stale (AWP-SAF-013). */
  #basisFor(type: string): number | undefined {
    const { manifest } = this.link;
    return manifest && findActionType(manifest, type)?.requires_approval ? undefined : this.#newestFrameNs;
  }

  /** Only frames show how long a tick is. Without them, this advances once and lets the retry find out. */
  async #tickFor(simulatedMs: number, signal: AbortSignal): Promise<void> {
    const untilNs = (this.#newestFrameNs ?? 0) + simulatedMs * NS_PER_MS;
    let beforeNs: number | undefined;
    do {
      beforeNs = this.#newestFrameNs;
      await (await this.ready(signal)).advance({ count: 1 });
    } while (this.#newestFrameNs !== beforeNs && (this.#newestFrameNs ?? 0) < untilNs);
  }
}
