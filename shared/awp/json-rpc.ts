import { isObject, parseJson } from '../base/json.ts';
import { messageOf } from '../base/problem.ts';
import type { RpcError } from './schemas/world.ts';

export type RequestId = string | number;

export type RpcMessage =
  | { type: 'request'; id: RequestId; method: string; params: unknown }
  | { type: 'notification'; method: string; params: unknown }
  | { type: 'result'; id: RequestId; result: unknown }
  | { type: 'error'; id: RequestId | null; error: RpcError }
  | { type: 'invalid'; reason: string };

const isId = (id: unknown): id is RequestId => typeof id === 'string' || typeof id === 'number';

/** Tells which kind of JSON-RPC 2.0 message a parsed value is. Absent params read as `{}`. */
export function classifyMessage(value: unknown): RpcMessage {
  if (Array.isArray(value)) return { type: 'invalid', reason: 'a batch, which AWP forbids (AWP-CTL-006)' };
  if (!isObject(value) || value.jsonrpc !== '2.0')
    return { type: 'invalid', reason: 'not a JSON-RPC 2.0 object' };
  const { id, method, params = {}, error } = value;
  if (typeof method === 'string') {
    return isId(id) ? { type: 'request', id, method, params } : { type: 'notification', method, params };
  }
  if (isId(id) && 'result' in value) return { type: 'result', id, result: value.result };
  if (isObject(error) && typeof error.code === 'number') {
    return { type: 'error', id: isId(id) ? id : null, error: readError(error.code, error) };
  }
  return { type: 'invalid', reason: 'neither a request, a notification nor a response' };
}

/** An error must reach the user even when the world shaped it badly, so only well-typed parts are kept. */
function readError(code: number, { message, data }: Record<string, unknown>): RpcError {
  const { retryable, retry_after_ms, detail, tick } = isObject(data) ? data : {};
  return {
    code,
    message: typeof message === 'string' ? message : 'Error',
    data: {
      retryable: retryable === true,
      retry_after_ms: typeof retry_after_ms === 'number' ? retry_after_ms : undefined,
      detail: typeof detail === 'string' ? detail : undefined,
      tick,
    },
  };
}

export interface ParsedMessage {
  message: RpcMessage;
  /** The JSON as it was sent, where `message` has tidied it. */
  value?: unknown;
  /** Set if it is JSON that nests deeper than the studio reads, which AWP does not forbid. */
  isTooDeep?: boolean;
}

/** Reads text that may be anything that a peer sent. */
export function parseMessage(text: string): ParsedMessage {
  try {
    const value = parseJson(text);
    return { message: classifyMessage(value), value };
  } catch (error) {
    return {
      message: { type: 'invalid', reason: `not JSON: ${messageOf(error)}` },
      isTooDeep: error instanceof RangeError,
    };
  }
}

export const readMessage = (text: string) => parseMessage(text).message;
