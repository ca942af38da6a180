import type { TimeRange } from '../data/time-range.ts';
import type { ActionView } from './action-view.ts';
import type { Outcome } from './outcome-counts.ts';
import { isAlarm, type Place } from './timeline.ts';
import { truncate } from '../base/format.ts';
import { textAt } from '../base/json.ts';
import type { Fold } from './fold.ts';

const LABEL_CHARACTERS = 200;

export const hasFailed = ({ latest }: ActionView) => latest.state === 'failed' || latest.state === 'rejected';

/** Why an action ended as it did. A refusal has no reason of its own, so its error's name stands in. */
export const reasonOf = ({ latest }: ActionView) => latest.reason ?? latest.error?.message;

/** What the world said besides the reason. */
export const detailOf = ({ latest }: ActionView) => latest.detail ?? textAt(latest.error?.data, 'detail');

/** As in `world_error: The gripper jammed`. */
export const reasonInFull = (action: ActionView) =>
  [reasonOf(action), detailOf(action)].filter(Boolean).join(': ');

export const refOf = ({ submittedNs, submit }: ActionView) => ({ submittedNs, id: submit.action_id });

export function outcomeOf({ actions, incidents, operator }: Fold, { fromNs, toNs }: TimeRange): Outcome {
  const views = actions.viewsDuring(fromNs, toNs, toNs);
  const count = (kind: string) =>
    incidents.between(fromNs - 1, toNs).filter((each) => each.kind === kind).length;
  return {
    actions: views.length,
    failed: views.filter(hasFailed).length,
    eStops: count('e-stop'),
    takeovers: count('takeover'),
    decisions: operator.decisions.between(fromNs - 1, toNs).length,
  };
}

/** What went wrong, in order: failed actions, e-stops, safe states and errors against the protocol. */
export function failuresOf({ actions, events, findings }: Fold, { fromNs, toNs }: TimeRange): Place[] {
  const places: Place[] = [
    ...actions
      .viewsDuring(fromNs, toNs, toNs)
      .filter(hasFailed)
      .map((action) => ({
        timeNs: action.latest.timeNs,
        label: `${action.submit.type} ${action.latest.state}${reasonInFull(action) && ` (${truncate(reasonInFull(action), LABEL_CHARACTERS)})`}`,
        action: refOf(action),
      })),
    ...events
      .between(fromNs - 1, toNs)
      .filter(({ event }) => isAlarm(event))
      .map(({ timeNs, event }) => ({ timeNs, label: event })),
    ...findings
      .groupsAt(toNs)
      .filter(({ severity, timeNs }) => severity === 'error' && timeNs >= fromNs)
      .map(({ timeNs, title, rule }) => ({ timeNs, label: `${title} (${rule})` })),
  ];
  return places.sort((a, b) => a.timeNs - b.timeNs);
}
