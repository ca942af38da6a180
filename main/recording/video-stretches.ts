import type { VideoCodec } from '#shared/codecs/kinds/video.ts';
import { withoutLeading, type GroupPicture, type VideoGroup } from '#shared/codecs/video/group.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { VideoTrack } from './video-track.ts';

interface Stretch {
  video: NonNullable<VideoGroup['video']>;
  pictures: GroupPicture[];
}

/** What can be decoded of each group that the range touches. */
export function* stretchesOf(
  track: VideoTrack,
  { fromNs, toNs }: TimeRange,
  onLost?: () => void,
): Generator<Stretch> {
  const { messages } = track;
  let index = Math.max(messages.first, messages.indexAt(fromNs - 1) + 1);
  const last = messages.indexAt(toNs);
  let codec: VideoCodec | undefined;
  for (const { group, next, isJoined } of track.groups(index, last)) {
    const { video, stop, pictures: all } = group;
    const pictures = (isJoined ? all : withoutLeading(all)).filter((each) => each.index <= last);
    const isOfUse =
      video && (codec ?? video.codec) === video.codec && pictures.some((each) => each.index >= index);
    const firstLost = isOfUse ? Math.max(index, stop?.index ?? next) : index;
    for (let lost = firstLost; lost < next; lost++) onLost?.();
    index = next;
    if (!isOfUse) continue;
    codec = video.codec;
    yield { video, pictures };
  }
}
