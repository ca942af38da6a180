// Video from ffmpeg's encoders, with each frame's number drawn in it as a row of black and white bars.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './processes.ts';

const BARS = 8;
/** Each is fixed to groups of 12, so that a test knows where the keyframes are. */
const FIXED = 'keyint=12:min-keyint=12:scenecut=0';
const x264 = (params) => ['h264', '-c:v', 'libx264', '-x264-params', `${FIXED}:b-adapt=0:${params}`];
const ENCODERS = {
  h264: x264('bframes=0'),
  'h264 with B-frames': x264('bframes=3:aud=1'),
  'h264 in open groups': x264('bframes=3:open-gop=1'),
  h265: ['hevc', '-c:v', 'libx265', '-x265-params', `${FIXED}:b-adapt=0:bframes=3:log-level=none`],
  vp9: ['ivf', '-c:v', 'libvpx-vp9', '-g', '12', '-keyint_min', '12', '-cpu-used', '8'],
  av1: ['ivf', '-c:v', 'libaom-av1', '-g', '12', '-keyint_min', '12', '-cpu-used', '8'],
};
export const ENCODINGS = Object.keys(ENCODERS);

const ffmpeg = (args, input = undefined) =>
  execFileSync('ffmpeg', ['-v', 'error', ...args], { input, maxBuffer: 2 ** 30 });

export const probePackets = (file) =>
  JSON.parse(
    execFileSync('ffprobe', [
      '-v',
      'error',
      '-of',
      'json',
      '-show_entries',
      'packet=size,pts_time,flags',
      file,
    ]),
  ).packets;

/** One byte for each pixel. */
export const numberedPicture = (number, width, height) =>
  Uint8Array.from(
    { length: width * height },
    (_, at) => ((number >> Math.floor((BARS * (at % width)) / width)) & 1) * 255,
  );

/** Reads the top row of a picture with `step` bytes for each pixel. */
export const numberIn = (pixels, width, step = 4) =>
  Array.from(
    { length: BARS },
    (_, bar) => Number(pixels[step * Math.floor(((bar + 0.5) * width) / BARS)] > 127) << bar,
  ).reduce((sum, bit) => sum + bit);

/** Runs ffmpeg to a bare stream or to IVF, and returns the packets as ffprobe tells them apart. */
export function packetsFrom(args, container, input = undefined) {
  const file = join(scratchFolder(), 'video');
  ffmpeg([...args, '-pix_fmt', 'yuv420p', '-f', container, file], input);
  const bytes = readFileSync(file);
  const [fileHeader, frameHeader] = container === 'ivf' ? [32, 12] : [0, 0];
  let at = fileHeader;
  return probePackets(file).map(({ size }) => bytes.subarray((at += frameHeader), (at += Number(size))));
}

/** The packets of frames `first` and on, in the order of sending. */
export function numberedVideo(encoding, { first = 0, frames = 24, width = 128, height = 72 } = {}) {
  const [container, ...encoder] = ENCODERS[encoding];
  const pictures = Array.from({ length: frames }, (_, at) => numberedPicture(first + at, width, height));
  const input = [
    '-f',
    'rawvideo',
    '-pix_fmt',
    'gray',
    '-s',
    `${width}x${height}`,
    '-r',
    '25',
    '-i',
    'pipe:0',
  ];
  return packetsFrom([...input, ...encoder], container, Buffer.concat(pictures));
}

/** An H.264 packet without its SPS and PPS. */
export const withoutSets = (packet) =>
  Buffer.from(
    packet
      .toString('latin1')
      .split('\0\0\x01')
      .filter((nal) => ![7, 8].includes(nal.charCodeAt(0) & 0x1f))
      .join('\0\0\x01'),
    'latin1',
  );

/** The numbers in a video file's frames, as ffmpeg shows them. */
export function numbersIn(file) {
  const rows = ffmpeg([
    '-i',
    file,
    '-fps_mode',
    'passthrough',
    '-s',
    `${8 * BARS}x2`,
    '-pix_fmt',
    'gray',
    '-f',
    'rawvideo',
    'pipe:1',
  ]);
  return Array.from({ length: rows.length / (16 * BARS) }, (_, at) =>
    numberIn(rows.subarray(16 * BARS * at), 8 * BARS, 1),
  );
}

export const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);
