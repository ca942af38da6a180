import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { AgentSwitch } from '#main/demo/agent/agent.ts';
import { fileCommand } from '../support/file-commands.ts';
import { eventually } from '../support/links.ts';
import { runStudio, scratchFolder, startStudio } from '../support/processes.ts';
import { scratchFile } from '../support/scripts.ts';
import { inlineFrame, servoManifest, valueOf } from '../support/servo-world.ts';
import { SESSION_TOKEN, startSmallWorld } from '../support/small-world.ts';
import { connectPeer } from '../support/wire-peer.ts';

const TOKEN = 'the-live-worlds-own-token';

async function start(args, env = {}) {
  const server = await startStudio([...args, '--port', '0'], env);
  onTestFinished(() => server.stop());
  return server;
}

test('nothing that an agent sends reaches the live world, and no token of that world is recorded', async () => {
  const world = await startSmallWorld({ initialize: servoManifest });
  const out = scratchFile('shadow.mcap');
  const shadow = await start(['shadow', world.url, '--out', out], { AWP_TOKEN: TOKEN });
  const agent = await connectPeer(shadow.url, TOKEN);
  const call = async (method, params = {}) => {
    const { result, error } = await agent.call(method, params);
    expect(error, method).toBeUndefined();
    return result;
  };
  const admin = ['reset', 'snapshot', 'restore'];
  await call('session.open', {
    mode: 'streaming',
    embodiment: 'arm_01',
    subscribe: [{ channel: 'joints' }],
    admin,
    seed: 7,
  });
  world.notify('obs.frame', inlineFrame(1, 1, { q: 0.5, log: `${TOKEN} ${SESSION_TOKEN}` }));
  await eventually(() => expect(agent.notices('obs.frame').map(valueOf)).toMatchObject([{ q: 0.5 }]));

  const stateOf = (id) => agent.notices('action.status').findLast(({ action_id }) => action_id === id);
  await call('action.submit', { action_id: 'wave', type: 'wave', params: { times: 3 } });
  await eventually(() => expect(stateOf('wave').state).toBe('completed'));
  await call('action.submit', { action_id: 'servo', type: 'servo', params: {} });
  await eventually(() => expect(stateOf('servo').state).toBe('executing'));
  agent.notify('cmd.frame', inlineFrame(2, 1, { v: 9 }));
  await call('action.cancel', { action_id: 'servo' });
  await call('world.restore', await call('world.snapshot'));
  await call('world.reset');
  await call('session.transfer');
  await agent.call('world.tick', { expected_tick: 0 });
  await call('session.close');
  expect(await shadow.stop()).toMatchObject({ code: 0, stdout: `${shadow.url}\n${out}\n` });

  const heard = world.received.filter(({ method }) => method !== 'ping' && method !== 'obs.report');
  expect(heard.map(({ method }) => method)).toEqual(['initialize', 'session.open', 'session.close']);
  expect(heard[1].params).toEqual({ mode: 'streaming', subscribe: [{ channel: 'joints' }] });
  expect([world.controls.length, world.streams.length]).toEqual([1, 0]);

  const { json: info } = await fileCommand('info', out, '--json');
  expect(info).toMatchObject({ shadow: true, actions: [{ state: 'shadow' }, { state: 'shadow' }] });
  expect(info.channels).toContainEqual({ name: 'drive', modality: 'servo/json', frames: 1 });
  const exported = async (format, ...flags) => {
    const path = scratchFile(format);
    expect(await fileCommand('export', out, '--format', format, '--out', path, ...flags)).toMatchObject({
      code: 0,
    });
    return path;
  };
  const report = readFileSync(await exported('report'), 'utf8');
  expect(report).toContain('This is a shadow run');
  expect(report).not.toContain('completed');
  const [trace, csv] = [await exported('trace'), await exported('csv', '--channel', 'joints')];
  for (const text of [trace, csv]
    .map((path) => readFileSync(path, 'utf8'))
    .concat(JSON.stringify(agent.notices('obs.frame').map(valueOf))))
    for (const secret of [TOKEN, SESSION_TOKEN]) expect(text).not.toContain(secret);
  const clip = await exported('mcap', '--from', String(info.actions[1].submitted_s));
  for (const path of [trace, clip])
    expect((await fileCommand('info', path, '--json')).json.actions.at(-1).state).toBe('shadow');
});

test('Depot’s own agent follows a lockstep Depot tick by tick, and neither advances nor moves it', async () => {
  const [auditDir, out] = [scratchFolder(), scratchFile('shadow.mcap')];
  const depot = await start(['world', '--mode', 'lockstep', '--audit-dir', auditDir]);
  const shadow = await start(['shadow', depot.url, '--out', out]);
  const errors = [];
  const agent = new AgentSwitch({ url: shadow.url }, (error) => errors.push(error));
  agent.set(true);
  await eventually(() => expect(shadow.output.stderr).toContain('Demo agent has opened'));

  // It is asking to tick, and only the driver's ticks count.
  const driver = await connectPeer(depot.url);
  expect((await driver.call('session.open', { mode: 'lockstep', embodiment: 'robot_01' })).result.tick).toBe(
    0,
  );
  const watcher = await connectPeer(shadow.url);
  const opened = await watcher.call('session.open', {
    mode: 'lockstep',
    subscribe: [{ channel: 'robot_02.proprio' }],
  });
  expect(opened, shadow.output.stderr).toMatchObject({ result: { tick: 0 } });
  await driver.call('world.tick', { expected_tick: 0, count: 4 });
  await eventually(() =>
    expect(watcher.notices('obs.frame').map(({ tick }) => tick)).toEqual([0, 1, 2, 3, 4]),
  );
  await agent.close();
  await shadow.stop();
  await depot.stop();

  expect(errors).toEqual([]);
  const logs = readdirSync(auditDir).map((name) => readFileSync(join(auditDir, name), 'utf8'));
  expect(logs.join().match(/"method":"(action\.submit|world\.tick)"/g)).toEqual(['"method":"world.tick"']);
  const { actions } = (await fileCommand('info', out, '--json')).json;
  expect(new Set(actions.map(({ state }) => state))).toEqual(new Set(['shadow']));
  expect((await fileCommand('check', out)).code).toBe(0);
});

test('leaves no file behind when it cannot start, and says why', async () => {
  const out = scratchFile('shadow.mcap');
  const ended = await runStudio(['shadow', scratchFile('absent.mcap'), '--out', out, '--port', '0']);
  expect(ended).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('absent.mcap') });
  expect(existsSync(out)).toBe(false);
});
