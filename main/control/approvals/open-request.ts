import { randomUUID } from 'node:crypto';
import type { ActionFacts, ApprovalCard, ApprovalRecord, ParamRow } from '#shared/control/approvals/inbox.ts';
import {
  deadlineOf,
  requesterNowNs,
  stalenessWarnings,
  type Timing,
} from '#shared/control/approvals/deadline.ts';
import { envelopeChecks, paramRows } from '#shared/control/approvals/params.ts';
import {
  STANDING_WARNING,
  standingObjection,
  standingPredicate,
} from '#shared/control/approvals/standing.ts';
import { findActionType } from '#shared/awp/manifest.ts';
import type { Params } from '#shared/awp/methods.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { truncate } from '#shared/base/format.ts';
import type { ApprovalResult, Decision } from '#shared/data/decision.ts';
import { taskText } from '#shared/model/session-fold.ts';
import { declined, type Problem } from '#shared/base/problem.ts';
import { redactMessage } from '#shared/data/redaction.ts';
import { secretParamsOf } from '#shared/screen/profile.ts';
import { isTypedSecret, typedSecretTag } from '../../sources/typed-secrets.ts';
import { redactionTag } from '../../system/secrets.ts';
import type { Approver, Arrival } from './approver.ts';

const KEPT_ROWS = 40;
const KEPT_CHARACTERS = 200;
const KEPT_NOTE_CHARACTERS = 2000;
const PARAMS = '/params/params';

/** An approver decides whether a password may be typed there, and has no need to read it. */
function withoutPasswords({ manifest, request: { type, params }, paramsText }: Arrival): string {
  const hidden = secretParamsOf(manifest).flatMap((each) => (each.type === type ? each.param : []));
  if (type === 'key_input' && isTypedSecret(params.text)) hidden.push('text');
  const tags = hidden.flatMap((param) => {
    const secret = params[param];
    return typeof secret === 'string' ? [[param, typedSecretTag(secret)] as const] : [];
  });
  return tags.length > 0 ? JSON.stringify({ ...params, ...Object.fromEntries(tags) }) : paramsText;
}

/** A request that awaits a decision. Its card hides only passwords, and it lives only in memory. */
export class OpenRequest implements Timing {
  readonly key = randomUUID();
  readonly world: string;
  readonly approver: Approver;
  readonly manifest: Arrival['manifest'];
  readonly request: Arrival['request'];
  readonly paramsText: string;
  readonly receivedAtMs: number;
  readonly #rows: ParamRow[];
  facts: ActionFacts = {};
  reading: Timing['reading'];
  isSending = false;
  problem: Problem | undefined;

  constructor(world: string, approver: Approver, arrival: Arrival, receivedAtMs: number) {
    this.world = world;
    this.approver = approver;
    this.manifest = arrival.manifest;
    this.request = arrival.request;
    this.paramsText = withoutPasswords(arrival);
    this.receivedAtMs = receivedAtMs;
    this.#rows = paramRows(this.paramsText);
  }

  card(nowMs: number): ApprovalCard {
    const { key, world, manifest, request, facts, paramsText, receivedAtMs, problem } = this;
    const { session, embodiment } = request.requester;
    const deadline = deadlineOf(this, nowMs);
    const envelopes = manifest.safety_policy.envelopes.filter(
      (envelope) => envelope.embodiment === embodiment,
    );
    return {
      key,
      world,
      worldName: manifest.world.name,
      approvalId: request.approval_id,
      actionId: request.action_id,
      requester: { session, embodiment, agent: facts.agent },
      task: taskText(request.task),
      type: request.type,
      description: findActionType(manifest, request.type)?.description,
      paramsText,
      params: this.#rows,
      envelope: envelopes.flatMap((envelope) => envelopeChecks(request.params, envelope)),
      receivedAtMs,
      basisNs: facts.submission?.basis_ts_mono_ns,
      deadline,
      warnings: stalenessWarnings(this, deadline),
      standingWarning: manifest.safety_policy.standing_approvals ? STANDING_WARNING : undefined,
      state: this.isSending ? 'sending' : this.approver.isOnline ? 'open' : 'offline',
      problem,
    };
  }

  /** Throws on a decision that cannot be sent. The vendor key puts the operator's name in the world's own log. */
  response(
    { decision, operator, note, standing }: Decision,
    nowMs: number,
  ): Params<'safety.approval.respond'> {
    if (operator.trim() === '') throw declined('A decision needs the operator’s name');
    const response = {
      approval_id: this.request.approval_id,
      decision,
      ...(note && { note }),
      'x-awpstudio.operator': operator,
    };
    if (!standing) return response;
    if (!this.manifest.safety_policy.standing_approvals)
      throw declined('This world has no standing approvals');
    if (decision === 'deny') throw declined('A denial cannot stand');
    const objection = standingObjection(standing);
    if (objection) throw declined('That standing approval cannot be given', { detail: objection });
    const scope = {
      type: this.request.type,
      predicate: standingPredicate(this.request.params, standing.latitude),
    };
    const expires_at_ns = requesterNowNs(this, nowMs) + Math.round(standing.durationMs * NS_PER_MS);
    if (!Number.isSafeInteger(expires_at_ns))
      throw declined('That standing approval cannot be given', {
        detail: 'It would end after the session’s clock does.',
        advice: 'Choose a shorter time.',
      });
    return { ...response, standing: { scope, expires_at_ns } };
  }

  /** What may be kept of it: no credential, and nothing at the manifest's `redact_paths`. */
  record(result: ApprovalResult, nowMs: number, made?: Decision): ApprovalRecord {
    const { manifest, request, approver } = this;
    const copy = { params: { ...structuredClone(request), note: made?.note } };
    const hidden = redactMessage(copy, manifest.safety_policy.audit?.redact_paths ?? [], redactionTag)
      .filter((path) => `${path}/`.startsWith(`${PARAMS}/`))
      .map((path) => path.slice(PARAMS.length));
    const shown = this.#rows.filter(({ path }) => !hidden.some((root) => `${path}/`.startsWith(`${root}/`)));
    const rows = approver.redactor.scrub([...hidden.map((path) => ({ path, text: '[redacted]' })), ...shown]);
    const params = rows.slice(0, KEPT_ROWS).map((row) => ({
      ...row,
      path: truncate(row.path, KEPT_CHARACTERS),
      text: truncate(row.text, KEPT_CHARACTERS),
    }));
    if (rows.length > KEPT_ROWS) params.push({ path: '', text: `… and ${rows.length - KEPT_ROWS} more` });

    const isWhole = hidden.length === 0 && this.paramsText.length <= KEPT_ROWS * KEPT_CHARACTERS;
    const standing = made?.standing && {
      predicate: isWhole
        ? approver.redactor.scrub(standingPredicate(request.params, made.standing.latitude))
        : undefined,
      durationMs: made.standing.durationMs,
      expiresAtMs: deadlineOf(this, nowMs).clock === 'wall' ? nowMs + made.standing.durationMs : undefined,
    };
    const { note } = copy.params;
    return {
      key: this.key,
      worldName: manifest.world.name,
      url: approver.url,
      session: request.requester.session,
      embodiment: request.requester.embodiment,
      approvalId: request.approval_id,
      actionId: request.action_id,
      type: request.type,
      params,
      receivedAtMs: this.receivedAtMs,
      settledAtMs: nowMs,
      result,
      decision: made?.decision,
      operator: made?.operator,
      note: note && truncate(approver.redactor.scrub(note), KEPT_NOTE_CHARACTERS),
      standing,
      outcome: this.facts.outcome,
    };
  }
}
