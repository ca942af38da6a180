import { findActionType, preemptionPolicies } from '#shared/awp/manifest.ts';
import { SUBMISSION_CONTENT } from '#shared/awp/tables/lifecycle.ts';
import type { ActionSubmit } from '#shared/awp/schemas/action.ts';
import type { JsonSchema } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { foreignSchemaCompiler } from '#shared/awp/validation.ts';
import { stableJson } from '#shared/base/json.ts';
import { LimitError } from '#shared/base/limits.ts';
import type { Violation } from '#shared/base/problem.ts';
import type { HostAction } from './action.ts';
import type { Approvals } from './approvals.ts';
import { RequestError, refuseViolations } from './refusal.ts';
import type { HostSession } from './session.ts';

const contentOf = (submission: ActionSubmit) =>
  stableJson(SUBMISSION_CONTENT.map((field) => submission[field]));

/** Decides on submissions. A refused one leaves no trace (AWP-ACT-010). */
export class Admission {
  isEStopEngaged = false;

  readonly #manifest: WorldManifest;
  readonly #approvals: Approvals;
  /** By schema, since many types may share one. */
  readonly #checkParams: Map<JsonSchema, (params: unknown) => Violation[]>;

  constructor(manifest: WorldManifest, approvals: Approvals) {
    const compile = foreignSchemaCompiler(manifest);
    this.#manifest = manifest;
    this.#approvals = approvals;
    const schemas = new Set(manifest.action_schemas.map(({ params_schema }) => params_schema));
    this.#checkParams = new Map([...schemas].map((schema) => [schema, compile(schema)]));
  }

  submit(session: HostSession, submission: ActionSubmit, receivedNs: number): HostAction {
    const known = session.actions.find(submission.action_id);
    if (known) {
      if (contentOf(known.submission) === contentOf(submission)) return known;
      throw new RequestError('AWP_ACTION_ID_CONFLICT', 'This id was admitted with other content.');
    }

    const { embodiment, alsoBound = [], actionTypes } = session.grants;
    const type = findActionType(this.#manifest, submission.type);
    if (embodiment === undefined) throw new RequestError('AWP_FORBIDDEN', 'An observer cannot act.');
    const { params, preempt, embodiment_id = embodiment, basis_ts_mono_ns } = submission;
    if (alsoBound.length > 0 && submission.embodiment_id === undefined)
      throw new RequestError('Invalid params', 'A session with several embodiments gives embodiment_id.');
    if (!session.holds(embodiment_id))
      throw new RequestError(
        'AWP_FORBIDDEN',
        `This session holds only ${[embodiment, ...alsoBound].join(', ')}.`,
      );
    const offered = this.#manifest.embodiments.find(({ id }) => id === embodiment_id)?.action_types;
    if (!type || !actionTypes.includes(type.type) || !offered?.includes(type.type))
      throw new RequestError('AWP_FORBIDDEN', `This session was not granted ${submission.type}.`);
    if (this.isEStopEngaged)
      throw new RequestError('AWP_ESTOP_ACTIVE', 'Nothing is admitted until it is released.');
    if (preempt && !preemptionPolicies(type).includes(preempt))
      throw new RequestError('AWP_PARAMS_INVALID', `${type.type} does not offer the policy ${preempt}.`);
    refuseViolations('AWP_PARAMS_INVALID', this.#violationsOf(type.params_schema, params));
    const staleness = session.actions.staleness(submission);
    if (staleness !== undefined) throw new RequestError('AWP_STALE_INTENT', staleness);
    const intent = { embodiment: embodiment_id, type: type.type, params };
    session.simulation.world.validate(intent);

    const approvalId = this.#approvals.findStanding(session, intent);
    const needsApproval = type.requires_approval === true && approvalId === undefined;
    const isApprovedByWorld = needsApproval && session.simulation.world.approves?.(intent) === true;
    const action = session.actions.admit({ submission, type, intent, receivedNs }, needsApproval);
    action.approvalId = approvalId;
    if (needsApproval) this.#approvals.request(session, action, isApprovedByWorld);

    session.telemetry?.add('admission_latency_ns', session.simulation.clockNs - receivedNs);
    if (basis_ts_mono_ns !== undefined)
      session.telemetry?.add('observation_to_action_ns', receivedNs - basis_ts_mono_ns);
    return action;
  }

  #violationsOf(schema: JsonSchema, params: unknown): Violation[] {
    try {
      return this.#checkParams.get(schema)?.(params) ?? [];
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      return [{ path: '', message: `is too large: ${error.message}` }];
    }
  }
}
