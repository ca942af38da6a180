// A video channel's packets in an MP4, as they are.
import { open } from 'node:fs/promises';
import {
  EncodedPacket,
  EncodedVideoPacketSource,
  Mp4OutputFormat,
  Output,
  StreamTarget,
  type StreamTargetChunk,
} from 'mediabunny';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { formatDuration } from '#shared/base/format.ts';
import { inShownOrder, type GroupPicture } from '#shared/codecs/video/group.ts';
import { stretchesOf } from '../../recording/video-stretches.ts';
import { VideoTrack } from '../../recording/video-track.ts';
import { PAST_A_LOSS, type ExportRun } from './export-run.ts';
import { mp4Clock } from './mp4-clock.ts';

const MUXER_CODECS = { h264: 'avc', h265: 'hevc', vp9: 'vp9', av1: 'av1' } as const;
const LONE_FRAME_S = 0.04;

/** Returns how many frames it wrote. */
export async function copyVideo(run: ExportRun, channel: Channel, path: string): Promise<number> {
  const track = VideoTrack.of(run.source, channel);
  if (!track) return 0;
  const file = await open(path, 'wx');
  try {
    const writable = new WritableStream<StreamTargetChunk>({
      async write({ data, position }) {
        for (let at = 0; at < data.length;)
          at += (await file.write(data, at, data.length - at, position + at)).bytesWritten;
      },
    });
    const output = new Output({
      format: new Mp4OutputFormat(),
      target: new StreamTarget(writable, { chunked: true }),
    });
    const { sessions } = run.source.fold;
    const plotNsOf = ({ timeNs, stampNs }: GroupPicture) =>
      sessions.at(timeNs)?.clock.plotNs(timeNs, stampNs) ?? timeNs;
    const clock = mp4Clock();
    let packets: EncodedVideoPacketSource | undefined;
    let frames = 0;
    let duration = LONE_FRAME_S;
    for (const { video, pictures } of stretchesOf(track, run.range, () => run.omit(PAST_A_LOSS))) {
      if (!packets) {
        output.addVideoTrack((packets = new EncodedVideoPacketSource(MUXER_CODECS[video.codec])));
        await output.start();
        const earlyNs = run.range.fromNs - (pictures[0]?.timeNs ?? Infinity);
        if (earlyNs > 0)
          run.note(`The video begins at a keyframe, ${formatDuration(earlyNs)} before the range.`);
      }
      const times = pictures
        .map(plotNsOf)
        .sort((a, b) => a - b)
        .map(clock);
      const turns = new Map(inShownOrder(pictures).map((picture, turn) => [picture, turn]));
      const decoderConfig = { codec: video.codecString, codedWidth: video.width, codedHeight: video.height };
      for (const picture of pictures) {
        const turn = turns.get(picture) ?? 0;
        const [timestamp = 0, nextS] = times.slice(turn, turn + 2);
        if (nextS !== undefined) duration = nextS - timestamp;
        const type = picture === pictures[0] ? 'key' : 'delta';
        await packets.add(new EncodedPacket(track.packetOf(picture).bytes, type, timestamp, duration), {
          decoderConfig,
        });
        await run.reach(picture.timeNs);
        frames++;
      }
    }
    if (packets) await output.finalize();
    return frames;
  } finally {
    await file.close();
  }
}
