import type { InputSample } from '#shared/control/teleop/input-sample.ts';
import type { DriveReadings } from '#shared/control/teleop/status.ts';
import { isTerminal } from '#shared/awp/tables/lifecycle.ts';
import { declined } from '#shared/base/problem.ts';
import { INPUT_CHUNK } from '#shared/control/teleop/mapping.ts';
import { chunkLimits, toSlot, type ChunkLimits } from '#shared/control/teleop/mixing.ts';
import type { Transition } from '../../awp/link/actions.ts';
import { Refusal } from '../../awp/link/failures.ts';
import { MouseMotion } from './mouse-motion.ts';
import type { DriveContext, Driver } from './driver.ts';
import { causeOfEnding, causeOfRefusal, OwnActions } from './own-actions.ts';

const LONGEST_CHUNK_MS = 150;
const SHORTEST_PERIOD_MS = 20;
/** Keeps jitter from bringing two submissions closer than an envelope allows. */
const RATE_MARGIN = 1.2;

type Slot = Record<string, unknown>;
const isNeutral = (slot: Slot = {}) => Object.keys(slot).length === 0;

/** Drives by `input_chunk` (AWP-GAM-001..004). A lockstep world advances only while the dead-man is held. */
export class ChunkDriver implements Driver {
  readonly periodMs: number;
  readonly leastGapMs: number;
  readonly #context: DriveContext;
  readonly #limits: ChunkLimits;
  readonly #slotMs: number;
  readonly #slots: number;
  readonly #mouse: MouseMotion;
  #actions: OwnActions | undefined;
  #sent: Slot | undefined;
  /** Chunks that await admission, or in lockstep their advance. Input is never queued behind one. */
  #underWay = 0;
  #isTicking = false;

  constructor(context: DriveContext) {
    const { controls, mapping } = (this.#context = context);
    const { manifest, granted, isLockstep } = controls.terms;
    this.#limits = chunkLimits(manifest);
    this.#slotMs = this.#limits.slotMs ?? mapping.chunk.slotMs;
    this.#slots = isLockstep
      ? 1
      : Math.min(Math.floor(LONGEST_CHUNK_MS / this.#slotMs), this.#limits.maxSlots);
    if (this.#slots < 1) throw declined(`An input slot of ${this.#slotMs} ms is too long to stop in time`);
    const { keys, sticks, triggers, mouse } = this.#limits;
    this.#mouse = new MouseMotion(mouse, mapping.chunk.mouseScale, isLockstep ? Infinity : LONGEST_CHUNK_MS);
    if (keys.length + sticks.length + triggers.length + mouse.length === 0)
      throw declined('The schema of input_chunk names no key, stick, trigger or mouse');
    const envelope = granted.envelopes.find(({ embodiment }) => embodiment === mapping.embodiment);
    this.leastGapMs = isLockstep ? 0 : (RATE_MARGIN * 1000) / (envelope?.max_action_rate_hz ?? Infinity);
    // The next chunk has to come before this one runs out, or held keys are released (AWP-GAM-004).
    const renewalMs = isLockstep ? this.#slotMs : (this.#slots * this.#slotMs) / 3;
    this.periodMs = Math.max(renewalMs, this.leastGapMs, SHORTEST_PERIOD_MS);
  }

  get readings(): DriveReadings {
    return { sent: this.#sent, values: [], clampedCount: 0, rateHz: 1000 / this.periodMs };
  }

  start(): void {
    this.#actions = new OwnActions(this.#context, (transition) => this.#onTransition(transition));
    this.#context.onReady();
  }

  step(sample: InputSample | undefined): void {
    const { controls, mapping, clock } = this.#context;
    const { isLockstep } = controls.terms;
    if (!this.#actions) return;
    // Motion that is not sent now goes with the next chunk, unless the dead-man is let go first.
    const motion = sample && this.#underWay > 0 ? {} : this.#mouse.take(sample, clock.nowNs());
    const slot = sample ? { ...toSlot(mapping, sample, this.#limits), ...motion } : {};
    if (isNeutral(slot) && !isNeutral(this.#sent)) void this.#play(slot);
    else if (this.#underWay === 0 && (isLockstep ? sample : !isNeutral(slot))) void this.#play(slot);
  }

  stop(canSendNeutral: boolean): void {
    const actions = this.#actions;
    if (!actions) return;
    // Should the world refuse the neutral, the cancel still releases everything (AWP-GAM-004).
    if (canSendNeutral && this.#sent) this.#submit({}).catch(() => undefined);
    this.#actions = undefined;
    actions.end();
    if (this.#isTicking) this.#context.controls.stopTicking();
  }

  async #submit(slot: Slot): Promise<void> {
    this.#sent = slot;
    // Keys and sticks are held through the chunk, and the mouse moves once.
    const { mouse_dx, mouse_dy, ...held } = slot;
    const slots = Array.from({ length: isNeutral(held) ? 1 : this.#slots }, (_, at) =>
      at === 0 ? slot : held,
    );
    // A chunk that is held up on its way must not move anything when it does arrive.
    const valid_for_ms = isNeutral(slot) ? undefined : LONGEST_CHUNK_MS;
    await this.#actions?.submit({
      type: INPUT_CHUNK,
      params: { slot_ms: this.#slotMs, slots },
      preempt: 'replace',
      valid_for_ms,
    });
  }

  async #play(slot: Slot): Promise<void> {
    const { controls, onEnded } = this.#context;
    this.#underWay++;
    try {
      await this.#submit(slot).catch((error: unknown) => {
        const mayPass =
          error instanceof Refusal && error.error.data?.retryable && causeOfRefusal(error)[0] !== 'e-stop';
        if (!mayPass) throw error;
        this.#context.onProblem(error.problem);
        if (isNeutral(slot)) this.#actions?.cancelAll();
      });
      if (controls.terms.isLockstep && this.#actions && !this.#isTicking) await this.#tick();
    } catch (error) {
      onEnded(...causeOfRefusal(error));
    } finally {
      this.#underWay--;
    }
  }

  async #tick(): Promise<void> {
    this.#isTicking = true;
    await this.#context.controls.tick().finally(() => (this.#isTicking = false));
  }

  #onTransition(transition: Transition): void {
    const { state, reason } = transition;
    if ((!isTerminal(state) && state !== 'cancelling') || state === 'completed' || reason === 'stale_intent')
      return;
    const [cause, problem] = causeOfEnding(transition);
    // Each chunk preempts the one before.
    if (cause !== 'preempted') this.#context.onEnded(cause, problem);
  }
}
