import type { ActionView } from '#shared/api/queries.ts';
import type { Basis, BasisFrame } from '#shared/api/timeline.ts';
import { countAtMost } from '#shared/model/table.ts';
import type { RecordOf } from '#shared/records.ts';
import type { Source } from '../source.ts';
import type { Track } from '../track.ts';

type FrameRecord = RecordOf<'frame'>;

/** How far back to look for a frame that arrived, past those that a fault dropped. */
const MAX_UNDELIVERED = 256;

function observationAt(track: Track, index: number): FrameRecord | undefined {
  const record = track.at(index);
  return record?.kind === 'frame' && record.author === 'world' ? record : undefined;
}

/** Of the frames in `[first, end)`: the one that has the declared stamp, else the newest that was not lost. */
function chooseFrame(
  track: Track,
  first: number,
  end: number,
  declaredNs: number | undefined,
): FrameRecord | undefined {
  if (declaredNs !== undefined) {
    const count = countAtMost(
      end - first,
      (index) => observationAt(track, first + index)?.frame.ts_mono_ns ?? 0,
      declaredNs,
    );
    const cited = count > 0 ? observationAt(track, first + count - 1) : undefined;
    if (cited?.frame.ts_mono_ns === declaredNs && !cited.undelivered) return cited;
  }
  for (let index = end - 1; index >= Math.max(first, end - MAX_UNDELIVERED); index--) {
    const record = observationAt(track, index);
    if (!record?.undelivered) return record;
  }
  return end > first ? observationAt(track, end - 1) : undefined;
}

/** For each channel, the frame that an action rests on. */
export function basisFrames(
  { store, fold }: Source,
  action: ActionView,
): (BasisFrame & { record: FrameRecord })[] {
  const { submittedNs, submit, sessionId } = action;
  const session = fold.sessions.upTo(submittedNs).findLast(({ id }) => id === sessionId);
  const clockNs = session?.clock.readingAt(submittedNs);
  return store.channels.flatMap(({ channel, track }) => {
    const first = track.countUpTo(session?.facts.openedNs ?? 0);
    const record = chooseFrame(track, first, track.countUpTo(submittedNs), submit.basis_ts_mono_ns);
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
