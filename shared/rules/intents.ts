import { ERRORS } from '../awp/errors.ts';
import { isWaiting } from '../awp/tables/lifecycle.ts';
import { findActionType, preemptionPolicies, staleAfterMs } from '../awp/manifest.ts';
import type { ActionSubmit } from '../awp/schemas/action.ts';
import { NS_PER_MS } from '../awp/units.ts';
import { holdsRedaction } from '../data/redaction.ts';
import type { RecordPlace } from '../model/finding.ts';
import { error, inMs, warning, type RuleFamily, type SeenMessage } from './rule.ts';
import type { SessionTerms } from './session-terms.ts';
import { describeViolations } from './violations.ts';

const INVALID_PARAMS = warning(
  'AWP-ACT-002',
  'A submission does not fit its action type',
  'Check it against the type’s params_schema and preemption before sending it.',
);
const INVALID_ADMITTED = error(
  'AWP-ACT-002',
  'A submission that does not fit its action type was admitted',
  'Refuse it with AWP_PARAMS_INVALID, or correct the manifest.',
);
const SLOW_ADMISSION = warning(
  'AWP-LIF-002',
  'Admission took more than 500 ms',
  'Answer a submission once it is validated, and plan or wait afterwards.',
);
const STALE_BASIS = warning(
  'AWP-SAF-010',
  'An action was based on a stale frame',
  'Take the basis from the newest frame, just before submitting.',
);
const NO_BASIS = warning(
  'AWP-SAF-010',
  'An action has no basis, although the world limits its age',
  'Send basis_ts_mono_ns from the frame that the action rests on. Without it the world cannot refuse a stale one.',
);
const FUTURE_BASIS = error(
  'AWP-ACT-007',
  'A basis is later than its submission',
  'Copy basis_ts_mono_ns from a frame’s ts_mono_ns, unchanged.',
);
const STALE_ADMITTED = error(
  'AWP-SAF-013',
  'A stale intent was admitted',
  'Refuse it with AWP_STALE_INTENT.',
);

const ADMISSION_NS = 500 * NS_PER_MS;
/** A world may read its clock once to judge a submission and again to stamp it. */
const READING_NS = 5 * NS_PER_MS;
/** A basis ages on its way to the world, through no fault of the agent's. */
const TRANSIT_NS = 250 * NS_PER_MS;

function describeInvalid({ world }: SessionTerms, submit: ActionSubmit): string {
  const declared = world && findActionType(world.manifest, submit.type);
  if (!declared) return '';
  if (submit.preempt && !preemptionPolicies(declared).includes(submit.preempt))
    return `${submit.type} has no policy ${submit.preempt}`;
  // A redacted value may be the one that a condition of the schema turns on.
  if (holdsRedaction(submit.params)) return '';
  try {
    const detail = describeViolations(
      world.paramsChecks.get(submit.type)?.(submit.params) ?? [],
      submit.params,
    );
    return detail && `In the params of ${submit.type}, ${detail}`;
  } catch {
    return ''; // A schema that recurses without end judges nothing.
  }
}

/** The limit is advisory in lockstep, and a basis would be stale by the time that a person has approved. */
function unusedBasisLimitMs({ world, mode }: SessionTerms, submit: ActionSubmit): number | undefined {
  if (!world || mode !== 'streaming' || submit.basis_ts_mono_ns !== undefined) return undefined;
  const { manifest } = world;
  return findActionType(manifest, submit.type)?.requires_approval
    ? undefined
    : manifest.safety_policy.max_basis_age_ms;
}

/** A submission does not say which channel its basis is from, so the most patient one counts. */
function staleAfterNs({ channels }: SessionTerms): number {
  const limitsMs = [...channels.values()].flatMap(({ declared, sender, rateHz }) =>
    declared && sender === 'world' ? [staleAfterMs(declared, rateHz)] : [],
  );
  return limitsMs.length > 0 ? Math.max(...limitsMs) * NS_PER_MS : Infinity;
}

/** What is submitted is valid and fresh, and is admitted promptly and only then. */
export const intents: RuleFamily = (source) => {
  function checkAdmission(
    { record, sequenced }: SeenMessage,
    request: RecordPlace,
    terms: SessionTerms,
    submit: ActionSubmit,
  ) {
    const { receivedNs, stampNs } = sequenced ?? {};
    if (receivedNs === undefined || stampNs === undefined) return;
    const id = `“${submit.action_id}”`;
    const detail = describeInvalid(terms, submit);
    if (detail) source.report(record, 'world', INVALID_ADMITTED, `${detail}.`);
    if (terms.mode !== 'streaming') return;

    // Only a world's own log times the reply without the network in between.
    const isTimedByWorld = source.isAuditLog && source.hasClock(terms);
    const tookNs = Math.max(stampNs - receivedNs, isTimedByWorld ? record.timeNs - request.timeNs : 0);
    if (tookNs > ADMISSION_NS) source.report(record, 'world', SLOW_ADMISSION, `${id} took ${inMs(tookNs)}.`);

    const ageNs = receivedNs - (submit.basis_ts_mono_ns ?? NaN);
    const lateNs = receivedNs - (submit.valid_until_ns ?? NaN);
    const limitMs = terms.world?.manifest.safety_policy.max_basis_age_ms;
    if (limitMs !== undefined && ageNs > limitMs * NS_PER_MS + READING_NS)
      source.report(
        record,
        'world',
        STALE_ADMITTED,
        `The basis of ${id} was ${inMs(ageNs)} old, and max_basis_age_ms is ${limitMs}.`,
      );
    else if (limitMs !== undefined && lateNs > READING_NS)
      source.report(record, 'world', STALE_ADMITTED, `${id} came ${inMs(lateNs)} after its valid_until_ns.`);
    else if (ageNs < -READING_NS)
      source.report(
        request,
        'agent',
        FUTURE_BASIS,
        `The basis of ${id} is ${inMs(-ageNs)} after the world received it.`,
      );
    else if (ageNs > staleAfterNs(terms) + TRANSIT_NS && source.isCalmSince(request.timeNs - ageNs))
      source.report(
        request,
        'agent',
        STALE_BASIS,
        `The basis of ${id} was ${inMs(ageNs)} old when the world received it.`,
      );
  }

  return {
    message(seen) {
      const { record, message, request, terms, submit, action, sequenced } = seen;
      if (!terms || !submit || !request || (action && action.state !== 'submitted')) return;
      if (message.type === 'request') {
        const detail = describeInvalid(terms, submit);
        if (detail) source.report(record, 'agent', INVALID_PARAMS, `${detail}.`);
        const limitMs = unusedBasisLimitMs(terms, submit);
        if (limitMs !== undefined)
          source.report(
            record,
            'agent',
            NO_BASIS,
            `It is “${submit.action_id}”, and max_basis_age_ms is ${limitMs}.`,
          );
      } else if (message.type === 'error') {
        const { basis_ts_mono_ns, valid_until_ns } = submit;
        // The same error stands for a missing basis and for a lapsed validity.
        const isForBasis =
          message.error.code === ERRORS.AWP_STALE_INTENT.code &&
          basis_ts_mono_ns !== undefined &&
          valid_until_ns === undefined;
        if (isForBasis && source.isCalmSince(terms.session.clock.captureNs(request.timeNs, basis_ts_mono_ns)))
          source.report(
            request,
            'agent',
            STALE_BASIS,
            `The world refused “${submit.action_id}” for the age of its basis.`,
          );
      } else if (sequenced?.status && isWaiting(sequenced.status.state) && sequenced.seq > terms.statusSeq) {
        // Where the source lacks a part, this may be the reply to a retry.
        if (source.hasMessagesSince(Math.max(terms.openedNs, terms.statusSeqNs)))
          checkAdmission(seen, request, terms, submit);
      }
    },
  };
};
