import type { VideoPicture } from '#shared/api/queries.ts';
import { VIDEO_CODECS } from '#shared/codecs/kinds/video.ts';

/** A decoder that has taken every packet and gives nothing for this long is holding its picture back. */
const QUIET_MS = 200;

export type PlayRequest = Pick<VideoPicture, 'format' | 'order' | 'packets' | 'goesOn' | 'needsFlush'> & {
  /** It comes with spare packets, so the decoder may work on several at once. */
  isParallel: boolean;
};

export interface Played {
  /** The picture that was asked for, or with a `fault` the last one before it. */
  bitmap?: ImageBitmap;
  fault?: string;
  /** A flushed decoder takes only a keyframe next. */
  isFlushed: boolean;
}

const configOf = ({ format: { codec, codecString }, isParallel }: PlayRequest): VideoDecoderConfig => ({
  codec: codecString,
  optimizeForLatency: !isParallel,
  // A GPU may hold pictures back whatever it is told, and has few decoders to give. H.265 has no other.
  hardwareAcceleration: codec === 'h265' ? 'no-preference' : 'prefer-software',
});

/**
 * A bitmap made straight from a frame is converted only when it is drawn. Without a GPU, Chromium then does that on the
 * UI thread, and keeps the last 500 MB of such pictures.
 */
async function bitmapOf(frame: VideoFrame): Promise<ImageBitmap> {
  // A GPU's own kind of frame cannot be copied out.
  if (frame.format === null) return createImageBitmap(frame);
  const { displayWidth, displayHeight, visibleRect } = frame;
  const image = new ImageData(visibleRect?.width ?? displayWidth, visibleRect?.height ?? displayHeight);
  await frame.copyTo(image.data, { format: 'RGBA' });
  return createImageBitmap(image, { resizeWidth: displayWidth, resizeHeight: displayHeight });
}

/** One viewer's decoder. Every packet is decoded, and only the picture that is asked for is converted. */
class VideoPlayer {
  #decoder: VideoDecoder | undefined;
  /** The last picture before the wanted one, and all from that on, in order. */
  #frames: VideoFrame[] = [];
  #wanted = 0;
  #fault: string | undefined;
  #isFlushed = false;
  #wake = () => {};

  async play(request: PlayRequest): Promise<Played> {
    const { format, order, packets, goesOn, needsFlush } = request;
    this.#wanted = order;
    if (!goesOn) this.#start(request);
    this.#dropPassed();
    const decoder = this.#decoder;
    try {
      packets.forEach(({ bytes: data, order: timestamp }, at) =>
        decoder?.decode(
          new EncodedVideoChunk({ type: at === 0 && !goesOn ? 'key' : 'delta', timestamp, data }),
        ),
      );
      if (decoder) await this.#awaitPicture(decoder, needsFlush);
    } catch {
      this.#fail(format);
    }
    const frame = this.#frames.findLast(({ timestamp }) => timestamp <= order);
    const fault =
      frame?.timestamp === order ? undefined : (this.#fault ?? 'The decoder gave no picture for a frame.');
    return { bitmap: frame && (await bitmapOf(frame)), fault, isFlushed: this.#isFlushed };
  }

  close(): void {
    if (this.#decoder?.state !== 'closed') this.#decoder?.close();
    for (const frame of this.#frames.splice(0)) frame.close();
    this.#decoder = undefined;
    this.#wake();
  }

  #start(request: PlayRequest): void {
    const { format } = request;
    this.close();
    [this.#fault, this.#isFlushed] = [undefined, false];
    try {
      this.#decoder = new VideoDecoder({
        output: (frame) => {
          this.#frames = [...this.#frames, frame].sort((a, b) => a.timestamp - b.timestamp);
          this.#dropPassed();
          this.#wake();
        },
        error: ({ name }) => this.#fail(format, name === 'NotSupportedError' || name === 'OperationError'),
      });
      this.#decoder.configure(configOf(request));
    } catch {
      this.#fail(format, true);
    }
  }

  #fail({ codec, codecString }: PlayRequest['format'], isUnsupported = false): void {
    this.#fault ??= isUnsupported
      ? `This machine has no decoder for ${VIDEO_CODECS[codec]} (${codecString}). Export the channel as MP4 to play it elsewhere.`
      : `A frame is not ${VIDEO_CODECS[codec]} that can be decoded.`;
    this.#wake();
  }

  #dropPassed(): void {
    const last = this.#frames.findLastIndex(({ timestamp }) => timestamp <= this.#wanted);
    for (const frame of this.#frames.splice(0, Math.max(0, last))) frame.close();
  }

  async #awaitPicture(decoder: VideoDecoder, needsFlush: boolean): Promise<void> {
    const isAwaited = () =>
      decoder.state === 'configured' &&
      !this.#isFlushed &&
      !this.#fault &&
      !this.#frames.some(({ timestamp }) => timestamp >= this.#wanted);
    for (let isHeldBack = needsFlush; isAwaited();) {
      if (isHeldBack) {
        await decoder.flush();
        this.#isFlushed = true;
      } else isHeldBack = (await this.#isQuiet()) && decoder.decodeQueueSize === 0;
    }
  }

  #isQuiet(): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, QUIET_MS, true);
      this.#wake = () => {
        clearTimeout(timer);
        resolve(false);
      };
    });
  }
}

const players = new Map<string, VideoPlayer>();

export function playVideo(viewer: string, request: PlayRequest): Promise<Played> {
  const player = players.get(viewer) ?? new VideoPlayer();
  players.set(viewer, player);
  return player.play(request);
}

export function closeVideo(viewer: string): void {
  players.get(viewer)?.close();
  players.delete(viewer);
}
