import { classifyMessage, type RpcMessage } from '../awp/json-rpc.ts';
import { parseJson } from '../json.ts';
import { messageOf } from '../problem.ts';

/** Reads recorded text, which may be anything that a peer sent. */
export function readMessage(text: string): RpcMessage {
  try {
    return classifyMessage(parseJson(text));
  } catch (error) {
    return { type: 'invalid', reason: messageOf(error) };
  }
}
