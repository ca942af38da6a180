import { NS_PER_MS } from '../awp/units.ts';
import { isTerminal } from '../awp/tables/lifecycle.ts';
import { error, inMs, stateFor, warning, type RuleFamily } from './rule.ts';
import type { SessionTerms } from './session-terms.ts';

const IN_LOCKSTEP = error(
  'AWP-CMD-001',
  'A streaming action was admitted in lockstep',
  'Grant streaming action types to streaming sessions only.',
);
const CHANNEL_WITHHELD = error(
  'AWP-CMD-002',
  'A streaming action type was granted without its command channel',
  'List the channel in granted.channels whenever its type is granted.',
);
const NO_ACTION = warning(
  'AWP-CMD-003',
  'A command frame was sent with no action to take it',
  'Submit the channel’s streaming action, and send frames only while it is executing.',
);
const COMPLETED = error(
  'AWP-CMD-004',
  'A streaming action completed by itself',
  'Keep it executing until it is cancelled, replaced or fails.',
);
const OUTLIVED_WATCHDOG = error(
  'AWP-CMD-005',
  'A streaming action ran on without command frames',
  'Fail it with the reason watchdog once watchdog_ms passes without a frame.',
);
const NO_COUNTS = warning(
  'AWP-CMD-009',
  'An update of a streaming action has no stream counts',
  'Give frames_applied, last_seq and clamped_count in stream.',
);

const SLACK_NS = 500 * NS_PER_MS;
/** Frames go on until the agent has heard that their action has ended. */
const TRAILING_NS = 1000 * NS_PER_MS;

interface Stream {
  openIds: Set<string>;
  endedNs: number;
  /** The world's latest counts, and its stamp when it first gave them. */
  counts?: { text: string; sinceNs: number };
}

/** A command channel carries frames while its streaming action runs, and the action runs while frames come. */
export const commandChannels: RuleFamily = (source) => {
  const streamsOf = stateFor(({ world }: SessionTerms) => {
    const streams = new Map<string | undefined, Stream>();
    for (const { command_channel } of world?.manifest.action_schemas ?? [])
      if (command_channel) streams.set(command_channel, { openIds: new Set(), endedNs: -Infinity });
    return streams;
  });

  return {
    ready({ record, ready: { granted }, terms }) {
      if (terms.mode !== 'streaming') return;
      const [types, channels] = [
        new Set(granted.action_types),
        new Set(granted.channels.map((it) => it.channel)),
      ];
      for (const { type, command_channel } of terms.world?.manifest.action_schemas ?? [])
        if (command_channel && types.has(type) && !channels.has(command_channel))
          source.report(record, 'world', CHANNEL_WITHHELD, `${type} needs ${command_channel}.`);
    },

    message({ record, terms, sequenced, action, isAdmission, isNews }) {
      const [status, declared] = [sequenced?.status, action?.intent?.declared];
      const stream = terms && status && streamsOf(terms).get(declared?.command_channel);
      if (!stream || !action || status.status_seq <= action.statusSeq) return;
      const { action_id: id, state } = status;
      if (!isTerminal(state)) stream.openIds.add(id);
      else if (stream.openIds.delete(id)) stream.endedNs = record.timeNs;

      if (isAdmission && terms.mode === 'lockstep')
        source.report(record, 'world', IN_LOCKSTEP, `It is “${id}”.`);
      if (state === 'completed') source.report(record, 'world', COMPLETED, `It is “${id}”.`);
      if (state !== 'executing' || status.ts_mono_ns === undefined) return;
      if (!status.stream) {
        if (isNews && action.state === 'executing')
          source.report(record, 'world', NO_COUNTS, `It is “${id}”.`);
        return;
      }
      const { frames_applied, last_seq, clamped_count } = status.stream;
      const text = [id, frames_applied, last_seq, clamped_count].join();
      if (stream.counts?.text !== text) stream.counts = { text, sinceNs: status.ts_mono_ns };
      const quietNs = status.ts_mono_ns - stream.counts.sinceNs;
      if (quietNs > (declared?.watchdog_ms ?? Infinity) * NS_PER_MS + SLACK_NS)
        source.report(record, 'world', OUTLIVED_WATCHDOG, `“${id}” took none for ${inMs(quietNs)}.`);
    },

    frame({ record, side, terms, channel }) {
      if (side !== 'agent' || !channel) return;
      const stream = streamsOf(terms).get(channel.name);
      if (!stream || stream.openIds.size > 0 || record.timeNs - stream.endedNs < TRAILING_NS) return;
      if (
        source.hasMessagesSince(terms.openedNs) &&
        source.hasClock(terms) &&
        source.isCalmSince(stream.endedNs)
      )
        source.report(record, 'agent', NO_ACTION, `It is frame ${record.frame.seq} of ${channel.name}.`);
    },
  };
};
