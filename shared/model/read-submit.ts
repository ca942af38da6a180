import type { ActionSubmit } from '../awp/schemas/action.ts';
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
