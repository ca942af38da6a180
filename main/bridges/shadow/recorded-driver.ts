import { hasEnded, isShadowed } from '#shared/awp/action-reducer.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { stableJson } from '#shared/base/json.ts';
import type { StudioEvent } from '#shared/data/records.ts';
import type { ActionStep, ActionView } from '#shared/model/action-view.ts';
import type { Intent } from '../../awp/host/world.ts';

/** An agent may be this much quicker than the recorded one, and still be taken to do the same. */
const LEAD_NS = 500 * NS_PER_MS;
/** These came of the recorded agent's own silence, or reach a shadow agent as an event. */
const UNSHARED_FAILURES = new Set(['connection_lost', 'watchdog', 'abort_failed', 'e_stop']);

/** How the recorded agent's action went, on the session clock. */
export interface Counterpart {
  endNs: number;
  /** Set if it was cancelled or replaced. */
  isCutShort: boolean;
  cancellingNs: number;
  /** Set if it asked for just the same, and the world failed it. */
  failure?: { reason: string; detail: string };
}

/** A moment of a playback. In lockstep the clock stands still while an agent decides, so both are needed. */
export interface DriverPlace {
  clockNs: number;
  /** What was submitted before this time of the recording is due. */
  untilNs: number;
}

interface Tracked {
  view: ActionView;
  id: string;
  /** How many of its steps have been told. */
  told: number;
  isClaimed?: true;
}

interface DriverOptions {
  actions: Iterator<ActionView>;
  clockOf: (step: ActionStep) => number;
  /** The time of the recording at a reading of the clock. Lockstep has none. */
  timeAt?: (clockNs: number) => number;
  /** Keeps the ids of one pass through the recording apart from those of another. */
  idSuffix: string;
}

/** The recorded agent's actions, as a playback reaches them. */
export class RecordedDriver {
  readonly #options: DriverOptions;
  /** Those that are under way, and those that soon will be. */
  #tracked: Tracked[] = [];
  #upcoming: ActionView | undefined;
  #place: DriverPlace = { clockNs: -Infinity, untilNs: -Infinity };

  constructor(options: DriverOptions) {
    this.#options = options;
    this.#upcoming = this.#read();
  }

  /** Returns what it has done since the last call. What is `skipped` over is not told. */
  reach(clockNs: number, lockstepUntilNs = 0, { skipped = false } = {}): StudioEvent[] {
    const { timeAt, idSuffix } = this.#options;
    const untilNs = timeAt?.(clockNs) ?? lockstepUntilNs;
    this.#place = { clockNs, untilNs };
    const horizonNs = untilNs + (timeAt ? LEAD_NS : 0);
    for (let view; (view = this.#upcoming) && view.submittedNs < horizonNs; this.#upcoming = this.#read())
      if (!skipped) this.#tracked.push({ view, id: view.submit.action_id + idSuffix, told: 0 });
    const events = this.#tracked.flatMap((action) => this.#tell(action));
    this.#tracked = this.#tracked.filter(
      ({ view, told }) => told < view.steps.length || !hasEnded(view.latest),
    );
    return events;
  }

  /** The action that does in the recording what this one would: of its type, and if possible with its params. */
  claim({ type, params }: Intent): Counterpart | undefined {
    const { clockOf } = this.#options;
    const open = this.#tracked.filter(
      ({ view, isClaimed }) => !isClaimed && view.submit.type === type && !view.latest.error,
    );
    const asked = stableJson(params);
    const same = open.find(({ view }) => stableJson(view.submit.params) === asked);
    const action = same ?? open[0];
    if (!action) return undefined;
    action.isClaimed = true;
    const { latest, steps } = action.view;
    const { state, reason = '', detail = reason } = latest;
    const cancelling = steps.find((step) => step.state === 'cancelling');
    const hasFailed = same && state === 'failed' && !cancelling && !UNSHARED_FAILURES.has(reason);
    return {
      endNs: hasEnded(latest) ? clockOf(latest) : Infinity,
      isCutShort: state === 'cancelled' || state === 'preempted',
      cancellingNs: cancelling ? clockOf(cancelling) : Infinity,
      failure: hasFailed ? { reason, detail } : undefined,
    };
  }

  #read(): ActionView | undefined {
    const next = this.#options.actions.next();
    return next.done ? undefined : next.value;
  }

  #tell(action: Tracked): StudioEvent[] {
    const { view, id: action_id } = action;
    const events: StudioEvent[] = [];
    if (view.submittedNs >= this.#place.untilNs) return events;
    for (let step; (step = view.steps[action.told]); action.told++) {
      const { state, error, reason = error?.message, detail } = step;
      if (state === 'submitted') {
        const { type, params, embodiment_id, preempt, deadline_ms } = view.submit;
        const submit = { action_id, type, params, embodiment_id, preempt, deadline_ms };
        events.push({ event: 'driver_submit', submit });
      } else if (this.#options.clockOf(step) > this.#place.clockNs) break;
      else if (state !== 'unknown' && !isShadowed(state))
        events.push({
          event: 'driver_status',
          status: { action_id, state, status_seq: action.told, reason, detail },
        });
    }
    return events;
  }
}
