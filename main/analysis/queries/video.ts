import { LRUCache } from 'lru-cache';
import type { QueryArgs, VideoView } from '#shared/api/queries.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { decodeRecord } from '../../recording/entry-codec.ts';
import type { Source } from '../../recording/source.ts';
import { VideoTrack } from '../../recording/video-track.ts';
import { viewFrame } from './frames.ts';

const CACHED_TRACKS = 32;

type VideoArgs = QueryArgs<'video'>;

function viewTrack(
  source: Source,
  track: VideoTrack | undefined,
  { channel, decoded, ...terms }: VideoArgs,
  atNs: number,
): VideoView | undefined {
  const plan = track?.planAt(atNs, terms);
  if (!track || !plan) return undefined;
  const hold = plan.hold && { cause: plan.hold.cause, detail: plan.hold.detail };
  const raw = plan.picture && track.messages.raw(plan.picture.stampIndex);
  const view = raw && viewFrame(source, channel, decodeRecord(raw));
  if (!plan.picture || !view) return { hold };

  const { video, fed, order, needsFlush } = plan.picture;
  const [keyNs, fedNs] = [fed[0]?.timeNs ?? 0, fed.at(-1)?.timeNs ?? 0];
  const goesOn =
    decoded?.keyNs === keyNs && decoded.order <= order && !(decoded.isFlushed && fedNs > decoded.fedNs);
  const unfed = goesOn ? fed.filter(({ timeNs }) => timeNs > decoded.fedNs) : fed;
  const { codec, codecString, width, height } = video;
  const { frame, missingSha256, isDelta, ...stamp } = view;
  return {
    hold,
    picture: {
      ...stamp,
      seq: frame.seq,
      format: { codec, codecString, width, height },
      keyNs,
      fedNs: goesOn ? Math.max(fedNs, decoded.fedNs) : fedNs,
      order,
      packets: unfed.map((picture) => track.packetOf(picture)),
      goesOn,
      needsFlush,
    },
  };
}

/** A video's picture at a time, with all its packets from the keyframe. */
export const videoAt = (source: Source, channel: Channel, atNs: number) =>
  viewTrack(source, VideoTrack.of(source, channel), { channel: channel.id }, atNs);

/** Answers the `video` query, and keeps each channel's place. */
export class Videos {
  readonly #source: Source;
  readonly #tracks = new LRUCache<string, { declared: Channel; track: VideoTrack }>({ max: CACHED_TRACKS });

  constructor(source: Source) {
    this.#source = source;
  }

  query(args: VideoArgs, atNs: number): VideoView | undefined {
    return viewTrack(this.#source, this.#trackOf(args, atNs), args, atNs);
  }

  #trackOf({ channel, codec }: VideoArgs, atNs: number): VideoTrack | undefined {
    const source = this.#source;
    const declared = source.fold.channelAt(channel, atNs);
    const key = JSON.stringify([source.store.generation, channel, codec]);
    const known = this.#tracks.get(key);
    if (!declared) return undefined;
    if (known?.declared === declared) return known.track;
    const track = VideoTrack.of(
      source,
      codec ? { ...declared, schema: { ...declared.schema, codec } } : declared,
    );
    if (track) this.#tracks.set(key, { declared, track });
    return track;
  }
}
