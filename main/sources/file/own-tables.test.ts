// The tables that a recording carries.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { exportSource } from '#main/analysis/exports/export-source.ts';
import { summarizeFile } from '#main/analysis/file-summary.ts';
import { Recording, verifyTables, withRecording } from '#main/analysis/recording.ts';
import { IndexCache } from '#main/recording/index-cache.ts';
import { JOBS } from '#main/studio/data/jobs.ts';
import { ROOT } from '#test/support/environment.ts';
import { readWhole } from '#test/support/files.ts';
import { eventually } from '#test/support/links.ts';
import { readMcap, repacked } from '#test/support/mcap.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { dataService, incompressible, recordedSession } from '#test/support/recorded-session.ts';

const NEVER = new AbortController().signal;
const PICTURE_BYTES = 200_000;
const optionsOf = () => ({
  usesTables: true,
  indexes: new IndexCache(scratchFolder(), { leastFileBytes: 1 }),
});

async function record({ ending = 'completed', ...options } = {}) {
  const session = recordedSession(options).open();
  const status = { action_id: 'a', state: 'accepted', status_seq: 1, ts_mono_ns: 1, received_ts_mono_ns: 1 };
  session.call('action.submit', { action_id: 'a', type: 'wave', params: { times: 2 } }, { result: status });
  for (let q = 0; q < 200; q++) session.frame({ q });
  session.frame(incompressible(PICTURE_BYTES), { channel_id: 2 });
  session.notify('action.status', { ...status, state: ending, reason: 'world_error', status_seq: 2 });
  await session.close();
  return session.place.file;
}

function fileOf(bytes) {
  const path = join(scratchFolder(), 'copy.mcap');
  writeFileSync(path, bytes);
  return path;
}

async function opened(path, options = optionsOf()) {
  const recording = await Recording.open(path, options);
  onTestFinished(() => recording.close());
  const isAtOnce = recording.status.readBytes === recording.status.totalBytes;
  await recording.read;
  const [action] = recording.queries.ask('actions', { limit: 1, withParams: true }, 'live').actions;
  return { recording, isAtOnce, action, notes: recording.status.notes };
}

it('opens a copy at once in an empty home, with its plots summarized and its params in the records only', async () => {
  const path = await record();
  const { recording, isAtOnce, action } = await opened(fileOf(readFileSync(path)));
  expect([isAtOnce, action.latest.state, action.submit.params]).toEqual([true, 'completed', { times: 2 }]);
  const { store, summaries } = recording.source;
  expect(summaries.find(store.track('channels/joints'), '/q').end).toBe(200);
  expect((await readMcap(path)).attachments).toMatchObject([{ name: 'awp-studio.tables' }]);
});

it('opens a clip at once too', async () => {
  const whole = await readWhole(await record());
  const { path } = await whole.export('mcap', { range: { fromNs: 100 } });
  expect(await opened(path)).toMatchObject({ isAtOnce: true, action: { submit: { params: { times: 2 } } } });
  expect((await readWhole(path)).info.notes).toEqual([]);
});

it('reads a small recording whole, though it has tables', async () => {
  expect((await opened(await record(), { usesTables: true })).isAtOnce).toBe(false);
});

it('reads a repacked recording whole, and says nothing of tables that still agree', async () => {
  const path = fileOf(await repacked(await record(), { keepsAttachments: true }));
  expect(await opened(path)).toMatchObject({ isAtOnce: false, notes: [] });
});

it('rebuilds tables that a changed byte anywhere in them has damaged, and says so', async () => {
  const path = await record();
  const bytes = readFileSync(path);
  const { data } = (await readMcap(path)).attachments[0];
  for (const share of [0, 0.3, 0.6, 0.93, 0.96, 0.99]) {
    const copy = Buffer.from(bytes);
    copy[bytes.indexOf(data) + Math.floor(share * data.length)] ^= 1;
    const { recording, ...seen } = await opened(fileOf(copy));
    expect(seen).toMatchObject({ isAtOnce: false, action: { latest: { state: 'completed' } } });
    expect([seen.notes, recording.status.isComplete]).toEqual([
      [expect.stringContaining('tables are damaged')],
      true,
    ]);
  }
});

it.for([
  [
    'an outcome was edited',
    { edit: (text) => text.replace('"completed', '"failed') },
    'about an action',
    'failed',
  ],
  ['a topic was left out', { omits: 'channels/joints' }, 'about which records there are', 'completed'],
])('shows the records and says that the tables disagree, if %s', async ([, change, subject, state]) => {
  const path = fileOf(await repacked(await record(), { keepsAttachments: true, ...change }));
  expect(await opened(path)).toMatchObject({
    action: { latest: { state } },
    notes: [expect.stringContaining(subject)],
  });
});

async function withDamagedFrame() {
  const bytes = readFileSync(await record());
  bytes[bytes.indexOf(incompressible(PICTURE_BYTES)) + 100] ^= 1;
  return fileOf(bytes);
}

it('exports no damaged chunk that its tables vouch for: it reads the file again, and tells of the loss', async () => {
  const out = join(scratchFolder(), 'clip.mcap');
  const notes = await withRecording(await withDamagedFrame(), optionsOf(), (recording) =>
    exportSource(recording.subject(), { format: 'mcap', path: out }, NEVER, () => {}),
  );
  expect(notes).toEqual([expect.stringContaining('its checksum is wrong')]);
});

it('makes the window’s report from the records, and not from the tables that it shows', async () => {
  const { recording } = await opened(await withDamagedFrame());
  const job = { subject: () => recording.subject(), signal: NEVER, onProgress() {} };
  const request = { format: 'report', path: join(scratchFolder(), 'report.html') };
  expect(recording.status.isComplete).toBe(true);
  await JOBS.export(job, { request, markers: [] });
  expect(readFileSync(request.path, 'utf8')).toContain('its checksum is wrong');
});

it('finds in the background a damaged chunk that nobody has looked at', async () => {
  const [path, options] = [await withDamagedFrame(), optionsOf()];
  expect((await opened(path, options)).recording.status.isComplete).toBe(true);
  expect(await verifyTables(path, {})).toBe('unsound');
  expect(await verifyTables(path, { indexes: options.indexes })).toBe('cached');
  const { isAtOnce, recording } = await opened(path, options);
  expect([isAtOnce, recording.status.isDamaged]).toEqual([true, true]);
});

it('has the window read a file again once a query meets a damaged chunk', async () => {
  const service = dataService({ indexes: { leastFileBytes: 1 } });
  await service.openLibrary(scratchFolder());
  await service.read('file', await withDamagedFrame());
  onTestFinished(() => service.close('file'));
  const { channel } = service
    .query('file', 'lanes', { fromNs: 0, toNs: 1e9, columns: 1 }, 'live')
    .channels.at(-1);
  expect(() => service.query('file', 'frame', { channel }, 'live')).toThrow('being rebuilt');
  await eventually(() => expect(service.news.get('file').status.isDamaged).toBe(true));
  expect(service.query('file', 'frame', { channel }, 'live')).toBeUndefined();
});

it('opens a folder of segments at once, also after the budget has taken its start', async () => {
  const folder = join(scratchFolder(), 'segments');
  await record({ place: { folder, segmentBytes: 3000 } });
  const [first, ...others] = readdirSync(folder);
  expect(others).not.toEqual([]);
  const alone = fileOf(readFileSync(join(folder, first)));
  expect(await opened(alone)).toMatchObject({ isAtOnce: false, notes: [] });

  for (const change of [() => undefined, () => rmSync(join(folder, first))]) {
    change();
    const [{ recording, ...seen }, whole] = [await opened(folder), await readWhole(folder)];
    const action = { submit: { params: { times: 2 } }, latest: { state: 'completed' } };
    expect([seen, whole.info.notes]).toMatchObject([{ isAtOnce: true, action }, []]);
    expect(recording.source.fromNs).toBe(whole.source.fromNs);
    expect(summarizeFile(recording).actions).toEqual(whole.info.actions);
    const frame = ['frame', { channel: 'joints' }];
    expect(recording.queries.ask(...frame, 'live')).toEqual(whole.query(...frame));
  }
});

it('opens the sample of format version 2 from its tables, and shows what reading it does', async () => {
  const path = join(ROOT, 'test/formats/recording-v2.mcap');
  const [{ isAtOnce, recording }, whole] = [await opened(path), await readWhole(path)];
  expect([isAtOnce, whole.info.notes]).toEqual([true, []]);
  expect(summarizeFile(recording)).toEqual(whole.info);
  const views = {
    moment: {},
    manifest: {},
    channels: {},
    actions: { limit: 10, withParams: true },
    events: { limit: 10 },
    health: { seconds: 5 },
    frame: { channel: 'proprio' },
    transforms: {},
    signals: { signals: [{ channel: 'proprio', path: '/p_m/0' }], columns: 1 },
  };
  for (const [name, args] of Object.entries(views))
    expect(recording.queries.ask(name, args, 'live'), name).toEqual(whole.query(name, args));
});
