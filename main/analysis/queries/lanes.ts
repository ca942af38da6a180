import type { QueryArgs } from '#shared/api/queries.ts';
import { hasEnded } from '#shared/awp/action-reducer.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { isAlarm, type Lanes } from '#shared/model/timeline.ts';
import { clamp } from '#shared/base/clamp.ts';
import type { Fold } from '#shared/model/fold.ts';
import { hasFailed, refOf } from '#shared/model/outcome.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import type { History } from '#shared/tables/history.ts';
import type { Source } from '../../recording/source.ts';

const MAX_COLUMNS = 2048;

function approvalOf(action: ActionView): Lanes['approvals'] {
  const index = action.steps.findIndex(({ state }) => state === 'pending_approval');
  const [asked, settled] = [action.steps[index], action.steps[index + 1]];
  if (!asked) return [];
  const outcome = settled ? (hasEnded(settled) ? 'refused' : 'approved') : 'pending';
  const range = { fromNs: asked.timeNs, toNs: settled?.timeNs ?? Infinity };
  return [{ ...range, action: refOf(action), type: action.submit.type, outcome, reason: settled?.reason }];
}

/** A span lasts while a session holds the same embodiments. */
function controlSpans({ changes, endedNs }: SessionFold, atNs: number): Lanes['control'] {
  const starts = changes.filter(
    ({ timeNs, facts }, index) =>
      timeNs <= atNs && facts.embodiments.join() !== changes[index - 1]?.facts.embodiments.join(),
  );
  return starts
    .map(({ timeNs, facts: { agent, embodiments } }, index) => {
      const toNs = starts[index + 1]?.timeNs ?? (endedNs <= atNs ? endedNs : Infinity);
      return { fromNs: timeNs, toNs, agent, embodiments };
    })
    .filter(({ embodiments }) => embodiments.length > 0);
}

/** Each group's first occurrence in each column. One that lies within a column is not read for that. */
function* occurrences({ findings }: Fold, range: TimeRange, columnNs: number) {
  for (const { id, fromNs, toNs, isError } of findings.spansDuring(range)) {
    if (toNs - fromNs < columnNs && fromNs >= range.fromNs) yield { id, timeNs: fromNs, isError };
    else
      for (
        let afterNs = range.fromNs - 1, timeNs;
        (timeNs = findings.occurrenceAfter(id, afterNs) ?? Infinity) <= range.toNs;
        afterNs = timeNs + columnNs
      )
        yield { id, timeNs, isError };
  }
}

/** What the timeline draws for a range. Where things crowd into one column, the gravest stands for them. */
export function lanesOf(
  { store, fold }: Source,
  { fromNs, toNs, columns: asked }: QueryArgs<'lanes'>,
  atNs: number,
): Lanes {
  const columns = clamp(Math.round(asked), 1, MAX_COLUMNS);
  const columnNs = Math.max(1, toNs - fromNs) / columns;
  const endNs = Math.min(toNs, atNs);
  const columnOf = (timeNs: number) => Math.floor((timeNs - fromNs) / columnNs);

  const edges = Float64Array.from({ length: columns + 1 }, (_, edge) =>
    Math.min(endNs, edge === 0 ? fromNs - 1 : fromNs + edge * columnNs),
  );
  const perColumn = (totals: Float64Array) => {
    const counts = new Float32Array(columns);
    for (let at = 0; at < columns; at++) counts[at] = (totals[at + 1] as number) - (totals[at] as number);
    return counts;
  };
  const gapsOf = (channel: string) => {
    const gapsAt = (timeNs: number) => fold.health.gapsAt(channel, timeNs);
    return gapsAt(endNs) === 0 ? new Float32Array(columns) : perColumn(edges.map(gapsAt));
  };
  const thin = <Item>(
    items: Iterable<Item>,
    timeOf: (item: Item) => number,
    isGrave: (item: Item) => boolean,
  ) => {
    const [first, byColumn] = [[] as Item[], new Map<number, Item>()];
    for (const item of items) {
      const column = columnOf(timeOf(item));
      if (first.length <= columns) first.push(item);
      if (!byColumn.has(column) || isGrave(item)) byColumn.set(column, item);
    }
    return first.length <= columns ? first : [...byColumn.values()];
  };
  const shown = { fromNs, toNs: endNs };
  /** With the one that began before the range, which may reach into it. */
  const sample = <Value>(history: History<Value>) => [
    ...history.each([
      history.countUpTo(Math.min(endNs, fromNs - 1)) - 1,
      ...history.index.sample('timeNs', fromNs, endNs, columns),
    ]),
  ];

  const findings = thin(
    occurrences(fold, shown, columnNs),
    ({ timeNs }) => timeNs,
    ({ isError }) => isError,
  ).flatMap(({ id, timeNs }) => {
    const group = fold.findings.groupAt(id, endNs);
    return group ? [{ timeNs, rule: group.rule, severity: group.severity, title: group.title }] : [];
  });
  const actions = fold.actions.sample({ fromNs, toNs }, columns, atNs);
  const events = fold.events.sample(shown, columns).map(({ timeNs, event, detail }) => ({
    timeNs,
    event,
    detail: event === 'intervention' ? String(detail?.detail) : undefined,
  }));
  const sessions = thin(
    fold.sessions.spansDuring(shown, 'endedNs'),
    (span) => Math.max(fromNs, span.fromNs),
    (span) => span.toNs >= endNs,
  );
  const spansOf = (views: ActionView[]) =>
    thin(views, ({ submittedNs }) => submittedNs, hasFailed).map((action) => ({
      ...refOf(action),
      type: action.submit.type,
      steps: action.steps.map(({ state, timeNs }) => ({ state, timeNs })),
      endNs: hasEnded(action.latest) ? action.latest.timeNs : Infinity,
    }));
  const isInView = (span: TimeRange) => span.fromNs <= toNs && span.toNs >= fromNs;
  return {
    fromNs,
    toNs,
    channels: store.channels.map(({ channel, track }) => ({
      channel,
      frames: perColumn(track.countsUpTo(edges, 4 * columnNs)),
      gaps: gapsOf(channel),
    })),
    actions: spansOf(actions),
    driverActions:
      fold.sessions.at(atNs)?.facts.isShadow &&
      spansOf(fold.driver.actions.sample({ fromNs, toNs }, columns, atNs)),
    approvals: thin(
      actions.flatMap(approvalOf),
      (span) => span.fromNs,
      ({ outcome }) => outcome === 'refused',
    ),
    events: thin(
      events,
      ({ timeNs }) => timeNs,
      ({ event }) => isAlarm(event),
    ),
    findings,
    decisions: sample(fold.operator.decisions).filter(({ timeNs }) => timeNs >= fromNs),
    control: sessions
      .flatMap(({ row }) => fold.sessions.get(row) ?? [])
      .flatMap((session) => controlSpans(session, atNs))
      .filter(isInView),
    drives: sample(fold.operator.drives).filter(isInView),
    episodes: sample(fold.operator.episodes).filter(isInView),
  };
}
