import { RESYNC } from '../awp/frames.ts';
import { conforms } from '../awp/validation.ts';
import { error, stateFor, type RuleFamily, type SeenMessage } from './rule.ts';
import type { ChannelTerms, SessionTerms } from './session-terms.ts';

const TICK_IN_STREAMING = error(
  'AWP-AGT-009',
  'world.tick was called in a streaming session',
  'Tick only in lockstep: a streaming world runs by itself.',
);
const OBSERVER_TICKED = error(
  'AWP-TIM-012',
  'An observer advanced the world',
  'Refuse its world.tick with AWP_TICK_NOT_AUTHORIZED.',
);
const WRONG_TICK = error(
  'AWP-TIM-011',
  'A tick’s result is not expected_tick plus count',
  'Advance exactly count times, or refuse with AWP_TICK_MISMATCH.',
);
const NO_FRAME = error(
  'AWP-TIM-003',
  'An advance has no frame on a per-tick channel',
  'Send one frame for each advance on each per-tick channel; inline, before the result.',
);
const UNEVEN_CLOCK = error(
  'AWP-TIM-013',
  'The lockstep clock does not keep step with the tick',
  'Add the same amount to the session clock at each advance, and nothing in between.',
);

/** A step that is no whole number of nanoseconds may be rounded either way. */
const ROUNDING_NS = 1000;

interface LastFrame {
  seq: number;
  tick: number;
  stampNs: number;
  timeNs: number;
  stepNs?: number;
}

/** In lockstep, time moves by whole advances, each with its frames. */
export const ticks: RuleFamily = (source) => {
  const lastOf = stateFor<ChannelTerms, LastFrame>(() => ({
    seq: -1,
    tick: 0,
    stampNs: 0,
    timeNs: -Infinity,
  }));

  function checkResult({ record, request }: SeenMessage, terms: SessionTerms, tick: number) {
    if (!conforms('tick', request?.params)) return;
    const { expected_tick, count = 1 } = request.params;
    if (terms.hasOpenRequest && terms.session.factsAt(terms.openedNs)?.embodiments.length === 0)
      source.report(record, 'world', OBSERVER_TICKED, `The world went to tick ${tick}.`);
    if (tick !== expected_tick + count) {
      source.report(record, 'world', WRONG_TICK, `${count} from ${expected_tick} gave ${tick}.`);
      return;
    }
    // On a stream, frames may come after the result.
    if (!terms.isInlineOnly) return;
    for (const channel of terms.channels.values()) {
      const last = lastOf(channel);
      if (channel.rateHz !== null || last.tick >= tick || !source.hasFramesSince(last.timeNs)) continue;
      source.report(
        record,
        'world',
        NO_FRAME,
        `The result has tick ${tick}, and ${channel.name} is at ${last.tick}.`,
      );
      last.timeNs = -Infinity;
    }
  }

  return {
    message(seen) {
      const { record, message, method, terms, side } = seen;
      if (method !== 'world.tick' || !terms?.session.isOpen) return;
      if (terms.mode === 'streaming' && message.type === 'request' && side === 'agent')
        source.report(record, side, TICK_IN_STREAMING, 'The session was opened in streaming.');
      if (terms.mode === 'lockstep' && message.type === 'result' && conforms('tick-result', message.result))
        checkResult(seen, terms, message.result.tick);
    },

    frame({ record, side, channel }) {
      if (channel?.rateHz !== null || side !== 'world') return;
      const { seq, tick, ts_mono_ns, flags } = record.frame;
      const last = lastOf(channel);
      if (seq <= last.seq) return;
      const passedNs = ts_mono_ns - last.stampNs;
      // A reset or a restore moves the tick anywhere while the clock stands still.
      if (
        tick !== undefined &&
        passedNs > 0 &&
        seq === last.seq + 1 &&
        !(flags & RESYNC) &&
        source.hasFramesSince(last.timeNs)
      ) {
        const detail = `On ${channel.name}, tick ${tick} follows ${last.tick} after ${passedNs} ns`;
        if (tick > last.tick + 1) source.report(record, side, NO_FRAME, `${detail}.`);
        else if (tick <= last.tick) source.report(record, side, UNEVEN_CLOCK, `${detail}.`);
        else if (Math.abs(passedNs - (last.stepNs ??= passedNs)) > ROUNDING_NS)
          source.report(
            record,
            side,
            UNEVEN_CLOCK,
            `${detail}, and the first advance took ${last.stepNs} ns.`,
          );
      }
      last.seq = seq;
      last.tick = tick ?? 0;
      last.stampNs = ts_mono_ns;
      last.timeNs = tick === undefined ? -Infinity : record.timeNs;
    },
  };
};
