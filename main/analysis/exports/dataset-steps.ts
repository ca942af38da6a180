// The moments of a session that are steps of a dataset, each kind in order of time.
import { hasEnded } from '#shared/awp/action-reducer.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { numberAt, valueAt } from '#shared/base/json.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import type { RecordOf } from '#shared/data/records.ts';
import { INPUT_CHUNK } from '#shared/control/teleop/mapping.ts';
import { tickPlace } from '../queries/steps.ts';
import type { Source } from '../../recording/source.ts';

export type Step = { timeNs: number } & (
  | { kind: 'tick' }
  | { kind: 'setpoint'; channel: string; record: RecordOf<'frame'> }
  | { kind: 'input'; slot: unknown; action: ActionView }
);

function* ticks(source: Source, session: SessionFold): Generator<Step> {
  for (let row = 0; session.facts.mode === 'lockstep' && row < session.ticks.length; row++)
    yield { kind: 'tick', timeNs: tickPlace(source, session, row)?.timeNs ?? -1 };
}

function setpoints({ store }: Source, { fromNs, toNs }: TimeRange): Generator<Step>[] {
  return store.channels.map(function* ({ channel, track }): Generator<Step> {
    for (const record of track.read(track.countUpTo(fromNs - 1), track.countUpTo(toNs))) {
      if (record.kind !== 'frame' || record.author !== 'agent') return;
      yield { kind: 'setpoint', timeNs: record.timeNs, channel, record };
    }
  });
}

/** The slots of an `input_chunk` that the world played, each at its start (AWP-GAM-002). */
export function playedSlots(
  source: Source,
  session: SessionFold,
  action: ActionView,
): (Step & { kind: 'input' })[] {
  const { submit, steps, latest, progress } = action;
  const [slots, slotMs] = [valueAt(submit.params, ['slots']), numberAt(submit.params, 'slot_ms')];
  const began = steps.find(({ state }) => state === 'accepted' || state === 'executing');
  const hasRun = steps.some(({ state }) => state === 'executing' || state === 'completed');
  if (!began || !hasRun || !Array.isArray(slots) || slotMs === undefined) return [];

  const endNs = hasEnded(latest) ? latest.timeNs : session.lastNs;
  const firstRow = session.ticks.countUpTo('timeNs', began.timeNs) - 1;
  const startOf = (index: number) =>
    session.facts.mode === 'streaming'
      ? began.timeNs + Math.round(index * slotMs * NS_PER_MS)
      : firstRow + index + 1 < session.ticks.length
        ? Math.max(began.timeNs, tickPlace(source, session, firstRow + index)?.timeNs ?? 0)
        : Infinity;
  const isCounted =
    latest.state === 'completed' ||
    (hasEnded(latest) && latest.state !== 'unknown' && progress !== undefined);
  const count =
    latest.state === 'completed' || !isCounted ? slots.length : Math.round((progress ?? 0) * slots.length);
  return slots
    .slice(0, count)
    .map((slot: unknown, index) => ({ kind: 'input' as const, timeNs: startOf(index), slot, action }))
    .filter(({ timeNs }) => isCounted || timeNs < endNs)
    .map((step) => ({ ...step, timeNs: Math.min(step.timeNs, endNs - 1) }));
}

export function stepRuns(
  source: Source,
  session: SessionFold,
  range: TimeRange,
  actions: Iterable<ActionView>,
): Iterator<Step>[] {
  const inputs: Step[] = [];
  for (const action of actions)
    if (action.submit.type === INPUT_CHUNK)
      for (const slot of playedSlots(source, session, action)) inputs.push(slot);
  inputs.sort((a, b) => a.timeNs - b.timeNs);
  return [ticks(source, session), inputs.values(), ...setpoints(source, range)];
}
