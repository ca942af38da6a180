import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { LIMITS } from '#shared/base/limits.ts';
import { readWhole } from '#test/support/files.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { incompressible, recordedSession } from '#test/support/recorded-session.ts';
import { smallManifest } from '#test/support/small-world.ts';
import { videoAt } from '../analysis/queries/video.ts';
import { readBatch } from './batch.ts';
import { Source } from './source.ts';

const channel = 'joints';
/** The headers of VP9 at 128×72, which is all that is read before a decoder. */
const KEY = Buffer.from('824983420007f00470', 'hex');
const DELTA = Buffer.from('86', 'hex');

function camera(options = undefined) {
  const manifest = smallManifest();
  Object.assign(manifest.observation_channels[0], { modality: 'x-acme.vp9', keyframe_interval: 30 });
  const session = recordedSession(options).open({ manifest });
  const send = (header, padding = 1) => (
    session.wait(10),
    session.frame(Buffer.concat([header, incompressible(padding)]), { flags: Number(header === KEY) })
  );
  return { session, send };
}

it('gives a decoder only what it lacks, and the keyframe again for a step back or after a flush', () => {
  const { session, send } = camera();
  const times = [KEY, DELTA, DELTA, DELTA].map((header) => send(header));
  const decoded = { ...session.query('video', { channel }, times[1]).picture, isFlushed: false };
  const fed = (atNs, change) =>
    session.query('video', { channel, decoded: { ...decoded, ...change } }, atNs).picture;
  expect(fed(times[3])).toMatchObject({ goesOn: true, packets: { length: 2 }, timeNs: times[3] });
  expect(fed(times[0])).toMatchObject({ goesOn: false, packets: { length: 1 } });
  expect(fed(times[3], { isFlushed: true })).toMatchObject({ goesOn: false, packets: { length: 4 } });
});

it('holds from a frame that a tap dropped until the next keyframe', () => {
  const { session, send } = camera();
  const keyNs = send(KEY);
  const frame = { channel_id: 1, seq: 2, ts_mono_ns: session.timeNs, flags: 0, payload: DELTA };
  session.add({ kind: 'frame', author: 'world', binding: 'stream', frame, undelivered: true });
  session.frame(DELTA, { seq: 3 });
  expect(session.query('video', { channel })).toMatchObject({
    hold: { cause: 'lost' },
    picture: { timeNs: keyNs },
  });
  const nextNs = send(KEY);
  expect(session.query('video', { channel })).toMatchObject({ hold: undefined, picture: { timeNs: nextNs } });
});

it('names the limit of a group that is too long, and of a picture that is too large', () => {
  const { session, send } = camera();
  send(KEY);
  for (let frame = 0; frame <= LIMITS.videoGroupFrames; frame++) session.frame(DELTA);
  expect(session.query('video', { channel })).toEqual({
    hold: { cause: 'no-keyframe', detail: expect.stringContaining('3,600 frames') },
  });
  send(Buffer.from('824983420ffffffff0', 'hex'));
  expect(session.query('video', { channel }).hold.detail).toContain('65536×65536 is past the limit');
});

it('gives a clip the group of a frame that an action cites, which is its basis although it is no keyframe', async () => {
  const { session, send } = camera();
  const [, citedNs] = [KEY, DELTA, DELTA, KEY, DELTA].map((header) => send(header));
  const fromNs = session.wait(10);
  const submittedNs = session.call('action.submit', {
    action_id: 'a',
    type: 'wave',
    params: {},
    basis_ts_mono_ns: citedNs - 1,
  });
  await session.close();
  const clip = await readWhole(
    (await (await readWhole(session.place.file)).export('mcap', { range: { fromNs } })).path,
  );
  expect(clip.query('basis', { submittedNs }).frames).toMatchObject([
    { timeNs: citedNs, standing: 'declared' },
  ]);
  for (const atNs of [citedNs, fromNs])
    expect(clip.query('video', { channel }, atNs)).toMatchObject({
      hold: undefined,
      picture: { packets: { length: 2 } },
    });
});

it('decodes a group whose keyframe was in a segment that has been dropped', () => {
  const folder = scratchFolder();
  const source = new Source({ id: 'run', epochNs: 0n, fromNs: 0 }, { folder, segmentBytes: 200_000 });
  const append = (_, batch) => readBatch(batch, (record) => source.append(record));
  const { send } = camera({ service: { create() {}, append, close: () => source.close() } });
  const keyNs = send(KEY);
  send(DELTA, 300_000);
  const lastNs = send(DELTA);
  for (const name of readdirSync(folder).slice(0, -1)) rmSync(join(folder, name));
  source.store.segments.dropDeleted();
  expect(source.store.channels[0].track.firstIndex).toBeGreaterThan(0);
  expect(videoAt(source, source.fold.channelAt(channel), lastNs)).toMatchObject({
    hold: undefined,
    picture: { keyNs, packets: { length: 3 } },
  });
});
