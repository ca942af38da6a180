// A range of a source as JSON for a reader who has none of our tools.
import { toSeconds } from '#shared/awp/units.ts';
import { parseJson } from '#shared/base/json.ts';
import { detailOf, reasonOf } from '#shared/model/action-view.ts';
import { CONTROL_TOPIC } from '#shared/model/topics.ts';
import type { StudioRecord } from '#shared/data/records.ts';
import type { ExportRun } from '../../analysis/exports/export-run.ts';
import { jsonObject } from '../../analysis/exports/observations.ts';
import { decodeRecord } from '../../recording/entry-codec.ts';

export function summaryOf({ source: { fold }, range: { fromNs, toNs }, manifest, losses }: ExportRun) {
  const happensInRange = (id: number) => {
    const timeNs = fold.findings.occurrenceAfter(id, fromNs - 1) ?? Infinity;
    return timeNs <= toNs ? [timeNs] : [];
  };
  return {
    format: 'awp-studio.excerpt',
    version: 1,
    world: manifest?.world.name,
    from_s: toSeconds(fromNs),
    to_s: toSeconds(toNs),
    complete: losses.length === 0,
    sessions: fold.sessions
      .upTo(toNs)
      .filter(({ lastNs, isOpen }) => isOpen || lastNs >= fromNs)
      .map(({ facts: { id, agent, mode, embodiments } }) => ({ id, agent, mode, embodiments })),
    actions: Array.from(fold.actions.viewsDuring(fromNs, toNs, toNs), (action) => ({
      id: action.submit.action_id,
      session: action.sessionId,
      type: action.submit.type,
      params: action.submit.params,
      state: action.latest.state,
      reason: reasonOf(action),
      detail: detailOf(action),
      steps: action.steps.map(({ timeNs, state }) => ({ time_s: toSeconds(timeNs), state })),
    })),
    events: [...fold.events.all.between(fromNs - 1, toNs)].map(({ timeNs, ...event }) => ({
      time_s: toSeconds(timeNs),
      ...event,
    })),
    findings: fold.findings
      .groupsAt(toNs)
      .flatMap(({ id, timeNs: firstNs, rule, severity, side, title, detail, session, isProvisional }) =>
        // The particulars are those of the first time, which may be outside what the user chose to share.
        happensInRange(id).map((timeNs) => ({
          time_s: toSeconds(timeNs),
          rule,
          severity,
          side,
          title,
          session: session?.id,
          // A gap is described by the name of its file, which stays here.
          detail: timeNs === firstNs && !isProvisional ? detail : undefined,
        })),
      ),
  };
}

function isJson(text: string): boolean {
  try {
    parseJson(text);
    return true;
  } catch {
    return false;
  }
}

/** What names the user's machines or people is left out: a problem's particulars, and an operator's name. */
function noteOf(record: Exclude<StudioRecord, { kind: 'message' | 'frame' }>): object {
  if (record.kind === 'connection') return { event: `${record.carries}_${record.event}`, code: record.code };
  if ('problem' in record) return { event: record.event, title: record.problem.title };
  const { kind, timeNs, connection, author, line, ...event } = record;
  return { ...event, operator: undefined };
}

/** A message keeps its own text, since parsing it would round its longest integers. */
function lineOf(record: StudioRecord): string {
  if (record.kind === 'frame') return '';
  const { timeNs, connection, author, undelivered } = record;
  const origin = { time_s: toSeconds(timeNs), connection, from: author, undelivered };
  if (record.kind !== 'message') return `${JSON.stringify({ ...origin, ...noteOf(record) })}\n`;
  return isJson(record.text)
    ? lineWith(origin, 'message', record.text)
    : `${JSON.stringify({ ...origin, text: record.text })}\n`;
}

/** A line of `fields`, and of one more whose value is JSON text already. */
export function lineWith(fields: object, key: string, json: string): string {
  const members = Object.entries(fields).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, JSON.stringify(value)] as const],
  );
  return `${jsonObject([...members, [key, json.replace(/[\r\n]/g, ' ')]])}\n`;
}

export async function* messageLines(run: ExportRun): AsyncGenerator<string> {
  const { source, range } = run;
  for (const raw of source.contextAt(range.fromNs - 1))
    if (raw.topic === CONTROL_TOPIC) yield lineOf(decodeRecord(raw));
  const control = source.store.track(CONTROL_TOPIC);
  for await (const raw of run.records(control ? [control] : [])) yield lineOf(decodeRecord(raw));
}
