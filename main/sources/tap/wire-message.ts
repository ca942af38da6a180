import { exceedsIntegerRange } from '#shared/awp/integer-range.ts';
import { readMessage, type RpcMessage } from '#shared/awp/json-rpc.ts';
import type { Entry } from '#shared/data/records.ts';
import { readInlineFrame } from '../../awp/inline-frames.ts';

/** A control message as it came, and as far as it can be read. */
export interface WireMessage {
  data: Buffer;
  opcode: 'text' | 'binary';
  text: string;
  rpc: RpcMessage;
}

export function readWireMessage(data: Buffer, opcode: WireMessage['opcode']): WireMessage {
  const text = data.toString();
  return { data, opcode, text, rpc: readMessage(text) };
}

export const delivery = (isDelivered: boolean) => (isDelivered ? {} : { undelivered: true as const });

export function controlEntry(
  { text, rpc }: WireMessage,
  connection: number,
  author: 'agent' | 'world',
  isDelivered: boolean,
): Entry {
  const origin = { connection, author, ...delivery(isDelivered) };
  const inline = readInlineFrame(rpc, author === 'world' ? 'obs.frame' : 'cmd.frame');
  return inline && 'frame' in inline && !exceedsIntegerRange(text, rpc)
    ? { kind: 'frame', binding: 'inline', frame: inline.frame, ...origin }
    : { kind: 'message', text, ...origin };
}
