// The specification's wire trace. It has no streams, so every frame is written in the inline form.
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { HAS_EXTENSIONS } from '#shared/awp/frames.ts';
import { readMessage } from '#shared/awp/json-rpc.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import { valueAt } from '#shared/json.ts';
import { CONTROL_TOPIC } from '#shared/model/topics.ts';
import { senderOf, type StudioRecord } from '#shared/records.ts';
import { toInline } from '../inline-frames.ts';
import { decodeRecord } from '../store/entry-codec.ts';
import { describeRecord } from '../store/queries/wire-row.ts';
import { HASH_ONLY, type Exporter, type ExportRun } from './export-run.ts';

const HANDSHAKE = new Set([
  'initialize',
  'session.open',
  'session.resume',
  'obs.subscribe',
  'obs.unsubscribe',
]);

const markerLine = (marker: string, given?: unknown) => `${JSON.stringify({ marker, given })}\n`;

/** The message's own text is kept, since parsing it would round its longest integers. */
const messageLine = (from: string, step: string, text: string, isLost: boolean | undefined) =>
  `{"from":"${from}","step":${JSON.stringify(step)},"msg":${text.replace(/[\r\n]/g, ' ')}${isLost ? ',"delivered":false' : ''}}\n`;

function lineOf(run: ExportRun, topic: string, record: StudioRecord): string {
  if (record.kind === 'frame') {
    if (record.sha256 !== undefined) {
      run.omit(HASH_ONLY);
      return '';
    }
    const [from, method] = record.author === 'world' ? ['world', 'obs.frame'] : ['agent', 'cmd.frame'];
    const params = toInline({ ...record.frame, flags: record.frame.flags & ~HAS_EXTENSIONS });
    return messageLine(from, method, JSON.stringify({ jsonrpc: '2.0', method, params }), record.undelivered);
  }
  if (record.kind === 'studio' && record.event === 'log_header') return '';
  if (record.kind === 'studio' && record.event === 'trace_marker')
    return markerLine(record.text, record.given);

  const { type, title, summary } = describeRecord(run.source, topic, record, Infinity);
  const from = record.kind === 'message' && senderOf(record);
  if (record.kind !== 'message' || type === 'invalid' || (from !== 'agent' && from !== 'world'))
    return markerLine(`${title}: ${summary}`);
  return messageLine(
    from,
    type === 'result' || type === 'error' ? type : title,
    record.text,
    record.undelivered,
  );
}

/** The state that a trace which begins in the middle of a session continues from. */
function givenAt({ source: { store, fold }, manifest }: ExportRun, timeNs: number) {
  const session = fold.sessions.at(timeNs);
  const control = store.track(CONTROL_TOPIC);
  if (!session || !control) return undefined;
  const seqs = new Map<unknown, number>();
  let status_seq = 0;
  for (const record of control.read(control.countUpTo(session.facts.openedNs), control.countUpTo(timeNs))) {
    const message =
      record.kind === 'message' && record.author === 'world' ? readMessage(record.text) : undefined;
    const body = message?.type === 'result' ? message.result : valueAt(message, ['params']);
    const seq = valueAt(body, ['status_seq']);
    if (typeof seq !== 'number') continue;
    status_seq = Math.max(status_seq, seq);
    seqs.set(valueAt(body, ['action_id']), seq);
  }
  const actions = fold.actions
    .viewsDuring(timeNs + 1, timeNs, timeNs)
    .filter(({ submit }) => seqs.has(submit.action_id))
    .map(
      ({ submit: { action_id }, latest }) =>
        [action_id, { state: latest.state, status_seq: seqs.get(action_id) }] as const,
    );
  const channels = session
    .factsAt(timeNs)
    ?.channels.map(
      ({ channel, channel_id }) =>
        [channel_id, manifest && findChannel(manifest, channel)?.loss_class] as const,
    );
  return {
    status_seq,
    actions: Object.fromEntries(actions),
    channels: Object.fromEntries(channels ?? []),
    watchdog_ms: manifest?.safety_policy.safe_state?.watchdog_ms,
  };
}

async function* lines(run: ExportRun): AsyncGenerator<string> {
  const { source, range } = run;
  for (const raw of source.contextAt(range.fromNs - 1)) {
    const record = decodeRecord(raw);
    const { title } = describeRecord(source, raw.topic, record, Infinity);
    if (record.kind === 'message' && HANDSHAKE.has(title)) yield lineOf(run, raw.topic, record);
  }
  const given = givenAt(run, range.fromNs - 1);
  if (given) yield markerLine('The trace continues later in the session.', given);
  for await (const raw of run.records(source.store.tracks)) yield lineOf(run, raw.topic, decodeRecord(raw));
}

export const writeTrace: Exporter = (run, path) => pipeline(lines(run), createWriteStream(path));
