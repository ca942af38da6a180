// What an agent asked of its world in a recording, and what came of it, in order.
import { hasEnded } from '#shared/awp/action-reducer.ts';
import { readMessage } from '#shared/awp/json-rpc.ts';
import { isTerminal } from '#shared/awp/tables/lifecycle.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { mergeByTime } from '#shared/data/merge.ts';
import { senderOf } from '#shared/data/records.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { channelTopic, CONTROL_TOPIC } from '#shared/model/topics.ts';
import type { Source } from '../../recording/source.ts';

export interface Request {
  kind: 'request';
  method: string;
  params: unknown;
  /** Without a result it was refused, or never answered. */
  result?: unknown;
  repliedNs: number;
}

export type Command = { timeNs: number } & (
  | Request
  | { kind: 'submit'; action: ActionView }
  | { kind: 'ending'; action: ActionView }
  /** `value` is undefined if it is not known, or not JSON. */
  | { kind: 'setpoint'; channel: string; value: unknown }
);

/** The studio's own requests count where it made them in the agent's name, as when it stops a tapped one. */
export function* requestsIn(
  { store, fold }: Source,
  { fromNs, toNs }: TimeRange,
): Generator<Command & Request> {
  const track = store.track(CONTROL_TOPIC);
  for (const record of track?.read(track.countUpTo(fromNs - 1), track.countUpTo(toNs)) ?? []) {
    const isSent = record.kind === 'message' && senderOf(record) === 'agent' && !record.undelivered;
    const message = isSent ? readMessage(record.text) : undefined;
    if (message?.type !== 'request' || message.method === 'action.submit') continue;
    const repliedNs = fold.exchanges.pairOf(record.timeNs, Infinity) ?? Infinity;
    const answer = repliedNs < Infinity ? store.find(repliedNs)?.record : undefined;
    const reply = answer?.kind === 'message' ? readMessage(answer.text) : undefined;
    const { method, params } = message;
    const result = reply?.type === 'result' ? reply.result : undefined;
    yield { kind: 'request', timeNs: record.timeNs, method, params, result, repliedNs };
  }
}

/** An action that was under way as the range began is submitted at its start. */
function* actionsIn({ fold }: Source, { fromNs, toNs }: TimeRange): Generator<Command> {
  let ending: ActionView[] = [];
  function* endingsBefore(timeNs: number): Generator<Command> {
    const due = ending.filter(({ latest }) => latest.timeNs < timeNs);
    ending = ending.filter((action) => !due.includes(action));
    for (const action of due.sort((a, b) => a.latest.timeNs - b.latest.timeNs))
      yield { kind: 'ending', timeNs: action.latest.timeNs, action };
  }
  for (const action of fold.actions.viewsDuring(fromNs, toNs, toNs)) {
    const timeNs = Math.max(fromNs - 1, action.submittedNs);
    yield* endingsBefore(timeNs);
    yield { kind: 'submit', timeNs, action };
    if (hasEnded(action.latest) && !action.latest.error) ending.push(action);
  }
  yield* endingsBefore(Infinity);
}

function* setpointsIn({ store }: Source, channel: string, { fromNs, toNs }: TimeRange): Generator<Command> {
  const track = store.track(channelTopic(channel));
  for (const record of track?.read(track.countUpTo(fromNs - 1), track.countUpTo(toNs)) ?? [])
    if (record.kind === 'frame' && record.author === 'agent' && !record.undelivered)
      yield { kind: 'setpoint', timeNs: record.timeNs, channel, value: tryDecodeJson(record.frame.payload) };
}

export const commandsIn = (source: Source, range: TimeRange, commandChannels: string[]): Generator<Command> =>
  mergeByTime<Command>([
    requestsIn(source, range),
    actionsIn(source, range),
    ...commandChannels.map((channel) => setpointsIn(source, channel, range)),
  ]);

/** How an action ended, if a script can wait for that. The session's close ends whatever is left. */
export function expectedEnding({ latest: { state, reason } }: ActionView) {
  return isTerminal(state) && reason !== 'session_closed' ? { expect: state, reason } : undefined;
}
