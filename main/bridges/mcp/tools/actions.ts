import Type, { Optional } from 'typebox';
import { PreemptionPolicy } from '#shared/awp/schemas/common.ts';
import { declined, ProblemError } from '#shared/base/problem.ts';
import type { AssistantSession } from '../assistant-session.ts';
import { staleAdvice } from '../basis.ts';
import { byName, described, exactly, integer, oneOf } from '../schema-parts.ts';
import { BasisReport, LiveAction, Notes } from '../shapes.ts';
import { advance } from '../ticking.ts';
import { within } from '../within.ts';
import { defineTool, LONGEST_WAIT_S, MOVES, Name, READS, SESSION_INPUT, STOPS, type Call } from './tool.ts';

const LISTED_ACTIONS = 20;
const REASON_CHARACTERS = 4000;
const MAX_TICKS = 10_000;
const LONGEST_CANCEL_S = 10;

const WaitS = Type.Number({
  minimum: 0.1,
  maximum: LONGEST_WAIT_S,
  default: LONGEST_WAIT_S,
  description: 'After this many seconds it is returned unfinished, and goes on.',
});

const WAITS_FOR: Partial<Record<LiveAction['state'], string>> = {
  submitted: 'waiting for the world to answer',
  pending_approval: 'waiting for a person to approve it',
  queued: 'waiting for an earlier action to end',
};

const CUT_OFF =
  'The connection to the world is lost, so this is only how it last stood, and a cancel arrives only if that is restored. Tell the user, and call wait_for_action to learn how it ends.';

function inWords({ state, progress, finished }: LiveAction): string {
  const more = WAITS_FOR[state] ?? (progress !== undefined && !finished && `${Math.round(progress * 100)}%`);
  return more ? `${state}: ${more}` : state;
}

/** In lockstep, only the world's answer and a person's decision come without a tick. */
const needsTicks = ({ terms }: AssistantSession, { state, finished }: LiveAction) =>
  terms.isLockstep && !finished && state !== 'submitted' && state !== 'pending_approval';

function reportOf(session: AssistantSession, id: string): LiveAction {
  const action = session.actions.get(id);
  if (action.finished) return action;
  if (session.isCutOff) return { ...action, next: CUT_OFF };
  const step = needsTicks(session, action) ? 'tick to advance it' : 'wait_for_action to go on waiting';
  const reminder = action.state === 'pending_approval' ? 'Only a person can approve it. ' : '';
  return { ...action, next: `${reminder}Call ${step}, or cancel_action.` };
}

/** Reports each change of an action until it ends or the time is up. If the call is cancelled, so is the action. */
async function follow(session: AssistantSession, id: string, waitS: number, call: Call): Promise<LiveAction> {
  const isOver = () => {
    const action = session.actions.get(id);
    call.report(session.isCutOff ? 'the connection to the world is lost' : inWords(action));
    return action.finished || needsTicks(session, action);
  };
  await within(waitS, call.signal, (signal) => session.changes.until(isOver, signal));
  if (call.signal.aborted) void session.cancel(id);
  return reportOf(session, id);
}

const act = defineTool({
  name: 'act',
  title: 'Act',
  description:
    'Submits an action, which may move a real machine, and waits for it to end, with its lifecycle as progress. Call observe first: the world may refuse an action whose observation is too old. Some types first wait for a person’s approval. Cancelling this call cancels the action. In lockstep it returns once the action is admitted: call tick.',
  annotations: MOVES,
  input: exactly({
    ...SESSION_INPUT,
    type: described(Name, 'An action type from describe_world.'),
    params: byName(Type.Unknown(), { default: {}, description: 'As the type’s params_schema says.' }),
    embodiment: Optional(described(Name, 'Needed only if several of yours have this type.')),
    preempt: Optional(
      oneOf(PreemptionPolicy.enum, { description: 'What to do about an action that is running.' }),
    ),
    deadline_ms: Optional(
      integer({ minimum: 1, description: 'The world ends it if it has not finished by then.' }),
    ),
    observation: Optional(
      integer({ minimum: 1, description: 'The observation that it rests on; by default the last.' }),
    ),
    reason: Optional(
      Type.String({
        maxLength: REASON_CHARACTERS,
        description:
          'Why you do it, in a sentence or two. It is recorded, and shown to whoever approves or reviews it. The world does not get it.',
      }),
    ),
    wait_s: WaitS,
  }),
  output: exactly({ ...LiveAction.properties, basis: BasisReport }),
  async run(
    { world, session: handle, embodiment, observation, reason, wait_s, ...intent },
    { sessions },
    call,
  ) {
    const session = sessions.current({ world, session: handle });
    call.signal.throwIfAborted();
    const { id, basis, refusal } = await session.submit(
      { ...intent, embodiment_id: embodiment },
      observation,
    );
    if (reason) session.explain(id, reason);
    const action = await follow(session, id, wait_s, call);
    const problem = refusal();
    if (!problem) return { ...action, basis };
    if (!problem.code?.startsWith('AWP_STALE_INTENT')) throw new ProblemError(problem);
    const advice = basis.why_not ? `${basis.why_not} None was sent.` : staleAdvice(session.world);
    throw new ProblemError({ ...problem, advice });
  },
});

const waitForAction = defineTool({
  name: 'wait_for_action',
  title: 'Wait for an action',
  description:
    'Goes on waiting for an action that act returned unfinished, with progress. Cancelling this call cancels the action.',
  annotations: STOPS,
  input: exactly({ ...SESSION_INPUT, action_id: Name, wait_s: WaitS }),
  output: LiveAction,
  run({ action_id, wait_s, ...address }, { sessions }, call) {
    const session = sessions.latest(address);
    return follow(session, session.actions.get(action_id).action_id, wait_s, call);
  },
});

const actionStatus = defineTool({
  name: 'action_status',
  title: 'Action status',
  description: `How an action stands, at once. Without an id: every unfinished one, and the last ${LISTED_ACTIONS}. It still answers after the session has ended.`,
  annotations: READS,
  input: exactly({ ...SESSION_INPUT, action_id: Optional(Name) }),
  output: exactly({ actions: Type.Array(LiveAction, { description: 'Oldest first.' }), notes: Notes }),
  run({ action_id, ...address }, { sessions }) {
    const session = sessions.latest(address);
    const { all } = session.actions;
    const listed = all.filter(({ finished }, index) => !finished || index >= all.length - LISTED_ACTIONS);
    const ids = action_id === undefined ? listed.map((action) => action.action_id) : [action_id];
    return {
      actions: ids.map((id) => reportOf(session, id)),
      notes: session.ending ? [`${session.ending.title}.`] : session.warnings,
    };
  },
});

const cancelAction = defineTool({
  name: 'cancel_action',
  title: 'Cancel an action',
  description:
    'Cancels an action of yours, or without an id all of them, and waits briefly for them to stop. It is not an e-stop, and reaches no other session.',
  annotations: STOPS,
  input: exactly({ ...SESSION_INPUT, action_id: Optional(Name) }),
  output: exactly({ actions: Type.Array(LiveAction) }),
  async run({ action_id, ...address }, { sessions }, { signal }) {
    const session = sessions.latest(address);
    const { actions } = session;
    const chosen = action_id === undefined ? actions.unfinished : [actions.get(action_id)];
    const ids = chosen.map((action) => action.action_id);
    // Newest first, so that cancelling a running action does not start one that is queued behind it.
    for (const id of ids.toReversed()) void session.cancel(id);
    const hasStopped = ({ finished, state }: LiveAction) =>
      finished || (session.terms.isLockstep && state === 'cancelling');
    const haveStopped = () => ids.every((id) => hasStopped(actions.get(id)));
    await within(LONGEST_CANCEL_S, signal, (limit) => session.changes.until(haveStopped, limit));
    return { actions: ids.map((id) => reportOf(session, id)) };
  },
});

const tick = defineTool({
  name: 'tick',
  title: 'Advance a lockstep world',
  description: `Advances a lockstep world by some ticks, or until an action ends. It stops after ${LONGEST_WAIT_S} s, or when this call is cancelled.`,
  annotations: MOVES,
  input: exactly({
    ...SESSION_INPUT,
    count: Optional(
      integer({
        minimum: 1,
        maximum: MAX_TICKS,
        description: `How many; 1 by default. With until_action it is the most, ${MAX_TICKS} by default.`,
      }),
    ),
    until_action: Optional(described(Name, 'Stop once the action with this id has ended.')),
    wait_s: described(WaitS, 'Stop after this many seconds.'),
  }),
  output: exactly({
    tick: Type.Number({ description: 'The world’s tick now.' }),
    advanced: Type.Number(),
    actions: Type.Array(LiveAction, { description: 'Those that had not finished before.' }),
    notes: Notes,
  }),
  async run({ count, until_action, wait_s, ...address }, { sessions }, call) {
    const session = sessions.current(address);
    const { actions } = session;
    const awaited = () => (until_action === undefined ? undefined : actions.get(until_action));
    if (awaited()?.state === 'pending_approval')
      throw declined('That action is waiting for approval', {
        detail: 'Ticks would only use up the time that the approver has.',
        advice: 'Call wait_for_action first.',
      });
    const ids = new Set([...actions.unfinished, awaited()].flatMap((action) => action?.action_id ?? []));
    const most = count ?? (until_action === undefined ? 1 : MAX_TICKS);
    const isDone = (advanced: number) => {
      const action = awaited();
      call.report(action ? inWords(action) : `advancing: ${Math.floor((100 * advanced) / most)}%`);
      return advanced === most || action?.finished === true;
    };
    const outcome = await within(wait_s, call.signal, (signal) => advance(session, isDone, signal));
    return { ...outcome, actions: [...ids].map((id) => reportOf(session, id)) };
  },
});

export const ACTION_TOOLS = [act, waitForAction, actionStatus, cancelAction, tick];
