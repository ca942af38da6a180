import diff from 'microdiff';
import { hasEnded } from '../awp/action-reducer.ts';
import type { ActionView } from './action-view.ts';
import type { ActionRow, ComparedAction, Difference } from './comparison.ts';
import { truncate, words } from '../base/format.ts';
import { stableJson } from '../base/json.ts';
import { holdsRedaction } from '../data/redaction.ts';
import type { Alignable } from './action-alignment.ts';
import { detailOf, reasonOf } from './outcome.ts';

const MAX_LISTED_PARAMS = 3;
const MAX_VALUE_CHARACTERS = 60;
const MAX_DETAIL_CHARACTERS = 200;

export interface RunAction extends Alignable {
  asked: Record<string, unknown>;
  facts: ComparedAction;
}

/** Ids and stamps differ in any two runs, so they are left out. */
export function toRunAction(view: ActionView, measure: 'time' | 'ticks' | undefined): RunAction {
  const { submit, submittedNs, steps, latest } = view;
  const { type, params, embodiment_id, preempt, deadline_ms } = submit;
  const key = stableJson({ params, embodiment_id, preempt, deadline_ms });
  const endedNs = hasEnded(latest) ? latest.timeNs : undefined;
  const ticks = (latest.tick ?? NaN) - (steps[0]?.tick ?? NaN);
  return {
    type,
    key,
    asked: JSON.parse(key) as RunAction['asked'],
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

const quote = (value: unknown) =>
  value === undefined ? 'absent' : truncate(JSON.stringify(value), MAX_VALUE_CHARACTERS);

/** A redacted value is unknown, and so differs from nothing. */
function paramsDifference(a: RunAction, b: RunAction): Difference[] {
  const changes = (a.key === b.key ? [] : diff(a.asked, b.asked, { cyclesFix: false }))
    .map((change) => ({
      path: change.path.join('.'),
      inA: change.type === 'CREATE' ? undefined : (change.oldValue as unknown),
      inB: change.type === 'REMOVE' ? undefined : (change.value as unknown),
    }))
    .filter(({ inA, inB }) => inA === undefined || inB === undefined || !holdsRedaction({ inA, inB }))
    .map(({ path, inA, inB }) => `${path} is ${quote(inA)} in A and ${quote(inB)} in B`);
  if (changes.length === 0) return [];
  const rest = changes.length > MAX_LISTED_PARAMS ? `; and ${changes.length - MAX_LISTED_PARAMS} more` : '';
  return [{ kind: 'params', detail: changes.slice(0, MAX_LISTED_PARAMS).join('; ') + rest }];
}

function outcome({ state, reason, detail }: ComparedAction): string {
  const why = [reason, detail && truncate(detail, MAX_DETAIL_CHARACTERS)].filter(Boolean).join(': ');
  return words(state) + (why && ` (${why})`);
}

export function compareActions(a: RunAction | undefined, b: RunAction | undefined): ActionRow {
  const row = { type: (a ?? b)?.type ?? '', a: a?.facts, b: b?.facts };
  if (!a || !b) return { ...row, differences: [{ kind: 'missing', detail: `only in ${a ? 'A' : 'B'}` }] };
  const differences = paramsDifference(a, b);
  if (a.facts.state !== b.facts.state || a.facts.reason !== b.facts.reason)
    differences.push({ kind: 'outcome', detail: `${outcome(a.facts)} in A, ${outcome(b.facts)} in B` });
  return { ...row, differences };
}
