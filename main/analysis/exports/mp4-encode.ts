// A channel of still pictures as an MP4, through the user's ffmpeg.
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { declined, messageOf } from '#shared/base/problem.ts';
import { isCompressed, type Picture } from '#shared/codecs/kinds/picture.ts';
import { tryDecode } from '#shared/codecs/registry.ts';
import { decodeRecord } from '../../recording/entry-codec.ts';
import type { Track } from '../../recording/track.ts';
import { viewFrame } from '../queries/frames.ts';
import { HASH_ONLY, type ExportRun } from './export-run.ts';
import { everyFrameOption, feedFfmpeg, findFfmpeg, helpOf, INSTALL_FFMPEG } from './ffmpeg.ts';
import { IVF_TICKS_PER_SECOND, ivfFrame, ivfHeader } from './ivf.ts';
import { mp4Clock } from './mp4-clock.ts';
import { samplesOf } from './stills.ts';

/** Players want even sizes, and colour at half the resolution in the limited range. */
const FILTERS = 'scale=out_range=tv,format=yuv444p,pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p';

/** As a file that ffmpeg has a decoder for. */
export function asFile(picture: Picture): { decoder: string; bytes: Uint8Array } {
  if (isCompressed(picture))
    return { decoder: picture.format === 'png' ? 'png' : 'mjpeg', bytes: picture.bytes };
  const { width, height, channels, data } = samplesOf(picture.bytes, picture);
  const type = channels === 1 ? 'GRAYSCALE' : 'RGB_ALPHA';
  const header = `P7\nWIDTH ${width}\nHEIGHT ${height}\nDEPTH ${channels}\nMAXVAL 255\nTUPLTYPE ${type}\nENDHDR\n`;
  return { decoder: 'pam', bytes: Buffer.concat([Buffer.from(header), new Uint8Array(data.buffer)]) };
}

async function* framesOf(run: ExportRun, { id }: Channel, track: Track) {
  const clock = mp4Clock();
  let decoder: string | undefined;
  for await (const raw of run.records([track])) {
    const record = decodeRecord(raw);
    const view = viewFrame(run.source, id, record);
    const declared = run.declaredAt(id, raw.timeNs);
    if (!view || !declared || record.kind !== 'frame') continue;
    const unusable = run.whyUnusable(id, record) ?? (view.missingSha256 && HASH_ONLY);
    const picture = unusable ? undefined : tryDecode(declared, 'picture', view.frame.payload);
    const file = picture && asFile(picture);
    if (!file) run.omit(unusable ?? 'pictures that cannot be decoded');
    else if ((decoder ??= file.decoder) !== file.decoder)
      run.omit('pictures of another format than the first');
    else
      yield { decoder, bytes: ivfFrame(file.bytes, Math.round(clock(view.plotNs) * IVF_TICKS_PER_SECOND)) };
  }
}

/** Builds differ in their encoders. */
function outputOptions(ffmpeg: string): string[] {
  const encoder = helpOf(ffmpeg).includes('libx264 AVOptions')
    ? ['-c:v', 'libx264', '-preset', 'veryfast', '-crf', '20', '-bf', '0']
    : ['-c:v', 'mpeg4', '-q:v', '3'];
  const timing = [...everyFrameOption(ffmpeg), '-enc_time_base', '1:10000'];
  return ['-vf', FILTERS, ...encoder, ...timing, '-movflags', '+faststart', '-f', 'mp4'];
}

/** Returns how many frames it wrote. */
export async function encodeStills(
  run: ExportRun,
  channel: Channel,
  track: Track,
  path: string,
): Promise<number> {
  const ffmpeg = findFfmpeg();
  if (!ffmpeg)
    throw declined(`It takes ffmpeg to make an MP4 of “${channel.id}”`, {
      detail: 'Its frames are still pictures, which have to be encoded, and no ffmpeg was found.',
      advice: INSTALL_FFMPEG,
    });
  const frames = framesOf(run, channel, track);
  const { value: first } = await frames.next();
  if (!first) return 0;
  let count = 1;
  async function* stream(firstBytes: Uint8Array) {
    yield* [ivfHeader('MJPG'), firstBytes];
    for await (const { bytes } of frames) {
      count++;
      yield bytes;
    }
  }
  try {
    const input = ['-f', 'ivf', '-c:v', first.decoder, '-i', 'pipe:0'];
    await feedFfmpeg(
      ffmpeg,
      [...input, ...outputOptions(ffmpeg), `file:${path}`],
      stream(first.bytes),
      run.signal,
    );
  } catch (error) {
    throw declined(`Cannot encode “${channel.id}”`, { detail: messageOf(error) });
  }
  return count;
}
