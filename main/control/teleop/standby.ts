import type { InputSample } from '#shared/control/teleop/input-sample.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { loopStepsPressed } from '#shared/control/teleop/input.ts';
import type { LoopStep } from '#shared/control/teleop/mapping.ts';
import { needsOf } from '#shared/control/teleop/review.ts';
import type { StopCause } from '#shared/data/drive-events.ts';
import type { Clock } from '../../system/timing.ts';
import { causeOfNews } from './own-actions.ts';
import { OLDEST_INPUT_MS, type DriveRequest } from './pump.ts';

const POLL_MS = 25;

/** The stops after which the pad may arm again. Any other needs a look at the screen, and its Arm button. */
export const STANDBY_CAUSES: StopCause[] = ['world-reset', 'off-centre', 'stale-input', 'stale-view'];

interface StandbyEvents {
  onStep: (step: LoopStep) => void;
  onEnded: () => void;
}

/** Listens for the demonstration loop's buttons between two spells of driving. It sends nothing itself. */
export class Standby {
  readonly #request: DriveRequest;
  readonly #clock: Clock;
  readonly #events: StandbyEvents;
  readonly #unwatch: () => void;
  #before: InputSample | undefined;
  #framesAtReset: unknown[] = [];
  #cancelPoll: (() => void) | undefined;
  #isEnded = false;

  constructor(request: DriveRequest, clock: Clock, events: StandbyEvents) {
    [this.#request, this.#clock, this.#events] = [request, clock, events];
    this.#unwatch = request.controls.watch((news) => {
      const cause = causeOfNews(news);
      if (cause === 'world-reset') this.noteReset();
      else if (cause) this.end();
    });
    this.#pollSoon();
  }

  /** Until then, a position would start from where its joint was before. A lockstep reset brings its frames along. */
  get isSeenSinceReset(): boolean {
    return (
      this.#request.controls.terms.isLockstep ||
      !this.#frames.some((it) => it && this.#framesAtReset.includes(it))
    );
  }

  noteReset(): void {
    this.#framesAtReset = this.#frames;
  }

  end(): void {
    if (this.#isEnded) return;
    this.#isEnded = true;
    this.#cancelPoll?.();
    this.#unwatch();
    this.#events.onEnded();
  }

  get #frames() {
    const { mapping, controls } = this.#request;
    return needsOf(mapping).channels.map((channel) => controls.latest(channel)?.frame);
  }

  #pollSoon(): void {
    this.#cancelPoll = this.#clock.after(POLL_MS, () => {
      const askedNs = this.#clock.nowNs();
      this.#request
        .sample()
        .then((sample) => this.#onSample(sample, askedNs))
        .catch(() => this.end());
    });
  }

  #onSample(sample: InputSample, askedNs: number): void {
    if (!sample.hasFocus) this.end();
    if (this.#isEnded) return;
    const before = this.#before;
    this.#before = sample;
    this.#pollSoon();
    // A press counts only if it is fresh, and its button was seen up on the same pad.
    const isFresh = this.#clock.nowNs() - askedNs <= OLDEST_INPUT_MS * NS_PER_MS;
    if (!before || before.pad !== sample.pad || !isFresh) return;
    for (const step of loopStepsPressed(this.#request.mapping, before, sample)) this.#events.onStep(step);
  }
}
