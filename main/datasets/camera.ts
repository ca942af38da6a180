// A camera's pictures in an episode, whether it sends stills or video.
import { PassThrough } from 'node:stream';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { pictureSize } from '#shared/codecs/compressed-picture.ts';
import { isCompressed } from '#shared/codecs/kinds/picture.ts';
import { isVideo, tryDecode } from '#shared/codecs/registry.ts';
import { inShownOrder } from '#shared/codecs/video/group.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { channelTopic } from '#shared/model/topics.ts';
import { rowsIn } from '#shared/tables/history.ts';
import { everyFrameOption, feedFfmpeg } from '../analysis/exports/ffmpeg.ts';
import { ivfFrame, ivfHeader } from '../analysis/exports/ivf.ts';
import { asFile } from '../analysis/exports/mp4-encode.ts';
import { FOURCCS, ivfInput, TICKS_PER_FRAME } from '../analysis/exports/video-still.ts';
import { viewFrame } from '../analysis/queries/frames.ts';
import type { FileRun } from '../analysis/runs/file-runs.ts';
import type { Pace } from '../system/time-slice.ts';
import { stretchesOf } from '../recording/video-stretches.ts';
import { VideoTrack } from '../recording/video-track.ts';
import type { Stamp } from './frame-grid.ts';

export interface Camera {
  channel: Channel;
  /** Of the pictures that can be decoded. */
  stamps: Stamp[];
  /** Each size that they have, as `WIDTH×HEIGHT`, with ffmpeg's decoder for what `files` gives. */
  forms: Map<string, string>;
  /** The picture of each of these stamps, which ascend. */
  files(
    stamps: Stamp[],
    ffmpeg: string,
    signal: AbortSignal,
  ): Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
}

async function stillCamera({ source }: FileRun, channel: Channel, range: TimeRange, pace: Pace) {
  const track = source.store.track(channelTopic(channel.id));
  const pictureAt = (index: number) => {
    const record = track?.at(index);
    const view = viewFrame(source, channel.id, record);
    if (!view || view.isDelta || view.missingSha256 || (record?.kind === 'frame' && record.undelivered))
      return undefined;
    const picture = tryDecode(channel, 'picture', view.frame.payload);
    return picture && { picture, view };
  };
  const camera: Camera = {
    ...{ channel, stamps: [], forms: new Map() },
    *files(stamps) {
      let bytes: Uint8Array = new Uint8Array();
      for (const [at, stamp] of stamps.entries()) {
        const found = stamp === stamps[at - 1] ? undefined : pictureAt(stamp.index);
        if (found) ({ bytes } = asFile(found.picture));
        yield bytes;
      }
    },
  };
  let first: string | undefined;
  for (const index of rowsIn(track?.countUpTo(range.fromNs - 1) ?? 0, track?.countUpTo(range.toNs) ?? 0)) {
    const { picture, view } = pictureAt(index) ?? {};
    if (pace.isDue()) await pace.rest();
    if (!picture || !view) continue;
    const decoder = isCompressed(picture) ? asFile(picture).decoder : 'pam';
    if ((first ??= decoder) !== decoder) continue;
    camera.forms.set(pictureSize(picture).join('×'), decoder);
    camera.stamps.push({ index, timeNs: view.timeNs, plotNs: view.plotNs });
  }
  return camera;
}

/** Cuts a stream into pieces of one length. */
async function* inPieces(stream: AsyncIterable<Buffer>, length: number): AsyncGenerator<Uint8Array> {
  let [piece, filled] = [Buffer.allocUnsafe(length), 0];
  for await (const chunk of stream)
    for (let at = 0; at < chunk.length;) {
      const count = chunk.copy(piece, filled, at);
      [at, filled] = [at + count, filled + count];
      if (filled < length) continue;
      yield piece;
      [piece, filled] = [Buffer.allocUnsafe(length), 0];
    }
}

/** A picture counts as observed once it and all that are shown before it have come. */
function videoCamera({ source, session, episode }: FileRun, channel: Channel, range: TimeRange): Camera {
  const track = VideoTrack.of(source, channel);
  const stretches = track ? [...stretchesOf(track, range)] : [];
  const stamps: Stamp[] = [];
  let [index, timeNs] = [0, 0];
  for (const { pictures } of stretches) {
    const captured = pictures.map(({ stampNs }) => stampNs).sort((a, b) => a - b);
    for (const [turn, picture] of inShownOrder(pictures).entries()) {
      timeNs = Math.max(timeNs, picture.timeNs);
      const plotNs = session?.clock.plotNs(timeNs, captured[turn]) ?? timeNs;
      if (picture.timeNs >= episode.fromNs) stamps.push({ index, timeNs, plotNs });
      index += 1;
    }
  }

  function* packets(): Generator<Uint8Array> {
    let shown = 0;
    for (const { video, pictures } of stretches) {
      if (shown === 0) yield ivfHeader(FOURCCS[video.codec], video);
      const turns = new Map(inShownOrder(pictures).map((picture) => [picture, shown++]));
      for (const picture of pictures)
        if (track) yield ivfFrame(track.packetOf(picture).bytes, (turns.get(picture) ?? 0) * TICKS_PER_FRAME);
    }
  }

  async function* files(wanted: Stamp[], ffmpeg: string, signal: AbortSignal) {
    const { codec = 'h264', width = 0, height = 0 } = stretches[0]?.video ?? {};
    const [output, stopping] = [new PassThrough(), new AbortController()];
    const format = ['-s', `${width}x${height}`, '-pix_fmt', 'rgb24', '-c:v', 'ppm', '-f', 'image2pipe'];
    const args = [...ivfInput(codec), ...everyFrameOption(ffmpeg), ...format, 'pipe:1'];
    const decoding = feedFfmpeg(ffmpeg, args, packets(), AbortSignal.any([signal, stopping.signal]), output);
    const ended = decoding.catch(() => undefined);
    let [decoded, next] = [0, 0];
    try {
      for await (const file of inPieces(
        output,
        `P6\n${width} ${height}\n255\n`.length + 3 * width * height,
      )) {
        for (; wanted[next]?.index === decoded; next++) yield file;
        decoded += 1;
      }
      await decoding;
    } finally {
      stopping.abort();
      await ended;
    }
    if (decoded !== index) throw new Error(`ffmpeg decoded ${decoded} of its ${index} pictures.`);
  }
  const forms = new Map(stretches.map(({ video }) => [`${video.width}×${video.height}`, 'ppm']));
  return { channel, stamps, forms, files };
}

/** `range` begins at the last picture before the episode. */
export const cameraOf = async (run: FileRun, channel: Channel, range: TimeRange, pace: Pace) =>
  isVideo(channel) ? videoCamera(run, channel, range) : stillCamera(run, channel, range, pace);
