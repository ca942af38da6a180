import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { Recorder } from '#main/sources/recorder.ts';
import { ROOT } from '../support/environment.ts';
import { scratchFolder } from '../support/processes.ts';
import { atMost, inTurns, median, report, under } from './figures.ts';
import { builtDataClient } from './load/reference-recording.ts';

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
    cpSync(join(ROOT, 'test/formats/recording-v1.mcap'), join(folder, '0000000000000000.mcap'));
  }
  return home;
}

/**
 * From the opening of the library until a session's first record is stored, and then the longest that one waits. The
 * worker has loaded before that, since its start would hide the difference.
 */
async function newSession(home) {
  const data = builtDataClient(home);
  await data.live.service.noteApprovalRequest('none');
  let sinceMs = performance.now();
  const tidied = data.live.service.openLibrary(home);
  const recording = new Recorder({ id: 'new', service: data, place: 'library' });
  const waitsMs = [];
  for (const endMs = performance.now() + WATCHED_MS; sinceMs < endMs; sinceMs = performance.now()) {
    recording.record(PING);
    expect((await recording.query('moment', {}, 'live')).storeProblem).toBeUndefined();
    waitsMs.push(performance.now() - sinceMs);
  }
  await Promise.all([tidied, recording.close()]);
  await data.stop();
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
