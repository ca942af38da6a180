import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeCertificates } from '../support/certificates.ts';
import { peer } from '../support/environment.ts';
import { fileCommand } from '../support/file-commands.ts';
import { eventually, moveTo, openLink, simForTest } from '../support/links.ts';
import { runStudio, runToEnd, scratchFolder, startStudio } from '../support/processes.ts';
import { readMcap, unpackedBytes } from '../support/mcap.ts';
import { dialAgent, openAgent, tapForTest } from '../support/taps.ts';

const TOKEN = 'the-demo-agents-bearer';
const SLOW_MOVE = moveTo([0.4, 0.4, 0.7], { max_velocity_mps: 0.07 });

const untimed = ({ submitted_s, ...action }) => action;
const infoOf = async (file) => (await fileCommand('info', file, '--json')).json;

test.for([
  ['inline', 'SIGINT'],
  ['ws', 'SIGTERM'],
])(
  'awp-demo runs through the command with %s frames, and the audit log agrees',
  { timeout: 90_000 },
  async ([binding, signal]) => {
    const sim = await simForTest('--token', TOKEN, '--stream-binding', binding);
    const out = join(scratchFolder(), 'tapped.mcap');
    const tap = await startStudio(['tap', sim.url, '--out', out, '--port', '0']);
    onTestFinished(() => tap.stop());
    const demo = await runToEnd(peer('awp-demo'), ['--url', tap.url], { AWP_TOKEN: TOKEN });
    expect(demo.code, demo.stderr).toBe(0);
    expect(await tap.stop(signal)).toMatchObject({ code: 0, stdout: `${tap.url}\n` });
    await sim.stop();

    const [log] = readdirSync(sim.auditDir);
    const [recorded, audited] = [await infoOf(out), await infoOf(join(sim.auditDir, log))];
    expect(recorded.actions.map(untimed)).toEqual(audited.actions.map(untimed));
    expect(recorded.actions.map(({ state }) => state)).toEqual(
      expect.arrayContaining(['completed', 'cancelled', 'rejected']),
    );
    // Frames that went round the tap would leave only the first few, which are inline.
    expect(recorded.channels.find(({ name }) => name === 'proprio').frames).toBeGreaterThan(100);
    expect((await readMcap(out)).messages).not.toEqual([]);
    const bytes = unpackedBytes(out);
    expect(bytes.includes('"carries":"stream"')).toBe(binding === 'ws');
    expect(bytes.includes(TOKEN)).toBe(false);
  },
);

test('the command leaves no file behind when it cannot start', async () => {
  const out = join(scratchFolder(), 'tapped.mcap');
  const { code, stderr } = await runStudio(['tap', 'http://127.0.0.1:1', '--out', out, '--port', '0']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('not a WebSocket address')]);
  expect(existsSync(out)).toBe(false);
});

test('reaches a wss:// world only if its authority is trusted', async () => {
  const { flags, caFile } = makeCertificates('IP:127.0.0.1');
  const sim = await simForTest(...flags);
  await expect(dialAgent((await tapForTest(sim.url)).tap.url)).rejects.toThrow('502');
  expect((await openAgent((await tapForTest(sim.url, { caFile })).tap.url)).ready.session_id).toBeDefined();
});

test('a stop halts awp-sim’s arm and leaves the agent no gap in status_seq; a minted token takes over', async () => {
  const sim = await simForTest('--features', 'transfer', '--watchdog-ms', '20000');
  const { tap } = await tapForTest(sim.url);
  const agent = await openAgent(tap.url);
  const [handle] = tap.agents;
  const reports = () =>
    agent.received.map(({ params, result }) => params ?? result).filter((it) => it?.status_seq);
  const states = () =>
    reports()
      .filter(({ action_id }) => action_id)
      .map(({ state }) => state);
  await agent.submit('a1', SLOW_MOVE);
  await eventually(() => expect(states()).toContain('executing'));
  await handle.stop();
  await eventually(() =>
    expect([...new Set(states())]).toEqual(['accepted', 'executing', 'cancelling', 'cancelled']),
  );

  const { token } = await handle.requestTransfer('arm_01');
  const operator = await openAgent(sim.url, { open: { takeover: true, transfer_token: token } });
  expect(operator.ready.granted.action_types).toContain('move_to_pose');
  await eventually(() => expect(handle.status.session.embodiments).toEqual([]));
  expect(reports().map(({ status_seq }) => status_seq)).toEqual(reports().map((_, index) => index + 1));
});

test('an agent that resumes gets over a cut stream, a cut control connection and silence', async () => {
  const sim = await simForTest('--stream-binding', 'ws', '--heartbeat-ms', '700');
  const { tap, ofKind } = await tapForTest(sim.url);
  const { link, frames } = await openLink(tap.url, { subscribe: [{ channel: 'arm_state' }] });
  const [handle] = tap.agents;
  let connection = 0;
  const streamsAnew = () =>
    eventually(() => {
      expect(link.status.phase).toBe('open');
      const newest = frames().findLast(({ binding }) => binding === 'stream').connection;
      expect(newest).toBeGreaterThan(connection);
      connection = newest;
    });
  await streamsAnew();
  for (const fault of [() => handle.cutStreams(), () => handle.cutControl(), () => handle.silence('world')]) {
    fault();
    await streamsAnew();
  }
  expect(tap.agents).toEqual([handle]);
  const opened = ofKind('connection').filter(({ event }) => event === 'opened');
  expect(opened.slice(0, 7).map(({ parent }) => parent)).toEqual([
    undefined,
    1,
    1,
    undefined,
    4,
    undefined,
    6,
  ]);
});
