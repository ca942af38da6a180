// The same recording, read through the commands, the window's engine, the API and MCP.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { writeVideoRecording } from '../e2e/video-recording.ts';
import { CLI } from '../support/environment.ts';
import { bridgeEntry, connectHost } from '../support/mcp-host.ts';
import { scratchFolder, startStudio } from '../support/processes.ts';
import { attach } from '../support/served-studio.ts';
import { packetsFrom, probePackets } from '../support/video.ts';
import { script, until } from './fixtures.ts';
import { writeAuditLog } from './load/audit-log.js';
import { measured } from './measured.ts';
import { atTwoSizes, builtApi, timed } from './two-sizes.ts';

/** Each second has one action, and 110 frames of 8 numbers. */
const SECONDS = 60;
const SEEKS = 20;
const VIDEO = { seconds: 10, framesPerSecond: 30 };

const newPath = (name = 'out') => join(scratchFolder(), name);
const node = async (...args) => (await measured(process.execPath, args)).tookMs;
const exporting =
  (format) =>
  ({ file }) =>
    node(CLI, 'export', file, '--format', format, '--out', newPath());
const seekTimes = (seconds) =>
  Array.from({ length: SEEKS }, (_, at) => 1 + ((at * 0.618) % 1) * (seconds - 2));
const mapValues = (table, change) =>
  Object.fromEntries(Object.entries(table).map(([key, value]) => [key, change(value)]));

let onRecordings;
test.beforeAll(async () => {
  const inputs = [];
  for (const seconds of [SECONDS, 10 * SECONDS]) {
    const [log, file] = [newPath('bundle.jsonl'), newPath('run.mcap')];
    const written = writeAuditLog(log, { actions: seconds, numbers: 8 });
    await node(CLI, 'export', log, '--format', 'mcap', '--out', file);
    inputs.push({ ...written, file, seconds });
  }
  const bare = ({ file }) => node(script('baselines/read-mcap.js'), file);
  onRecordings = { inputs, what: 'a minute', bare, against: '`@mcap/core` + `JSON.parse`' };
});

test('interfaces: commands on a recording', async () => {
  const formats = ['mcap', 'trace', 'report', 'foxglove', 'parquet', 'script'];
  const works = {
    '`info`': ({ file }) => node(CLI, 'info', file),
    '`check`': ({ file }) => node(CLI, 'check', file),
    '`diff` with itself': ({ file }) => node(CLI, 'diff', file, file),
    ...Object.fromEntries(formats.map((format) => [`\`export\` as ${format}`, exporting(format)])),
  };
  await atTwoSizes(works, onRecordings);
});

test('interfaces: the API on a recording', async () => {
  const { openRecording, scoreRuns } = await builtApi();
  /** From opening the file to the answer. */
  const opened = (use) => async (input) => {
    let recording;
    return timed(async () => use((recording = await openRecording(input.file)), input)).finally(() =>
      recording?.close(),
    );
  };
  const calls = {
    'API `actions`': async (recording, { actions }) =>
      expect(await recording.actions()).toHaveLength(actions),
    'API `findings`': async (recording) => expect(await recording.findings()).toEqual([]),
    async 'API `frames`, all'(recording, { frames }) {
      let count = 0;
      for await (const { kind } of recording.frames('signals')) count += Number(kind === 'values');
      expect(count).toBe(frames);
    },
    async [`API \`frameAt\`, ${SEEKS} times`](recording, { seconds }) {
      for (const time_s of seekTimes(seconds))
        expect((await recording.frameAt('signals', time_s)).kind).toBe('values');
    },
    'API `compare` with itself': (recording, { file }) => recording.compare(file),
    'API `export` as csv': (recording) =>
      recording.export({ format: 'csv', channel: 'signals', out: newPath() }),
  };
  const scoring = ({ file }) =>
    timed(async () =>
      expect((await scoreRuns(file, { metrics: { peak: 'max(signals.q_rad[0])' } })).runs).toHaveLength(1),
    );
  await atTwoSizes({ ...mapValues(calls, opened), 'API `scoreRuns`': scoring }, onRecordings);
});

test('interfaces: MCP on a recording', async () => {
  /** From the first call of a server that has started to the answer. */
  const served = (use) => async (input) => {
    const host = await connectHost('old', bridgeEntry(['--recording', input.file]));
    return timed(() => use(host.call, input)).finally(() => host.client.close());
  };
  const calls = {
    'MCP `recording_summary`': (call) => call('recording_summary'),
    'MCP `recording_findings`': (call) => call('recording_findings'),
    'MCP `recording_actions`': (call) => call('recording_actions'),
    async [`MCP \`recording_view\`, ${SEEKS} times`](call, { seconds }) {
      for (const time_s of seekTimes(seconds)) await call('recording_view', { time_s });
    },
  };
  await atTwoSizes(mapValues(calls, served), onRecordings);
});

/** Lends `use` the engine of browser mode, with no page. */
async function inEngine(use) {
  const server = await startStudio(['serve', '--port', '0']);
  const { engine, states } = await attach(server);
  async function exported(source, format) {
    const id = await engine.startExport(source, { format, path: newPath() });
    const outcome = () => states.at(-1)?.exports.find((job) => job.id === id)?.outcome;
    await until(outcome, 5);
    expect(outcome().problem).toBeUndefined();
  }
  const open = new Map();
  async function sourceOf(file) {
    if (!open.has(file)) open.set(file, (await engine.openFiles([file]))[0]);
    await until(
      () => states.at(-1)?.sources.find(({ id }) => id === open.get(file))?.file.phase === 'read',
      5,
    );
    return open.get(file);
  }
  /** Times work on a file that is open. */
  const onOpen =
    (work) =>
    async ({ file }) => {
      const source = await sourceOf(file);
      return timed(() => work(source));
    };
  await use({ engine, onOpen, exported }).finally(server.stop);
}

test('interfaces: the window’s jobs on a recording', () =>
  inEngine(({ engine, onOpen, exported }) => {
    const jobs = {
      'Window: compare with itself': (source) => engine.compare(source, source),
      'Window: export a clip': (source) => exported(source, 'mcap'),
      'Window: export a report': (source) => exported(source, 'report'),
      'Window: an excerpt for a review': (source) =>
        engine.prepareExcerpt(source, { hasObservations: true, hasPictures: false }),
    };
    return atTwoSizes(mapValues(jobs, onOpen), onRecordings);
  }));

test('interfaces: H.264 as MP4', async () => {
  const { seconds, framesPerSecond } = VIDEO;
  const picture = ['-f', 'lavfi', '-i', `testsrc2=size=1280x720:rate=${framesPerSecond}:duration=1`];
  const group = packetsFrom(
    [...picture, '-c:v', 'libx264', '-preset', 'veryfast', '-b:v', '4M', '-bf', '0'],
    'h264',
  );
  const inputs = [];
  for (const groups of [seconds, 10 * seconds]) {
    const [packets, stream] = [Array(groups).fill(group).flat(), newPath('camera.h264')];
    writeFileSync(stream, Buffer.concat(packets));
    const { file } = await writeVideoRecording(
      [{ id: 'camera', modality: 'x-bench.h264', packets }],
      Math.round(1e9 / framesPerSecond),
    );
    inputs.push({ file, stream, frames: packets.length });
  }
  const { openRecording } = await builtApi();
  async function throughApi({ file, frames }) {
    const out = newPath('camera.mp4');
    const tookMs = await timed(async () => {
      const recording = await openRecording(file);
      await recording.export({ format: 'mp4', out }).finally(() => recording.close());
    });
    expect(probePackets(out)).toHaveLength(frames);
    return tookMs;
  }
  await inEngine(({ onOpen, exported }) =>
    atTwoSizes(
      {
        '`export` as mp4': exporting('mp4'),
        'API `export` as mp4': throughApi,
        'Window: export an MP4': onOpen((source) => exported(source, 'mp4')),
      },
      {
        inputs,
        what: `${seconds} s of 720p`,
        bare: async ({ stream }) =>
          (await measured('ffmpeg', ['-v', 'error', '-i', stream, '-c', 'copy', newPath('camera.mp4')]))
            .tookMs,
        against: '`ffmpeg -c copy`',
      },
    ),
  );
});
