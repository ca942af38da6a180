import type { ActionPhase } from '../awp/action-reducer.ts';
import type { RpcError } from '../awp/schemas/world.ts';
import type { ActionSubmit } from '../awp/schemas/action.ts';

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
