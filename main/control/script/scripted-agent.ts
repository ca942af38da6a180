import type { ActionIntent, WorldAddress } from '#shared/api/link.ts';
import type { SessionChoices } from '#shared/awp/choices.ts';
import { ERRORS } from '#shared/awp/errors.ts';
import { findActionType } from '#shared/awp/manifest.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import type { Entry } from '#shared/data/records.ts';
import type { ActionEnding } from '../../awp/link/actions.ts';
import { Refusal } from '../../awp/link/failures.ts';
import type { Room } from '../../awp/link/journal.ts';
import { Link } from '../../awp/link/link.ts';
import { RetryBudget } from '../../awp/link/rate-limit.ts';
import { settleWithin, sleep, systemClock } from '../../system/timing.ts';
import { Condition } from '../../system/waiting.ts';

const LEASE_RENEWAL_MS = 100;
const FRAME_WAIT_MS = 2000;
const STALE_RETRIES = 3;
/** Times the number of the retry. Frames that had piled up behind a stall are as stale as the last. */
const CATCH_UP_MS = 100;

export interface AgentOptions {
  address: WorldAddress;
  token: string | undefined;
  record: (entry: Entry) => void;
  room?: Room;
  name?: string;
  version?: string;
  /** For what the user should know, and does not stop the script. */
  onWarning?: (sentence: string) => void;
}

interface Retrying {
  /** If not, a rate limit in lockstep is a refusal like any other, since only ticks lift it. */
  mayTick: boolean;
  /** Whether a submission that is refused as stale may be sent again on a newer basis. */
  mayRefresh: boolean;
}

/** A link with the habits of an unattended agent: it sits out resumes and rate limits, and keeps its basis fresh. */
export class ScriptedAgent {
  readonly link: Link;
  isLockstep = false;
  readonly #changes = new Condition();
  readonly #onWarning: AgentOptions['onWarning'];
  #isChangeDue = false;
  #newestFrameNs: number | undefined;
  #renewals: NodeJS.Timeout | undefined;

  constructor({ address, token, record, room, name, version, onWarning }: AgentOptions) {
    this.#onWarning = onWarning;
    this.link = new Link({
      address,
      token,
      room,
      name,
      version,
      record: (entry) => {
        record(entry);
        if (entry.kind !== 'frame') return;
        this.#newestFrameNs = Math.max(this.#newestFrameNs ?? 0, entry.frame.ts_mono_ns);
        this.#noteChange();
      },
      onStatus: () => this.#changes.changed(),
    });
  }

  async open(choices: SessionChoices, signal: AbortSignal): Promise<void> {
    this.isLockstep = choices.mode === 'lockstep';
    this.#renewals = setInterval(() => this.link.renewLease(), LEASE_RENEWAL_MS);
    await this.link.open(choices);
    this.link.controls().watch(() => this.#noteChange());
    if (choices.subscribe.length > 0) await this.#awaitFrameAfter(-Infinity, signal);
  }

  async close(): Promise<void> {
    await this.link.close();
    clearInterval(this.#renewals);
  }

  /** Resolves if the link fails, and when `signal` aborts. */
  failed(signal: AbortSignal): Promise<void> {
    return this.until(() => false, signal);
  }

  /** Resolves once `holds` does after a frame or a change of status or of an action, if the link fails, and when `signal` aborts. */
  async until(holds: () => boolean, signal: AbortSignal): Promise<void> {
    await this.#changes.until(() => holds() || this.link.status.phase === 'failed', signal);
  }

  /** The link, once it is not resuming. */
  async ready(signal: AbortSignal): Promise<Link> {
    await this.#changes.until(() => this.link.status.phase !== 'resuming', signal);
    signal.throwIfAborted();
    return this.link;
  }

  async submit(
    intent: ActionIntent,
    { mayTick, mayRefresh }: Retrying,
    signal: AbortSignal,
  ): Promise<string> {
    const retries = new RetryBudget();
    let refreshes = 0;
    for (;;) {
      const link = await this.ready(signal);
      const basisNs = intent.basis_ts_mono_ns ?? this.#basisFor(intent.type);
      try {
        return await link.submit({ ...intent, basis_ts_mono_ns: basisNs });
      } catch (error) {
        if (!(error instanceof Refusal) || !error.error.data?.retryable) throw error;
        if (error.error.code === ERRORS.AWP_STALE_INTENT.code) {
          if (!mayRefresh || this.isLockstep || basisNs === undefined || ++refreshes > STALE_RETRIES)
            throw error;
          await sleep(systemClock, error.error.data.retry_after_ms ?? refreshes * CATCH_UP_MS, signal);
          if (!(await this.#awaitFrameAfter(basisNs, signal))) throw error;
          this.#onWarning?.(
            `The basis of ${intent.type} was stale, so it is sent again on a newer frame (${refreshes} of ${STALE_RETRIES}).`,
          );
          continue;
        }
        const waitMs = retries.take(error);
        if (waitMs === undefined) throw error;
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

  /** The link takes a frame in only after it has been recorded. */
  #noteChange(): void {
    if (this.#isChangeDue) return;
    this.#isChangeDue = true;
    queueMicrotask(() => {
      this.#isChangeDue = false;
      this.#changes.changed();
    });
  }

  /** Resolves with whether one came in time. */
  async #awaitFrameAfter(stampNs: number, signal: AbortSignal): Promise<boolean> {
    const hasCome = () => (this.#newestFrameNs ?? -Infinity) > stampNs;
    await settleWithin(systemClock, FRAME_WAIT_MS, this.until(hasCome, signal));
    return hasCome() && !signal.aborted;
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
