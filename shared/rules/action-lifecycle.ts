import { isRunning, isTerminal, TRANSITIONS } from '../awp/tables/lifecycle.ts';
import { isVendorName } from '../awp/validation.ts';
import { error, type RuleFamily, type SeenMessage } from './rule.ts';
import type { SessionTerms } from './session-terms.ts';

const NO_SUCH_EDGE = error(
  'AWP-LIF-001',
  'An action made a transition that the lifecycle does not have',
  'Report each state that it passes through, once; only executing and cancelling repeat.',
);
const WRONG_REASON = error(
  'AWP-LIF-001',
  'A transition has a reason that it cannot have',
  'Use one of that transition’s reasons, or x-<vendor>.<name>.',
);
const AFTER_END = error(
  'AWP-LIF-001',
  'An action has a status after its end',
  'Report one terminal state, and nothing after it.',
);
const NO_SUCH_ACTION = error(
  'AWP-ACT-010',
  'A status is for an action that was refused or never submitted',
  'Create no action for a submission that gets an error, and tell a session only of its own.',
);
const LEFT_OPEN = error(
  'AWP-SES-011',
  'A session closed before its actions had ended',
  'End every action, and report that, before answering session.close.',
);

/** Each action follows the lifecycle to one terminal state. */
export const actionLifecycle: RuleFamily = (source) => {
  function checkClose({ record }: SeenMessage, terms: SessionTerms) {
    for (const [id, { state, isAdmitted, timeNs }] of terms.openActions)
      if (isAdmitted && source.hasMessagesSince(timeNs))
        source.report(record, 'world', LEFT_OPEN, `“${id}” was still ${state}.`);
  }

  return {
    message(seen) {
      const { record, message, method, terms, sequenced, action } = seen;
      if (terms && method === 'session.close' && message.type === 'result') checkClose(seen, terms);
      if (!terms || !sequenced?.status) return;
      const { action_id, state, reason, status_seq } = sequenced.status;
      const report = (rule: typeof AFTER_END, detail: string) =>
        source.report(record, 'world', rule, `“${action_id}” ${detail}.`);

      if (!action) {
        if (message.type === 'notification' && source.hasMessagesSince(terms.openedNs))
          report(NO_SUCH_ACTION, `is reported ${state}`);
        return;
      }
      const from = action.state;
      if (status_seq <= action.statusSeq || !source.hasMessagesSince(action.timeNs)) return;
      // What looks like a first submission may be a retry of one that the source lacks.
      if (
        from === 'submitted' &&
        !source.hasMessagesSince(terms.openedNs) &&
        !(status_seq > terms.statusSeq && source.hasMessagesSince(terms.statusSeqNs))
      )
        return;
      // Admitting an id again is a fault of idempotency.
      if (from !== 'submitted' && method === 'action.submit') return;

      const reasons: readonly string[] | undefined = TRANSITIONS[from]?.[state];
      if (isTerminal(from)) report(AFTER_END, `was ${from}, and is now ${state}`);
      else if (!reasons && !(from === state && isRunning(state)))
        report(NO_SUCH_EDGE, `went from ${from} to ${state}`);
      else if (reason && reasons?.length && !reasons.includes(reason) && !isVendorName(reason))
        report(
          WRONG_REASON,
          `went from ${from} to ${state} for ${reason}, which is not one of ${reasons.join(', ')}`,
        );
    },
  };
};
