import type { ActionSubmit } from '../awp/schemas/action.ts';
import { parseMessage } from '../awp/json-rpc.ts';
import type { StudioRecord } from '../data/records.ts';
import { conforms } from '../awp/validation.ts';
import { isObject } from '../base/json.ts';

/** Reads a submission whose `params` may have been redacted whole. */
export function readSubmit(value: unknown): ActionSubmit | undefined {
  const submit =
    isObject(value) && typeof value.params === 'string'
      ? { ...value, params: { redacted: value.params } }
      : value;
  return conforms('action-submit', submit) ? submit : undefined;
}

export function submitOf(record: StudioRecord): ActionSubmit | undefined {
  if (record.kind === 'studio') return 'submit' in record ? readSubmit(record.submit) : undefined;
  const message = record.kind === 'message' ? parseMessage(record.text).message : undefined;
  return message && 'params' in message ? readSubmit(message.params) : undefined;
}
