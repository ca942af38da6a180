import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { TRANSITIONS } from '#shared/awp/tables/lifecycle.ts';
import { readSpec } from '../support/canonical-spec.ts';
import { peer, ROOT } from '../support/environment.ts';
import { fileCommand } from '../support/file-commands.ts';
import { eventually, moveTo, simForTest } from '../support/links.ts';
import { runStudio, runToEnd, scratchFolder } from '../support/processes.ts';
import { connectPeer } from '../support/wire-peer.ts';

/** Every finding in awp-sim's scenarios. Their scripted agent commits each. */
const SCRIPTED_FAULTS = {
  // It stops calling during its last move.
  'disconnect-and-resume--agent.jsonl': ['warning agent AWP-SAF-005'],
  'duplicate-and-conflict--agent.jsonl': ['error agent AWP-AGT-004'],
  'quiet-agent--agent.jsonl': ['warning agent AWP-SAF-005'],
  'stale-observation--agent.jsonl': ['warning agent AWP-SAF-010'],
};

const logsIn = (folder) =>
  readdirSync(folder).flatMap((name) => (name.endsWith('.jsonl') ? join(folder, name) : []));

async function check(file) {
  const {
    code,
    json: { findings },
  } = await fileCommand('check', file, '--json');
  expect(code).toBe(findings.some(({ severity }) => severity === 'error') ? 1 : 0);
  return findings;
}

/** Warnings pass, since a busy machine really does make peers late. */
async function expectNoError(count, ...files) {
  expect(files).toHaveLength(count);
  for (const file of files)
    expect((await check(file)).filter(({ severity }) => severity === 'error')).toEqual([]);
}

/** Plays a script on our own link, and returns the recording. */
async function play({ url }, script) {
  const [file, out] = ['script.json', 'run.mcap'].map((name) => join(scratchFolder(), name));
  writeFileSync(file, JSON.stringify({ embodiment: 'arm_01', ...script }));
  expect(await runStudio(['run', url, '--script', file, '--out', out])).toMatchObject({ code: 0 });
  return out;
}

test('finds in awp-sim’s scenarios only what they commit', { timeout: 90_000 }, async () => {
  const folder = scratchFolder();
  await runToEnd(peer('awp-sim'), ['scenarios', '--out', folder]);
  const files = logsIn(folder);
  expect(new Set(files.map((file) => basename(file).split('--')[0])).size).toBe(12);
  const found = {};
  const withoutBasis = [];
  for (const file of files) {
    const all = await check(file);
    const findings = all.filter(({ title }) => !title.startsWith('An action has no basis'));
    if (findings.length < all.length) withoutBasis.push(basename(file));
    if (findings.length > 0)
      found[basename(file)] = findings.map(({ severity, side, rule }) => `${severity} ${side} ${rule}`);
  }
  expect(found).toEqual(SCRIPTED_FAULTS);
  // The scenarios' agent seldom sends a basis, although awp-sim limits its age.
  expect(withoutBasis).toHaveLength(10);
});

test('finds no error in a streaming session on a stream, as the world and as the agent saw it', async () => {
  const traces = scratchFolder();
  const sim = await simForTest('--stream-binding', 'ws', '--record-dir', traces);
  const recording = await play(sim, {
    steps: [
      { submit: moveTo([0.3, 0, 0.4]), as: 'far', expect: 'admitted' },
      { submit: moveTo([0.05, 0, 0.4]) },
      { unsubscribe: ['arm_state'] },
      { subscribe: ['arm_state', { channel: 'proprio', rate_hz: 20 }] },
      { submit: moveTo([2, 0, 0.4]), expect: 'refused' },
    ],
  });
  await sim.stop();
  await expectNoError(3, recording, ...logsIn(sim.auditDir), ...logsIn(traces));
});

test('finds no error in an approval and a transfer, with frames inline', async () => {
  const sim = await simForTest(
    '--features',
    'approval,transfer',
    '--token',
    'agent',
    '--approver-token',
    'approver',
  );
  const [holder, taker, approver] = await Promise.all(
    ['agent', 'agent', 'approver'].map((token) => connectPeer(sim.url, token)),
  );
  const opening = { mode: 'streaming', embodiment: 'arm_01', subscribe: [{ channel: 'arm_state' }] };
  await holder.call('session.open', opening);
  await holder.call('action.submit', { action_id: 'park', type: 'park', params: {} });
  await eventually(() => expect(approver.notices('safety.approval_requested')).toHaveLength(1));
  const [{ approval_id }] = approver.notices('safety.approval_requested');
  expect(await approver.call('safety.approval.respond', { approval_id, decision: 'approve' })).toHaveProperty(
    'result',
  );
  const { transfer_token } = (await holder.call('session.transfer')).result;
  expect(await taker.call('session.open', { ...opening, takeover: true, transfer_token })).toHaveProperty(
    'result',
  );
  await Promise.all([holder, taker].map(({ call }) => call('session.close')));
  await sim.stop();
  await expectNoError(2, ...logsIn(sim.auditDir));
});

test.for([
  ['an audit log', () => []],
  ['a replay bundle', (folder) => ['--replay-dir', folder]],
])('finds no error in %s of a lockstep session that is restored and reset', async ([, flagsFor]) => {
  const bundles = scratchFolder();
  const sim = await simForTest('--mode', 'lockstep', '--features', 'sim', ...flagsFor(bundles));
  await play(sim, {
    admin: ['snapshot', 'restore', 'reset'],
    steps: [
      { snapshot: 'start' },
      { submit: moveTo([0.3, 0, 0.4]), as: 'reach', expect: 'admitted' },
      { tick: 5 },
      { cancel: 'reach' },
      { await: 'reach', expect: 'cancelled' },
      { restore: 'start' },
      { submit: moveTo([0.05, 0, 0.4]) },
      { reset: {} },
      { tick: 2 },
    ],
  });
  await sim.stop();
  await expectNoError(1, ...logsIn(bundles), ...logsIn(sim.auditDir));
});

test('the rules cite requirements that exist, and the manual lists each', () => {
  const idsIn = (...files) =>
    [
      ...new Set(
        files.flatMap((file) => readFileSync(file, 'utf8').match(/(?<=['`])AWP-[A-Z]+-\d+(?=['`])/g) ?? []),
      ),
    ].sort();
  const folder = join(ROOT, 'shared/rules');
  const cited = idsIn(
    ...readdirSync(folder).flatMap((name) => (name.endsWith('.test.ts') ? [] : join(folder, name))),
  );
  expect(cited).toContain('AWP-LIF-001');
  expect(JSON.stringify(readSpec('requirements.json')).match(/(?<="id":")[^"]+/g)).toEqual(
    expect.arrayContaining(cited),
  );
  expect(idsIn(join(ROOT, 'docs/findings.md'))).toEqual(cited);
});

test('our lifecycle table is the specification’s', () => {
  const edge = (from, to, reasons = []) => `${from} → ${to}: ${reasons.toSorted().join(' ')}`;
  const ours = Object.entries(TRANSITIONS).flatMap(([from, edges]) =>
    Object.entries(edges).map(([to, reasons]) => edge(from, to, reasons)),
  );
  const theirs = readSpec('lifecycle.json').transitions.filter(({ wire }) => wire !== 'error');
  expect(ours.toSorted()).toEqual(theirs.map(({ from, to, reasons }) => edge(from, to, reasons)).toSorted());
});
