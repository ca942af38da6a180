import type { QueryArgs } from '#shared/api/queries.ts';
import { hasEnded } from '#shared/awp/action-reducer.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { isAlarm, type Lanes } from '#shared/model/timeline.ts';
import { clamp } from '#shared/base/clamp.ts';
import type { Fold } from '#shared/model/fold.ts';
import { hasFailed, refOf } from '#shared/model/outcome.ts';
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
function controlSpans(fold: Fold, atNs: number): Lanes['control'] {
  return fold.sessions.upTo(atNs).flatMap(({ changes, endedNs }) => {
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
  });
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

  const perColumn = (totalAt: (timeNs: number) => number) => {
    let before = totalAt(Math.min(endNs, fromNs - 1));
    return Float32Array.from({ length: columns }, (_, column) => {
      const total = totalAt(Math.min(endNs, fromNs + (column + 1) * columnNs));
      const added = total - before;
      before = total;
      return added;
    });
  };
  const thin = <Item>(items: Item[], timeOf: (item: Item) => number, isGrave: (item: Item) => boolean) => {
    if (items.length <= columns) return items;
    const byColumn = new Map<number, Item>();
    for (const item of items) {
      const column = columnOf(timeOf(item));
      if (!byColumn.has(column) || isGrave(item)) byColumn.set(column, item);
    }
    return [...byColumn.values()];
  };

  const findings = fold.findings.groupsAt(endNs).flatMap(({ id, rule, severity, title }) => {
    const found: Lanes['findings'] = [];
    let timeNs = fold.findings.occurrenceAfter(id, fromNs - 1);
    for (
      ;
      timeNs !== undefined && timeNs <= endNs;
      timeNs = fold.findings.occurrenceAfter(id, timeNs + columnNs)
    )
      found.push({ timeNs, rule, severity, title });
    return found;
  });
  const actions = fold.actions.viewsDuring(fromNs, toNs, atNs);
  const events = fold.events.between(fromNs - 1, endNs).map(({ timeNs, event, detail }) => ({
    timeNs,
    event,
    detail: event === 'intervention' ? String(detail?.detail) : undefined,
  }));
  const isInView = (span: TimeRange) => span.fromNs <= toNs && span.toNs >= fromNs;
  return {
    fromNs,
    toNs,
    channels: store.channels.map(({ channel, track }) => ({
      channel,
      frames: perColumn((timeNs) => track.countUpTo(timeNs, 4 * columnNs)),
      gaps: perColumn((timeNs) => fold.health.gapsAt(channel, timeNs)),
    })),
    actions: thin(actions, ({ submittedNs }) => submittedNs, hasFailed).map((action) => ({
      ...refOf(action),
      type: action.submit.type,
      steps: action.steps.map(({ state, timeNs }) => ({ state, timeNs })),
      endNs: hasEnded(action.latest) ? action.latest.timeNs : Infinity,
    })),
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
    findings: thin(
      findings,
      ({ timeNs }) => timeNs,
      ({ severity }) => severity === 'error',
    ),
    decisions: fold.operator.decisions.between(fromNs - 1, endNs),
    control: controlSpans(fold, atNs).filter(isInView),
    drives: fold.operator.drives.upTo(atNs).filter(isInView),
    episodes: fold.operator.episodes.upTo(atNs).filter(isInView),
  };
}
