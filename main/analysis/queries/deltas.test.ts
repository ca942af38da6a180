import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { readWhole } from '#test/support/files.ts';
import { readMcap } from '#test/support/mcap.ts';
import { MS, recordedSession } from '#test/support/recorded-session.ts';
import { smallManifest } from '#test/support/small-world.ts';
import { digest } from '../../bridges/mcp/reader/digest.ts';
import { viewAt } from '../../bridges/mcp/tools/view.ts';

/** Keyframes of 10 and 20, each followed by two deltas, 100 ms apart. */
async function withDeltas() {
  const manifest = smallManifest();
  manifest.observation_channels[0].keyframe_interval = 3;
  const session = recordedSession().open({ manifest });
  const times = [10, 1, 1, 20, 1, 1].map(
    (q) => (session.wait(100), session.frame({ q }, { flags: Number(q > 1) })),
  );
  await session.close();
  return { times, ...(await readWhole(session.place.file)) };
}
const valueOf = (bytes) => JSON.parse(Buffer.from(bytes)).q;

it('holds the last keyframe with its age, in a clip that begins among deltas too', async () => {
  const whole = await withDeltas();
  const clip = await readWhole((await whole.export('mcap', { range: { fromNs: whole.times[4] + 1 } })).path);
  for (const { query } of [whole, clip]) {
    const view = query('frame', { channel: 'joints' });
    expect([valueOf(view.frame.payload), view.timeNs]).toEqual([20, whole.times[3]]);
    expect(query('frame', { channel: 'joints', heldNs: view.timeNs })).toBe('held');
    expect(query('channels')[0].keyframeAgeNs / MS).toBeCloseTo(200);
    expect(query('frame', { channel: 'joints', withDeltas: true })).toMatchObject({
      isDelta: true,
      timeNs: whole.times[5],
    });
  }
});

it('plots only keyframes, in one line', async () => {
  const { query } = await withDeltas();
  const [signal] = query('signals', { signals: [{ channel: 'joints', path: '/q' }], columns: 100 }).signals;
  expect([[...signal.values], signal.newestValue]).toEqual([[10, 20], 20]);
});

it('leaves deltas out of a CSV and of the Foxglove export, and says so', async () => {
  const file = await withDeltas();
  const [csv, foxglove] = [await file.export('csv'), await file.export('foxglove')];
  expect(readFileSync(csv.path, 'utf8').match(/\w+$/gm)).toEqual(['q', '10', '20']);
  const { messages } = await readMcap(foxglove.path);
  expect(messages.filter(({ topic }) => topic === '/joints').map(({ data }) => valueOf(data))).toEqual([
    10, 20,
  ]);
  for (const { notes } of [csv, foxglove])
    expect(notes).toEqual([expect.stringMatching(/delta frames.*\(4\)/)]);
});

it('shows an assistant the keyframe as the state, with its own age, and marks the deltas', async () => {
  const { query, source } = await withDeltas();
  const reader = { call: async (use) => use({ digest }) };
  const { view } = await viewAt(async (...args) => query(...args), reader, source.endNs, { max_side: 32 });
  expect(view.channels).toMatchObject([{ state: { q: 20 }, age_ms: 200 }]);
  expect(view.channels[0].earlier.at(-1)).toEqual({ state: { q: 1 }, age_ms: 0, delta: true });
});

it('holds the newer frame when one that the stream has overtaken comes inline', () => {
  const session = recordedSession().open();
  const stream = { carries: 'stream', event: 'opened', url: 'ws://127.0.0.1', parent: 1 };
  session.add({ kind: 'connection', author: 'studio', connection: 2, ...stream });
  const seqs = [
    [2, 5],
    [1, 4],
    [2, 6],
  ].map(([connection, seq]) => {
    session.connection = connection;
    session.frame({ seq }, { seq, ts_mono_ns: seq });
    return session.query('frame', { channel: 'joints' }).frame.seq;
  });
  expect(seqs).toEqual([5, 5, 6]);
});

it('keeps the frame and the tick of a lockstep reset when an older frame with its stamp comes inline', () => {
  const session = recordedSession().open({ mode: 'lockstep', tick: 7 });
  const stream = { carries: 'stream', event: 'opened', url: 'ws://127.0.0.1', parent: 1 };
  session.add({ kind: 'connection', author: 'studio', connection: 2, ...stream });
  session.connection = 2;
  session.frame({}, { seq: 5, tick: 0, ts_mono_ns: 140 * MS });
  session.connection = 1;
  session.frame({}, { seq: 4, tick: 7, ts_mono_ns: 140 * MS });
  expect(session.query('frame', { channel: 'joints' }).frame.seq).toBe(5);
  expect(session.query('moment').tick).toBe(0);
});
