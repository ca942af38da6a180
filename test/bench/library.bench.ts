import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@playwright/test';
import { segmentName } from '#main/recording/segment-run.ts';
import { recordToLibrary } from '#main/studio/file-recording.ts';
import { DIST, ROOT } from '../support/environment.ts';
import { scratchFolder } from '../support/processes.ts';
import { atMost, inTurns, median, report, under } from './figures.ts';

const MANY = 2000;
/** Long enough for the library to have been read meanwhile. */
const WATCHED_MS = 1500;
const PING = { kind: 'message', connection: 1, author: 'agent', text: '{"jsonrpc":"2.0","method":"ping"}' };

function homeWith(count) {
  const home = scratchFolder();
  for (let at = 0; at < count; at++) {
    const folder = join(home, 'recordings', `run-${at}`);
    mkdirSync(folder, { recursive: true });
    cpSync(join(ROOT, 'test/formats/home-v1/recordings/sample/summary.json'), join(folder, 'summary.json'));
    cpSync(join(ROOT, 'test/formats/recording-v1.mcap'), join(folder, segmentName(0)));
  }
  return home;
}

/** As `mcp` begins a session, in a new worker: until its first record is stored, and then the longest that one waits. */
async function newSession(home) {
  process.env.AWP_STUDIO_HOME = home;
  let sinceMs = performance.now();
  const recording = await recordToLibrary(pathToFileURL(join(DIST, 'node/data-worker.js')), undefined);
  const waitsMs = [];
  for (const endMs = performance.now() + WATCHED_MS; sinceMs < endMs; sinceMs = performance.now()) {
    recording.record(PING);
    expect(await recording.problem()).toBeUndefined();
    waitsMs.push(performance.now() - sinceMs);
  }
  await recording.close();
  return { startMs: waitsMs[0], longestMs: Math.max(...waitsMs.slice(1)) };
}

test('begin a session beside a large library', async () => {
  const [small, large] = [homeWith(1), homeWith(MANY)];
  const { one, many } = await inTurns(5, { one: () => newSession(small), many: () => newSession(large) });
  rmSync(large, { recursive: true });
  const figure = (runs, name) => median(runs.map((run) => run[name]));
  report('A new session with 2,000 recordings in the library', 'ms', figure(many, 'startMs'), {
    baseline: figure(one, 'startMs'),
    against: 'with one',
    target: atMost(2),
  });
  report('… longest wait for the store while they are read', 'ms', figure(many, 'longestMs'), {
    baseline: figure(one, 'longestMs'),
    against: 'with one',
    target: under(100, 'ms'),
  });
});
