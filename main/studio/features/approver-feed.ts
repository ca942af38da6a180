import { isShadowed } from '#shared/awp/action-reducer.ts';
import type { QueryResult } from '#shared/api/queries.ts';
import { hasEnded } from '#shared/awp/action-reducer.ts';
import type { ActionFacts } from '#shared/control/approvals/inbox.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import type { Moment } from '#shared/model/moment.ts';
import type { Inbox } from '../../control/approvals/inbox.ts';
import type { OpenSource } from '../../sources/open-source.ts';

const RECENT_ACTIONS = 64;
const ACTIONS_OF_A_LOG = 2000;

const outcomeOf = ({ latest: { state, reason } }: ActionView): ActionFacts['outcome'] =>
  state === 'submitted' || state === 'unknown' || isShadowed(state) ? undefined : { state, reason };

const actionsOf = async (source: OpenSource, limit: number) =>
  ((await source.query('actions', { limit }, 'live')) as QueryResult<'actions'>).actions;

/** AWP tells an approver little, so this feeds the inbox what one source shows of the same world. */
export class ApproverFeed {
  readonly #source: OpenSource;
  #toldNs = -1;
  #session: Moment['session'];

  constructor(source: OpenSource) {
    this.#source = source;
  }

  /** Resolves with the faults that are new. */
  async tell(inbox: Inbox, world: string): Promise<string[]> {
    const [{ session, sessionNs }, actions] = await Promise.all([
      this.#source.query('moment', {}, 'live') as Promise<Moment>,
      actionsOf(this.#source, RECENT_ACTIONS),
    ]);
    const changed = actions.filter(({ latest }) => latest.timeNs > this.#toldNs);
    for (const action of changed) {
      const { sessionId, submit, latest } = action;
      const { deadline_ms, basis_ts_mono_ns, valid_until_ns } = submit;
      const own = session?.id === sessionId ? session : undefined;
      inbox.learn(world, sessionId, submit.action_id, {
        agent: this.#source.info.tap?.agent.name ?? own?.agent,
        mode: own?.mode,
        submission: { deadline_ms, basis_ts_mono_ns, valid_until_ns },
        outcome: outcomeOf(action),
      });
      this.#toldNs = Math.max(this.#toldNs, latest.timeNs);
    }

    const before = this.#session;
    this.#session = session;
    if (!session) return [];
    if (sessionNs !== undefined) inbox.readClock(world, session.id, sessionNs);
    if (before && before.state !== 'closed' && (session.state === 'closed' || session.id !== before.id))
      inbox.sessionEnded(world, before.id);
    const faults = [
      session.eStop === 'engaged' && before?.eStop !== 'engaged' && 'The e-stop is engaged',
      session.inSafeState.length > (before?.inSafeState.length ?? 0) &&
        `Safe state: ${session.inSafeState.join(', ')}`,
      ...changed.map(({ submit, latest }) => before && latest.state === 'failed' && `${submit.type} failed`),
    ];
    return faults.filter((fault) => typeof fault === 'string');
  }

  /** A log may show how an action ended that was decided long ago. */
  async tellOutcomes(inbox: Inbox): Promise<void> {
    const ended = (await actionsOf(this.#source, ACTIONS_OF_A_LOG)).filter(({ latest }) => hasEnded(latest));
    const outcomes = new Map(
      ended.map((action) => [`${action.sessionId}/${action.submit.action_id}`, outcomeOf(action)]),
    );
    inbox.learnOutcomes(({ session, actionId }) => outcomes.get(`${session}/${actionId}`));
  }
}
