import { hash, randomBytes } from 'node:crypto';
import { afterEach, expect, it, onTestFinished } from 'vitest';
import { formatProblem } from '#shared/base/problem.ts';
import { startScriptedExecutor, zipOf } from '#test/support/executors.ts';
import { eventually } from '#test/support/links.ts';
import { checkRequest, Delegation } from './delegation.ts';
import { POLLING } from './task-watch.ts';

const TOKEN = 'executor-token-1234';
const resultWith = async (note) =>
  (
    await zipOf([['review/annotations.json', JSON.stringify({ annotations: [{ time_s: 1, note }] })]])
  ).toString('base64');
const snapshotBase64 = await resultWith('Here');
const COMPLETED = { status: 'completed', summary: 'Polled', snapshotBase64 };
const RUNNING = { type: 'status', status: 'running' };

const { besideStreamMs } = Object.assign(POLLING, { aloneMs: 5 });
afterEach(() => Object.assign(POLLING, { besideStreamMs }));

async function delegate(script, { archiveBytes = 100, ...request } = {}) {
  const executor = await startScriptedExecutor(script);
  onTestFinished(executor.stop);
  const archive = randomBytes(archiveBytes);
  const listing = {
    range: { fromNs: 0, toNs: 2e9 },
    archiveBytes,
    checksum: hash('sha256', archive),
    instructions: 'Read.',
  };
  const [progress, cancellation] = [[], new AbortController()];
  const asked = { executor: executor.url, token: TOKEN, question: 'Why?', leaseS: 60, ...request };
  const outcome = new Delegation({ archive, listing }, asked, (news) => progress.push(news))
    .run(cancellation.signal)
    .catch(({ problem }) => formatProblem(problem));
  const said = () => progress.map(({ message }) => message).join('\n');
  return { ...executor, archive, outcome, progress, said, cancel: () => cancellation.abort() };
}

it('invites, opens the stream, starts, takes the recommended snapshot and acknowledges', async () => {
  const draft = await resultWith('Draft');
  const { outcome, requests, messages, progress, archive } = await delegate({
    onStart: ({ emit }) =>
      [
        { type: 'status', status: 'progress', message: 'Halfway', progress: 50 },
        { type: 'vendor' },
        { type: 'snapshot', snapshotId: 'a', snapshotBase64, recommended: true },
        { type: 'snapshot', snapshotId: 'b', snapshotBase64: draft },
        { type: 'done', summary: 'Streamed', recommendedSnapshotId: 'a' },
      ].forEach(emit),
  });
  expect(await outcome).toMatchObject({ summary: 'Streamed', markers: [{ timeNs: 1e9, note: 'Here' }] });
  expect(requests).toEqual(['INVITE', 'events', 'START', 'ack']);
  expect(progress.at(-1)).toEqual({ message: 'Halfway', share: 0.5 });
  expect(messages.INVITE).toMatchObject({
    version: '1',
    delegationId: expect.stringMatching(/^dlg_[0-9a-f]{32}$/),
    task: { prompt: 'Why?\n\nRead.' },
    lease: { ttlSeconds: 60, accessMode: 'rw' },
    environment: {
      resources: [
        { name: 'recording', type: 'fs', mode: 'ro' },
        { name: 'review', type: 'fs', mode: 'rw' },
      ],
    },
    auth: { type: 'bearer', credential: TOKEN },
  });
  expect(messages.START.transportHandle).toEqual({
    transport: 'archive',
    workspaceBase64: archive.toString('base64'),
    checksum: hash('sha256', archive),
  });
});

it('asks for the result when the stream drops, through an outage, and says so', async () => {
  const answers = [
    [502, {}],
    [200, { status: 'running' }],
    [200, COMPLETED],
  ];
  const { outcome, said, requests } = await delegate({
    onStart: ({ drop }) => drop(),
    result: () => answers.shift(),
  });
  expect(await outcome).toMatchObject({ summary: 'Polled', markers: [{ note: 'Here' }] });
  expect(said()).toMatch(/stream has dropped[^]*asks again/);
  expect(requests.at(-1)).toBe('ack');
});

it('asks for the files when the stream ends without them, or goes quiet', async () => {
  const result = () => [200, COMPLETED];
  const late = await delegate({ onStart: ({ emit }) => emit({ type: 'done' }), result });
  expect(await late.outcome).toMatchObject({ markers: [{ note: 'Here' }] });
  POLLING.besideStreamMs = 5;
  const quiet = await delegate({ onStart: ({ emit }) => emit(RUNNING), result });
  expect(await quiet.outcome).toMatchObject({ markers: [{ note: 'Here' }] });
});

it('says that an executor has forgotten the review', async () => {
  const { outcome } = await delegate({
    onStart: ({ drop }) => drop(),
    result: () => [404, { status: 'not_found' }],
  });
  expect(await outcome).toContain('no longer knows');
});

it('tells the executor of a cancel', async () => {
  const { outcome, requests, cancel, said } = await delegate({ onStart: ({ emit }) => emit(RUNNING) });
  await eventually(() => expect(said()).toContain('working'));
  cancel();
  expect(await outcome).toMatch(/was cancelled\s+The executor has confirmed/);
  expect(requests.at(-1)).toBe('cancel');
  expect(said()).not.toContain('dropped');
});

it('ends a lease itself, at the length that the executor granted', async () => {
  const { outcome, requests } = await delegate({
    invite: { type: 'ACCEPT', executorConstraints: { maxTtlSeconds: 0.2 } },
  });
  expect(await outcome).toMatch(/lease of 200 ms ran out[^]*grants no longer/);
  expect(requests).toContain('cancel');
});

it('explains the reference executor’s 413, and withdraws the invitation', async () => {
  const { outcome, requests } = await delegate({}, { archiveBytes: 80_000 });
  expect(await outcome).toMatch(
    /too large for the executor \[HTTP 413\]\s+It is 80 kB.*75 kB\.\s+Choose a shorter range/,
  );
  expect(requests).toContain('cancel');
});

it.each([
  [
    { type: 'ERROR', code: 'DECLINED', message: 'Lease too long', hint: 'Ask for less' },
    /declined.*Lease too long.*Ask for less/s,
  ],
  [
    { type: 'ERROR', code: 'AUTH_FAILED', message: `${TOKEN} is wrong` },
    /token \[AUTH_FAILED\]\s+\[redacted:\S+ is wrong/,
  ],
  [{ type: 'ACCEPT', executorConstraints: { acceptedAccessMode: 'ro' } }, /only read/],
  [{ status: 307 }, /points to another address/],
  [{ hello: 'world' }, /does not answer as an AWCP executor/],
])('sends no excerpt after the answer %j', async (invite, explanation) => {
  const { outcome, requests } = await delegate({ invite });
  expect(await outcome).toMatch(explanation);
  expect(requests.filter((name) => name !== 'cancel')).toEqual(['INVITE']);
});

it('reports the executor’s own failure', async () => {
  const { outcome } = await delegate({
    onStart: ({ emit }) => emit({ type: 'error', code: 'TASK_FAILED', message: 'No model' }),
  });
  expect(await outcome).toMatch(/failed \[TASK_FAILED\]\s+No model/);
});

/** The limit on what is quoted falls inside its token. */
const LONG = `${'.'.repeat(3985)}${TOKEN} and more`;
const saying = (...events) => ({ onStart: ({ emit }) => events.forEach(emit) });
const snapshotOf = (archive) => ({ type: 'snapshot', snapshotId: 'a', snapshotBase64: archive });

it.each([
  ['a failure', { invite: { type: 'ERROR', code: LONG, message: LONG, hint: LONG } }],
  ['an HTTP refusal', { invite: { status: 401, error: LONG } }],
  ['its progress', saying({ type: 'status', message: LONG }, { type: 'error' })],
  ['its summary', saying(snapshotOf(snapshotBase64), { type: 'done', summary: LONG })],
])('leaves no part of the token where it cuts %s short', async (_, script) => {
  const { outcome, said } = await delegate(script);
  const shown = JSON.stringify(await outcome) + said();
  expect(shown).toMatch(/\.\[redacted:sha2…/);
  expect(shown).not.toContain(TOKEN.slice(0, 9));
});

it('does not quote annotations that are no JSON, of which the parser shows only a part', async () => {
  const archive = await zipOf([['review/annotations.json', `{"annotations": ${TOKEN}, "version": 1}`]]);
  const { outcome } = await delegate(saying(snapshotOf(archive.toString('base64')), { type: 'done' }));
  expect(await outcome).toContain('is not JSON');
  expect(await outcome).not.toContain(TOKEN.slice(0, 9));
});

it('checks a request before anything is sent', () => {
  const check = (change) => () =>
    checkRequest({
      executor: 'https://review.example/awcp/',
      token: TOKEN,
      question: 'Why?',
      leaseS: 60,
      ...change,
    });
  expect(check()()).toBe('review.example');
  expect(check({ executor: 'http://review.example' })).toThrow('unencrypted');
  expect(check({ executor: 'https://me:secret@review.example' })).toThrow('no password');
  expect(check({ executor: 'localhost:10200' })).toThrow('not an executor’s address');
  expect(check({ question: ' ' })).toThrow('question');
  expect(check({ leaseS: 0 })).toThrow('lease');
});
