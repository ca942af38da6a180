import type { ActionView } from '#shared/model/action-view.ts';
import type { Basis, BasisFrame } from '#shared/model/timeline.ts';
import { countAtMost } from '#shared/model/table.ts';
import type { RecordOf } from '#shared/data/records.ts';
import type { Source } from '../../recording/source.ts';
import type { Track } from '../../recording/track.ts';
import { usableFrame } from './frames.ts';

type FrameRecord = RecordOf<'frame'>;

function observationAt(track: Track, index: number): FrameRecord | undefined {
  const record = track.at(index);
  return record?.kind === 'frame' && record.author === 'world' ? record : undefined;
}

/** Of the frames in `[first, end)`: the one that has the declared stamp, if it arrived. */
function citedFrame(track: Track, first: number, end: number, declaredNs: number | undefined) {
  if (declaredNs === undefined) return undefined;
  const stampAt = (index: number) => observationAt(track, first + index)?.frame.ts_mono_ns ?? 0;
  const count = countAtMost(end - first, stampAt, declaredNs);
  const cited = count > 0 ? observationAt(track, first + count - 1) : undefined;
  return cited?.frame.ts_mono_ns === declaredNs && !cited.undelivered ? cited : undefined;
}

/** The world's newest frame since `openedNs` that reached the agent and can be decoded by itself. */
export function seenFrame(source: Source, channel: string, openedNs: number, atNs: number) {
  const record = usableFrame(source, channel, 'delivered', atNs);
  return record?.author === 'world' && record.timeNs > openedNs ? record : undefined;
}

/** For each channel, the frame that an action rests on. */
export function basisFrames(source: Source, action: ActionView): (BasisFrame & { record: FrameRecord })[] {
  const { store, fold } = source;
  const { submittedNs, submit, sessionId, steps } = action;
  const session = fold.sessions.upTo(submittedNs).findLast(({ id }) => id === sessionId);
  const clockNs = steps[0]?.stampNs ?? session?.clock.readingAt(submittedNs);
  const openedNs = session?.facts.openedNs ?? 0;
  return store.channels.flatMap(({ channel, track }) => {
    const [first, end] = [track.countUpTo(openedNs), track.countUpTo(submittedNs)];
    const record =
      citedFrame(track, first, end, submit.basis_ts_mono_ns) ??
      seenFrame(source, channel, openedNs, submittedNs) ??
      (end > first ? observationAt(track, end - 1) : undefined);
    if (!record) return [];
    const { timeNs, frame, binding, undelivered } = record;
    const arrival = undelivered || binding === 'logged' ? 'produced' : 'delivered';
    const standing = !undelivered && frame.ts_mono_ns === submit.basis_ts_mono_ns ? 'declared' : arrival;
    const ageNs = Math.max(0, (clockNs ?? frame.ts_mono_ns) - frame.ts_mono_ns);
    return [{ channel, timeNs, seq: frame.seq, ageNs, standing, record }];
  });
}

/** In the manifest's order, since the store's is that of arrival and differs in a clip. */
export function basisOf(source: Source, action: ActionView): Basis {
  const declared = source.fold.manifests.at(action.submittedNs)?.manifest.observation_channels ?? [];
  const rank = ({ channel }: BasisFrame) => declared.findIndex(({ id }) => id === channel);
  const frames = basisFrames(source, action)
    .map(({ record, ...frame }) => frame)
    .sort((a, b) => rank(a) - rank(b));
  const isDeclared = action.submit.basis_ts_mono_ns !== undefined;
  return { frames, isDeclaredMissing: isDeclared && !frames.some(({ standing }) => standing === 'declared') };
}
