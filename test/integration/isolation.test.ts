import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { expect, it, onTestFinished, vi } from 'vitest';
import { segmentName } from '#main/recording/segment-run.ts';
import { Recorder } from '#main/sources/recorder.ts';
import { DataClient } from '#main/studio/data/data-client.ts';
import { ROOT } from '../support/environment.ts';
import { readWhole } from '../support/files.ts';
import { asLog, chained, fileWith, payloadOf, smallAudit } from '../support/logs.ts';
import { scratchFolder } from '../support/processes.ts';
import { recordedSession } from '../support/recorded-session.ts';

const ENTRY = pathToFileURL(join(ROOT, 'test/support/hanging-worker.js'));
const SAMPLE = join(ROOT, 'test/formats/recording-v1.mcap');
const AUDIT = chained(smallAudit());

/** It waits by `setTimeout`, which the tests that count seconds leave real. */
async function until(holds) {
  while (!(await holds())) await setTimeout(10);
}

function studio() {
  const home = scratchFolder();
  vi.stubEnv('AWP_STUDIO_HOME', home);
  const data = new DataClient(ENTRY, home);
  const statuses = new Map();
  data.events.on('onFile', (id, { status }) => statuses.set(id, status));
  onTestFinished(async () => {
    await data.stop();
    vi.useRealTimers();
    vi.unstubAllEnvs();
  });
  async function read(id, path) {
    await data.open(id, path);
    await until(() => statuses.get(id)?.phase === 'read');
  }
  function record() {
    const file = join(scratchFolder(), 'live.mcap');
    const recorder = new Recorder({ id: 'live', service: data, place: { file } });
    let seq = 0;
    /** Resolves once one more frame has reached the disk. */
    async function storeFrame() {
      await recorder.created;
      const before = statSync(file).size;
      const frame = { channel_id: 1, seq: ++seq, ts_mono_ns: 0, flags: 1, payload: payloadOf(seq) };
      recorder.record({ kind: 'frame', connection: 1, author: 'world', binding: 'stream', frame });
      await until(() => statSync(file).size > before);
    }
    return { file, recorder, storeFrame };
  }
  return { home, data, statuses, read, record };
}

/** Makes a worker hang in a call. Resolves once it does, with that call's outcome and what lets it go on. */
async function hang(call) {
  const path = join(scratchFolder(), 'go');
  const outcome = call({ hangsUntil: path }).catch((error) => error.problem);
  await until(() => existsSync(`${path}.hung`));
  return { outcome, release: () => writeFileSync(path, '') };
}

const countSecondsByHand = () => vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
const actionsIn = async (data, id) => (await data.query(id, 'actions', { limit: 1 }, 'live')).total;

it('fails only the file that exhausts its worker, and lets go of it in the library', async () => {
  const session = recordedSession().open();
  session.frame(Buffer.from(`[${'{},'.repeat(2e6)}{}]`));
  await session.close();
  const { home, data, read, record } = studio();
  const folder = join(home, 'recordings', 'greedy');
  mkdirSync(folder, { recursive: true });
  cpSync(session.place.file, join(folder, segmentName(0)));
  const { storeFrame } = record();
  await read('sound', SAMPLE);

  vi.stubEnv('AWP_STUDIO_WORKER_HEAP_MB', '64');
  const fault = once(data.events, 'onFileFault');
  await data.open('greedy', folder);
  const problem = {
    title: 'The reading of the file ran out of memory',
    advice: expect.stringContaining('above 64'),
  };
  const plot = { signals: [{ channel: 'joints', path: '/0' }], columns: 1 };
  await until(() =>
    data.query('greedy', 'signals', plot, 'live').then(
      () => false,
      () => true,
    ),
  );
  expect(await fault).toMatchObject(['greedy', problem]);
  await expect(actionsIn(data, 'greedy')).rejects.toMatchObject({ problem });
  await expect(data.runJob('compare', ['sound', 'greedy'], {})).rejects.toMatchObject({ problem });
  expect(readdirSync(folder)).toEqual([segmentName(0)]);

  expect(await actionsIn(data, 'sound')).toBe(2);
  await storeFrame();
  await data.close('greedy');
  await expect(actionsIn(data, 'greedy')).rejects.toThrow('has been closed');
});

it('goes on recording while a file and an export hang, and ends those after a minute', async () => {
  countSecondsByHand();
  const { data, read, record } = studio();
  const { file, recorder, storeFrame } = record();
  await Promise.all([read('file', SAMPLE), storeFrame()]);
  const hung = await Promise.all([
    hang((args) => data.query('file', 'moment', args, 'live')),
    hang((input) => data.runJob('export', ['live'], input)),
  ]);
  await storeFrame();

  // A read from a remote file may block this long.
  const fault = vi.fn();
  data.events.on('onFileFault', fault);
  vi.advanceTimersByTime(35_000);
  await storeFrame();
  expect(fault).not.toHaveBeenCalled();
  vi.advanceTimersByTime(30_000);
  expect(await Promise.all(hung.map(({ outcome }) => outcome))).toMatchObject([
    { title: 'The reading of the file stopped answering' },
    { title: 'The export stopped answering' },
  ]);
  expect(await recorder.close()).toBeUndefined();
  expect((await readWhole(file)).info.channels).toMatchObject([{ frames: 3 }]);
});

it('says that recording has stalled, loses nothing if it goes on, and does not wait for ever to close', async () => {
  countSecondsByHand();
  const { data, record } = studio();
  const { recorder, storeFrame } = record();
  await storeFrame();
  const stalls = [];
  data.events.on('onStall', () => stalls.push(data.live.stall?.title));
  const { release } = await hang((args) => recorder.query('moment', args, 'live'));
  const stored = storeFrame();
  vi.advanceTimersByTime(100_000);
  expect(stalls).toEqual(['Recording has stalled']);
  release();
  await stored;
  expect(await recorder.query('channels', {}, 'live')).toMatchObject([{ frames: 2 }]);
  expect(stalls).toEqual(['Recording has stalled', undefined]);

  await hang((args) => recorder.query('moment', args, 'live'));
  const closed = recorder.close();
  vi.advanceTimersByTime(40_000);
  expect(await closed).toMatchObject({ title: 'Recording has stalled' });
});

it('records while a large log is read and exported, and leaves nothing of a job that is cancelled', async () => {
  const { home, data, statuses, record } = studio();
  const { storeFrame } = record();
  await data.open('log', fileWith(`${AUDIT.join('\n')}\n${`${AUDIT[3]}\n`.repeat(60_000)}`));
  await until(() => statuses.get('log')?.readBytes > 4e6);
  const folder = scratchFolder();
  const exported = (name, options) =>
    data.runJob(
      'export',
      ['log'],
      { request: { format: 'trace', path: join(folder, name) }, markers: [] },
      options,
    );
  const cancellation = new AbortController();
  const cancelled = exported('cancelled', {
    signal: cancellation.signal,
    onProgress: () => cancellation.abort(),
  });
  await Promise.all([expect(cancelled).rejects.toThrow('was cancelled'), exported('whole'), storeFrame()]);
  expect(readdirSync(folder)).toEqual(['whole']);

  // A job that hangs does not keep its source from closing.
  const { outcome } = await hang((input) => data.runJob('export', ['log'], input));
  await data.close('log');
  expect(await outcome).toMatchObject({ title: 'The export was cancelled' });
  expect(readdirSync(join(home, 'scratch'))).toEqual([]);
});

it('shows and exports a hashed frame only while a source in another worker holds its payload', async () => {
  const { data, read, record } = studio();
  const shown = async (atNs = 'live') => {
    const view = await data.query('audit', 'frame', { channel: 'joints' }, atNs);
    return view && Buffer.from(view.frame.payload).toString();
  };
  await Promise.all([
    read('audit', asLog(AUDIT)),
    read('bundle', asLog(chained(smallAudit({ isBundle: true })))),
  ]);
  await until(async () => (await shown()) === '{"q":3}');
  const path = join(scratchFolder(), 'out.csv');
  await data.runJob('export', ['audit'], {
    request: { format: 'csv', channel: 'joints', path },
    markers: [],
  });
  expect(readFileSync(path, 'utf8').trim().split('\n')).toHaveLength(4);
  await data.close('bundle');
  expect(await shown()).toBeUndefined();

  const { storeFrame } = record();
  for (let frame = 0; frame < 3; frame++) await storeFrame();
  await until(async () => (await shown()) === '{"q":3}');
});
