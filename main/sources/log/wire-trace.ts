// The specification's wire traces. They have no clock, so one is made from the stamps in the world's messages.
import { classifyMessage } from '#shared/awp/json-rpc.ts';
import { rawMember } from '#shared/base/json-tokens.ts';
import { valueAt } from '#shared/base/json.ts';
import { readInlineFrame } from '../../awp/inline-frames.ts';
import { studioEntry, type LogDialect } from './log-dialect.ts';
import { givenActions, markedEvent } from './trace-markers.ts';

const STAMPS = ['ts_mono_ns', 'ts_send_ns', 'transmit_ns'];

/** A trace that was exported from a world's log says so first, and its frames are then as that world logged them. */
export const wireTrace = (origin = { isLogged: false }): LogDialect => ({
  isChained: false,
  recognize: (record) =>
    ('from' in record && 'msg' in record) || typeof record.marker === 'string' ? 'trace' : undefined,

  read(record, text, clock) {
    const { from: author, msg, delivered, marker, given } = record;
    if (typeof marker === 'string') {
      const event = markedEvent(record) ?? { event: 'trace_marker', text: marker, given };
      origin.isLogged ||= event.event === 'log_header';
      return { entry: studioEntry(event), more: givenActions(given).map(studioEntry) };
    }
    if (author !== 'agent' && author !== 'world')
      throw new Error('its `from` is neither `agent` nor `world`');
    if (msg === undefined) throw new Error('it has no `msg`');

    const method = valueAt(msg, ['method']);
    if (method === 'session.open') clock.restart();
    const body = author === 'world' && valueAt(msg, [method === undefined ? 'result' : 'params']);
    const stamps = STAMPS.map((name) => valueAt(body, [name])).filter(Number.isSafeInteger) as number[];
    if (stamps.length > 0) clock.read(Math.max(...stamps));

    const sending = { author, undelivered: delivered === false || undefined } as const;
    const inline = readInlineFrame(classifyMessage(msg), author === 'world' ? 'obs.frame' : 'cmd.frame');
    if (inline && 'frame' in inline)
      return {
        entry: { kind: 'frame', binding: origin.isLogged ? 'logged' : 'inline', ...inline, ...sending },
      };
    const message = rawMember(text, 'msg') ?? (typeof msg === 'string' ? msg : JSON.stringify(msg));
    return { entry: { kind: 'message', text: message, ...sending }, method };
  },
});
