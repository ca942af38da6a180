// What awp-sim really writes, against a plain reading of the same lines.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { peer } from '../support/environment.ts';
import { fileCommand } from '../support/file-commands.ts';
import { readWhole } from '../support/files.ts';
import { moveTo, simForTest } from '../support/links.ts';
import { fileWith } from '../support/logs.ts';
import { unpackedBytes } from '../support/mcap.ts';
import { runStudio, runToEnd, scratchFolder } from '../support/processes.ts';

const logsIn = (folder) =>
  readdirSync(folder).flatMap((name) => (name.endsWith('.jsonl') ? join(folder, name) : []));

/** Each action's last word, and how many frames each channel has. */
function tally(path) {
  const [actions, frames, names, submits] = [new Map(), {}, {}, new Map()];
  for (const line of readFileSync(path, 'utf8').trim().split('\n')) {
    const { body, msg = body } = JSON.parse(line);
    const { id, method, params, result, error } = msg;
    for (const { channel, channel_id } of result?.granted?.channels ?? [])
      frames[(names[channel_id] = channel)] ??= 0;
    if (method === 'obs.frame') frames[names[(params ?? msg).channel_id]] += 1;
    if (method === 'initialize') submits.clear();
    if (method === 'action.submit') submits.set(id, params);
    const status = method === 'action.status' ? params : result;
    const known = actions.get(status?.action_id);
    if (status?.action_id && status.status_seq > (known?.seq ?? 0))
      actions.set(status.action_id, { seq: status.status_seq, state: status.state });
    const refused = error && submits.get(id)?.action_id;
    if (refused && !actions.has(refused)) actions.set(refused, { seq: 0, state: 'rejected' });
  }
  return { frames, states: Object.fromEntries([...actions].map(([id, { state }]) => [id, state])) };
}

async function expectAsWritten(path, format) {
  const { info } = await readWhole(path);
  const read = {
    frames: Object.fromEntries(info.channels.map(({ name, frames }) => [name, frames])),
    states: Object.fromEntries(info.actions.map(({ id, state }) => [id, state])),
  };
  expect(read, basename(path)).toEqual(tally(path));
  expect(info).toMatchObject({
    format,
    complete: true,
    chain: { status: format === 'trace' ? 'absent' : 'intact' },
  });
  return info;
}

async function play({ url }) {
  const steps = [{ submit: moveTo([0.05, 0, 0.4]) }, { submit: moveTo([2, 0, 0.4]), expect: 'refused' }];
  const script = fileWith(JSON.stringify({ embodiment: 'arm_01', steps }));
  expect(await runStudio(['run', url, '--script', script])).toMatchObject({ code: 0 });
}
const PLAYED = [{ state: 'completed' }, { state: 'rejected', reason: 'AWP_ENVELOPE_EXCEEDED' }];

test('opens the traces of all 12 scenarios', async () => {
  const folder = scratchFolder();
  await runToEnd(peer('awp-sim'), ['scenarios', '--out', folder]);
  const outcomes = {};
  for (const path of logsIn(folder)) {
    const { actions } = await expectAsWritten(path, 'trace');
    (outcomes[basename(path).split('--')[0]] ??= []).push(
      ...actions.map(({ state, reason }) => [state, reason].join(' ').trim()),
    );
  }
  expect(Object.keys(outcomes)).toHaveLength(12);
  expect(outcomes).toMatchObject({
    'cancel-during-motion': ['cancelled cancelled_by_agent'],
    'core-lockstep': ['completed'],
    'limit-exceeded': ['rejected AWP_ENVELOPE_EXCEEDED'],
    'lost-acknowledgement': ['completed'],
  });
});

test('opens a streaming audit log and its trace, and locates one changed byte', async () => {
  const traces = scratchFolder();
  const sim = await simForTest('--record-dir', traces);
  await play(sim);
  const [log] = logsIn(sim.auditDir);
  expect(await expectAsWritten(log, 'audit_record')).toMatchObject({ actions: PLAYED, has_payloads: false });
  expect(await expectAsWritten(logsIn(traces)[0], 'trace')).toMatchObject({
    actions: PLAYED,
    has_payloads: true,
  });

  const text = readFileSync(log, 'utf8');
  const at = text.indexOf('0.05', text.indexOf('action.submit')) + 3;
  const { code, json } = await fileCommand(
    'info',
    fileWith(`${text.slice(0, at)}6${text.slice(at + 1)}`),
    '--json',
  );
  expect([code, json.chain]).toEqual([
    0,
    { status: 'broken', line: text.slice(0, at).split('\n').length + 1 },
  ]);
});

test('opens a replay bundle, checks its payloads, and lets its snapshot token into no export', async () => {
  const folder = scratchFolder();
  await play(await simForTest('--mode', 'lockstep', '--features', 'sim', '--replay-dir', folder));
  const [path] = logsIn(folder);
  const info = await expectAsWritten(path, 'replay_bundle');
  const frames = info.channels.reduce((sum, channel) => sum + channel.frames, 0);
  expect(info).toMatchObject({ actions: PLAYED, payloads: { checked: frames, mismatched_lines: [] } });

  const token = JSON.parse(readFileSync(path, 'utf8').split('\n')[0]).body.snapshot_token;
  expect(token).not.toContain('redacted');
  const bundle = await readWhole(path);
  for (const format of ['mcap', 'trace', 'foxglove', 'report'])
    expect(unpackedBytes((await bundle.export(format)).path).includes(token)).toBe(false);
});
