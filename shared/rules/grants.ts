import type { AdminOperation } from '../awp/schemas/common.ts';
import { error, type RuleFamily, type SeenMessage } from './rule.ts';
import type { SessionTerms } from './session-terms.ts';

const UNGRANTED_SUBMITTED = error(
  'AWP-AGT-003',
  'An action was submitted without its grant',
  'Read granted in the result of session.open: it may hold less than was asked for.',
);
const UNGRANTED_ADMITTED = error(
  'AWP-ACT-003',
  'An action was admitted without its grant',
  'Refuse it with AWP_FORBIDDEN.',
);
const UNGRANTED_CALLED = error(
  'AWP-PRM-001',
  'An administrative call was made without its grant',
  'Ask for it in admin when opening the session, and check that it was granted.',
);
const UNGRANTED_OBEYED = error(
  'AWP-PRM-001',
  'An administrative call was obeyed without its grant',
  'Refuse it with AWP_FORBIDDEN.',
);
const UNGRANTED_CHANNEL = error(
  'AWP-TRN-005',
  'A frame is on a channel that was not granted',
  'Send frames only under the ids in the session’s grants, each in its own direction.',
);

const ADMIN_METHODS = new Map<string | undefined, AdminOperation>([
  ['world.snapshot', 'snapshot'],
  ['world.restore', 'restore'],
  ['world.reset', 'reset'],
]);

/** Goes by the grants at the open: an agent cannot know of a later loss until the news has reached it. */
function lackingGrant(
  { submit, method }: SeenMessage,
  { session, openedNs, hasOpenRequest }: SessionTerms,
): string | undefined {
  const granted = session.factsAt(openedNs);
  if (!granted) return undefined;
  if (!submit) {
    const operation = ADMIN_METHODS.get(method);
    return operation && !granted.admin.includes(operation) ? `the ${operation} grant` : undefined;
  }
  const { type, embodiment_id } = submit;
  if (!granted.actionTypes.includes(type)) return `the action type ${type}`;
  return hasOpenRequest && embodiment_id !== undefined && !granted.embodiments.includes(embodiment_id)
    ? `the embodiment ${embodiment_id}`
    : undefined;
}

/** Neither side uses what was not granted. */
export const grants: RuleFamily = (source) => ({
  message(seen) {
    const { record, message, terms, submit } = seen;
    const lacking = terms?.session.isOpen && lackingGrant(seen, terms);
    if (!lacking) return;
    const detail = `The session does not have ${lacking}.`;
    if (message.type === 'request')
      source.report(record, 'agent', submit ? UNGRANTED_SUBMITTED : UNGRANTED_CALLED, detail);
    if (message.type === 'result')
      source.report(record, 'world', submit ? UNGRANTED_ADMITTED : UNGRANTED_OBEYED, detail);
  },

  frame({ record, side, terms, channel }) {
    if (channel || terms.connection === undefined || !source.hasMessagesSince(terms.openedNs)) return;
    const id = record.frame.channel_id;
    const opposite = terms.channels.get(id);
    if (opposite) {
      source.report(record, side, UNGRANTED_CHANNEL, `${opposite.name} goes the other way.`);
      return;
    }
    // Frames may trail the result of an unsubscribe, and run ahead of that of a subscribe.
    if (terms.session.channelName(id) !== undefined) return;
    const pending = [
      ...source.fold.exchanges.pendingOn(terms.connection),
      ...source.fold.exchanges.pendingOn(record.connection),
    ];
    if (!pending.some(({ method }) => method === 'obs.subscribe' || method === 'session.open'))
      source.report(record, side, UNGRANTED_CHANNEL, `No grant has channel_id ${id}.`);
  },
});
