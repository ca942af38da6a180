import type { VideoPicture } from '#shared/api/queries.ts';
import { compressedPicture } from '#shared/codecs/compressed-picture.ts';
import type { CompressedPicture } from '#shared/codecs/kinds/picture.ts';
import type { VideoCodec } from '#shared/codecs/kinds/video.ts';
import { inShownOrder } from '#shared/codecs/video/group.ts';
import { callFfmpeg, findFfmpeg, INSTALL_FFMPEG } from './ffmpeg.ts';
import { ivfFrame, ivfHeader } from './ivf.ts';

export const FOURCCS: Record<VideoCodec, string> = { h264: 'H264', h265: 'HEVC', vp9: 'VP90', av1: 'AV01' };
export const TICKS_PER_FRAME = 3000;
const ENCODERS = {
  jpeg: ['-c:v', 'mjpeg', '-q:v', '3', '-pix_fmt', 'yuvj420p'],
  png: ['-c:v', 'png', '-compression_level', '1', '-pix_fmt', 'rgb24'],
};

export const ivfInput = (codec: VideoCodec) => [
  '-f',
  'ivf',
  ...(codec === 'h265' ? ['-c:v', 'hevc'] : []),
  '-i',
  'pipe:0',
];

export class NoFfmpegError extends Error {
  constructor() {
    super(`Outside the window, it takes ffmpeg to decode video. ${INSTALL_FFMPEG}`);
  }
}

/** A video's picture, whose packets begin with the keyframe. The thread waits for ffmpeg. */
export function videoStill(
  { format, packets, order }: Pick<VideoPicture, 'format' | 'packets' | 'order'>,
  as: CompressedPicture['format'],
): CompressedPicture {
  const ffmpeg = findFfmpeg();
  if (!ffmpeg) throw new NoFfmpegError();
  const ticks = new Map(inShownOrder(packets).map((packet, turn) => [packet.order, turn * TICKS_PER_FRAME]));
  const frames = packets.map((packet) => ivfFrame(packet.bytes, ticks.get(packet.order) ?? 0));
  const choice = ['-vf', `select=eq(pts\\,${ticks.get(order) ?? 0})`, '-frames:v', '1'];
  const bytes = callFfmpeg(
    ffmpeg,
    ['-copyts', ...ivfInput(format.codec), ...choice, ...ENCODERS[as], '-f', 'image2pipe', 'pipe:1'],
    Buffer.concat([ivfHeader(FOURCCS[format.codec], format), ...frames]),
  );
  if (bytes.length === 0) throw new Error('ffmpeg gave no picture for this frame.');
  return compressedPicture(bytes);
}
