// The specification's wire traces. They have no clock, so one is made from the stamps in the world's messages.
import { classifyMessage } from '#shared/awp/json-rpc.ts';
import { valueAt } from '#shared/json.ts';
import { readInlineFrame } from '../inline-frames.ts';
import { studioEntry, type LogDialect } from './log-dialect.ts';
import { rawMember } from './raw-member.ts';

const STAMPS = ['ts_mono_ns', 'ts_send_ns', 'transmit_ns'];

export const WIRE_TRACE: LogDialect = {
  isChained: false,
  recognize: (record) =>
    ('from' in record && 'msg' in record) || typeof record.marker === 'string' ? 'trace' : undefined,

  read({ from: author, msg, delivered, marker, given }, text, clock) {
    if (typeof marker === 'string')
      return { entry: studioEntry({ event: 'trace_marker', text: marker, given }) };
    if (author !== 'agent' && author !== 'world')
      throw new Error('its `from` is neither `agent` nor `world`');
    if (msg === undefined) throw new Error('it has no `msg`');

    const method = valueAt(msg, ['method']);
    if (method === 'session.open') clock.restart();
    const body = author === 'world' && valueAt(msg, [method === undefined ? 'result' : 'params']);
    const stamps = STAMPS.map((name) => valueAt(body, [name])).filter(Number.isSafeInteger) as number[];
    if (stamps.length > 0) clock.read(Math.max(...stamps));

    const origin = { author, undelivered: delivered === false || undefined } as const;
    const inline = readInlineFrame(classifyMessage(msg), author === 'world' ? 'obs.frame' : 'cmd.frame');
    if (inline && 'frame' in inline)
      return { entry: { kind: 'frame', binding: 'inline', ...inline, ...origin } };
    const message = rawMember(text, 'msg') ?? (typeof msg === 'string' ? msg : JSON.stringify(msg));
    return { entry: { kind: 'message', text: message, ...origin }, method };
  },
};
