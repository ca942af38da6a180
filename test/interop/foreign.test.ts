import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import { findChannel } from '#shared/awp/manifest.ts';
import { elementName } from '#shared/base/element-names.ts';
import { pointerKeys } from '#shared/base/json.ts';
import { decodeFrame } from '#main/api/decode-frame.ts';
import { decoderOf } from '#shared/codecs/registry.ts';
import { edgesOf, PlacedFrames } from '#shared/model/placed-frames.ts';
import { peer } from '../support/environment.ts';
import { fileCommand } from '../support/file-commands.ts';
import { startFileServer } from '../support/file-server.ts';
import { readWhole } from '../support/files.ts';
import { EPOCH_NS, writeBag, writeFoxgloveFiles } from '../support/foreign-files.ts';
import { bridgeEntry, connectHost } from '../support/mcp-host.ts';
import { runStudio, scratchFolder } from '../support/processes.ts';
import { numberedVideo, numbersIn, range } from '../support/video.ts';

const bag = writeBag();
const [zstd, ...repacked] = writeFoxgloveFiles(
  ['zstd', 'lz4', 'plain', 'unchunked', 'unindexed'],
  numberedVideo('h264 with B-frames', { frames: 36 }),
);
const COUNTS = {
  '/broken': 1,
  '/camera/depth': 8,
  '/camera/image': 8,
  '/camera/info': 1,
  '/camera/png': 8,
  '/counter': 7,
  '/joint_states': 401,
  '/markers': 4,
  '/odom': 81,
  '/plan': 1,
  '/points': 8,
  '/rosout': 3,
  '/scan': 8,
  '/tf': 401,
  '/tf_static': 1,
};
const BAG_COUNTS = { ...COUNTS, '/robot_description': 1 };

const countsOf = ({ channels }) => Object.fromEntries(channels.map(({ name, frames }) => [name, frames]));
const near = (values) => values.map((value) => expect.closeTo(value, 4));
const scratch = (name, bytes = undefined) => {
  const path = join(scratchFolder(), name);
  if (bytes) writeFileSync(path, bytes);
  return path;
};

async function open(path) {
  const file = await readWhole(path);
  const declared = (channel) => file.source.fold.channelAt(channel);
  const viewAt = (channel, seconds) => file.query('frame', { channel }, seconds * 1e9);
  return {
    ...file,
    decode: (channel, kind, seconds) =>
      decoderOf(declared(channel), kind)(viewAt(channel, seconds).frame.payload),
    picture: (channel, seconds) =>
      decodeFrame({ ...viewAt(channel, seconds), declared: declared(channel) }, 'picture').value,
    /** A cloud with its first point in the frame `map`, as the 3D view places it. */
    placed(channel, seconds) {
      const { timeNs, ts_mono_ns, frame } = viewAt(channel, seconds);
      const cloud = decoderOf(declared(channel), 'cloud')(frame.payload);
      const capture = { timeNs, ts_mono_ns, stampNs: cloud.stampNs };
      const { transforms } = file.query('transforms', { capture }, seconds * 1e9);
      const { elements: m } = new PlacedFrames(edgesOf(undefined, transforms), 'map').stageFrom.get(
        cloud.frame,
      );
      const [x, y, z] = cloud.points;
      return {
        ...cloud,
        first: [0, 1, 2].map((row) => m[row] * x + m[4 + row] * y + m[8 + row] * z + m[12 + row]),
      };
    },
    shown: (channel, seconds) => file.query('figures', { channel }, seconds * 1e9).figures,
    async csv(channel, request = {}) {
      const { path } = await file.export('csv', { channel, ...request });
      return readFileSync(path, 'utf8')
        .trim()
        .split('\n')
        .map((line) => line.split(','));
    },
  };
}

describe.each([
  ['rosbags', bag, BAG_COUNTS, '/position/1'],
  ['foxglove-sdk', zstd, { '/video': 36 }, '/joints/1/position'],
])('a file from %s', (_, path, more, elbow) => {
  it('has every topic, and one that cannot be decoded fails alone', async () => {
    const { info, export: write } = await open(path);
    expect(countsOf(info)).toEqual({ ...COUNTS, ...more });
    expect(info).toMatchObject({ format: 'foreign_mcap', complete: true, sessions: [], to_s: 8 });
    expect(info.started_at).toBe('2023-11-14T22:13:20.123Z');
    expect(info.notes).toEqual([
      expect.stringMatching(/^\/broken: .*(shorter than its schema|“flatbuffer”)/),
    ]);
    await expect(write('csv', { channel: '/broken' })).rejects.toThrow('“/broken” cannot be decoded');
  });

  it('gives values, plots and logs', async () => {
    const file = await open(path);
    expect(file.decode('/joint_states', 'joints', 2)).toMatchObject([
      { name: 'shoulder', position: Math.sin(2) },
      { name: 'elbow', position: 0.2 },
    ]);
    const signals = [{ channel: '/joint_states', path: elbow }];
    const { schema } = findChannel(file.query('manifest').manifest, '/joint_states');
    expect(elementName(schema, pointerKeys(elbow.replace(/(?<=\/1).*/, '')))).toBe('elbow');
    const [{ plotNs, values }] = file.query('signals', { signals, columns: 2000 }).signals;
    expect(values).toHaveLength(401);
    expect([...values]).toEqual(near([...plotNs].map((ns) => ns / 1e10)));
    // A few seconds are read by themselves, also after a step back.
    const fresh = await open(path);
    for (const atNs of [7e9, 6.9e9, 3e9]) {
      const [part] = fresh.query('signals', { signals, spanNs: 1e9, columns: 2000 }, atNs).signals;
      expect([...part.values]).toEqual(near(range(0, 51).map((step) => (atNs - 1e9) / 1e10 + step / 500)));
    }
    expect(file.decode('/rosout', 'log', 3)).toEqual({
      level: 'warning',
      name: 'driver',
      text: 'Wheel slips',
    });
    expect((await file.csv('/rosout')).at(-1)).toContain("'=Lost the line");
  });

  it('takes expressions, in a CSV and in a plot of a few seconds', async () => {
    const file = await open(path);
    const expression = `rate(channel("/joint_states")${elbow.replace('/1', '/elbow').replaceAll('/', '.')})`;
    expect(JSON.stringify(file.query('derivations', { plotted: [] }))).not.toMatch(/stamp|covariance|camera/);
    const [, first, ...rows] = await file.csv(undefined, { signals: [{ name: 'speed', expression }] });
    expect([first[4], ...rows.map((row) => Number(row[4]))]).toEqual(['', ...near(Array(400).fill(0.1))]);
    const [{ values }] = file.query(
      'signals',
      { signals: [{ expression }], spanNs: 1e9, columns: 500 },
      7e9,
    ).signals;
    expect([...values]).toEqual(near(Array(51).fill(0.1)));
  });

  it('orders stamps that repeat or come late, with every digit, and steps onto each', async () => {
    const file = await open(path);
    const [heading, ...rows] = await file.csv('/counter');
    expect(heading).toEqual(['time_s', 'log_time_ns', 'publish_time_ns', 'sequence', 'data']);
    expect(rows.map((row) => Number(BigInt(row[4]) - 2n ** 60n))).toEqual([6, 0, 1, 2, 4, 3, 5]);
    expect(rows.map((row) => Number(BigInt(row[1]) - EPOCH_NS) / 1e9)).toEqual([0.5, 1, 1, 1, 2, 3, 7]);
    let fromNs = 0;
    const stepped = rows.map(() => {
      fromNs = file.query('step', { by: { channel: '/counter' }, direction: 1, fromNs }).timeNs;
      return file.query('frame', { channel: '/counter' }, fromNs).frame.seq;
    });
    expect(stepped).toEqual(range(0, 7));
  });

  it('gives the pixels of raw, PNG and depth pictures', async () => {
    const file = await open(path);
    for (const channel of ['/camera/image', '/camera/png']) {
      const { width, height, pixels } = file.picture(channel, 1);
      const corners = [0, 63, 47 * 64, 48 * 64 - 1].map((at) =>
        [...pixels.subarray(4 * at, 4 * at + 3)].join(),
      );
      expect([width, height, ...corners]).toEqual([64, 48, '255,0,0', '0,255,0', '0,0,255', '255,255,255']);
    }
    expect([...file.picture('/camera/depth', 1).pixels.subarray(0, 2)]).toEqual([NaN, 2]);
  });

  it('places clouds, scans and depth by static and moving transforms, at their capture', async () => {
    const file = await open(path);
    // Captured at 5.51 s, between two transforms, and logged at 5.7 s.
    const cloud = file.placed('/points', 6);
    expect(cloud.first).toEqual(near([5.51 + 0.5, 3, 0.5]));
    expect([cloud.points.length / 3, ...cloud.colors.subarray(-3)]).toEqual([41 * 41, 255, 128, 0]);
    const scan = file.placed('/scan', 2);
    expect(scan.first).toEqual(near([1.5 + 1.5, 0, 0.5]));
    expect([scan.intensities.length, ...scan.intensities.subarray(0, 2)]).toEqual([180, 0, 2]);
    // The second pixel: 19 left of the principal point at a focal length of 50, and 23.5 above it at one of 40.
    expect(file.placed('/camera/depth', 4).first).toEqual(
      near([3.5 + 0.2 + 2, (2 * 19) / 50, 1 + (2 * 23.5) / 40]),
    );
  });

  it('keeps markers until they expire or are deleted, and draws poses and paths', async () => {
    const file = await open(path);
    const formsAt = (seconds) => file.shown('/markers', seconds).map(({ shapes }) => shapes[0].form);
    expect([6.9, 2.5, 1, 3.5, 7].map(formsAt)).toEqual([
      ['box'],
      ['box', 'ball', 'cylinder'],
      ['box'],
      ['box', 'ball'],
      [],
    ]);
    expect(file.shown('/markers', 1)).toMatchObject([
      { frame: 'map', shapes: [{ pose: { p_m: [6, -3, 0.5] }, size_m: [1, 1, 1], color: [0, 1, 0] }] },
    ]);
    expect(file.shown('/odom', 3)).toMatchObject([
      { frame: 'map', shapes: [{ form: 'arrow', pose: { p_m: [3, 0, 0] } }] },
    ]);
    const trail = file.query('trail', { channel: '/odom', path: '', spanNs: 2e8, fixedFrame: 'map' }, 3e9);
    expect([...trail]).toEqual(near([2.9, 0, 0, 3, 0, 0]));
    expect(file.shown('/plan', 8)[0].shapes[0].points.slice(-3)).toEqual([7, 7, 8].map((x) => [x, -1, 0]));
  });

  it('gives a clip that holds the state at its start, and that another reader reads', async () => {
    const markers = [{ id: 'a', timeNs: 5.9e9, note: 'Here', createdMs: 1 }];
    const { path: out } = await (
      await open(path)
    ).export('mcap', { range: { fromNs: 5.8e9, toNs: 6.2e9 }, markers });
    const clip = await open(out);
    expect(clip.info).toMatchObject({ from_s: 5.8, to_s: 6.2, complete: true });
    expect(countsOf(clip.info)).toMatchObject({ '/joint_states': 21, '/rosout': 1 });
    expect(clip.placed('/points', 5.8).first).toEqual(near([5.51 + 0.5, 3, 0.5]));
    expect(clip.shown('/markers', 5.8).map(({ id }) => id)).toEqual(['things/1']);
    const program = `import sys; from mcap.reader import make_reader
print([m.log_time for _, _, m in make_reader(open(sys.argv[1], "rb"), validate_crcs=True).iter_messages(["/rosout"])])`;
    expect(execFileSync(peer('python'), ['-c', program, out], { encoding: 'utf8' }).trim()).toBe(
      `[${EPOCH_NS + 3_000_000_000n}, ${EPOCH_NS + 6_000_000_000n}]`,
    );
  });
});

it('reads the same however a file is packed, gzipped or without its summary', async () => {
  const whole = readFileSync(zstd);
  const others = [...repacked, scratch('a.gz', gzipSync(whole)), scratch('b.mcap', whole.subarray(0, -100))];
  const read = async (path) => {
    const file = await open(path);
    return [countsOf(file.info), await file.csv('/counter'), await file.csv('/joint_states')];
  };
  const expected = await read(zstd);
  for (const path of others) expect(await read(path), path).toEqual(expected);
});

it('shows what a killed recorder left, and all but a damaged chunk, and says what is missing', async () => {
  const bytes = readFileSync(repacked[1]);
  const cut = await open(scratch('cut.mcap', bytes.subarray(0, bytes.length / 2)));
  expect(cut.info).toMatchObject({ complete: false, losses: [expect.stringContaining('was not finished')] });
  expect(cut.decode('/joint_states', 'joints', 2)[1].position).toBe(0.2);

  const at = bytes.indexOf('Wheel slips');
  const damaged = await open(scratch('damaged.mcap', Buffer.from(bytes).fill(0, at, at + 1)));
  const { path, notes } = await damaged.export('csv', { channel: '/rosout' });
  expect(readFileSync(path, 'utf8').trim().split('\n')).toHaveLength(3);
  expect(notes).toEqual([
    expect.stringMatching(/^The chunk from 00:0.* its checksum is wrong/),
    expect.stringContaining('(1)'),
  ]);
});

it('copies video into an MP4 and into a clip that begins decodable', async () => {
  const file = await open(zstd);
  expect(numbersIn((await file.export('mp4', { channel: '/video' })).path)).toEqual(range(0, 36));
  const clip = await open((await file.export('mcap', { range: { fromNs: 1.85e9 } })).path);
  const [own, original] = [clip, file].map((each) => each.query('video', { channel: '/video' }, 1.85e9));
  expect(own).toEqual({ hold: undefined, picture: { ...original.picture, seq: 6 } });
});

it('joins the files of a bag, with or without its metadata, and names one that is missing', async () => {
  const [folder, metadata] = [scratchFolder(), readFileSync(join(bag, 'metadata.yaml'), 'utf8')];
  for (const name of ['drive_0.mcap', 'drive_1.mcap'])
    copyFileSync(join(bag, 'drive.mcap'), join(folder, name));
  expect(countsOf((await open(folder)).info)).toMatchObject({ '/tf': 802, '/rosout': 6 });
  const listed = metadata.replace('- drive.mcap', '- drive_0.mcap\n  - drive_1.mcap');
  writeFileSync(join(folder, 'metadata.yaml'), `\uFEFF${listed.replaceAll('\n', '\r\n')}`);
  rmSync(join(folder, 'drive_1.mcap'));
  const { info } = await open(join(folder, 'metadata.yaml'));
  expect(info).toMatchObject({ complete: false, losses: ['The bag’s file drive_1.mcap is missing.'] });
  expect(countsOf(info)).toEqual(BAG_COUNTS);
});

it('names a converter for older bags, whose output opens, and says where there is no AWP', async () => {
  const sqlite = writeBag('sqlite3');
  const ros1 = scratch('run.bag', Buffer.from('#ROSBAG V2.0\n\0\0\0\0'));
  for (const path of [sqlite, join(sqlite, 'drive.db3'), ros1])
    expect(await fileCommand('info', path)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('rosbags-convert'),
    });
  const converted = scratch('converted');
  execFileSync(peer('rosbags-convert'), ['--src', sqlite, '--dst', converted, '--dst-storage', 'mcap']);
  expect(countsOf((await fileCommand('info', converted, '--json')).json)).toEqual(BAG_COUNTS);

  const before = statSync(join(bag, 'drive.mcap')).mtimeMs;
  for (const args of [
    ['check', bag],
    ['diff', bag, bag],
    ['export', bag, '--format', 'parquet', '--out', scratch('set')],
  ])
    expect(await fileCommand(...args)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('There is no AWP'),
    });
  expect(
    await fileCommand('export', bag, '--format', 'report', '--out', scratch('report.html')),
  ).toMatchObject({ code: 0 });
  expect(statSync(join(bag, 'drive.mcap')).mtimeMs).toBe(before);
});

it('tells a program and an assistant why a topic is not decoded, and sums up a cloud', async () => {
  const problem = 'The message is shorter than its schema says.';
  const { query, source } = await open(bag);
  const frame = {
    ...query('frame', { channel: '/broken' }, 2e9),
    declared: source.fold.channelAt('/broken'),
  };
  expect(decodeFrame(frame, undefined)).toMatchObject({ kind: 'bytes', problem });

  const host = await connectHost('old', bridgeEntry(['--recording', `bag=${bag}`]));
  onTestFinished(() => host.client.close());
  const view = async (request) =>
    (await host.call('recording_view', { recording: 'bag', time_s: 3, ...request })).channels;
  expect(await view({ channels: ['/broken', '/scan'] })).toMatchObject([
    { note: problem },
    { state: { points: 180 } },
  ]);
  expect(await view({ channels: ['/scan'], pointer: '/range_max' })).toMatchObject([{ state: 30 }]);
  expect(await host.refusal('recording_findings', { recording: 'bag' })).toEqual({
    kind: 'invalid-input',
    title: 'There is no AWP in this file',
    detail: expect.any(String),
  });
});

it('opens a bag on a server by its folder', async () => {
  const metadata = readFileSync(join(bag, 'metadata.yaml'));
  const server = await startFileServer(readFileSync(join(bag, 'drive.mcap')), (answer, { request }) => {
    if (request.url === '/bags/drive/metadata.yaml')
      Object.assign(answer, { status: 200, headers: {}, body: metadata });
    else if (request.url !== '/bags/drive/drive.mcap') answer.status = 404;
  });
  onTestFinished(server.close);
  const { stdout } = await runStudio(['info', `${server.origin}/bags/drive/`, '--json']);
  expect(countsOf(JSON.parse(stdout))).toEqual(BAG_COUNTS);
});
