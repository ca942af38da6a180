import { classifyMessage, type RpcMessage } from '../awp/json-rpc.ts';
import type { ActionSubmit } from '../awp/schemas/action.ts';
import { conforms } from '../awp/validation.ts';
import { isObject, parseJson } from '../json.ts';
import { messageOf } from '../problem.ts';

export interface ParsedMessage {
  message: RpcMessage;
  /** The JSON as it was sent, where `message` has tidied it. */
  value?: unknown;
  /** Set if it is JSON that nests deeper than the studio reads, which AWP does not forbid. */
  isTooDeep?: boolean;
}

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

/** Reads a submission whose `params` may have been redacted whole. */
export function readSubmit(value: unknown): ActionSubmit | undefined {
  const submit =
    isObject(value) && typeof value.params === 'string'
      ? { ...value, params: { redacted: value.params } }
      : value;
  return conforms('action-submit', submit) ? submit : undefined;
}
