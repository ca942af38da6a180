// Logs of shapes that the reference recording does not have, through the commands and the window's queries.
import { on } from 'node:events';
import { createReadStream, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '../e2e/fixtures.ts';
import { runStudio, runToEnd, scratchFolder } from '../support/processes.ts';
import { atMost, inTurns, median, report } from './figures.ts';
import { script, test } from './fixtures.ts';
import { writeAuditLog } from './load/audit-log.js';
import { builtDataClient } from './load/reference-recording.ts';

const PARSE = '`readline` + `JSON.parse`, with payloads';
const SMALL = { actions: 2000, numbers: 8, frameEvery: 11 };
const SHAPES = {
  '100,000 actions': { log: { actions: 100_000, numbers: 8, frameEvery: 110 }, checkTarget: 2 },
  '200 channels': { log: { bytes: 125e6, numbers: 8, channelCount: 200, frameEvery: 11 }, checkTarget: 1.5 },
};

async function timed(work) {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

const parsing = (log) => async () =>
  Number((await runToEnd(process.execPath, [script('baselines/parse-log.js'), log])).stdout);

const command =
  (...args) =>
  () =>
    timed(async () => expect(await runStudio(args)).toMatchObject({ code: 0, stderr: '' }));

const byteSearch = (log, text) => () =>
  timed(async () => {
    for await (const chunk of createReadStream(log, { highWaterMark: 2 ** 20 }))
      expect(chunk.includes(text)).toBe(false);
  });

function logOf(shape) {
  const path = join(scratchFolder(), 'audit.jsonl');
  writeAuditLog(path, shape);
  return path;
}

/** As the window does it, in a new home. Gives the time of each thing that a person then waits for. */
async function inWindow(log) {
  const home = scratchFolder();
  const service = builtDataClient(home);
  const query = (name, args) => service.query('log', name, args, 'live');
  const news = on(service.events, 'onFile');
  const readMs = await timed(async () => {
    let { status } = await service.open('log', log);
    while (status.phase === 'reading') ({ status } = (await news.next()).value[1]);
  });
  const { fromNs, toNs } = await query('extent', { withFailure: true });
  const lanesMs = [];
  for (let zoom = 0; zoom < 9; zoom++) {
    const range = { fromNs: fromNs + (zoom * (toNs - fromNs)) / 20, toNs };
    lanesMs.push(await timed(() => query('lanes', { ...range, columns: 1200 })));
  }
  const search = (text) => query('wire', { show: 'all', search: text, expanded: [], start: 0, count: 50 });
  const searchMs = await timed(async () => {
    let answer;
    while (!(answer = await search('nowhere')).isComplete);
    expect(answer.total).toBe(0);
  });
  const firstHitMs = await timed(async () => {
    while ((await search('completed')).total === 0);
  });
  await service.close('log');
  await service.stop();
  rmSync(home, { recursive: true });
  return { readMs, lanesMs: median(lanesMs), searchMs, firstHitMs };
}

for (const [name, { log: shape, checkTarget }] of Object.entries(SHAPES))
  test(`a log of ${name}`, async () => {
    const [log, small] = [logOf(shape), logOf(SMALL)];
    const runs = await inTurns(3, {
      parse: parsing(log),
      check: command('check', log),
      bytes: byteSearch(log, 'nowhere'),
      window: () => inWindow(log),
      small: () => inWindow(small),
    });
    rmSync(log);
    const [parseMs, checkMs, bytesMs] = [runs.parse, runs.check, runs.bytes].map(median);
    const of = (list, key) => median(list.map((run) => run[key]));
    for (const [work, ours, baseline, against, target] of [
      [`\`check\` of ${name}`, checkMs, parseMs, PARSE, checkTarget],
      ['… first reading in the window', of(runs.window, 'readMs'), checkMs, '`check`', 1.2],
      [
        '… timeline',
        of(runs.window, 'lanesMs'),
        of(runs.small, 'lanesMs'),
        'of 2,000 actions on one channel',
        2,
      ],
      ['… wire search with no match', of(runs.window, 'searchMs'), bytesMs, 'a byte search', 3],
    ])
      report(work, 'ms', ours, { baseline, against, target: atMost(target) });
    report('… wire search, to the first hit', 'ms', of(runs.window, 'firstHitMs'));
  });

test('a CSV of 500 numbers at 110 Hz', async () => {
  const log = logOf({ bytes: 300e6, numbers: 500 });
  const out = join(scratchFolder(), 'wide.csv');
  const { parse, csv } = await inTurns(3, {
    parse: parsing(log),
    csv: command('export', log, '--format', 'csv', '--out', out, '--force'),
  });
  for (const path of [log, out]) rmSync(path);
  report('CSV of 500 numbers at 110 Hz', 'ms', median(csv), {
    baseline: median(parse),
    against: PARSE,
    target: atMost(3),
  });
});
