import { ERRORS } from '../awp/errors.ts';
import { NS_PER_MS } from '../awp/units.ts';
import { valueAt } from '../base/json.ts';
import type { RecordPlace } from '../model/finding.ts';
import { UNKNOWN_FRAME } from './pose-faults.ts';
import { bodyOf, error, stateFor, type RuleFamily, type SeenMessage } from './rule.ts';
import type { SessionTerms } from './session-terms.ts';

const CLAMPED = error(
  'AWP-ENV-002',
  'An action was clamped by an envelope that rejects',
  'Refuse it with AWP_ENVELOPE_EXCEEDED, or declare on_violation as clamp.',
);
const NO_EVENT = error(
  'AWP-ENV-003',
  'An action broke its envelope, and no event says so',
  'Send the event envelope_violation as well as failing the action.',
);
const TOO_FREQUENT = error(
  'AWP-ENV-004',
  'Actions were admitted faster than max_action_rate_hz',
  'Refuse the excess with a retryable AWP_ENVELOPE_EXCEEDED.',
);
const NO_RETRY_TIME = error(
  'AWP-ENV-004',
  'A refusal for the rate does not say when to retry',
  'Give data.retry_after_ms.',
);

/** AWP does not say how long a burst may be, so the rate is taken over several seconds. */
const WINDOW_S = 5;
/** The event may come on either side of the failure. */
const EVENT_WITHIN_NS = 1000 * NS_PER_MS;

interface Watch {
  windows: Map<string, { fromNs: number; admitted: number }>;
  violationNs: number;
  unannounced?: { place: RecordPlace; id: string; stampNs: number };
}

/** A world enforces its envelopes in the way that it declares. */
export const envelopes: RuleFamily = (source) => {
  const watchOf = stateFor<SessionTerms, Watch>(() => ({ windows: new Map(), violationNs: -Infinity }));

  function checkEvent(
    { record, message, sequenced, action }: SeenMessage,
    terms: SessionTerms,
    stampNs: number,
  ) {
    const watch = watchOf(terms);
    const { unannounced } = watch;
    if (valueAt(bodyOf(message), ['event']) === 'envelope_violation') {
      [watch.violationNs, watch.unannounced] = [stampNs, undefined];
    } else if (unannounced && stampNs - unannounced.stampNs > EVENT_WITHIN_NS) {
      if (source.hasMessagesSince(Math.max(terms.openedNs, unannounced.place.timeNs - EVENT_WITHIN_NS)))
        source.report(unannounced.place, 'world', NO_EVENT, `It is “${unannounced.id}”.`);
      watch.unannounced = undefined;
    }
    const status = sequenced?.status;
    // A streaming action may fail for its commands alone (AWP-CMD-006).
    const isMotion = action?.intent !== undefined && action.intent.declared.duration !== 'streaming';
    const hasBroken = isMotion && status?.state === 'failed' && status.reason === 'envelope';
    if (hasBroken && stampNs - watch.violationNs > EVENT_WITHIN_NS)
      watch.unannounced ??= { place: record, id: status.action_id, stampNs };
  }

  function countAdmission(place: RecordPlace, watch: Watch, name: string, rateHz: number, stampNs: number) {
    let window = watch.windows.get(name);
    if (!window || stampNs - window.fromNs > WINDOW_S * 1e9)
      watch.windows.set(name, (window = { fromNs: stampNs, admitted: 0 }));
    if (++window.admitted > 1.25 * rateHz * WINDOW_S + 3) {
      const detail = `“${name}” had ${window.admitted} within ${WINDOW_S} s, and its limit is ${rateHz} Hz.`;
      source.report(place, 'world', TOO_FREQUENT, detail);
    }
  }

  return {
    ready({ record, ready: { granted, frame_tree } }) {
      const frames = new Set(frame_tree?.frames.map(({ id }) => id));
      for (const { embodiment, spatial } of granted.envelopes)
        if (spatial && frame_tree && !frames.has(spatial.frame))
          source.report(
            record,
            'world',
            UNKNOWN_FRAME,
            `The envelope of “${embodiment}” is in “${spatial.frame}”.`,
          );
    },

    message(seen) {
      const { record, message, terms, submit, sequenced, action, isAdmission, isNews } = seen;
      if (submit && message.type === 'error' && message.error.code === ERRORS.AWP_ENVELOPE_EXCEEDED.code) {
        const { data } = message.error;
        if (valueAt(data, ['retryable']) === true && valueAt(data, ['retry_after_ms']) === undefined)
          source.report(record, 'world', NO_RETRY_TIME, `It is that of “${submit.action_id}”.`);
      }
      if (!isNews || !terms || sequenced?.stampNs === undefined) return;
      const { stampNs, status } = sequenced;
      checkEvent(seen, terms, stampNs);
      if (!status?.clamped && !isAdmission) return;
      const name = action?.intent?.embodiment;
      const own = terms.session.facts.envelopes.filter(({ embodiment }) => embodiment === name);
      if (name === undefined || own.length === 0) return;
      if (status?.clamped && own.every(({ on_violation }) => on_violation === 'reject'))
        source.report(record, 'world', CLAMPED, `It is “${status.action_id}”.`);
      const rateHz = own.reduce((least, it) => Math.min(least, it.max_action_rate_hz ?? least), Infinity);
      if (isAdmission && terms.mode === 'streaming')
        countAdmission(record, watchOf(terms), name, rateHz, stampNs);
    },
  };
};
