import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ROOT } from '#test/support/environment.ts';
import { caseFile, fileCommand } from '#test/support/file-commands.ts';
import { asLog, fileWith } from '#test/support/logs.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { perform } from '#test/support/random-session.ts';
import { recordedSession } from '#test/support/recorded-session.ts';

const LOG = readFileSync(caseFile('clean-bundle'), 'utf8');
const LINES = LOG.trimEnd().split('\n');
const SAMPLE = join(ROOT, 'test/formats/recording-v1.mcap');

async function check(...paths) {
  const { code, json } = await fileCommand('check', ...paths, '--json');
  return [code, json?.findings.map(({ severity, rule }) => `${severity} ${rule}`)];
}

function withCorruptFrames() {
  const bytes = readFileSync(SAMPLE);
  bytes[bytes.lastIndexOf('"v_mps"') + 2] ^= 1;
  return fileWith(bytes);
}

async function exported(path, format, ...more) {
  const out = join(scratchFolder(), 'out');
  expect(await fileCommand('export', path, '--format', format, '--out', out, ...more)).toMatchObject({
    code: 0,
  });
  return out;
}

describe('what was not read is a finding', () => {
  it('an error, where records were skipped', async () => {
    expect(await check(withCorruptFrames())).toEqual([1, ['error FILE-DAMAGED']]);
    expect(await check(asLog(LINES.toSpliced(8, 0, 'Traceback')))).toEqual([1, ['error AWP-AUD-002']]);
  });

  it('a warning, where only the end is cut', async () => {
    const recording = readFileSync(SAMPLE);
    for (const cut of [
      LOG.slice(0, -30),
      `${LINES.slice(0, 9).join('\n')}\n`,
      recording.subarray(0, recording.length - 900),
    ])
      expect(await check(fileWith(cut))).toEqual([0, ['warning FILE-CUT']]);
  });

  it('exit 2, where nothing could be read', async () => {
    const lines = [LINES[0], ...LINES.slice(1).map((line) => line.slice(1))];
    for (const path of [asLog(lines), fileWith('<html>'), fileWith(readFileSync(SAMPLE).subarray(0, 400))])
      expect(await check(path)).toEqual([2, ['error FILE-UNREADABLE']]);
    expect((await fileCommand('check', asLog(lines))).stderr).toContain(
      'Line 2 was skipped: it is not valid JSON',
    );
    expect(await check(caseFile('absent'), caseFile('clean-bundle'))).toEqual([2, ['error FILE-UNREADABLE']]);
  });

  it('and `diff` does not call a damaged run the same', async () => {
    const { code, json } = await fileCommand('diff', SAMPLE, withCorruptFrames(), '--json');
    expect([code, json.same, json.losses]).toEqual([
      1,
      false,
      [{ run: 'b', detail: expect.stringContaining('checksum') }],
    ]);
    const cut = await fileCommand('diff', caseFile('clean-bundle'), fileWith(LOG.slice(0, -30)));
    expect(cut).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('as far as both go'),
      stderr: expect.stringContaining('middle of line'),
    });
  });
});

it('shows frames that the recorder dropped in info, check, the timeline and every export', async () => {
  const session = recordedSession().open();
  session.frame({ q: 1 });
  const timeNs = session.add({
    kind: 'studio',
    author: 'studio',
    connection: 0,
    event: 'loss',
    frames: 7,
    bytes: 7000,
  });
  session.frame({ q: 9 }, { seq: 9 });
  expect(session.query('lanes', { fromNs: 0, toNs: 1e9, columns: 100 }).findings).toContainEqual(
    expect.objectContaining({ timeNs, rule: 'FILE-DROPPED' }),
  );
  await session.close();

  const { file } = session.place;
  const dropped = expect.stringContaining('dropped 7 frames (7 kB)');
  for (const path of [file, await exported(file, 'mcap'), await exported(file, 'trace')]) {
    expect((await fileCommand('info', path, '--json')).json).toMatchObject({
      complete: false,
      losses: [dropped],
    });
    expect(await check(path)).toEqual([1, expect.arrayContaining(['error FILE-DROPPED'])]);
  }
  expect(readFileSync(await exported(file, 'report'), 'utf8')).toEqual(dropped);
  const csv = await fileCommand('export', file, '--format', 'csv', '--out', join(scratchFolder(), 'out'));
  expect(csv.stderr).toEqual(dropped);
});

it('examines every payload, and names NaN', async () => {
  const { code, stdout } = await fileCommand('check', caseFile('nan-payloads'));
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/NaN or Infinity.*5 times\n.*frame 20 of state has Infinity/),
  ]);
});

it('says of a live source that it samples payloads', () => {
  const session = recordedSession().open();
  const samples = () => session.query('extent').samplesPayloads;
  session.frame({ q: 0 });
  expect(samples()).toBe(false);
  for (let count = 0; count < 20; count++) session.frame({ q: 0 });
  expect(samples()).toBe(true);
});

describe('an audit log’s bodies show who sent what', () => {
  const relabelled = (labels) =>
    asLog(
      readFileSync(caseFile('other-vocabulary'), 'utf8')
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line))
        .map(({ prev_hash, direction, ...record }) =>
          JSON.stringify({ ...record, direction: labels[direction] ?? direction }),
        ),
    );

  it.each([
    ['in a vocabulary of its own', () => caseFile('other-vocabulary')],
    ['where the usual words name the receiver', () => relabelled({ rx: 'world', tx: 'agent' })],
    ['where one word stands for both ways', () => relabelled({ rx: 'socket', tx: 'socket' })],
    ['where the values are numbers', () => relabelled({ rx: 0, tx: 1 })],
  ])('%s', async (_, path) => {
    expect((await fileCommand('info', path(), '--json')).json).toMatchObject({
      complete: true,
      channels: [{ name: 'hinge', frames: 6 }],
      actions: [{ id: 'a1', state: 'completed' }],
    });
    expect(await check(path())).toEqual([0, []]);
  });
});

describe('a wire trace', () => {
  const actionsOf = async (path) => (await fileCommand('info', path, '--json')).json.actions;

  it('lists the actions that it is given', async () => {
    expect(await actionsOf(caseFile('given-action'))).toMatchObject([
      { id: 'b-1', type: 'swing', state: 'failed', reason: 'e_stop' },
    ]);
    expect(await actionsOf(await exported(caseFile('given-action'), 'trace'))).toHaveLength(1);
  });

  it('exported from any record on has the action that was under way', async () => {
    const session = perform(
      recordedSession(),
      ['submit', 'progress', 'fail'].map((what) => ({ what, waitMs: 100 })),
    );
    await session.close();
    for (const from of ['0.101', '0.15', '0.25'])
      expect(await actionsOf(await exported(session.place.file, 'trace', '--from', from))).toMatchObject([
        { id: 'a1', type: 'wave', state: 'failed', reason: 'world_error' },
      ]);
  });

  it.each(['clean-bundle', 'other-vocabulary'])(
    'of the clean log %s is clean, and so is a trace of that',
    async (name) => {
      const trace = await exported(caseFile(name), 'trace');
      for (const path of [
        trace,
        await exported(trace, 'trace'),
        await exported(caseFile(name), 'trace', '--from', '0.25'),
      ])
        expect(await check(path)).toEqual([0, []]);
    },
  );
});
