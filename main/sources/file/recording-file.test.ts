import { readdirSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { McapIndexedReader, TempBuffer } from '@mcap/core';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { ROOT } from '#test/support/environment.ts';
import { readWhole } from '#test/support/files.ts';
import { fileWith } from '#test/support/logs.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { happenings, perform } from '#test/support/random-session.ts';
import { recordedSession } from '#test/support/recorded-session.ts';
import { Source } from '../../recording/source.ts';
import { RecordingFile } from './recording-file.ts';
import { openSegments } from './segments.ts';

const VIEWS = {
  moment: {},
  manifest: {},
  channels: {},
  frame: { channel: 'joints' },
  frames: { channel: 'joints', limit: 5 },
  actions: { limit: 10, withParams: true },
  events: { limit: 10 },
  findings: {},
  health: { seconds: 3 },
  signals: { signals: [{ channel: 'joints', path: '/q' }], spanNs: 5e9, columns: 50 },
  wire: { show: 'all', search: '', expanded: [], start: 'end', count: 20 },
};
const viewsAt = (source, atNs) => Object.entries(VIEWS).map(([name, args]) => source.query(name, args, atNs));

/** A session whose store is flushed as time passes, so that its file has many chunks. */
async function record(list, after = () => {}) {
  vi.useFakeTimers();
  const session = recordedSession();
  perform(session, list, () => {
    after(session);
    vi.advanceTimersByTime(150);
  });
  vi.useRealTimers();
  await session.close();
  return session.place.file;
}

it('shows the same at a position whether it was lived through, played to or sought to', async () => {
  await fc.assert(
    fc.asyncProperty(happenings, fc.infiniteStream(fc.nat()), async (list, choices) => {
      const lived = [];
      const path = await record(list, (session) =>
        lived.push([session.timeNs, viewsAt(session, session.timeNs)]),
      );
      const [played, sought] = [await readWhole(path), await readWhole(path)];
      for (const [atNs, views] of lived) expect(viewsAt(played, atNs)).toEqual(views);
      for (const choice of [...choices.take(lived.length)]) {
        const [atNs, views] = lived[choice % lived.length];
        expect(viewsAt(sought, atNs)).toEqual(views);
      }
    }),
    { seed: 11, numRuns: 15 },
  );
});

it('shows in a clip what the whole recording shows at the same position', async () => {
  await fc.assert(
    fc.asyncProperty(happenings, fc.double({ min: 0, max: 1, noNaN: true }), async (list, share) => {
      const whole = await readWhole(await record(list));
      const fromNs = Math.round(share * whole.source.endNs);
      const clip = await readWhole((await whole.export('mcap', { range: { fromNs } })).path);
      const open = (source, atNs) => [...source.source.fold.actions.viewsDuring(fromNs, atNs, atNs)];
      for (const atNs of [fromNs, whole.source.endNs]) {
        const { session, sessionNs, openActions } = whole.query('moment', {}, atNs);
        expect(clip.query('moment', {}, atNs)).toMatchObject({ session, openActions });
        expect(Math.abs((clip.query('moment', {}, atNs).sessionNs ?? 0) - (sessionNs ?? 0))).toBeLessThan(
          5e6,
        );
        expect(clip.query('frame', VIEWS.frame, atNs)?.frame).toEqual(
          whole.query('frame', VIEWS.frame, atNs)?.frame,
        );
        const states = (source) =>
          open(source, atNs).map(({ submit, steps, progress }) => [
            submit,
            steps.map(({ state }) => state),
            progress,
          ]);
        expect(states(clip)).toEqual(states(whole));
      }
    }),
    { seed: 12, numRuns: 30 },
  );
});

/** The bytes of a small recording with several chunks of each topic, some of them shared. */
async function shortRecording() {
  vi.useFakeTimers();
  const session = recordedSession();
  for (let flushes = 0; flushes < 5; flushes++) {
    session.frame(1);
    if (flushes < 3) session.hangUp();
    session.frame(flushes === 1 ? 'compressible '.repeat(30) : 2);
    vi.advanceTimersByTime(500);
  }
  vi.useRealTimers();
  await session.close();
  return readFileSync(session.place.file);
}

const recordCount = ({ source }) =>
  source.store.tracks.reduce((sum, track) => sum + [...track.read(0, Infinity)].length, 0);

async function chunksOf(bytes) {
  const { chunkIndexes } = await McapIndexedReader.Initialize({ readable: new TempBuffer(bytes) });
  return chunkIndexes.map(
    ({ chunkStartOffset, chunkLength, messageIndexLength, messageIndexOffsets, compression }) => ({
      compression,
      start: Number(chunkStartOffset),
      end: Number(chunkStartOffset + chunkLength),
      count: (Number(messageIndexLength) - 15 * messageIndexOffsets.size) / 16,
    }),
  );
}

it('yields every complete chunk of a recording that is cut at any byte', async () => {
  const bytes = await shortRecording();
  const chunks = await chunksOf(bytes);
  expect(chunks.length).toBeGreaterThan(4);
  expect(new Set(chunks.map(({ compression }) => compression))).toEqual(new Set(['', 'zstd']));
  const path = fileWith(bytes);
  for (let length = bytes.length - 1; length >= chunks[0].start; length--) {
    truncateSync(path, length);
    const cut = new RecordingFile(openSegments([path]), dirname(path));
    await cut.read({ signal: new AbortController().signal, onProgress() {} });
    const expected = chunks.filter(({ end }) => end <= length).reduce((sum, { count }) => sum + count, 0);
    expect([length, recordCount(cut), cut.status.losses.length]).toEqual([length, expected, 1]);
    cut.source.close();
  }
  await expect(readWhole(fileWith(bytes.subarray(0, 20)))).rejects.toThrow('ends before its first record');
});

it('loses only the damaged chunk, and nothing to the zeros that a power cut leaves', async () => {
  const bytes = await shortRecording();
  const chunks = await chunksOf(bytes);
  const total = chunks.reduce((sum, { count }) => sum + count, 0);
  const zeroed = await readWhole(fileWith(Buffer.from(bytes).fill(0, chunks.at(-1).end + 20)));
  expect(recordCount(zeroed)).toBe(total);

  for (const [kind, reason] of [
    ['', 'checksum'],
    ['zstd', '(checksum|zstd data)'],
  ]) {
    const { end, count } = chunks.findLast(({ compression }) => compression === kind);
    const damaged = await readWhole(fileWith(bytes.map((byte, at) => (at === end - 1 ? byte ^ 1 : byte))));
    expect(recordCount(damaged)).toBe(total - count);
    expect(damaged.info.losses).toEqual([expect.stringMatching(`chunk at byte \\d+ .* ${reason}`)]);
  }
});

it('does not take two recordings that were joined for the first, whole', async () => {
  const bytes = await shortRecording();
  for (const second of [bytes, bytes.subarray(0, -100)]) {
    const { info, query } = await readWhole(fileWith(Buffer.concat([bytes, second])));
    expect(info.losses).toEqual([expect.stringContaining(`${second.length} bytes follow its end`)]);
    expect(query('findings')).toMatchObject([{ rule: 'FILE-DAMAGED' }]);
  }
});

describe('rules', () => {
  const STATUS_GAP = 'status_seq skips a number';
  const titles = (file) => file.query('findings').map(({ title }) => title);

  /** An event in each chunk. The world really does skip a number before the last. */
  async function eventful() {
    vi.useFakeTimers();
    const session = recordedSession().open();
    for (const status_seq of [1, 2, 3, 4, 6]) {
      vi.advanceTimersByTime(500);
      session.wait(500);
      session.notify('world.event', { event: 'collision', status_seq, ts_mono_ns: session.timeNs });
    }
    vi.useRealTimers();
    await session.close();
    return readFileSync(session.place.file);
  }

  it('blame nobody for what a damaged chunk held, in a clip either, and go on after it', async () => {
    const bytes = await eventful();
    bytes[(await chunksOf(bytes))[2].end - 1] ^= 1;
    const damaged = await readWhole(fileWith(bytes));
    for (const file of [damaged, await readWhole((await damaged.export('mcap')).path)])
      expect(file.query('findings').filter(({ title }) => title === STATUS_GAP)).toMatchObject([
        { detail: '6 follows 4.', count: 1 },
      ]);
  });

  it('are silent just before a cut, unless only the summary was cut', async () => {
    const bytes = await eventful();
    const last = (await chunksOf(bytes)).at(-1);
    const cut = await readWhole(fileWith(bytes.subarray(0, last.end)));
    expect(cut.info.losses).toEqual([expect.stringContaining('its end is missing')]);
    expect(titles(cut)).not.toContain(STATUS_GAP);
    expect(titles(await readWhole(fileWith(bytes.subarray(0, -20))))).toContain(STATUS_GAP);
  });
});

it('refuses a newer format version by name', async () => {
  const bytes = await shortRecording();
  bytes.write('3', bytes.indexOf('format_version') + 'format_version'.length + 4);
  await expect(readWhole(fileWith(bytes))).rejects.toThrow('from a newer AWP Studio');
});

it.each([1, 2])('opens the sample of format version %i whole', async (version) => {
  const { info, query, source } = await readWhole(join(ROOT, `test/formats/recording-v${version}.mcap`));
  expect(info).toMatchObject(
    JSON.parse(readFileSync(join(ROOT, 'test/formats/recording-v1.info.json'), 'utf8')),
  );
  expect(JSON.parse(Buffer.from(query('frame', { channel: 'proprio' }).frame.payload)).p_m[0]).toBeCloseTo(
    0.05,
    2,
  );
  expect(source.store.header.markers).toMatchObject([{ note: 'The arm sets off' }]);
});

it('notices a segment that has gone from the middle of a folder, and a topic whose name was changed', async () => {
  const folder = scratchFolder();
  const source = new Source({ id: 'a', epochNs: 0n, fromNs: 0 }, { folder, segmentBytes: 1 });
  for (let timeNs = 1; timeNs <= 4; timeNs++) {
    const bytes = Buffer.from(
      JSON.stringify({ kind: 'message', author: 'world', connection: 1, text: '{}' }),
    );
    source.append({ encoding: 'json', timeNs, bytes });
    source.store.flush();
  }
  source.close();
  expect((await readWhole(folder)).info.complete).toBe(true);
  rmSync(join(folder, readdirSync(folder).sort()[1]));
  expect((await readWhole(folder)).info.losses).toEqual([expect.stringMatching(/lacks \d records?/)]);

  const bytes = await shortRecording();
  bytes.write('k', bytes.indexOf('control'));
  expect((await readWhole(fileWith(bytes))).info.losses).toEqual([expect.stringContaining('names a topic')]);
});
