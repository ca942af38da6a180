import type { WireRecordRow } from '#shared/api/queries.ts';
import { RESYNC } from '#shared/awp/frames.ts';
import { readMessage } from '#shared/awp/json-rpc.ts';
import { isObject, valueAt } from '#shared/base/json.ts';
import { RESULT_WORDS } from '#shared/data/decision.ts';
import { STOP_CAUSES } from '#shared/data/drive-events.ts';
import { channelOfTopic } from '#shared/model/topics.ts';
import type { RecordOf, StudioRecord } from '#shared/data/records.ts';
import type { Source } from '../../recording/source.ts';

const SUMMARY_CHARACTERS = 200;
/** What a message is about goes first and needs no name; its stamps are left to the detail. */
const HEADLINE_FIELDS = ['action_id', 'type', 'event', 'state', 'reason'];
const STAMP_FIELDS = ['status_seq', 'ts_mono_ns', 'received_ts_mono_ns'];
const ROUTINE_EVENTS = [
  'log_header',
  'trace_marker',
  'given_action',
  'driver_submit',
  'driver_status',
  'intervention',
  'approval_decision',
  'armed',
  'episode',
];

type Description = Pick<WireRecordRow, 'type' | 'title' | 'summary'> & Partial<WireRecordRow>;

/** One line about a record. */
export function describeRecord(
  data: Source,
  topic: string,
  record: StudioRecord,
  atNs: number,
): WireRecordRow {
  const { timeNs, author } = record;
  const description = describe(data, topic, record, atNs);
  const summary = description.summary.slice(0, SUMMARY_CHARACTERS);
  return { kind: 'record', timeNs, author, bytes: 0, isFault: false, inRun: false, ...description, summary };
}

function describe(data: Source, topic: string, record: StudioRecord, atNs: number): Description {
  switch (record.kind) {
    case 'message':
      return { ...describeMessage(data, record, atNs), bytes: Buffer.byteLength(record.text) };
    case 'frame': {
      const { seq, tick, flags, payload } = record.frame;
      const facts = [
        `seq ${seq}`,
        tick !== undefined && `tick ${tick}`,
        record.binding,
        flags & RESYNC && 'resync',
        record.sha256 && `sha256 ${record.sha256.slice(0, 12)}…`,
        record.undelivered && 'not delivered',
      ];
      return {
        type: 'frame',
        title: channelOfTopic(topic) ?? topic,
        summary: facts.filter(Boolean).join(' · '),
        bytes: payload.length,
      };
    }
    case 'connection': {
      const { carries, event, url, code, reason } = record;
      const isFault = event === 'failed' || (event === 'closed' && code !== 1000);
      return {
        type: 'connection',
        title: `${carries} ${event}`,
        summary: [url, code, reason].filter(Boolean).join(' · '),
        isFault,
      };
    }
    case 'studio':
      return {
        type: 'studio',
        title: record.event.replace('_', ' '),
        summary: studioSummary(record),
        isFault: isFault(record),
      };
  }
}

function isFault(record: RecordOf<'studio'>): boolean {
  if (record.event === 'disarmed') return STOP_CAUSES[record.cause].isFault;
  return !ROUTINE_EVENTS.includes(record.event);
}

function summarize(body: unknown): string {
  if (!isObject(body)) return JSON.stringify(body);
  const headline = HEADLINE_FIELDS.filter((field) => typeof body[field] === 'string');
  const others = Object.keys(body).filter(
    (field) => !headline.includes(field) && !STAMP_FIELDS.includes(field),
  );
  return [
    ...headline.map((field) => body[field]),
    ...others.map((field) => `${field}: ${JSON.stringify(body[field])}`),
  ].join(' · ');
}

function studioSummary(record: RecordOf<'studio'>): string {
  switch (record.event) {
    case 'lease_lapsed':
      return 'The window stopped responding, so the studio tries to cancel whatever it had running.';
    case 'loss':
      return `${record.frames} frames (${record.bytes} bytes) came faster than they could be stored.`;
    case 'given_action':
      return `${record.submit.action_id} · ${record.submit.type} · ${record.status.state}`;
    case 'driver_submit':
      return summarize(record.submit);
    case 'driver_status':
      return summarize(record.status);
    case 'log_header':
      return record.format.replace('_', ' ');
    case 'trace_marker':
      return record.text;
    case 'approval_decision':
      return [record.operator, record.decision, record.type, RESULT_WORDS[record.result], record.note]
        .filter(Boolean)
        .join(' · ');
    case 'armed':
      return `${record.embodiment} · ${record.type}`;
    case 'disarmed':
      return `${record.embodiment} · ${STOP_CAUSES[record.cause].text}`;
    case 'robots':
    case 'robot_models':
    case 'span':
    case 'note_values':
    case 'companion':
      return '';
    case 'episode':
      return `${record.episode} · ${record.mark}`;
    case 'log_fault':
    case 'unrecorded':
    case 'intervention':
      return record.detail;
    default:
      return [record.problem.title, record.problem.detail].filter(Boolean).join(': ');
  }
}

function describeMessage({ store, fold }: Source, record: RecordOf<'message'>, atNs: number): Description {
  const message = readMessage(record.text);
  if (message.type === 'invalid')
    return { type: 'invalid', title: 'invalid', summary: message.reason, isFault: true };

  const pairNs = fold.exchanges.pairOf(record.timeNs, atNs);
  const pair = 'method' in message || pairNs === undefined ? undefined : store.find(pairNs)?.record;
  const request = pair?.kind === 'message' ? readMessage(pair.text) : message;
  const actionId = 'method' in request ? valueAt(request.params, ['action_id']) : undefined;
  const common = {
    type: message.type,
    title: 'method' in request ? request.method : `reply to ${String('id' in message ? message.id : '')}`,
    actionId: typeof actionId === 'string' ? actionId : undefined,
    pairNs,
  };
  if (message.type === 'error') {
    const { code, message: name, data } = message.error;
    return {
      ...common,
      summary: [`${name} (${code})`, data?.detail].filter(Boolean).join(': '),
      isFault: true,
    };
  }
  const body = message.type === 'result' ? message.result : message.params;
  const state = valueAt(body, ['state']);
  return { ...common, summary: summarize(body), isFault: state === 'failed' || state === 'rejected' };
}
