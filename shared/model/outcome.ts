import type { TimeRange } from '../data/time-range.ts';
import { isFailure, reasonInFull, type ActionView } from './action-view.ts';
import type { Outcome } from './outcome-counts.ts';
import type { Place } from './timeline.ts';
import { truncate } from '../base/format.ts';
import { mergeByTime } from '../data/merge.ts';
import type { Fold } from './fold.ts';

const LABEL_CHARACTERS = 200;

export const hasFailed = ({ latest }: ActionView) => isFailure(latest.state);

export const refOf = ({ submittedNs, submit }: ActionView) => ({ submittedNs, id: submit.action_id });

export const outcomeOf = ({ actions, events, operator }: Fold, range: TimeRange): Outcome => ({
  ...actions.countsDuring(range),
  ...events.countsDuring(range),
  decisions: operator.decisions.countUpTo(range.toNs) - operator.decisions.countUpTo(range.fromNs - 1),
});

function* failedActions({ actions }: Fold, range: TimeRange): Generator<Place> {
  for (const action of actions.failuresDuring(range)) {
    const { submit, latest } = action;
    const reason = reasonInFull(action) && ` (${truncate(reasonInFull(action), LABEL_CHARACTERS)})`;
    yield { timeNs: latest.timeNs, label: `${submit.type} ${latest.state}${reason}`, action: refOf(action) };
  }
}

function* alarms({ events }: Fold, range: TimeRange): Generator<Place> {
  for (const { timeNs, event } of events.alarmsDuring(range)) yield { timeNs, label: event };
}

function* errors({ findings }: Fold, range: TimeRange): Generator<Place> {
  const spans = [...findings.spansDuring(range)].filter(
    ({ isError, fromNs }) => isError && fromNs >= range.fromNs,
  );
  for (const { id } of spans.sort((a, b) => a.fromNs - b.fromNs)) {
    const group = findings.groupAt(id, range.toNs);
    if (group) yield { timeNs: group.timeNs, label: `${group.title} (${group.rule})` };
  }
}

/** What went wrong, in order: failed actions, e-stops, safe states and errors against the protocol. */
export const failuresOf = (fold: Fold, range: TimeRange): Generator<Place> =>
  mergeByTime([failedActions, alarms, errors].map((placesOf) => placesOf(fold, range)));
