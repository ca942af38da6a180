import { on } from 'node:events';
import { appendFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from '@playwright/test';
import { Recorder } from '#main/sources/recorder.ts';
import { scratchFolder } from '../support/processes.ts';
import { report, under } from './figures.ts';
import { signalPayload } from './load/payloads.js';
import { builtDataClient } from './load/reference-recording.ts';
import { HELLO, manifestOf, openingOf, readyOf, signalChannel } from './load/terms.js';

const ACTIONS = 500_000;
const FRAME_MS = 10;
const CHANNELS = [signalChannel(1000 / FRAME_MS)];

/** A session's messages with their authors: its opening, and then a thousand actions at a time. */
function* session() {
  const call = (id, method, params, result) => [
    ['agent', { jsonrpc: '2.0', id, method, params }],
    ['world', { jsonrpc: '2.0', id, result }],
  ];
  const action = (number) => {
    const [action_id, ts_mono_ns] = [`a-${number}`, number * 1e6];
    const pose = { frame: 'world', p_m: [Math.sin(number), 0.25, 0.4], q: [0, 0, 0, 1] };
    const accepted = { action_id, state: 'accepted', status_seq: 3 * number - 2, ts_mono_ns };
    const status = (state, status_seq) => [
      'world',
      { jsonrpc: '2.0', method: 'action.status', params: { action_id, state, status_seq, ts_mono_ns } },
    ];
    return [
      ...call(
        action_id,
        'action.submit',
        { action_id, type: 'go_to', params: { pose } },
        { ...accepted, received_ts_mono_ns: ts_mono_ns },
      ),
      status('executing', 3 * number - 1),
      status('completed', 3 * number),
    ];
  };
  yield [
    ...call(1, 'initialize', HELLO, manifestOf(CHANNELS)),
    ...call(2, 'session.open', openingOf(CHANNELS), readyOf(CHANNELS)),
  ];
  for (let done = 0; done < ACTIONS; done += 1000)
    yield Array.from({ length: 1000 }, (_, at) => action(done + at + 1)).flat();
}

function writeLog(path) {
  let ts_mono_ns = 0;
  const line = (record) => `${JSON.stringify({ ts_mono_ns: (ts_mono_ns += 250_000), ...record })}\n`;
  const body = { manifest: manifestOf(CHANNELS) };
  appendFileSync(path, line({ class: 'audit_record', direction: 'world', kind: 'header', body }));
  for (const messages of session())
    appendFileSync(
      path,
      messages.map(([direction, each]) => line({ direction, kind: 'message', body: each })).join(''),
    );
}

test('record while a log of 500,000 actions is opened, exported and compared', async () => {
  const [home, folder] = [scratchFolder(), scratchFolder()];
  process.env.AWP_STUDIO_HOME = home;
  const [log, file] = [join(folder, 'audit.jsonl'), join(folder, 'live.mcap')];
  writeLog(log);
  const data = builtDataClient(home);
  const recorder = new Recorder({ id: 'live', service: data, place: { file } });
  // The live source is as long as the log, since lending it to a job takes its own thread.
  for (const messages of session()) {
    for (const [author, message] of messages)
      recorder.record({ kind: 'message', connection: 1, author, text: JSON.stringify(message) });
    await recorder.query('moment', {}, 'live');
  }

  let seq = 0;
  /** Records frames during `work`, and gives the longest time for which the file did not grow. */
  async function longestGapMs(work) {
    let [bytes, grewMs, longestMs] = [0, performance.now(), 0];
    const timer = setInterval(() => {
      const frame = {
        channel_id: 1,
        seq: ++seq,
        ts_mono_ns: seq * 1e7,
        flags: 1,
        payload: signalPayload(seq / 100, 600),
      };
      recorder.record({ kind: 'frame', connection: 1, author: 'world', binding: 'stream', frame });
      const [{ size }, nowMs] = [statSync(file), performance.now()];
      longestMs = Math.max(longestMs, nowMs - grewMs);
      if (size > bytes) [bytes, grewMs] = [size, nowMs];
    }, FRAME_MS);
    await work().finally(() => clearInterval(timer));
    return longestMs;
  }
  const exported = (id, format) => () =>
    data.runJob('export', [id], {
      request: { format, path: join(folder, `${id}-export.${format}`) },
      markers: [],
    });
  const loads = {
    async 'a log of 500,000 actions opens'() {
      const news = on(data.events, 'onFile');
      let { status } = await data.open('log', log);
      while (status.phase === 'reading') ({ status } = (await news.next()).value[1]);
      expect(await data.query('log', 'actions', { limit: 1 }, 'live')).toMatchObject({ total: ACTIONS });
    },
    'it is exported': exported('log', 'parquet'),
    'the live source, of as many actions, is exported': exported('live', 'mcap'),
    'the two are compared'() {
      // A comparison holds every action of both runs.
      process.env.AWP_STUDIO_WORKER_HEAP_MB = '4096';
      return data
        .runJob('compare', ['log', 'live'], {})
        .finally(() => delete process.env.AWP_STUDIO_WORKER_HEAP_MB);
    },
  };

  const baseline = await longestGapMs(() => setTimeout(5000));
  for (const [name, load] of Object.entries(loads))
    report(`Longest gap in a live recording while ${name}`, 'ms', await longestGapMs(load), {
      baseline,
      against: 'with no load',
      target: under(Math.round(baseline) + 1000, 'ms'),
    });
  expect(await recorder.close()).toBeUndefined();
  await data.close('log');
  await data.stop();
  for (const path of [home, folder]) rmSync(path, { recursive: true });
});
