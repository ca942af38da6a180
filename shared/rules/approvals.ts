import { approvalTimeoutMs } from '../awp/manifest.ts';
import { NS_PER_MS } from '../awp/units.ts';
import { textAt } from '../base/json.ts';
import { LIMITS } from '../base/limits.ts';
import { RecentMap } from '../base/recent-map.ts';
import { bodyOf, error, inMs, type RuleFamily, type SeenMessage } from './rule.ts';

const UNAPPROVED = error(
  'AWP-APR-001',
  'An action that needs approval was admitted without it',
  'Admit it as pending_approval. Under a standing approval, give its approval_id in the result.',
);
const DENIED_RAN = error(
  'AWP-APR-002',
  'An action went ahead although it was denied',
  'End it as rejected, with the reason approval_denied.',
);
const WRONG_TIMEOUT = error(
  'AWP-APR-003',
  'An approval did not time out when the manifest says',
  'Reject the action with approval_timeout once approval_timeout_ms has passed, and no sooner.',
);
const UNDECLARED_STANDING = error(
  'AWP-APR-004',
  'A standing approval was used in a world that declares none',
  'Set safety_policy.standing_approvals, or ask for each action.',
);

const SLACK_NS = 500 * NS_PER_MS;

/** What needs approval waits for it, and no longer than declared. */
export const approvals: RuleFamily = (source) => {
  // A decision shows only where the source has the approver's connection too.
  const actionsByApproval = new RecentMap<string, string>(LIMITS.endedActions);
  const denied = new RecentMap<string, true>(LIMITS.endedActions);
  const keyOf = (session: unknown, action: unknown) => JSON.stringify([session, action]);

  function followApprover({ message, method, request }: SeenMessage) {
    if (method === 'safety.approval_requested') {
      const body = bodyOf(message);
      const key = keyOf(textAt(body, 'requester', 'session'), textAt(body, 'action_id'));
      actionsByApproval.set(textAt(body, 'approval_id') ?? '', key);
    } else if (method === 'safety.approval.respond' && message.type === 'result') {
      const key = actionsByApproval.get(textAt(request?.params, 'approval_id') ?? '');
      if (key && textAt(request?.params, 'decision') === 'deny') denied.set(key, true);
    }
  }

  return {
    message(seen) {
      followApprover(seen);
      const { record, message, terms, sequenced, action, isAdmission, isNews } = seen;
      if (!terms?.world || !sequenced?.status || !action?.intent?.declared.requires_approval) return;
      const { manifest } = terms.world;
      const { action_id, state, reason } = sequenced.status;
      const goesAhead = state === 'accepted' || state === 'queued';
      if (isAdmission && goesAhead) {
        if (textAt(bodyOf(message), 'approval_id') === undefined)
          source.report(record, 'world', UNAPPROVED, `“${action_id}” was ${state} at once.`);
        else if (!manifest.safety_policy.standing_approvals)
          source.report(record, 'world', UNDECLARED_STANDING, `It is “${action_id}”.`);
      }
      if (!isNews || action.state !== 'pending_approval') return;
      if (goesAhead && denied.get(keyOf(terms.session.facts.id, action_id)))
        source.report(record, 'world', DENIED_RAN, `“${action_id}” was ${state}.`);
      // A lockstep clock moves in steps of any length.
      if (terms.mode !== 'streaming') return;
      const waitedNs = (sequenced.stampNs ?? NaN) - (action.stampNs ?? NaN);
      const overNs = waitedNs - approvalTimeoutMs(manifest) * NS_PER_MS;
      if (goesAhead ? overNs > SLACK_NS : reason === 'approval_timeout' && overNs < -SLACK_NS)
        source.report(record, 'world', WRONG_TIMEOUT, `“${action_id}” was ${state} after ${inMs(waitedNs)}.`);
    },
  };
};
