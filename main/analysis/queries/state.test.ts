import { createHash } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readWhole } from '#test/support/files.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { dataService, EPOCH_NS, MS, recordedSession } from '#test/support/recorded-session.ts';
import { smallManifest, smallReady } from '#test/support/small-world.ts';
import { readBatch } from '../../recording/batch.ts';
import { Source } from '../../recording/source.ts';
import { createAnswers } from './answers.ts';

const CHANNELS = [
  ['joints', 'proprio/json'],
  ['awp.tf', 'proprio/json'],
  ['lidar', 'pointcloud/xyz32'],
];
const UPRIGHT = [0, 0, 0, 1];
const moved = (frame, x, q = UPRIGHT, parent = 'world') => ({ frame, parent, p_m: [x, 0, 0], q });

function open(session, ready = {}) {
  const manifest = smallManifest();
  const [joints] = manifest.observation_channels;
  manifest.observation_channels = CHANNELS.map(([id, modality]) => ({ ...joints, id, modality }));
  const channels = CHANNELS.map(([channel], index) => ({ channel, rate_hz: 10, channel_id: index + 1 }));
  session.open({ manifest, granted: { ...smallReady().granted, channels }, ...ready });
  return Object.assign(session, {
    tf: (transforms, header) => session.frame({ transforms }, { channel_id: 2, ...header }),
    scan: (header) => session.frame(new Uint8Array(12), { channel_id: 3, ...header }),
    submit: (action_id, basis_ts_mono_ns) =>
      session.call('action.submit', { action_id, type: 'wave', params: {}, basis_ts_mono_ns }),
  });
}
const world = (ready) => open(recordedSession(), ready);
const placesOf = ({ query }, atNs, capture) =>
  Object.fromEntries(
    query('transforms', { capture }, atNs).transforms.map(({ frame, p_m }) => [frame, p_m[0]]),
  );

describe('the transforms at a time', () => {
  it('include one that was sent once, however long before, and none from after', () => {
    const session = world();
    const firstNs = session.tf([moved('mount', 3)]);
    const times = Array.from({ length: 5000 }, (_, x) => session.tf([moved('base', x)]));
    expect(placesOf(session)).toEqual({ mount: 3, base: 4999 });
    expect(placesOf(session, times[4200])).toEqual({ mount: 3, base: 4200 });
    expect(placesOf(session, firstNs)).toEqual({ mount: 3 });
    expect(placesOf(session, firstNs - 1)).toEqual({});
  });

  it('are at every record what reading each message in turn gives', () => {
    const session = world();
    const state = {};
    const expected = Array.from({ length: 200 }, (_, x) => {
      const frames = ['a', 'b', 'c'].filter((__, bit) => ((x * x + (x >> 2)) % 11) & (1 << bit));
      if (x % 17 === 5) return [session.frame(Buffer.from('{'), { channel_id: 2 }), { ...state }];
      for (const frame of frames) state[frame] = x;
      return [session.tf(frames.map((frame) => moved(frame, x))), { ...state }];
    });
    for (const [timeNs, places] of expected.reverse()) expect(placesOf(session, timeNs)).toEqual(places);
  });

  it('are interpolated at a capture time, and held beyond the samples', () => {
    const session = world();
    const beforeNs = session.tf([moved('base', 0)], { ts_mono_ns: 100 });
    session.tf([moved('other', 0)], { ts_mono_ns: 150 });
    const afterNs = session.tf([moved('base', 4, [0, 0, 1, 0])], { ts_mono_ns: 200 });
    for (const timeNs of [beforeNs - 1, beforeNs, afterNs]) {
      const xs = [50, 100, 125, 200, 900].map(
        (ts_mono_ns) => placesOf(session, afterNs, { timeNs, ts_mono_ns }).base,
      );
      expect(xs).toEqual([0, 0, 1, 4, 4]);
    }
    const capture = { timeNs: beforeNs, ts_mono_ns: 150 };
    expect(session.query('transforms', { capture }).transforms[0].q[2]).toBeCloseTo(Math.SQRT1_2);
    expect(placesOf(session, beforeNs, capture)).toEqual({ base: 0 });
  });

  it('follow a clock that is set back or stands still', () => {
    const session = world();
    for (const [ts_mono_ns, x] of [
      [100, 1],
      [200, 2],
      [0, 7],
    ])
      session.tf([moved('base', x)], { ts_mono_ns });
    const timeNs = session.timeNs;
    expect([placesOf(session, timeNs, { timeNs, ts_mono_ns: 150 }).base, placesOf(session).base]).toEqual([
      7, 7,
    ]);
    session.tf([moved('base', 8)], { ts_mono_ns: 0 });
    expect(placesOf(session, undefined, { timeNs, ts_mono_ns: 0 }).base).toBe(8);
  });

  it('are those of one session', () => {
    const session = world();
    const timeNs = session.tf([moved('base', 4)]);
    session.connection = 2;
    open(session, { session_id: 'sess_2' });
    expect(session.query('transforms')).toEqual({ transforms: [], isComplete: true });
    session.tf([moved('other', 1)]);
    expect([placesOf(session), placesOf(session, timeNs)]).toEqual([{ other: 1 }, { base: 4 }]);
  });

  it('count the entries that cannot be read, and keep the others', () => {
    const session = world();
    session.tf([moved('base', 3), moved('other', 1, [0, 0, 0, 0]), null]);
    expect([placesOf(session), session.query('transforms').fault]).toEqual([
      { base: 3 },
      'awp.tf: 2 transforms could not be read.',
    ]);
  });

  it('are read from borrowed payloads', async () => {
    const session = world();
    const payloads = new Map();
    for (const transform of [moved('mount', 3), moved('base', 1), moved('base', 2)]) {
      const payload = Buffer.from(JSON.stringify({ transforms: [transform] }));
      const sha256 = createHash('sha256').update(payload).digest('hex');
      payloads.set(sha256, payload);
      const frame = { channel_id: 2, seq: payloads.size, ts_mono_ns: session.timeNs, flags: 1, payload };
      session.add({ kind: 'frame', author: 'world', binding: 'logged', frame, sha256 });
    }
    await session.close();
    const file = await readWhole(session.place.file);
    expect(placesOf(file)).toEqual({});
    file.source.borrow = (sha256) => payloads.get(sha256);
    const { transforms } = createAnswers(file.source);
    expect(placesOf({ query: (_, args) => transforms(args, file.source.endNs) })).toEqual({
      mount: 3,
      base: 2,
    });
  });
});

it('puts each point of a trail where its frame was at the time', () => {
  const frames = [
    { id: 'world', parent: null },
    { id: 'base', parent: 'world', dynamic: true },
    { id: 'arm', parent: 'base', transform: { p_m: [1, 0, 0], q: UPRIGHT } },
  ];
  const session = world({ frame_tree: { frames } });
  for (const x of [0, 10, 20]) {
    const ts_mono_ns = session.wait(500);
    session.frame({ tip: { frame: 'arm', p_m: [1, 0, 0] }, bare_m: [0, 0, 1] }, { ts_mono_ns });
    session.tf([moved('base', x, [0, 0, 1, 1])], { ts_mono_ns });
  }
  const trail = (args) =>
    [...session.query('trail', { channel: 'joints', spanNs: 9e9, fixedFrame: 'world', ...args })].map(
      (value) => Math.round(value) + 0,
    );
  expect(trail({ path: '/tip/p_m' })).toEqual([0, 2, 0, 10, 2, 0, 20, 2, 0]);
  expect(trail({ path: '/bare_m', frame: 'base' })).toEqual([0, 0, 1, 10, 0, 1, 20, 0, 1]);
  expect(trail({ path: '/bare_m', frame: 'unknown' })).toEqual([]);
});

/** A mount sent once, a moving base, a scan, and an action that is still open and cites an old frame. */
function playBeginning(session) {
  session.tf([moved('mount', 3)]);
  const stamps = [];
  const step = (x) => {
    stamps[x] = session.wait(100);
    session.tf([moved('base', x)], { ts_mono_ns: stamps[x] });
    session.frame({ q: x }, { ts_mono_ns: stamps[x] });
  };
  for (const x of [0, 1, 2]) step(x);
  const capture = { ts_mono_ns: stamps[1] + 50 * MS };
  capture.timeNs = session.scan(capture);
  const [citing, unciting] = [session.submit('citing', stamps[0]), session.submit('unciting')];
  for (const x of [3, 4, 5, 6]) step(x);
  return { stamps, capture, submitted: [citing, unciting] };
}

/** What the window shows at the end. */
const stateOf = (reader, { capture, submitted }) => ({
  places: placesOf(reader),
  gaps: reader.query('channels').reduce((sum, { gaps }) => sum + gaps, 0),
  scanPlaces: placesOf(reader, undefined, capture),
  bases: submitted.map((submittedNs) => {
    const { frames, isDeclaredMissing } = reader.query('basis', { submittedNs });
    return { frames, isDeclaredMissing };
  }),
});

describe('what begins in the middle has the transforms and the basis frames from before', () => {
  /** The last action comes after the cut, and cites a frame from before it. */
  function playAcross(session, cut) {
    const played = playBeginning(session);
    const fromNs = cut();
    played.submitted.push(session.submit('late', played.stamps[4]));
    const state = stateOf(session, played);
    expect(state).toMatchObject({
      places: { mount: 3, base: 6 },
      scanPlaces: { mount: 3, base: expect.closeTo(1.5) },
    });
    const seqs = state.bases.map(({ frames }) => frames.find(({ channel }) => channel === 'joints').seq);
    expect(seqs).toEqual([1, 3, 5]);
    return { played, fromNs, state };
  }

  it('in a clip', async () => {
    const session = world();
    const { played, fromNs, state } = playAcross(session, () => session.wait(1));
    await session.close();
    const { path } = await (await readWhole(session.place.file)).export('mcap', { range: { fromNs } });
    const clip = await readWhole(path);
    expect(stateOf(clip, played)).toEqual(state);
    expect(clip.query('findings')).toEqual([]);
  });

  it('in a kept range', async () => {
    const service = dataService();
    await service.openLibrary(scratchFolder(), 2 ** 24);
    const session = open(recordedSession({ service, place: 'library' }));
    const { played, fromNs, state } = playAcross(session, () => session.wait(1));
    await service.keepRange('source', 'Kept', { fromNs }, []);
    const { path } = service.onDisk().entries.find(({ keptAs }) => keptAs === 'Kept');
    expect(stateOf(await readWhole(path), played)).toEqual(state);
  });

  it('in a segment, read alone, with the others, or live once those are deleted', async () => {
    const place = { folder: scratchFolder(), segmentBytes: Infinity };
    const source = new Source({ id: 'run', epochNs: EPOCH_NS, fromNs: 0 }, place);
    const answers = createAnswers(source);
    const service = {
      create() {},
      append: (_, batch) => readBatch(batch, (record) => source.append(record)),
      query: (_, name, args, atNs) => answers[name](args, atNs),
      close: () => source.close(),
    };
    const session = open(recordedSession({ service }));
    const { played, state } = playAcross(session, () => {
      place.segmentBytes = 0;
      session.notify('x-acme.note', {});
      place.segmentBytes = Infinity;
    });
    source.store.segments.dropBefore(1);
    expect(
      stateOf(
        { query: (name, args, atNs = source.endNs) => createAnswers(source)[name](args, atNs) },
        played,
      ),
    ).toEqual(state);
    await session.close();

    const [first, second] = readdirSync(place.folder)
      .sort()
      .map((name) => join(place.folder, name));
    const both = await readWhole(place.folder);
    rmSync(first);
    for (const file of [both, await readWhole(second)]) {
      expect(stateOf(file, played)).toEqual(state);
      expect(file.info.complete).toBe(true);
    }
  });
});
