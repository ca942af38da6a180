import type { RequestId } from '../awp/json-rpc.ts';
import type { PendingRequest } from '../model/exchanges.ts';
import { error, inMs, warning, type RuleFamily, type SeenMessage } from './rule.ts';

const UNASKED = error(
  'AWP-CTL-001',
  'A reply answers no request',
  'Answer each request once, with its id unchanged in value and type.',
);
const ID_IN_USE = error(
  'AWP-CTL-001',
  'A request has the id of one that is unanswered',
  'Give each request on a connection an id of its own.',
);
const UNANSWERED = warning(
  'AWP-CTL-001',
  'A request was passed over',
  'Answer every request, if only with an error.',
);

const PATIENCE_NS = 10e9;
/** These wait for other sessions or for actions to stop, for any length of time. */
const MAY_BLOCK = new Set(['world.tick', 'world.reset', 'world.restore', 'session.close']);
/** How many of a connection's oldest requests one reply looks at, which keeps a flood of them cheap. */
const LOOKED_AT = 256;

/** Each request has one reply, and each reply a request. */
export const pairing: RuleFamily = (source) => {
  /** When each connection's `initialize` came. Without that, the start of the connection is not in the source. */
  const beganNs = new Map<number, number>();
  /** A log puts a decision on no connection, and has the reply only if the session's own agent sent it. */
  let decisionId: RequestId | undefined;
  const reported = new WeakSet<PendingRequest>();

  /** Only a reply to a later request shows that an earlier one had arrived. */
  function findPassedOver({ record, side, terms, message }: SeenMessage, answered: PendingRequest) {
    const isLastWord = answered.method === 'session.close' && message.type === 'result';
    let budget = LOOKED_AT;
    for (const request of source.fold.exchanges.pendingOn(record.connection)) {
      if (request.timeNs > answered.timeNs || budget-- === 0) return;
      if (request.isFromWorld !== answered.isFromWorld || request.undelivered || reported.has(request))
        continue;
      if (MAY_BLOCK.has(request.method) || !source.hasMessagesSince(request.timeNs)) continue;
      if (!source.isCalmSince(request.timeNs)) continue;
      const waitedNs = answered.timeNs - request.timeNs;
      const isOverdue = source.hasClock(terms) && waitedNs > PATIENCE_NS;
      if (!isOverdue && !isLastWord) continue;
      reported.add(request);
      const when = isOverdue ? `a request sent ${inMs(waitedNs)} later had` : 'the session closed';
      source.report(
        request,
        side,
        UNANSWERED,
        `${request.method} ${JSON.stringify(request.id)} had no reply when ${when}.`,
      );
    }
  }

  return {
    forgetConnection: (connection) => void beganNs.delete(connection),

    message(seen) {
      const { record, side, message, request } = seen;
      const { connection } = record;
      if (message.type === 'request' && message.method === 'initialize' && !beganNs.has(connection))
        beganNs.set(connection, record.timeNs);
      const sinceNs = beganNs.get(connection);
      if (record.author === 'approver' && message.type === 'request') decisionId = message.id;
      if (sinceNs === undefined) return;

      if (message.type === 'request') {
        if (!request?.isAmbiguous) return;
        if (source.hasMessagesSince(sinceNs))
          source.report(
            record,
            side,
            ID_IN_USE,
            `The ${message.method} has id ${JSON.stringify(message.id)}.`,
          );
        source.missMessage(record);
      } else if (message.type === 'result' || message.type === 'error') {
        if (request?.isAmbiguous) source.missMessage(record);
        else if (request) findPassedOver(seen, request);
        else if (message.id !== null && message.id !== decisionId && source.hasMessagesSince(sinceNs))
          source.report(record, side, UNASKED, `Its id is ${JSON.stringify(message.id)}.`);
      }
    },
  };
};
