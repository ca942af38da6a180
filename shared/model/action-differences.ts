import { hasEnded, isShadowed } from '../awp/action-reducer.ts';
import { detailOf, reasonOf, type ActionView } from './action-view.ts';
import type { ActionRow, ComparedAction, Difference } from './comparison.ts';
import { truncate, words } from '../base/format.ts';
import { stableJson } from '../base/json.ts';
import { holdsRedaction } from '../data/redaction.ts';
import type { Alignable } from './action-alignment.ts';
import { describeChanges, largestGap, valueChanges } from './value-changes.ts';

const MAX_DETAIL_CHARACTERS = 200;

export interface RunAction extends Alignable {
  /** What it asked for, as JSON. */
  asked: string;
  facts: ComparedAction;
}

/** Numbers within the tolerance nearly always round alike, which is enough to align the runs by. */
const rounded = (asked: string, tolerance: number) =>
  JSON.stringify(JSON.parse(asked), (_, value: unknown) =>
    typeof value === 'number' ? Math.round(value / (10 * tolerance)) : value,
  );

/** Ids and stamps differ in any two runs, so they are left out. */
export function toRunAction(
  view: ActionView,
  measure: 'time' | 'ticks' | undefined,
  tolerance = 0,
): RunAction {
  const { submit, submittedNs, steps, latest } = view;
  const { type, params, embodiment_id, preempt, deadline_ms } = submit;
  const key = stableJson({ params, embodiment_id, preempt, deadline_ms });
  const endedNs = hasEnded(latest) ? latest.timeNs : undefined;
  const ticks = (latest.tick ?? NaN) - (steps[0]?.tick ?? NaN);
  return {
    type,
    key: tolerance > 0 ? rounded(key, tolerance) : key,
    asked: key,
    facts: {
      id: submit.action_id,
      submittedNs,
      endedNs,
      state: latest.state,
      reason: reasonOf(view),
      detail: detailOf(view),
      durationNs: measure === 'time' && endedNs !== undefined ? endedNs - submittedNs : undefined,
      ticks: measure === 'ticks' && endedNs !== undefined && ticks >= 0 ? ticks : undefined,
    },
  };
}

/** A redacted value is unknown, and so differs from nothing. */
function paramsDifference(a: RunAction, b: RunAction, tolerance: number): Difference[] {
  const found = a.asked === b.asked ? [] : valueChanges(JSON.parse(a.asked), JSON.parse(b.asked), tolerance);
  // A session with one embodiment need not name it.
  const changes = found.filter(({ path, inA, inB }) =>
    inA === undefined || inB === undefined ? path !== 'embodiment_id' : !holdsRedaction({ inA, inB }),
  );
  const gap = largestGap(changes);
  return changes.length > 0
    ? [{ kind: 'params', detail: describeChanges(changes), ...(gap < Infinity && { gap }) }]
    : [];
}

function outcome({ state, reason, detail }: ComparedAction): string {
  const why = [reason, detail && truncate(detail, MAX_DETAIL_CHARACTERS)].filter(Boolean).join(': ');
  return words(state) + (why && ` (${why})`);
}

export function compareActions(a: RunAction | undefined, b: RunAction | undefined, tolerance = 0): ActionRow {
  const row = { type: (a ?? b)?.type ?? '', a: a?.facts, b: b?.facts };
  if (!a || !b) return { ...row, differences: [{ kind: 'missing', detail: `only in ${a ? 'A' : 'B'}` }] };
  const differences = paramsDifference(a, b, tolerance);
  // An action that never ran has no outcome.
  const haveRun = !isShadowed(a.facts.state) && !isShadowed(b.facts.state);
  if (haveRun && (a.facts.state !== b.facts.state || a.facts.reason !== b.facts.reason))
    differences.push({ kind: 'outcome', detail: `${outcome(a.facts)} in A, ${outcome(b.facts)} in B` });
  return { ...row, differences };
}
