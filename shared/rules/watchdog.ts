import { NS_PER_MS } from '../awp/units.ts';
import { error, inMs, stateFor, warning, type RuleFamily } from './rule.ts';
import type { SessionTerms } from './session-terms.ts';

const NOT_FIRED = error(
  'AWP-SAF-004',
  'An action ran on after the watchdog was due',
  'Enter the safe state once the agent has sent no request or notification for watchdog_ms. Pongs do not count.',
);
const NOT_FED = warning(
  'AWP-SAF-005',
  'The agent went quiet, and the watchdog stopped its action',
  'Send a request or a notification every watchdog_ms / 2, from the loop that makes decisions.',
);

/** Leaves room for a message of the agent's that was still on its way. */
const MARGIN_NS = 500 * NS_PER_MS;

interface Quiet {
  spokeNs: number;
  /** The world's stamp on the first status of a running action since then. */
  runningFromNs: number | undefined;
}

/** A quiet agent trips the watchdog, and should not be quiet. */
export const watchdog: RuleFamily = (source) => {
  const quietOf = stateFor<SessionTerms, Quiet>(() => ({ spokeNs: -Infinity, runningFromNs: undefined }));
  const spoke = (terms: SessionTerms, timeNs: number) =>
    Object.assign(quietOf(terms), { spokeNs: timeNs, runningFromNs: undefined });

  return {
    ready: ({ record, terms }) => void spoke(terms, record.timeNs),

    // Some worlds count command frames too, so only silence in both is held against anyone.
    frame({ record, side, terms }) {
      if (side === 'agent') spoke(terms, record.timeNs);
    },

    message({ record, side, message, terms, sequenced }) {
      if (terms?.mode !== 'streaming') return;
      if (side === 'agent' && 'method' in message) spoke(terms, record.timeNs);
      const watchdogMs = terms.world?.manifest.safety_policy.safe_state?.watchdog_ms;
      const { status, stampNs } = sequenced ?? {};
      if (!watchdogMs || !status || stampNs === undefined || message.type !== 'notification') return;
      // A replayed status tells of a time when the connection was down.
      if (status.status_seq <= Math.max(terms.statusSeq, terms.ready?.replay_to_status_seq ?? 0)) return;
      const quiet = quietOf(terms);
      if (!source.isCalmSince(quiet.spokeNs) || !source.hasMessagesSince(quiet.spokeNs)) return;
      const watchdogNs = watchdogMs * NS_PER_MS;
      const quietNs = source.hasClock(terms) ? record.timeNs - quiet.spokeNs : Infinity;

      if (status.state === 'executing' || status.state === 'completed') {
        const ranNs = stampNs - (quiet.runningFromNs ??= stampNs);
        // Frames on a stream are not in a trace.
        const showsAllInput =
          source.hasFramesSince(quiet.spokeNs) && (!status.stream || source.fold.log?.format !== 'trace');
        if (Math.min(ranNs, quietNs) <= watchdogNs + MARGIN_NS || !showsAllInput) return;
        source.report(
          record,
          'world',
          NOT_FIRED,
          `“${status.action_id}” ran for ${inMs(ranNs)} with nothing from the agent, and watchdog_ms is ${watchdogMs}.`,
        );
        quiet.runningFromNs = Infinity;
      } else if (
        status.reason === 'connection_lost' &&
        terms.session.facts.state !== 'suspended' &&
        quietNs > watchdogNs * 0.75
      ) {
        source.report(
          record,
          'agent',
          NOT_FED,
          `“${status.action_id}” failed, and watchdog_ms is ${watchdogMs}.`,
        );
      }
    },
  };
};
