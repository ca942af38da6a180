import { error, inMs, stateFor, type RuleFamily } from './rule.ts';
import type { ChannelTerms } from './session-terms.ts';

const CLOCK_BACK = error(
  'AWP-CLK-001',
  'A frame is stamped earlier than the one before',
  'Stamp ts_mono_ns from the monotonic session clock, which a reset does not turn back.',
);
const NO_SEND_TIME = error(
  'AWP-OBS-006',
  'A streaming frame has no ts_send_ns',
  'Stamp each frame as it is handed to the transport.',
);
const SENT_BEFORE_CAPTURE = error(
  'AWP-OBS-006',
  'A frame was sent before it was captured',
  'Take ts_send_ns and ts_mono_ns from the same session clock.',
);
const NEEDLESS_SEND_TIME = error(
  'AWP-OBS-006',
  'A lockstep or command frame has ts_send_ns',
  'Leave it out: only streaming observations carry it.',
);
const NO_TICK = error('AWP-OBS-002', 'A per-tick frame has no tick', 'Put the tick in the frame’s header.');

/** Each frame has the stamps of its time model. */
export const frameStamps: RuleFamily = (source) => {
  const lastOf = stateFor<ChannelTerms, { seq: number; stampNs: number }>(() => ({ seq: -1, stampNs: 0 }));

  return {
    frame({ record, side, terms: { mode }, channel }) {
      if (!channel) return;
      const { seq, ts_mono_ns, ts_send_ns, tick } = record.frame;
      const { name } = channel;
      if (side === 'agent' || mode === 'lockstep') {
        if (ts_send_ns !== undefined)
          source.report(record, side, NEEDLESS_SEND_TIME, `It is frame ${seq} of ${name}.`);
        if (side === 'world' && channel.rateHz === null && tick === undefined)
          source.report(record, side, NO_TICK, `It is frame ${seq} of ${name}.`);
      } else if (ts_send_ns === undefined) {
        if (record.binding !== 'logged')
          source.report(record, side, NO_SEND_TIME, `It is frame ${seq} of ${name}.`);
      } else if (ts_send_ns < ts_mono_ns) {
        source.report(
          record,
          side,
          SENT_BEFORE_CAPTURE,
          `Frame ${seq} of ${name} has ts_send_ns ${ts_send_ns} and ts_mono_ns ${ts_mono_ns}.`,
        );
      }

      // An agent's stamps go through its estimate of the clock offset, which may step back.
      const last = lastOf(channel);
      if (side === 'agent' || seq <= last.seq) return;
      if (ts_mono_ns < last.stampNs)
        source.report(
          record,
          side,
          CLOCK_BACK,
          `Frame ${seq} of ${name} is ${inMs(last.stampNs - ts_mono_ns)} earlier.`,
        );
      last.seq = seq;
      last.stampNs = ts_mono_ns;
    },
  };
};
