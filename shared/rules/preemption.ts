import type { Intent } from './intent.ts';
import { error, type RuleFamily } from './rule.ts';
import type { SessionTerms } from './session-terms.ts';

const BUSY_ADMITTED = error(
  'AWP-PRE-005',
  'An action with the policy reject was admitted to a busy group',
  'Refuse it with AWP_BUSY.',
);
const QUEUE_TOO_LONG = error(
  'AWP-PRE-002',
  'A queue is longer than max_queue',
  'Refuse the action with AWP_QUEUE_FULL.',
);
const OUT_OF_TURN = error(
  'AWP-PRE-002',
  'An action left the queue out of turn',
  'Start queued actions in the order of their submission.',
);
const NOT_PREEMPTED = error(
  'AWP-PRE-003',
  'An action ran on beside another of its group',
  'End it as preempted before the other starts, or put their types in different concurrency groups.',
);
const NOT_BLENDED = error(
  'AWP-PRE-004',
  'A blended action does not say so',
  'End it as preempted with blended: true.',
);

/** Each status is compared with every open action, so a flood of them is passed over. */
const MOST_OPEN = 256;

/** The other open actions of the same concurrency group. */
const rivalsOf = ({ openActions }: SessionTerms, id: string, { declared, embodiment }: Intent) =>
  [...openActions]
    .filter(
      ([otherId, { intent }]) =>
        otherId !== id &&
        intent?.embodiment === embodiment &&
        intent?.declared.concurrency_group === declared.concurrency_group,
    )
    .map(([otherId, action]) => ({ ...action, id: otherId }));

/** The actions of a concurrency group give way to one another as their policies say. */
export const preemption: RuleFamily = (source) => ({
  message({ record, terms, sequenced, action, isAdmission, isNews }) {
    const [status, intent] = [sequenced?.status, action?.intent];
    if (!isNews || !terms || !status || !action || intent?.embodiment === undefined) return;
    if (terms.openActions.size < 2 || terms.openActions.size > MOST_OPEN) return;
    const { action_id: id, state } = status;
    const rivals = rivalsOf(terms, id, intent).filter(({ timeNs }) => source.hasMessagesSince(timeNs));
    const rivalsIn = (...states: string[]) => rivals.filter((rival) => states.includes(rival.state));

    if (isAdmission && state !== 'pending_approval') {
      const [busy] = rivalsIn('queued', 'accepted', 'executing');
      if (busy && intent.policy === 'reject')
        source.report(record, 'world', BUSY_ADMITTED, `“${id}” came while “${busy.id}” was ${busy.state}.`);
      const { type, max_queue = Infinity } = intent.declared;
      const ahead = rivalsIn('queued').filter((rival) => rival.intent?.declared.type === type).length;
      if (state === 'queued' && intent.policy === 'queue' && ahead >= max_queue)
        source.report(record, 'world', QUEUE_TOO_LONG, `“${id}” is number ${ahead + 1} of ${max_queue}.`);
    } else if (action.state === 'queued' && state === 'accepted' && intent.policy === 'queue') {
      // One that waited for approval may be placed by its submission or by its approval.
      const passed = rivalsIn('queued').find(
        ({ statusSeq, submitNs = Infinity }) =>
          statusSeq < action.statusSeq && submitNs < (action.submitNs ?? 0),
      );
      if (passed) source.report(record, 'world', OUT_OF_TURN, `“${id}” went before “${passed.id}”.`);
    } else if (action.state === 'executing' && (state === 'executing' || state === 'completed')) {
      const other = rivalsIn('executing').find(
        (rival) => rival.statusSeq > action.statusSeq && rival.intent?.policy !== 'blend',
      );
      if (other && intent.policy !== 'blend')
        source.report(record, 'world', NOT_PREEMPTED, `“${id}” and “${other.id}” were both executing.`);
    } else if (state === 'preempted' && !status.reason && !status.blended) {
      const successors = rivalsIn('submitted', 'pending_approval', 'accepted', 'executing');
      if (successors.length > 0 && successors.every((rival) => rival.intent?.policy === 'blend'))
        source.report(record, 'world', NOT_BLENDED, `It is “${id}”.`);
    }
  },
});
