// The specification's wire trace. It has no streams, so every frame is written in the inline form.
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { HAS_EXTENSIONS } from '#shared/awp/frames.ts';
import { readMessage } from '#shared/awp/json-rpc.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import { words } from '#shared/base/format.ts';
import { valueAt } from '#shared/base/json.ts';
import { CONTROL_TOPIC, isWireTopic } from '#shared/model/topics.ts';
import { senderOf, type RecordOf, type StudioRecord } from '#shared/data/records.ts';
import { EVENT_KEY, type MarkedEvent } from '../../sources/log/trace-markers.ts';
import { toInline } from '../../awp/inline-frames.ts';
import { decodeRecord } from '../../recording/entry-codec.ts';
import { describeRecord } from '../queries/wire-row.ts';
import { HASH_ONLY, type Exporter, type ExportRun } from './export-run.ts';

const HANDSHAKE = new Set([
  'initialize',
  'session.open',
  'session.resume',
  'obs.subscribe',
  'obs.unsubscribe',
]);

/** A stream takes longer over a line than it takes to make one. */
const PIECE_CHARACTERS = 64 * 1024;

const markerLine = (marker: string, given?: unknown) => `${JSON.stringify({ marker, given })}\n`;

const eventLine = (marker: string, event: MarkedEvent) =>
  `${JSON.stringify({ marker, [EVENT_KEY]: event })}\n`;

const faultLine = (detail: string, isCut: boolean) =>
  eventLine(detail, { event: 'log_fault', fault: isCut ? 'cut' : 'damaged', detail });

/** Returns nothing for an event that needs only its words. */
function studioLine(record: RecordOf<'studio'>, text: string): string | undefined {
  switch (record.event) {
    case 'log_header': {
      const { format, origin = format, manifest, agent } = record;
      if (origin === 'trace') return '';
      const marker = `What follows is from a world’s ${words(origin)}, as it was logged and not as it was sent.`;
      return eventLine(marker, { event: 'log_header', format: 'trace', origin, manifest, agent });
    }
    case 'given_action':
      return '';
    case 'trace_marker':
      return markerLine(record.text, record.given);
    case 'log_fault':
      return faultLine(`In the original: ${record.detail}`, record.fault === 'cut');
    case 'loss':
      return eventLine(text, { event: 'loss', frames: record.frames, bytes: record.bytes });
    case 'unrecorded':
      return eventLine(text, { event: 'unrecorded', detail: record.detail });
    case 'intervention':
      return eventLine(text, { event: 'intervention', action: record.action, detail: record.detail });
    default:
      return undefined;
  }
}

/** The message's own text is kept, since parsing it would round its longest integers. */
const messageLine = (from: string, step: string, text: string, isLost: boolean | undefined) =>
  `{"from":"${from}","step":${JSON.stringify(step)},"msg":${text}${isLost ? ',"delivered":false' : ''}}\n`;

function lineOf(run: ExportRun, topic: string, record: StudioRecord): string {
  if (record.kind === 'frame') {
    if (record.sha256 !== undefined) {
      run.omit(HASH_ONLY);
      return '';
    }
    if (record.author === 'studio') {
      run.omit('the recorded agent’s setpoints');
      return '';
    }
    const [from, method] = record.author === 'world' ? ['world', 'obs.frame'] : ['agent', 'cmd.frame'];
    const params = toInline(record.frame);
    params.flags &= ~HAS_EXTENSIONS;
    return messageLine(from, method, JSON.stringify({ jsonrpc: '2.0', method, params }), record.undelivered);
  }
  const { type, title, summary } = describeRecord(run.source, topic, record, Infinity);
  const text = `${title}: ${summary}`;
  const from = record.kind === 'message' && senderOf(record);
  if (record.kind !== 'message' || type === 'invalid' || (from !== 'agent' && from !== 'world'))
    return (record.kind === 'studio' ? studioLine(record, text) : undefined) ?? markerLine(text);
  return messageLine(
    from,
    type === 'result' || type === 'error' ? type : title,
    record.text.replace(/[\r\n]/g, ' '),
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
  for (const record of control.read(
    control.countUpTo(session.facts.openedNs - 1),
    control.countUpTo(timeNs),
  )) {
    const message =
      record.kind === 'message' && record.author === 'world' ? readMessage(record.text) : undefined;
    const given = record.kind === 'studio' && record.event === 'given_action' ? record.status : undefined;
    const body = given ?? (message?.type === 'result' ? message.result : valueAt(message, ['params']));
    const seq = valueAt(body, ['status_seq']);
    if (typeof seq !== 'number') continue;
    status_seq = Math.max(status_seq, seq);
    seqs.set(valueAt(body, ['action_id']), seq);
  }
  const actions = fold.actions
    .openAt(timeNs)
    .filter(({ submit }) => seqs.has(submit.action_id))
    .map(
      ({ submit, latest: { state } }) =>
        [submit.action_id, { state, status_seq: seqs.get(submit.action_id), content: submit }] as const,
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
  const unanswered = new Set(source.fold.exchanges.unansweredAt(range.fromNs - 1));
  const pending: string[] = [];
  for (const raw of source.contextAt(range.fromNs - 1)) {
    const record = decodeRecord(raw);
    const { title } = describeRecord(source, raw.topic, record, Infinity);
    const isOpening =
      record.kind === 'studio'
        ? record.event === 'log_header'
        : record.kind === 'message' && HANDSHAKE.has(title);
    if (isOpening) yield lineOf(run, raw.topic, record);
    else if (unanswered.has(raw.timeNs)) pending.push(lineOf(run, raw.topic, record));
  }
  const given = givenAt(run, range.fromNs - 1);
  if (given) yield markerLine('The trace continues later in the session.', given);
  yield* pending;

  const gaps = run.gaps.sort((a, b) => b.fromNs - a.fromNs);
  function* gapsBefore(timeNs: number) {
    for (let gap; (gap = gaps.at(-1)) && gap.fromNs < timeNs; gaps.pop())
      yield faultLine(gap.detail, gap.isCut);
  }
  let piece = '';
  for await (const raw of run.records(source.store.tracks.filter(({ topic }) => isWireTopic(topic)))) {
    if (gaps.length > 0) piece += [...gapsBefore(raw.timeNs)].join('');
    piece += lineOf(run, raw.topic, decodeRecord(raw));
    if (piece.length < PIECE_CHARACTERS) continue;
    yield piece;
    piece = '';
  }
  yield piece;
  yield* gapsBefore(Infinity);
}

export const writeTrace: Exporter = (run, path) => pipeline(lines(run), createWriteStream(path));
