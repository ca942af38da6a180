import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startExampleExecutor, startScriptedExecutor, unzipped, zipOf } from '../support/executors.ts';
import { eventually } from '../support/links.ts';
import { asLog, chained, smallAudit } from '../support/logs.ts';
import { runStudio, scratchFolder, spawnStudio } from '../support/processes.ts';
import { SESSION_TOKEN, startSmallWorld } from '../support/small-world.ts';

const [TOKEN, EXECUTOR_TOKEN] = ['the-worlds-own-token', 'the-executors-token'];
const LOG = asLog(chained(smallAudit()));

async function forTest(starting) {
  const executor = await starting;
  onTestFinished(() => executor.stop());
  return executor;
}

/** `typed` is all that the user answers. */
function review(file, executor, flags, { typed = '', env } = {}) {
  const home = scratchFolder();
  const running = spawnStudio(['review', file, '--executor', executor.url, ...flags], {
    AWP_STUDIO_HOME: home,
    ...env,
  });
  running.child.stdin.end(typed);
  const folder = join(home, 'markers');
  const markers = () =>
    existsSync(folder) ? JSON.parse(readFileSync(join(folder, readdirSync(folder)[0]))).markers : [];
  return { ...running, markers };
}

test('a recording goes to the example executor without its tokens, and its failure comes back as a marker', async () => {
  const world = await startSmallWorld({
    'action.submit'() {
      throw { code: 3002, message: 'AWP_BUSY', data: { retryable: true, detail: `Held by ${TOKEN}` } };
    },
  });
  const folder = scratchFolder();
  const [script, recording, saved] = ['script.json', 'run.mcap', 'sent.zip'].map((name) =>
    join(folder, name),
  );
  writeFileSync(
    script,
    JSON.stringify({
      embodiment: 'arm_01',
      steps: [{ submit: { type: 'wave', params: {} }, expect: 'refused' }],
    }),
  );
  await runStudio(['run', world.url, '--script', script, '--out', recording, '--token', TOKEN]);

  const env = { AWCP_TOKEN: EXECUTOR_TOKEN };
  const executor = await forTest(startExampleExecutor(undefined, env));
  const { ended, markers } = review(recording, executor, ['--save', saved, '--json'], {
    typed: 'y\ny\n',
    env,
  });
  const { code, stdout, stderr } = await ended;
  expect(code, stderr).toBe(0);
  expect(stderr).toMatch(
    /in a ZIP of \S+ kB[^]*recording\/messages.jsonl[^]*Send it\?[^]*Reading 1 actions[^]*wave rejected[^]*Add 1 marker/,
  );
  expect(JSON.parse(stdout)).toMatchObject({
    accepted: true,
    annotations: [{ note: expect.stringContaining('wave rejected: AWP_BUSY') }],
  });
  expect(markers()).toMatchObject([{ author: new URL(executor.url).host }]);

  const sent = Object.values(await unzipped(readFileSync(saved))).join();
  expect(sent).toContain('Held by [redacted');
  for (const secret of [TOKEN, SESSION_TOKEN, EXECUTOR_TOKEN, world.url, folder])
    expect(sent + stdout).not.toContain(secret);
  expect((await review(recording, executor, ['--yes']).ended).stderr).toContain('AUTH_FAILED');
});

test('nothing is sent, and no marker is kept, without a yes', async () => {
  const unasked = await forTest(startScriptedExecutor());
  expect(await review(LOG, unasked, []).ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Nothing was sent'),
  });
  expect(unasked.requests).toEqual([]);

  const echo = `const note = fs.readFileSync(0, 'utf8').split('\\n')[0];
    fs.writeFileSync('review/annotations.json', JSON.stringify({ annotations: [{ time_s: 0.25, note }] }))`;
  const question = '$(touch x); "Why?"';
  const { ended, markers } = review(
    LOG,
    await forTest(startExampleExecutor(echo)),
    ['--question', question],
    { typed: 'y\nn\n' },
  );
  expect(await ended).toMatchObject({ code: 0, stdout: `00:00.250  ${question}\n` });
  expect(markers()).toEqual([]);
});

test('Ctrl+C cancels the review, which ends the executor’s command', async () => {
  const executor = await forTest(
    startExampleExecutor('console.error(`I am ${process.pid}.`); setTimeout(() => {}, 30000)'),
  );
  const { child, output, ended } = review(LOG, executor, ['--yes']);
  const pid = await eventually(() => Number(/I am (\d+)\./.exec(output.stderr)[1]));
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ code: 2, stderr: expect.stringContaining('confirmed the cancel') });
  await eventually(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'));
});

test('a result with a path that leaves its folder, or with an oversized entry, is refused', async () => {
  const annotations = JSON.stringify({ annotations: [{ time_s: 0.25, note: 'Trust me' }] });
  const snapshotBase64 = (
    await zipOf([
      ['review/annotations.json', annotations],
      ['../settings.json', '{}'],
    ])
  ).toString('base64');
  const onStart = ({ emit }) =>
    [{ type: 'snapshot', snapshotId: 'a', snapshotBase64 }, { type: 'done' }].forEach(emit);
  const oversized = `fs.writeFileSync('review/annotations.json', ${JSON.stringify(annotations)}.padEnd(2 ** 21))`;
  const cases = [
    [startScriptedExecutor({ onStart }), /was refused[^]*\.\.\/settings.json/],
    [startExampleExecutor(oversized), /was refused[^]*at most 1 MiB/],
  ];
  for (const [starting, cause] of cases) {
    const { ended, markers } = review(LOG, await forTest(starting), ['--yes', '--accept']);
    expect(await ended).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(cause) });
    expect(markers()).toEqual([]);
  }
});
