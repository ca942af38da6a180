import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readWhole } from '#test/support/files.ts';
import { recordedSession } from '#test/support/recorded-session.ts';
import { compareRuns } from './compare-runs.ts';

const NEVER = new AbortController().signal;

/** Agents take turns, each with a control connection and a stream. `isAtOnce: false` has each vanish before the next. */
async function recordingOf(names, isAtOnce = true) {
  const tap = recordedSession();
  const open = (name, index) => {
    const parent = (tap.connection = 2 * index + 1);
    tap.open({ session_id: name });
    const stream = { carries: 'stream', event: 'opened', url: 'ws://127.0.0.1', parent };
    tap.add({ kind: 'connection', author: 'studio', connection: parent + 1, ...stream });
  };
  const frame = (seq) => (name, index) => {
    tap.connection = 2 * index + 2;
    tap.wait(10);
    tap.frame({ of: `seen-by-${name}` }, { seq });
  };
  const submit = (name, index) => {
    tap.connection = 2 * index + 1;
    const error = {
      code: 4002,
      message: 'AWP_ENVELOPE_EXCEEDED',
      data: { retryable: false, detail: 'too far' },
    };
    tap.call('action.submit', { action_id: `act-${name}`, type: 'wave', params: {} }, { error });
  };
  const steps = [open, frame(1), submit, frame(2)];
  if (isAtOnce) for (const step of steps) names.forEach(step);
  else names.forEach((name, index) => steps.forEach((step) => step(name, index)));
  await tap.close();
  return readWhole(tap.place.file);
}
const textOf = async (exported) => readFileSync((await exported).path, 'utf8');

describe('of sessions that run at once', () => {
  it('a file says so, and a clip of one holds only that one', async () => {
    const both = await recordingOf(['ann', 'bob']);
    expect(both.info.notes).toEqual([
      expect.stringMatching(/ann \(tester\), bob \(tester\).*export that session/),
    ]);
    const { info } = await readWhole((await both.export('mcap', { session: 'ann' })).path);
    expect(info).toMatchObject({
      world: both.info.world,
      sessions: [{ id: 'ann', agent: 'tester' }],
      channels: [{ frames: 2 }],
      actions: [{ id: 'act-ann' }],
      notes: [],
    });
  });

  it.each(['trace', 'csv', 'foxglove'])('%s takes one, and refuses to mix them', async (format) => {
    const both = await recordingOf(['ann', 'bob']);
    await expect(both.export(format)).rejects.toMatchObject({
      problem: { detail: expect.stringMatching(/ann.*bob/) },
    });
    await expect(both.export(format, { session: 'cy' })).rejects.toThrow('no session');
    const text = await textOf(both.export(format, { session: 'bob' }));
    expect(text).toContain('bob');
    expect(text).not.toMatch(/-ann/);
  });

  it('a clip still knows whose each stream is', async () => {
    const both = await recordingOf(['ann', 'bob']);
    const clip = await readWhole((await both.export('mcap', { range: { fromNs: 25e6 } })).path);
    expect((await textOf(clip.export('csv', { session: 'ann' }))).match(/seen-by-\w+/g)).toEqual([
      'seen-by-ann',
    ]);
  });

  it('each Parquet part has its own session’s observations', async () => {
    const { path } = await (await recordingOf(['ann', 'bob'])).export('parquet');
    const parts = readdirSync(`${path}/actions`).sort();
    const seen = parts.map(
      (name) => readFileSync(`${path}/actions/${name}`, 'latin1').match(/seen-by-(ann|bob)/)[1],
    );
    expect(seen).toEqual(['ann', 'bob']);
  });

  it('a comparison takes the one that both runs hold, or the one that is named', async () => {
    const [{ source: both }, { source: bob }] = [
      await recordingOf(['ann', 'bob']),
      await recordingOf(['bob']),
    ];
    expect(await compareRuns(both, bob, NEVER)).toMatchObject({
      first: undefined,
      rows: [{ a: { id: 'act-bob' } }],
      channels: [{ compared: 2, differing: 0 }],
    });
    expect((await compareRuns(both, bob, NEVER, { sessionA: 'ann' })).rows).toMatchObject([
      { a: { id: 'act-ann' } },
    ]);
    await expect(compareRuns(both, both, NEVER)).rejects.toThrow('more than one run');
    await expect(compareRuns(bob, bob, NEVER, { ignoredChannels: ['jionts'] })).rejects.toThrow('jionts');
  });

  it('a report says whose each action is and why it was refused, and what it lacks in one line', async () => {
    const page = await textOf((await recordingOf(['ann', 'bob'])).export('report'));
    expect(page).toContain('<td><code>bob</code></td><td>tester</td>');
    expect(page).toMatch(/<td><code>ann<\/code><\/td><td>wave.*act-ann.*AWP_ENVELOPE_EXCEEDED: too far/);
    expect(page).toMatch(/This range has no notes, events.* or stills\./);
  });
});

it('takes sessions one after another as no mixture, even if the first was never closed', async () => {
  const both = await recordingOf(['ann', 'bob'], false);
  expect(both.info.notes).toEqual([]);
  expect((await textOf(both.export('csv'))).match(/seen-by/g)).toHaveLength(4);
});

it('lists every session of a source, and begins a clip of a late one where that does', async () => {
  const session = recordedSession();
  for (let number = 1; number <= 22; number++) {
    session.wait(60_000);
    session.connection = number;
    session.open({ session_id: `s${number}` }).frame({ q: number });
  }
  await session.close();
  const file = await readWhole(session.place.file);
  expect(file.query('extent').sessions).toHaveLength(22);
  const clip = await readWhole((await file.export('mcap', { session: 's22' })).path);
  expect(clip.info).toMatchObject({
    world: 'small',
    sessions: [{ id: 's22', agent: 'tester' }],
    channels: [{ frames: 1 }],
  });
  expect([clip.info.from_s, clip.info.to_s].map(Math.round)).toEqual([1320, 1320]);
});
