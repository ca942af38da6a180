// What an export takes of an agent's reasoning.
import type { TimeRange } from '#shared/data/time-range.ts';
import { REASONING_TOPICS } from '#shared/model/topics.ts';
import { rowsIn } from '#shared/tables/history.ts';
import type { RawRecord } from '../../recording/entry-codec.ts';
import type { Source } from '../../recording/source.ts';
import { actionsOf, contentAt, thoughtsOf } from '../queries/reasoning.ts';
import type { ExportRun } from './export-run.ts';

/** An export from a source's start also takes what the agent thought before that. */
const reachOf = ({ source, range }: ExportRun): TimeRange => ({
  fromNs: range.fromNs > source.fromNs ? range.fromNs : -Infinity,
  toNs: range.toNs,
});

/** Call it if there is any to take. It says so in the export's notes, either way. */
export function takesReasoning(run: ExportRun): boolean {
  run.note(
    run.hasReasoning
      ? 'It includes the agent’s reasoning, whose prompts can hold private text.'
      : 'The agent’s reasoning was left out.',
  );
  return run.hasReasoning;
}

/** The spans that ended in the range, with their content. */
export function* reasoningIn(run: ExportRun, source: Source = run.source, openedNs?: number) {
  const [{ reasoning }, { fromNs, toNs }] = [source.fold, reachOf(run)];
  const { rows } = reasoning;
  for (const row of rowsIn(rows.countUpTo('endNs', fromNs - 1), rows.countUpTo('endNs', toNs))) {
    const thought =
      openedNs === undefined || rows.get(row, 'openedNs') === openedNs ? reasoning.thoughtAt(row) : undefined;
    const content = thought && contentAt(source, thought.recordNs);
    if (thought && content) yield { thought, content, actions: actionsOf(source, row) };
  }
}

/** For a clip: the records of what was under way in the range, and of what led to its first actions, in their order. */
export function* reasoningRecords(run: ExportRun): Generator<RawRecord, undefined> {
  const { source, range } = run;
  const { reasoning, actions } = source.fold;
  const times = new Set(
    Array.from(reasoning.rowsDuring(reachOf(run)), (row) => reasoning.rows.get(row, 'recordNs')),
  );
  const [first] = actions.submittedDuring(range.fromNs, range.toNs);
  for (const action of reasoning.rows.length > 0
    ? [...actions.openAt(range.fromNs, 64), ...(first ? [first] : [])]
    : [])
    for (const { recordNs } of thoughtsOf(source, action)) times.add(recordNs);
  if (times.size === 0 || !takesReasoning(run)) return;
  const track = source.store.track(REASONING_TOPICS.span);
  for (const timeNs of Float64Array.from(times).sort()) {
    const end = track?.countUpTo(timeNs) ?? 0;
    for (const raw of track?.readRaw(end - 1, end) ?? []) if (raw.timeNs === timeNs) yield raw;
  }
}
