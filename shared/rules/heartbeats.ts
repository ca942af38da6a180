import { NS_PER_MS } from '../awp/units.ts';
import { conforms } from '../awp/validation.ts';
import { error, inMs, stateFor, warning, type RuleFamily, type SeenMessage, type Side } from './rule.ts';
import type { SessionTerms } from './session-terms.ts';

const RARE_PINGS = warning(
  'AWP-SAF-001',
  'Pings are further apart than the heartbeat interval',
  'Send a ping at least every heartbeat_interval_ms, whatever else is being sent.',
);
const LATE_PONG = warning(
  'AWP-SAF-001',
  'A ping was answered late',
  'Answer pings at once, and do long work elsewhere.',
);
const WRONG_PONG = error(
  'AWP-CLK-007',
  'A pong has impossible stamps',
  'Echo origin_ns, and read receive_ns and then transmit_ns from your own clock.',
);
const AGENT_CLOCK_BACK = error(
  'AWP-CLK-006',
  'The agent’s clock went back',
  'Take origin_ns from one monotonic counter, for the life of the agent.',
);

/** Leaves room for timers that fire late. */
const allowedGapNs = (intervalMs: number) => (intervalMs * 1.25 + 500) * NS_PER_MS;

interface Pings {
  /** Each side's latest ping, on that side's clock and in the source. */
  last: Partial<Record<Side, { clockNs: number; timeNs: number }>>;
  agentClockNs: number;
}

/** Each side is timed by its own stamps, so a slow network or a slow studio is never held against it. */
export const heartbeats: RuleFamily = (source) => {
  const pingsOf = stateFor<SessionTerms, Pings>(() => ({ last: {}, agentClockNs: 0 }));

  /** Notes what a side's clock read, in a ping of its own or in a pong. */
  function read(
    { record, side, message }: SeenMessage,
    terms: SessionTerms,
    intervalMs: number,
    clockNs: number,
  ) {
    // The world's clock is simulated in lockstep.
    if (side === 'world' && terms.mode === 'lockstep') return;
    const { last } = pingsOf(terms);
    const ping = last[side];
    const isKnown =
      ping &&
      ping.timeNs > terms.readyNs &&
      source.hasMessagesSince(ping.timeNs) &&
      source.isCalmSince(ping.timeNs);
    const isOverdue = isKnown && clockNs - ping.clockNs > allowedGapNs(intervalMs);
    if (isOverdue)
      source.report(
        record,
        side,
        RARE_PINGS,
        `The ${side} sent none for ${inMs(clockNs - ping.clockNs)}, and the interval is ${intervalMs} ms.`,
      );
    if (!isKnown || isOverdue || message.type === 'request') last[side] = { clockNs, timeNs: record.timeNs };
  }

  return {
    message(seen) {
      const { record, side, message, method, request, terms } = seen;
      if (method !== 'ping' || !conforms('ping', request?.params)) return;
      const { origin_ns } = request.params;
      // A ping from before the session is answered on another clock (AWP-SES-012).
      const isInSession =
        terms?.session.isOpen && request.timeNs > terms.readyNs && record.connection === terms.connection;
      const intervalMs = isInSession ? terms.ready?.heartbeat_interval_ms : undefined;

      if (message.type === 'request' && terms && intervalMs) {
        read(seen, terms, intervalMs, origin_ns);
        if (side === 'world') return;
        const pings = pingsOf(terms);
        if (origin_ns < pings.agentClockNs)
          source.report(
            record,
            side,
            AGENT_CLOCK_BACK,
            `origin_ns ${origin_ns} follows ${pings.agentClockNs}.`,
          );
        pings.agentClockNs = origin_ns;
      } else if (message.type === 'result' && conforms('ping-result', message.result)) {
        const pong = message.result;
        const heldNs = pong.transmit_ns - pong.receive_ns;
        if (pong.origin_ns !== origin_ns && source.hasMessagesSince(request.timeNs))
          source.report(record, side, WRONG_PONG, `It echoes ${pong.origin_ns} for ${origin_ns}.`);
        else if (heldNs < 0)
          source.report(record, side, WRONG_PONG, `Its transmit_ns is ${-heldNs} ns before its receive_ns.`);
        else if (intervalMs && heldNs > intervalMs * NS_PER_MS)
          source.report(
            record,
            side,
            LATE_PONG,
            `It took ${inMs(heldNs)}, and the interval is ${intervalMs} ms.`,
          );
        else if (terms && intervalMs) read(seen, terms, intervalMs, pong.transmit_ns);
      }
    },
  };
};
