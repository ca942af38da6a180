import { valueAt } from '../base/json.ts';
import type { RecordPlace } from '../model/finding.ts';
import { error, inMs, stateFor, type RuleFamily } from './rule.ts';
import type { SessionTerms } from './session-terms.ts';

const GAP = error(
  'AWP-CTL-008',
  'status_seq skips a number',
  'Take a number only for a status, event or state change that is sent, and send them in order.',
);
const REUSED = error(
  'AWP-LIF-009',
  'One status_seq is used for two things',
  'Give each transition its own number, and repeat it unchanged.',
);
const REPLAY_END = error(
  'AWP-CTL-008',
  'A resume gives a wrong end for its replay',
  'Set replay_to_status_seq to the highest number taken so far.',
);
const REPLAY_GAP = error(
  'AWP-CTL-008',
  'A replay leaves something out',
  'After a resume, send everything above last_status_seq again, in order.',
);
const ACKNOWLEDGED_UNSENT = error(
  'AWP-CTL-008',
  'A status_seq was acknowledged before it was sent',
  'Set last_status_seq to the highest number that has been processed.',
);
const CLOCK_BACK = error(
  'AWP-CLK-001',
  'A status is stamped earlier than the one before',
  'Stamp statuses and events from one monotonic session clock.',
);

/** How far back a repeated number is compared with its first use. */
const REMEMBERED = 256;

interface Sequence {
  recent: ({ seq: number; subject: string } | undefined)[];
  stampNs: number;
  acknowledged: number;
  replay?: { next: number; last: number };
}

/** `status_seq` rises by one, and a resume replays what was not acknowledged. */
export const statusSequence: RuleFamily = (source) => {
  const sequenceOf = stateFor<SessionTerms, Sequence>(() => ({ recent: [], stampNs: 0, acknowledged: 0 }));

  function acknowledge(place: RecordPlace, terms: SessionTerms, params: unknown) {
    const seq = valueAt(params, ['last_status_seq']);
    if (typeof seq !== 'number') return;
    const sequence = sequenceOf(terms);
    if (seq > terms.statusSeq && source.hasMessagesSince(terms.statusSeqNs))
      source.report(
        place,
        'agent',
        ACKNOWLEDGED_UNSENT,
        `It acknowledges ${seq}, and the world had reached ${terms.statusSeq}.`,
      );
    sequence.acknowledged = Math.max(sequence.acknowledged, seq);
  }

  return {
    ready({ record, request, ready, terms }) {
      if (request?.method !== 'session.resume') return;
      acknowledge(request, terms, request.params);
      const sequence = sequenceOf(terms);
      const last = ready.replay_to_status_seq;
      sequence.replay = undefined;
      // An audit log has each status where it was raised, which need not be where it was sent.
      if (last === undefined || (last < terms.statusSeq && !source.isAuditLog))
        source.report(
          record,
          'world',
          REPLAY_END,
          `It is ${last ?? 'absent'}, and the world had reached ${terms.statusSeq}.`,
        );
      else if (!source.isAuditLog) sequence.replay = { next: sequence.acknowledged + 1, last };
    },

    message({ record, message, terms, sequenced, side }) {
      if (!terms) return;
      if (side === 'agent' && message.type === 'request' && message.method === 'ping' && terms.session.isOpen)
        acknowledge(record, terms, message.params);
      if (!sequenced) return;
      const { seq, subject, stampNs } = sequenced;
      const sequence = sequenceOf(terms);
      const { replay, recent } = sequence;

      const isReplaying = replay && replay.next <= replay.last && record.connection === terms.connection;
      if (
        isReplaying &&
        seq > replay.next &&
        source.hasMessagesSince(terms.readyNs) &&
        (message.type === 'notification' || seq > replay.last)
      ) {
        source.report(record, 'world', REPLAY_GAP, `${seq} came where ${replay.next} was due.`);
        source.missMessage(record);
      } else if (seq > terms.statusSeq + 1 && source.hasMessagesSince(terms.statusSeqNs)) {
        // A replay begins after what the agent acknowledged, rightly or not.
        if (seq > sequence.acknowledged + 1)
          source.report(record, 'world', GAP, `${seq} follows ${terms.statusSeq}.`);
        source.missMessage(record);
      }
      if (isReplaying && message.type === 'notification') replay.next = Math.max(replay.next, seq + 1);

      const first = recent[seq % REMEMBERED];
      if (first?.seq !== seq) {
        recent[seq % REMEMBERED] = { seq, subject };
      } else if (first.subject !== subject) {
        source.report(record, 'world', REUSED, `${seq} was ${first.subject}, and is now ${subject}.`);
        source.missMessage(record);
      }

      if (seq <= terms.statusSeq || stampNs === undefined || message.type !== 'notification') return;
      if (stampNs < sequence.stampNs)
        source.report(
          record,
          'world',
          CLOCK_BACK,
          `The ${subject} is ${inMs(sequence.stampNs - stampNs)} earlier.`,
        );
      sequence.stampNs = stampNs;
    },
  };
};
