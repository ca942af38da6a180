import type { LinkStatus, TickPlan, TickWait } from '#shared/api/link.ts';
import { ERRORS } from '#shared/awp/errors.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { declined, ProblemError, type Problem } from '#shared/base/problem.ts';
import { sleep, type Clock } from '../../system/timing.ts';
import { type Condition } from '../../system/waiting.ts';
import type { SendRequest } from './control-connection.ts';
import { Disconnected, Refusal } from './failures.ts';
import type { TickTracker } from './tick-tracker.ts';

const STALL_MS = 500;
/** A barrier may hold a call for any time, but a tick's frames go out with its result. */
const FRAMES_OVERDUE_MS = 30_000;
/** A world that moves this often between our learning its tick and our call cannot be followed. */
const MISMATCHES_IN_A_ROW = 5;

interface TickerOptions {
  clock: Clock;
  tracker: TickTracker;
  /** Changes whenever the tracker or the connection does. */
  condition: Condition;
  /** Nothing while the session is resuming. */
  request: () => SendRequest | undefined;
  hasEnded: (actionId: string) => boolean;
  publish: (ticking: LinkStatus['ticking']) => void;
}

interface Call {
  fromTick: number;
  outcome?: 'advanced' | 'disconnected' | { error: unknown };
}

/** Advances a lockstep world one tick per call, so that any plan can stop between two. */
export class Ticker {
  readonly #options: TickerOptions;
  #run: AbortController | undefined;
  /** A call cannot be withdrawn, and a second one would be refused (AWP-TIM-014): the next plan adopts it. */
  #call: Call | undefined;
  #mismatches = 0;

  constructor(options: TickerOptions) {
    this.#options = options;
  }

  /** Replaces any running plan. Resolves when the plan is done or stopped. */
  async advance(plan: TickPlan): Promise<void> {
    const { clock, publish } = this.#options;
    const isDone = this.#goalOf(plan);
    if (isDone(0)) return;
    this.#run?.abort();
    const run = (this.#run = new AbortController());
    if (this.#call?.outcome) this.#call = undefined;
    this.#mismatches = 0;
    publish({ plan });
    try {
      let dueNs = clock.nowNs();
      for (let advances = 0; !run.signal.aborted && !isDone(advances);) {
        if (!(await this.#stepWatched(plan, run.signal))) continue;
        advances++;
        if (!('rateHz' in plan)) continue;
        // Time lost to a stall is not made up in a burst.
        dueNs = Math.max(dueNs + 1e9 / plan.rateHz, clock.nowNs());
        await sleep(clock, (dueNs - clock.nowNs()) / NS_PER_MS, run.signal);
      }
      if (run.signal.reason instanceof ProblemError) throw run.signal.reason;
    } finally {
      if (this.#run === run) this.stop();
    }
  }

  /** With a problem, the running plan fails with it. */
  stop(problem?: Problem): void {
    if (!this.#run) return;
    this.#run.abort(problem && new ProblemError(problem));
    this.#run = undefined;
    this.#options.publish(undefined);
  }

  #goalOf(plan: TickPlan): (advances: number) => boolean {
    if ('untilEnded' in plan) return () => this.#options.hasEnded(plan.untilEnded);
    if ('count' in plan) {
      if (Number.isSafeInteger(plan.count) && plan.count >= 1) return (advances) => advances >= plan.count;
      throw declined('The number of ticks must be a whole number, 1 or more');
    }
    if (plan.rateHz > 0) return () => false;
    throw declined('The tick rate must be above 0');
  }

  /** One step, which publishes what it is waiting for if it takes long. */
  async #stepWatched(plan: TickPlan, signal: AbortSignal): Promise<boolean> {
    const { clock, publish } = this.#options;
    let published: string | undefined;
    let framesLateMs = 0;
    const check = () => {
      if (signal.aborted) return;
      const stalled = this.#wait();
      if (JSON.stringify(stalled) !== published) publish({ plan, stalled });
      published = JSON.stringify(stalled);
      const lacksFrames = stalled.awaitsChannels.length > 0 && this.#options.request() !== undefined;
      framesLateMs = lacksFrames ? framesLateMs + STALL_MS : 0;
      if (framesLateMs >= FRAMES_OVERDUE_MS) this.stop(missingFrames(stalled));
      else cancelTimer = clock.after(STALL_MS, check);
    };
    let cancelTimer = clock.after(STALL_MS, check);
    try {
      return await this.#step(signal);
    } finally {
      cancelTimer();
      if (published && !signal.aborted) publish({ plan });
    }
  }

  #wait(): TickWait {
    const { tick, awaitedChannels } = this.#options.tracker;
    return this.#call
      ? { tick: this.#call.fromTick + 1, awaitsResult: true, awaitsChannels: [] }
      : { tick, awaitsResult: false, awaitsChannels: awaitedChannels };
  }

  /** Whether the world advanced. An advance is complete only with its result and frames (AWP-TIM-003). */
  async #step(signal: AbortSignal): Promise<boolean> {
    if (!this.#call) await this.#untilReady(signal);
    const call = signal.aborted ? undefined : (this.#call ??= this.#callTick());
    if (!call) return false;
    await this.#options.condition.until(() => call.outcome !== undefined, signal);
    if (signal.aborted) return false;
    this.#call = undefined;

    if (typeof call.outcome === 'object') {
      const { error } = call.outcome;
      if (currentTickIn(error) === undefined || ++this.#mismatches >= MISMATCHES_IN_A_ROW) throw error;
      return false;
    }
    this.#mismatches = 0;
    await this.#untilReady(signal);
    // After a cut, the tick that the resume reports tells whether the call got through.
    return call.outcome === 'advanced' || this.#options.tracker.tick > call.fromTick;
  }

  async #untilReady(signal: AbortSignal): Promise<void> {
    const { tracker, condition, request } = this.#options;
    await condition.until(() => request() !== undefined && tracker.hasAllFrames, signal);
  }

  #callTick(): Call {
    const { tracker, condition, request } = this.#options;
    const call: Call = { fromTick: tracker.tick };
    const settle = (outcome: Call['outcome'], tick = tracker.tick) => {
      call.outcome = outcome;
      tracker.tick = tick;
      condition.changed();
    };
    const answer = request()?.('world.tick', { expected_tick: call.fromTick });
    if (!answer) settle('disconnected');
    answer?.then(
      ({ tick }) => settle('advanced', tick),
      (error: unknown) =>
        error instanceof Disconnected ? settle('disconnected') : settle({ error }, currentTickIn(error)),
    );
    return call;
  }
}

const missingFrames = ({ tick, awaitsChannels }: TickWait): Problem => ({
  kind: 'protocol-error',
  title: `The world sent no frame of ${awaitsChannels.join(', ')} for tick ${tick}`,
  detail: `An advance is complete only with them (AWP-TIM-003), and ${FRAMES_OVERDUE_MS / 1000} s have passed.`,
  advice: 'Look for an error in the world’s sensor, or open a session without that channel.',
});

/** The tick that a mismatch reports; nothing advanced, so calling again is safe (AWP-TIM-011). */
function currentTickIn(failure: unknown): number | undefined {
  if (!(failure instanceof Refusal) || failure.error.code !== ERRORS.AWP_TICK_MISMATCH.code) return undefined;
  const tick = failure.error.data?.tick;
  return typeof tick === 'number' ? tick : undefined;
}
