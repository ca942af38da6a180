import { approvalTimeoutMs } from '#shared/awp/manifest.ts';
import type { Notice, Params } from '#shared/awp/methods.ts';
import { JsonSchema } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { foreignSchemaCompiler, violations } from '#shared/awp/validation.ts';
import { messageOf } from '#shared/base/problem.ts';
import { newId } from '../../system/secrets.ts';
import type { HostAction } from './action.ts';
import type { Connection } from './connection.ts';
import { RequestError, refuseViolations } from './refusal.ts';
import type { HostSession } from './session.ts';
import type { Intent } from './world.ts';

type Response = Params<'safety.approval.respond'>;

interface Request {
  session: HostSession;
  action: HostAction;
  notice: Notice<'safety.approval_requested'>;
  isApprovedByWorld: boolean;
}

interface Standing {
  approvalId: string;
  type: string;
  expiresNs: number;
  covers: (params: unknown) => boolean;
}

const METHOD = 'safety.approval_requested';

/** Requests that await a person, and the standing approvals that people have given (AWP-APR-001..007). */
export class Approvals {
  readonly #manifest: WorldManifest;
  readonly #approvers = new Set<Connection>();
  readonly #requests = new Map<string, Request>();
  readonly #standing = new WeakMap<HostSession, Standing[]>();

  constructor(manifest: WorldManifest) {
    this.#manifest = manifest;
  }

  /** AWP has no way to list requests, so a newcomer is sent those still open. */
  addApprover(connection: Connection): void {
    if (this.#approvers.has(connection)) return;
    this.#approvers.add(connection);
    for (const { action, notice, isApprovedByWorld } of this.#requests.values())
      if (action.state === 'pending_approval' && !isApprovedByWorld) connection.notify(METHOD, notice);
  }

  removeApprover(connection: Connection): void {
    this.#approvers.delete(connection);
  }

  request(session: HostSession, action: HostAction, isApprovedByWorld: boolean): void {
    const { type, params, embodiment } = action.intent;
    const notice = {
      approval_id: newId('appr'),
      action_id: action.submission.action_id,
      type,
      params,
      requester: { session: session.id, embodiment },
      expires_at_ns: action.receivedNs + approvalTimeoutMs(this.#manifest) * NS_PER_MS,
      task: session.task,
    };
    this.#requests.set(notice.approval_id, { session, action, notice, isApprovedByWorld });
    if (isApprovedByWorld) return;
    session.audit('world', { jsonrpc: '2.0', method: METHOD, params: notice });
    for (const approver of this.#approvers) approver.notify(METHOD, notice);
  }

  /** `message` is the approver's whole request, which goes in the requester's log (AWP-APR-004). */
  respond(connection: Connection, response: Response, message: unknown): void {
    if (!this.#approvers.has(connection))
      throw new RequestError('AWP_FORBIDDEN', 'This connection is not an approver.');
    const request = this.#requests.get(response.approval_id);
    if (request?.action.state !== 'pending_approval')
      throw new RequestError('AWP_PARAMS_INVALID', 'No open request has this approval id.');

    const { session, action } = request;
    const standing = this.#readStanding(response, action);
    if (standing) this.#standing.set(session, [...this.#standingOf(session), standing]);
    session.audit('approver', message);
    if (response.decision === 'approve') session.actions.approve(action);
    else action.move({ state: 'rejected', reason: 'approval_denied', detail: response.note });
  }

  findStanding(session: HostSession, { type, params }: Intent): string | undefined {
    return this.#standingOf(session).find((it) => it.type === type && it.covers(params))?.approvalId;
  }

  settle(clockNs: number): void {
    for (const [id, { session, action, notice, isApprovedByWorld }] of this.#requests) {
      if (action.state !== 'pending_approval') this.#requests.delete(id);
      else if (isApprovedByWorld || session.simulation.world.approvesAll) session.actions.approve(action);
      else if (clockNs >= notice.expires_at_ns)
        action.move({ state: 'rejected', reason: 'approval_timeout' });
    }
  }

  #standingOf(session: HostSession): Standing[] {
    return (this.#standing.get(session) ?? []).filter((it) => it.expiresNs > session.simulation.clockNs);
  }

  #readStanding({ approval_id, decision, standing }: Response, { intent }: HostAction): Standing | undefined {
    if (!standing) return undefined;
    const refusal = (detail: string) => new RequestError('AWP_PARAMS_INVALID', detail);
    const { type, predicate = {} } = standing.scope;
    if (!this.#manifest.safety_policy.standing_approvals)
      throw refusal('This world has no standing approvals.');
    if (decision === 'deny') throw refusal('A denial cannot stand.');
    if (type !== intent.type) throw refusal(`The scope must be the request’s own type, ${intent.type}.`);
    refuseViolations('AWP_PARAMS_INVALID', violations(JsonSchema, predicate));
    try {
      const check = foreignSchemaCompiler()(predicate);
      check(intent.params); // A schema that refers to itself without end compiles, and fails only here.
      const covers = (params: unknown) => {
        try {
          return check(params).length === 0;
        } catch {
          return false; // What is too costly to check needs an approval of its own.
        }
      };
      return { approvalId: approval_id, type, expiresNs: standing.expires_at_ns, covers };
    } catch (error) {
      throw refusal(`The predicate is not a usable schema: ${messageOf(error)}`);
    }
  }
}
