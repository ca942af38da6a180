import { KEYFRAME, RESYNC } from '../awp/frames.ts';
import { error, stateFor, type RuleFamily } from './rule.ts';
import type { ChannelTerms } from './session-terms.ts';

const NOT_RISING = error(
  'AWP-DAT-001',
  'A frame’s seq does not rise',
  'Count seq up for each channel, and send a channel’s frames in that order.',
);
const LOST = error(
  'AWP-DAT-001',
  'A reliable channel lost frames',
  'Drop nothing on it; after a break that cannot be helped, send a resync keyframe.',
);
const NO_RESYNC = error(
  'AWP-TRN-008',
  'A reliable channel did not resync after a resume',
  'Set keyframe and resync on its first frame after the resume.',
);
const NO_RESYNC_ON_STREAM = error(
  'AWP-TRN-012',
  'A reliable channel did not resync on a new stream',
  'Set keyframe and resync on its first frame on each stream connection.',
);
const BARE_RESYNC = error(
  'AWP-DAT-009',
  'A resync frame is not a keyframe',
  'Set keyframe whenever resync is set.',
);
const NO_KEYFRAME = error(
  'AWP-OBS-004',
  'A keyframe is missing',
  'Set keyframe on each frame that stands alone: the first, and at least one in every keyframe_interval.',
);

/** Frames come in order, and with the gaps and flags that their loss class allows. */
export const frameOrder: RuleFamily = (source) => {
  const lastOf = stateFor<ChannelTerms, { seq: number; timeNs: number; connection: number; deltas: number }>(
    () => ({
      seq: -1,
      timeNs: -Infinity,
      connection: 0,
      deltas: 0,
    }),
  );

  return {
    frame({ record, side, terms, channel }) {
      if (!channel) return;
      const {
        frame: { seq, flags },
        timeNs,
        connection,
        binding,
      } = record;
      const { name, declared } = channel;
      const last = lastOf(channel);
      const hasMoved = connection !== last.connection;
      if (seq <= last.seq) {
        // One that another connection has overtaken is no fault (AWP-TRN-012).
        if (!hasMoved && source.hasMessagesSince(last.timeNs))
          source.report(record, side, NOT_RISING, `On ${name}, ${seq} follows ${last.seq}.`);
        return;
      }

      const isKeyframe = (flags & KEYFRAME) !== 0;
      const isUnbroken = source.hasFramesSince(last.timeNs);
      last.deltas = isKeyframe ? 0 : isUnbroken && seq === last.seq + 1 ? last.deltas + 1 : 1;
      // The logs that begin with the result of `session.open` have no flags.
      if (binding !== 'logged' || terms.hasOpenRequest) {
        const isReliable = declared?.loss_class === 'reliable';
        if (flags & RESYNC) {
          if (!isKeyframe) source.report(record, side, BARE_RESYNC, `It is frame ${seq} of ${name}.`);
        } else if (isReliable && isUnbroken && hasMoved) {
          // A log's connection numbers are inferred, and it has no stream connections.
          if (side === 'world' && !source.fold.log)
            source.report(
              record,
              side,
              binding === 'stream' ? NO_RESYNC_ON_STREAM : NO_RESYNC,
              `It is frame ${seq} of ${name}.`,
            );
        } else if (isReliable && isUnbroken && seq > last.seq + 1) {
          source.report(record, side, LOST, `On ${name}, ${seq} follows ${last.seq}.`);
        } else if (!isKeyframe && side === 'world') {
          if (isReliable && last.seq < 0 && source.hasFramesSince(terms.openedNs))
            source.report(record, side, NO_KEYFRAME, `${name} begins with a delta.`);
          else if (last.deltas - 1 === declared?.keyframe_interval)
            source.report(record, side, NO_KEYFRAME, `${name} has ${last.deltas} deltas in a row.`);
        }
      }
      last.seq = seq;
      last.timeNs = timeNs;
      last.connection = connection;
    },
  };
};
