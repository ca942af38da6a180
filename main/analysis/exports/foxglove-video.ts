import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { VideoTrack } from '../../recording/video-track.ts';
import { PAST_A_LOSS, type ExportRun } from './export-run.ts';
import { imageFrameOf, type FoxgloveMessage, type Timestamp } from './foxglove-messages.ts';

/** Video as `CompressedVideo`, which has one picture in each message and the parameter sets with each keyframe. */
export class FoxgloveVideos {
  readonly #tracks = new Map<string, VideoTrack | undefined>();

  /** Nothing for a frame that has no picture, or none that can be decoded. */
  messageAt(
    run: ExportRun,
    channel: Channel,
    timeNs: number,
    timestamp: Timestamp,
  ): FoxgloveMessage | undefined {
    const track = this.#tracks.get(channel.id) ?? VideoTrack.of(run.source, channel);
    this.#tracks.set(channel.id, track);
    if (!track) return undefined;
    const index = track.messages.indexAt(timeNs);
    const { video, pictures, stop, depth } = track.groupAt(index);
    if (stop && stop.index <= index) run.omit(PAST_A_LOSS);
    const picture = pictures.findLast((each) => each.index === index);
    if (!video || !picture) return undefined;
    if (depth > 0) run.note(`“${channel.id}” has B-frames, which Foxglove does not play.`);
    const fields = {
      timestamp,
      frameId: imageFrameOf(channel),
      format: video.codec,
      data: track.packetOf(picture).bytes,
    };
    return { topic: `/${channel.id}`, type: 'CompressedVideo', fields };
  }
}
