import diff from 'microdiff';
import { ERRORS } from '../awp/errors.ts';
import { SUBMISSION_CONTENT } from '../awp/tables/lifecycle.ts';
import type { ActionSubmit } from '../awp/schemas/action.ts';
import { holdsRedaction } from '../data/redaction.ts';
import { error, stateFor, type RuleFamily } from './rule.ts';
import type { SessionTerms } from './session-terms.ts';

const ID_REUSED = error(
  'AWP-AGT-004',
  'An admitted action id was sent with other content',
  'Retry with identical content, basis and validity included, or take a new id.',
);
const CONFLICT_ADMITTED = error(
  'AWP-ACT-001',
  'An id conflict was not refused',
  'Answer a known id that has other content with AWP_ACTION_ID_CONFLICT.',
);
const RETRY_REFUSED = error(
  'AWP-ACT-009',
  'An identical retry was refused as a conflict',
  'Compare submissions as JSON values, and answer a retry with the action’s state.',
);
const RETRY_ADMITTED = error(
  'AWP-ACT-001',
  'A retry was admitted as a new action',
  'Answer it with the action’s present state and status_seq, and run nothing.',
);
const REFUSAL_IGNORED = error(
  'AWP-ERR-001',
  'A submission was repeated after a final refusal',
  'Change what was refused: a new id does not make it another submission.',
);

const REMEMBERED_REFUSALS = 16;
/** The refusals that are about what was asked for, and not about its id or the session. */
const OF_CONTENT: number[] = [
  ERRORS.AWP_PARAMS_INVALID.code,
  ERRORS.AWP_FORBIDDEN.code,
  ERRORS.AWP_ENVELOPE_EXCEEDED.code,
];

type Field = (typeof SUBMISSION_CONTENT)[number];

const differences = (first: ActionSubmit, second: ActionSubmit): Field[] =>
  SUBMISSION_CONTENT.filter((field) =>
    diff([first[field]], [second[field]], { cyclesFix: false }).some(
      // microdiff tells 0 from −0, and JSON values do not differ so.
      (change) => change.type !== 'CHANGE' || change.value !== change.oldValue,
    ),
  );

const isTiming = (field: Field) => field === 'basis_ts_mono_ns' || field === 'valid_until_ns';

/** An id stands for one action, and a retry changes nothing. */
export const idempotency: RuleFamily = (source) => {
  const refusalsOf = stateFor<SessionTerms, { submit: ActionSubmit; name: string }[]>(() => []);

  return {
    message({ record, message, request, terms, submit, action, sequenced }) {
      if (!terms || !submit) return;
      const id = `“${submit.action_id}”`;
      const refusals = refusalsOf(terms);
      const firstNs = action?.state === 'submitted' ? undefined : action?.submitNs;
      const first =
        firstNs === undefined
          ? undefined
          : firstNs === request?.timeNs
            ? submit
            : source.fold.submitAt(firstNs);

      if (!action || !first) {
        if (
          message.type === 'error' &&
          OF_CONTENT.includes(message.error.code) &&
          !message.error.data?.retryable
        ) {
          if (refusals.push({ submit, name: message.error.message }) > REMEMBERED_REFUSALS) refusals.shift();
        } else if (message.type === 'request') {
          const refusal = refusals.find((each) => differences(each.submit, submit).every(isTiming));
          if (refusal && !holdsRedaction(submit))
            source.report(
              record,
              'agent',
              REFUSAL_IGNORED,
              `${id} repeats “${refusal.submit.action_id}”, which got ${refusal.name}.`,
            );
        }
        return;
      }

      if (holdsRedaction([first, submit])) return;
      const changed = differences(first, submit).join(', ');
      if (message.type === 'request') {
        if (changed) source.report(record, 'agent', ID_REUSED, `${id} differs in ${changed}.`);
      } else if (message.type === 'error') {
        if (!changed && message.error.code === ERRORS.AWP_ACTION_ID_CONFLICT.code)
          source.report(record, 'world', RETRY_REFUSED, `${id} has the same content as before.`);
      } else if (
        sequenced &&
        source.hasMessagesSince(action.timeNs) &&
        !terms.mayHaveForgotten(action, sequenced.stampNs)
      ) {
        if (changed) source.report(record, 'world', CONFLICT_ADMITTED, `${id} differs in ${changed}.`);
        else if (sequenced.seq > action.statusSeq)
          source.report(
            record,
            'world',
            RETRY_ADMITTED,
            `${id} was ${action.state} at status_seq ${action.statusSeq}, and the result has ${sequenced.seq}.`,
          );
      }
    },
  };
};
