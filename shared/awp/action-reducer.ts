// What is known of an action, from the agent's side. The link, the tap, the fold and the rules all decide it here.
import { isTerminal, type ActionState } from './tables/lifecycle.ts';

/**
 * `submitted` awaits the world's answer; `unknown` had not ended when its session was lost. An action that a shadow
 * world admitted never ran, whatever its agent was told: it is `in_shadow`, and once it has ended, `shadow`.
 */
export type ActionPhase = ActionState | 'submitted' | 'unknown' | 'in_shadow' | 'shadow';

export const isShadowed = (state: ActionPhase) => state === 'in_shadow' || state === 'shadow';

export interface Lifecycle {
  readonly state: ActionPhase;
  /** Whether the world has reported on it, so that it exists there (AWP-ACT-010). */
  readonly isAdmitted: boolean;
  /** The highest `status_seq` that was reported of it. */
  readonly statusSeq: number;
}

export type ActionEvent =
  /** `refused`: the submission was answered with an error. `lost`: its session has ended. */
  | { kind: 'submitted' | 'refused' | 'lost' }
  /** By a notification or a result. */
  | { kind: 'reported'; state: ActionState; statusSeq: number };

export const SUBMITTED: Lifecycle = { state: 'submitted', isAdmitted: false, statusSeq: 0 };
const REFUSED: Lifecycle = { ...SUBMITTED, state: 'rejected' };

export const hasEnded = ({ state }: { state: ActionPhase }) =>
  isTerminal(state) || state === 'unknown' || state === 'shadow';

/**
 * Returns what an event changes, or nothing if it is no news. It does not judge: a report on an action that is
 * unknown or has ended is news, since that action may be moving a machine.
 */
export function reduceAction(known: Lifecycle | undefined, event: ActionEvent): Lifecycle | undefined {
  switch (event.kind) {
    case 'submitted':
      // The same id again is a retry, unless the first was refused (AWP-ACT-010).
      return !known || (known.state === 'rejected' && !known.isAdmitted) ? SUBMITTED : undefined;
    case 'refused':
      // The refusal of a retry leaves the admitted action as it is.
      return known?.state === 'submitted' ? REFUSED : undefined;
    case 'lost':
      return known && !hasEnded(known) ? { ...known, state: 'unknown' } : undefined;
    case 'reported': {
      const { state, statusSeq } = event;
      // A result may overtake a notification, and a replay repeats both (AWP-LIF-009).
      const isNewer = !known?.isAdmitted || statusSeq > known.statusSeq;
      // Nothing follows an end, so an end is never out of date, whatever its number.
      if (!isNewer && (hasEnded(known) || !isTerminal(state))) return undefined;
      return { state, isAdmitted: true, statusSeq: Math.max(statusSeq, known?.statusSeq ?? 0) };
    }
  }
}

export const reported = (report: { state: ActionState; status_seq: number }): ActionEvent => ({
  kind: 'reported',
  state: report.state,
  statusSeq: report.status_seq,
});
