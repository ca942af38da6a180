import type { ActionView } from '#shared/model/action-view.ts';
import type { Basis, BasisFrame } from '#shared/model/timeline.ts';
import type { RecordOf } from '#shared/data/records.ts';
import { basisFrame, seenFrame } from '../../recording/frame-search.ts';
import type { Source } from '../../recording/source.ts';

/** For each channel, the frame that an action rests on. */
export function basisFrames(
  source: Source,
  action: ActionView,
): (BasisFrame & { record: RecordOf<'frame'> })[] {
  const { store, fold } = source;
  const { submittedNs, submit, sessionOpenedNs: openedNs, steps } = action;
  const session = fold.sessions.at(openedNs);
  const clockNs = steps[0]?.stampNs ?? session?.clock.readingAt(submittedNs);
  return store.channels.flatMap((each) => {
    const { channel } = each;
    const record = basisFrame(source, each, { openedNs, submittedNs, citedNs: submit.basis_ts_mono_ns });
    if (!record) return [];
    const { timeNs, frame, binding, undelivered } = record;
    const arrival = undelivered || binding === 'logged' ? 'produced' : 'delivered';
    const standing = !undelivered && frame.ts_mono_ns === submit.basis_ts_mono_ns ? 'declared' : arrival;
    const ageNs = Math.max(0, (clockNs ?? frame.ts_mono_ns) - frame.ts_mono_ns);
    return [{ channel, timeNs, seq: frame.seq, ageNs, standing, record }];
  });
}

/** A world's own log does not show what had arrived. */
function newerByNs(source: Source, action: ActionView, channel: string, { frame }: RecordOf<'frame'>) {
  const newest = seenFrame(source, channel, action.sessionOpenedNs, action.submittedNs);
  return newest && newest.binding !== 'logged' ? newest.frame.ts_mono_ns - frame.ts_mono_ns : 0;
}

/** In the manifest's order, since the store's is that of arrival and differs in a clip. */
export function basisOf(source: Source, action: ActionView): Basis {
  const declared = source.fold.manifests.at(action.submittedNs)?.manifest.observation_channels ?? [];
  const rank = ({ channel }: BasisFrame) => declared.findIndex(({ id }) => id === channel);
  const frames = basisFrames(source, action)
    .map(({ record, ...frame }): BasisFrame => {
      const byNs = frame.standing === 'declared' ? newerByNs(source, action, frame.channel, record) : 0;
      return byNs > 0 ? { ...frame, newerByNs: byNs } : frame;
    })
    .sort((a, b) => rank(a) - rank(b));
  const isDeclared = action.submit.basis_ts_mono_ns !== undefined;
  return { frames, isDeclaredMissing: isDeclared && !frames.some(({ standing }) => standing === 'declared') };
}
