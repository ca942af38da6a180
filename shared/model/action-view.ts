import type { ActionPhase } from '../awp/action-reducer.ts';
import type { RpcError } from '../awp/schemas/world.ts';
import type { ActionSubmit } from '../awp/schemas/action.ts';
import { textAt } from '../base/json.ts';

export const isFailure = (state: ActionPhase) => state === 'failed' || state === 'rejected';

export interface ActionStep {
  state: ActionPhase;
  timeNs: number;
  /** The session clock, where the world or its log gave it. */
  stampNs?: number;
  plotNs: number;
  tick?: number;
  reason?: string;
  detail?: string;
  /** The refusal, where the world answered the submission with an error. */
  error?: RpcError;
}

export interface ActionView {
  /** When it was first sent. It identifies the action in its source, since ids are only unique per session. */
  submittedNs: number;
  sessionId: string;
  sessionOpenedNs: number;
  submit: ActionSubmit;
  /** How old the basis was when the action was sent. */
  basisAgeNs?: number;
  steps: ActionStep[];
  latest: ActionStep;
  progress?: number;
  clamped: boolean;
}

/** Why an action ended as it did. A refusal has no reason of its own, so its error's name stands in. */
export const reasonOf = ({ latest }: ActionView) => latest.reason ?? latest.error?.message;

/** What the world said besides the reason. */
export const detailOf = ({ latest }: ActionView) => latest.detail ?? textAt(latest.error?.data, 'detail');

/** As in `world_error: The gripper jammed`. */
export const reasonInFull = (action: ActionView) =>
  [reasonOf(action), detailOf(action)].filter(Boolean).join(': ');
