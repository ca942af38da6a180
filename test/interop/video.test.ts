// Video that ffmpeg wrote goes through a recording, and ffmpeg reads back what comes out.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import jpeg from 'jpeg-js';
import { afterEach, expect, test, vi } from 'vitest';
import { decompress } from '#main/analysis/exports/pixels.ts';
import { videoStill } from '#main/analysis/exports/video-still.ts';
import { createRecordingReader } from '#main/api/recording-reader.ts';
import { digest } from '#main/bridges/mcp/reader/digest.ts';
import { viewAt } from '#main/bridges/mcp/tools/view.ts';
import { unzipped } from '../support/executors.ts';
import { readWhole } from '../support/files.ts';
import { readMcap } from '../support/mcap.ts';
import { scratchFolder } from '../support/processes.ts';
import { recordedSession } from '../support/recorded-session.ts';
import { smallManifest } from '../support/small-world.ts';
import {
  ENCODINGS,
  numberedPicture,
  numberedVideo,
  numberIn,
  numbersIn,
  probePackets,
  range,
  withoutSets,
} from '../support/video.ts';

afterEach(() => vi.unstubAllEnvs());

const channel = 'joints';
const videos = new Map();
const videoOf = (encoding) =>
  videos.get(encoding) ?? videos.set(encoding, numberedVideo(encoding)).get(encoding);

/** A frame every 40 ms. One that is `undefined` is lost. */
function sending(modality, payloads, schema = {}) {
  const manifest = smallManifest();
  Object.assign(manifest.observation_channels[0], { modality, schema, keyframe_interval: undefined });
  const session = recordedSession().open({ manifest });
  const times = payloads.map(
    (payload, at) => (session.wait(40), payload && session.frame(payload, { seq: at + 1 })),
  );
  return { session, times };
}

async function recorded(...stream) {
  const { session, times } = sending(...stream);
  await session.close();
  return { times, path: session.place.file, ...(await readWhole(session.place.file)) };
}

const numberOf = ({ data, width }) => numberIn(data, width);
const shownAt = (file, atNs, args = {}) =>
  numberOf(decompress(videoStill(file.query('video', { channel, ...args }, atNs).picture, 'png')));

test.each(ENCODINGS)(
  '%s is copied into an MP4, and gives the right picture at any frame',
  async (encoding) => {
    const file = await recorded(`x-acme.${encoding.split(' ')[0]}`, videoOf(encoding));
    for (const number of [10, 17]) expect(shownAt(file, file.times[number])).toBe(number);
    expect(file.query('video', { channel }).picture.format).toMatchObject({ width: 128, height: 72 });

    vi.stubEnv('AWP_STUDIO_FFMPEG', join(scratchFolder(), 'none'));
    const { path, notes } = await file.export('mp4');
    expect([numbersIn(path), notes]).toEqual([range(0, 24), []]);
  },
);

test('a stream that is joined late, sends its SPS once, loses a frame and changes size', async () => {
  const [opening, ...rest] = numberedVideo('h264', { frames: 36 });
  const larger = numberedVideo('h264', { first: 36, frames: 3, width: 192, height: 108 });
  const sent = [rest[0], opening, ...rest.map(withoutSets), ...larger].with(1 + 15, undefined);
  const file = await recorded('x-acme.camera', sent, { codec: 'H.264' });
  const timeOf = (number) => file.times[1 + number];
  expect(file.query('video', { channel }, file.times[0])).toEqual({
    hold: { cause: 'no-keyframe', detail: 'No keyframe has come yet.' },
  });
  expect(file.query('video', { channel }, timeOf(20))).toMatchObject({
    hold: { cause: 'lost' },
    picture: { timeNs: timeOf(14) },
  });
  const whole = await file.export('mp4');
  expect(numbersIn(whole.path)).toEqual([...range(0, 15), ...range(24, 39)]);
  expect(whole.notes).toEqual([expect.stringMatching(/before the next keyframe \(9\)/)]);

  const later = { range: { fromNs: timeOf(28) + 1, toNs: timeOf(30) } };
  const part = await file.export('mp4', later);
  expect([numbersIn(part.path), part.notes]).toEqual([
    range(24, 31),
    [expect.stringContaining('begins at a keyframe')],
  ]);
  const clip = await readWhole((await file.export('mcap', later)).path);
  expect(shownAt(clip, later.range.fromNs)).toBe(28);

  const { messages } = await readMcap((await file.export('foxglove')).path);
  const frames = messages.filter(({ topic }) => topic === `/${channel}`).map(({ data }) => Buffer.from(data));
  expect(frames.flatMap((data, at) => (data.includes(Buffer.of(0, 0, 1, 0x67)) ? [at] : []))).toEqual([
    0, 12, 15, 27,
  ]);

  const markers = [{ id: 'note', timeNs: timeOf(20), text: 'Here' }];
  const page = readFileSync((await file.export('report', { markers })).path, 'utf8');
  const [, still] = /data:image\/jpeg;base64,([^"]+)/.exec(page);
  expect([numberOf(jpeg.decode(Buffer.from(still, 'base64'))), page.includes('(held, since')]).toEqual([
    14,
    true,
  ]);

  const ask = async (name, args, atNs) => file.query(name, args, atNs);
  const { view, pictures } = await viewAt(ask, { call: async (use) => use({ digest }) }, timeOf(20), {
    max_side: 128,
  });
  expect(view.channels[0]).toMatchObject({ age_ms: 240, note: expect.stringContaining('A frame was lost') });
  expect(numberOf(jpeg.decode(Buffer.from(pictures[0], 'base64')))).toBe(14);

  const api = createRecordingReader(undefined);
  await api.open(file.path);
  const frameAt = (number, as) => api.frameAt(channel, timeOf(number) / 1e9, { as });
  const { value, problem } = await frameAt(37, 'picture');
  expect([numberIn(value.pixels, value.width), value.height, problem]).toEqual([37, 108, undefined]);
  expect((await frameAt(24, 'video')).value).toMatchObject({ codec: 'h264', isKeyframe: true });
  await api.close();
});

test('a loss that only the bitstream shows holds the picture too', async () => {
  const file = await recorded('x-acme.h264', videoOf('h264').toSpliced(5, 1));
  expect(file.query('video', { channel }, file.times[7])).toMatchObject({
    hold: { cause: 'lost' },
    picture: { timeNs: file.times[4] },
  });
});

test('live, a picture among B-frames is shown once its turn is certain, and bears that older stamp', async () => {
  const file = await recorded('x-acme.h264', videoOf('h264 with B-frames').slice(0, 13));
  const { picture, hold } = file.query('video', { channel, awaitsMore: true });
  expect([picture.timeNs, picture.needsFlush, hold]).toEqual([file.times[10], true, undefined]);
  expect(shownAt(file, undefined, { awaitsMore: true })).toBe(10);
});

test('an excerpt has pictures of a video, and none that is held', async () => {
  const { session } = sending('x-acme.h264', videoOf('h264').with(20, undefined));
  const { archive } = await session.service.runJob('excerpt', ['source'], { hasPictures: true });
  const pictures = Object.entries(await unzipped(Buffer.from(archive))).filter(([name]) =>
    name.endsWith('.jpg'),
  );
  expect(pictures.map(([, bytes]) => numberOf(jpeg.decode(bytes)))).toEqual([11]);
});

test('a codec that the user has named holds for a clip', async () => {
  const file = await recorded('x-acme.blob', videoOf('vp9'));
  const request = { range: { fromNs: file.times[17] + 1 }, channelLayouts: { [channel]: { codec: 'vp9' } } };
  const clip = await readWhole((await file.export('mcap', request)).path);
  expect(shownAt(clip, request.range.fromNs, { codec: 'vp9' })).toBe(17);
  expect(file.query('video', { channel, codec: 'h264' }).hold).toEqual({
    cause: 'undecodable',
    detail: expect.stringContaining('Annex B'),
  });
});

test('still pictures are encoded at their own times, and without ffmpeg the export says what it takes', async () => {
  const [width, height] = [65, 33];
  const grey = (number) => numberedPicture(number, width, height);
  const rgba = (number) => Buffer.from(Uint32Array.from(grey(number), (level) => level * 0x01010101).buffer);
  const kinds = {
    'image/jpeg': (number) => jpeg.encode({ width, height, data: rgba(number) }, 90).data,
    'image/raw': (number) => new Uint8Array(Uint16Array.from(grey(number)).buffer),
  };
  let file;
  for (const [modality, draw] of Object.entries(kinds)) {
    file = await recorded(modality, [draw(1), draw(2), Buffer.from('broken'), undefined, draw(5), draw(6)], {
      format: 'mono16',
      width,
      height,
    });
    const { path, notes } = await file.export('mp4');
    expect([numbersIn(path), notes]).toEqual([
      [1, 2, 5, 6],
      ['Left out: pictures that cannot be decoded (1).'],
    ]);
    expect(probePackets(path).map(({ pts_time }) => Number(pts_time))).toEqual([0, 0.04, 0.16, 0.2]);
  }
  const broken = join(scratchFolder(), 'ffmpeg');
  vi.stubEnv('AWP_STUDIO_FFMPEG', broken);
  await expect(file.export('mp4')).rejects.toThrow('It takes ffmpeg to make an MP4');
  writeFileSync(broken, '#!/bin/sh\n[ "$4" = -h ] && exit\necho No encoder >&2\nexit 1\n', { mode: 0o755 });
  await expect(file.export('mp4')).rejects.toMatchObject({
    problem: { detail: 'ffmpeg failed: No encoder' },
  });
});
