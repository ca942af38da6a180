// Audit records and replay bundles (AWP-AUD-002). Worlds label records differently, so the body decides.
import { hash } from 'node:crypto';
import Type, { type Static } from 'typebox';
import { readFlags } from '#shared/awp/frames.ts';
import { U53 } from '#shared/awp/schemas/common.ts';
import { violations } from '#shared/awp/validation.ts';
import { rawMember } from '#shared/base/json-tokens.ts';
import { isObject, valueAt } from '#shared/base/json.ts';
import { NO_PAYLOAD, type Entry, type LogFormat } from '#shared/data/records.ts';
import { studioEntry, type LogDialect, type ReadLine } from './log-dialect.ts';
import { Senders } from './senders.ts';

const { Optional } = Type;

const LoggedFrame = Type.Object({
  channel_id: Type.Integer({ minimum: 0, maximum: 65_535 }),
  seq: U53,
  ts_mono_ns: U53,
  flags: Optional(Type.Integer({ minimum: 0, maximum: 255 })),
  tick: Optional(U53),
  ts_sim_ns: Optional(Type.Integer({ minimum: -Number.MAX_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER })),
  ts_send_ns: Optional(U53),
  payload_b64: Optional(Type.String()),
  payload_sha256: Optional(Type.String({ pattern: '^[0-9a-fA-F]{64}$' })),
});

const formatOf = (record: Record<string, unknown>): LogFormat =>
  record.class === 'replay_bundle' ? record.class : 'audit_record';

function readFrame(body: Record<string, unknown>, author: Entry['author']): ReadLine {
  const [fault] = violations(LoggedFrame, body);
  if (fault) throw new Error(`the frame’s ${fault.path} ${fault.message}`);
  const logged = body as Static<typeof LoggedFrame>;
  const { channel_id, seq, ts_mono_ns, flags = 1, tick, ts_sim_ns, ts_send_ns, payload_b64 } = logged;
  const claimed = logged.payload_sha256?.toLowerCase();
  const payload = payload_b64 === undefined ? NO_PAYLOAD : Buffer.from(payload_b64, 'base64');
  const frame = {
    channel_id,
    seq,
    ts_mono_ns,
    flags: readFlags(flags),
    tick,
    ts_sim_ns,
    ts_send_ns,
    payload,
  };
  const sha256 = payload_b64 === undefined ? claimed : undefined;
  const entry = { kind: 'frame', author, binding: 'logged', frame, sha256 } as const;
  if (payload_b64 === undefined || claimed === undefined) return { entry };
  // Early worlds hashed the base64 text.
  return {
    entry,
    isPayloadSound: hash('sha256', payload) === claimed || hash('sha256', payload_b64) === claimed,
  };
}

const holdsFrame = (value: unknown): value is Record<string, unknown> =>
  isObject(value) && ('payload_sha256' in value || 'payload_b64' in value);

export const auditLog = (senders = new Senders()): LogDialect => ({
  isChained: true,
  recognize: (record) =>
    'ts_mono_ns' in record && 'direction' in record && 'body' in record ? formatOf(record) : undefined,

  read(record, text, clock) {
    const { ts_mono_ns, direction, kind, body } = record;
    if (!isObject(body)) throw new Error('it has no `body` object');
    if (typeof ts_mono_ns !== 'number' || !Number.isSafeInteger(ts_mono_ns) || ts_mono_ns < 0)
      throw new Error('its `ts_mono_ns` is not a whole number from 0 to 2^53 − 1');
    const isHeader = 'class' in record && !('jsonrpc' in body);
    if (isHeader) clock.restart();
    // What came before the session is stamped 0, wherever its clock then begins.
    if (ts_mono_ns > 0 || valueAt(body, ['result', 'session_id']) !== undefined) clock.read(ts_mono_ns);
    if (isHeader) {
      const agent = valueAt(body, ['agent', 'name']);
      const header = {
        format: formatOf(record),
        manifest: body.manifest,
        agent: typeof agent === 'string' ? agent : undefined,
      };
      return { entry: studioEntry({ event: 'log_header', ...header }) };
    }

    const { method, params } = body;
    const frame = (method === 'obs.frame' || method === 'cmd.frame') && holdsFrame(params) ? params : body;
    if (holdsFrame(frame)) return readFrame(frame, senders.of(direction, body));
    if (kind === 'frame' || ('channel_id' in body && 'seq' in body && 'ts_mono_ns' in body))
      throw new Error('the frame has neither a payload nor a hash');
    const message = rawMember(text, 'body') ?? JSON.stringify(body);
    // A world may log things of its own, which were never on the wire.
    if (!('jsonrpc' in body) && kind !== 'message' && kind !== 'control')
      return { entry: studioEntry({ event: 'trace_marker', text: `${String(kind)}: ${message}` }) };
    const author = senders.of(direction, body);
    return { entry: { kind: 'message', author, text: message, loggedNs: ts_mono_ns }, method };
  },
});
