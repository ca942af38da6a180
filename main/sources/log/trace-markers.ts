// What a wire trace's marker says beside its text.
import Type, { type Static } from 'typebox';
import { conforms, violations } from '#shared/awp/validation.ts';
import { isObject, valueAt } from '#shared/base/json.ts';
import { readSubmit } from '#shared/model/read-submit.ts';
import type { StudioEvent } from '#shared/data/records.ts';

const { Literal, Optional } = Type;

/** The key under which an exported marker keeps the event that it stands for. Other readers pass over it. */
export const EVENT_KEY = 'x-awp-studio.event';

/** The events without which the rules would blame a peer for what the source lacks, or the studio did. */
const MarkedEvent = Type.Union([
  Type.Object({
    event: Literal('log_header'),
    format: Literal('trace'),
    origin: Type.Enum(['audit_record', 'replay_bundle']),
    manifest: Optional(Type.Unknown()),
    agent: Optional(Type.String()),
  }),
  Type.Object({ event: Literal('log_fault'), fault: Type.Enum(['damaged', 'cut']), detail: Type.String() }),
  Type.Object({
    event: Literal('loss'),
    frames: Type.Integer({ minimum: 1 }),
    bytes: Type.Integer({ minimum: 0 }),
  }),
  Type.Object({ event: Literal('unrecorded'), detail: Type.String() }),
  Type.Object({ event: Literal('intervention'), action: Type.String(), detail: Type.String() }),
]);
export type MarkedEvent = Static<typeof MarkedEvent>;

export function markedEvent({ [EVENT_KEY]: event }: Record<string, unknown>): MarkedEvent | undefined {
  if (event === undefined) return undefined;
  if (violations(MarkedEvent, event).length > 0)
    throw new Error(`its ${EVENT_KEY} is not one that the studio writes`);
  return event as MarkedEvent;
}

/** The actions that a trace continues from. Their `content` is optional, and without it their type is not known. */
export function givenActions(given: unknown): StudioEvent[] {
  const actions = valueAt(given, ['actions']);
  return Object.entries(isObject(actions) ? actions : {})
    .filter(([, action]) => valueAt(action, ['state']) !== 'submitted')
    .map(([action_id, action]) => {
      const { state, status_seq, content } = isObject(action) ? action : ({} as Record<string, unknown>);
      const status = { action_id, state, status_seq };
      const stated = readSubmit({ ...(isObject(content) && content), action_id });
      const submit = stated ?? { action_id, type: 'unknown', params: {} };
      if (!conforms('action-cancel-result', status))
        throw new Error('an action of its `given` has no valid `state` and `status_seq`');
      return { event: 'given_action', submit, status };
    });
}
