import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { deferred } from '#main/system/waiting.ts';
import { ROOT } from '#test/support/environment.ts';
import { asLog, chained, smallAudit } from '#test/support/logs.ts';
import { scratchFolder, startServer, startStudio } from '#test/support/processes.ts';
import { importApi, programFolder, startProgram } from '#test/support/programs.ts';
import { recordedSession } from '#test/support/recorded-session.ts';
import { smallManifest } from '#test/support/small-world.ts';

const { ActionFailure, connect, openRecording, serveWorld, StudioError } = await importApi();

async function closedLater(opening) {
  const opened = await opening;
  onTestFinished(() => opened.close());
  return opened;
}

async function all(frames) {
  const list = [];
  for await (const frame of frames) list.push(frame);
  return list;
}

/** An arm that waves until it is halted. Its watchdog is too slow to be what stops it. */
async function serveArm(more = {}, options = {}) {
  const arm = { isMoving: false };
  const manifest = smallManifest();
  manifest.safety_policy.safe_state.watchdog_ms = 600_000;
  function* wave({ times }) {
    for (arm.isMoving = true; times !== 0;) yield;
    throw new ActionFailure('x-test.jammed', 'It is stuck.');
  }
  const world = {
    manifest,
    sensors: { joints: () => arm },
    actions: { wave },
    halt: () => (arm.isMoving = false),
  };
  return { arm, ...(await closedLater(serveWorld({ ...world, ...more }, options))) };
}

test('the examples of the manual run, and end by themselves', async () => {
  const lift = await startServer(process.execPath, [join(ROOT, 'examples/lift-world/world.js')]);
  onTestFinished(() => lift.stop());
  const [folder, printed] = [programFolder(), []];
  for (const [, code] of readFileSync(join(ROOT, 'docs/api.md'), 'utf8').matchAll(/```js\n(.+?)```/gs)) {
    const ended = await startProgram(code.replace('ws://127.0.0.1:8730', lift.url), folder).ended;
    expect(ended).toMatchObject({ code: 0, stderr: '' });
    printed.push(ended.stdout);
  }
  expect(printed).toEqual([
    expect.stringMatching(/^completed { height_m: 0\.\d+, speed_mps: /),
    expect.stringMatching(/^move_to { height_m: 0.25 } completed\n([\d.]+ { height_m.+\n)+0 findings\n$/),
    expect.stringMatching(/^{ peak_m: 0\.2\d* } 1\n$/),
    '{ count: 3 }\n',
  ]);
  expect(readFileSync(join(folder, 'state.csv'), 'utf8')).toContain('height_m');
  expect((await lift.stop()).code).toBe(0);
});

test('the guide’s world runs, moves and has no findings', async () => {
  const guide = readFileSync(join(ROOT, 'docs/writing-a-world.md'), 'utf8');
  const [worldCode, agentCode] = [...guide.matchAll(/```js\n(.+?)```/gs)].map(([, code]) => code);
  const folder = programFolder();
  writeFileSync(join(folder, 'world.mjs'), worldCode);
  const turret = await startServer(process.execPath, [join(folder, 'world.mjs')]);
  onTestFinished(() => turret.stop());
  const ended = await startProgram(agentCode.replace('ws://127.0.0.1:PORT', turret.url), folder).ended;
  expect(ended).toMatchObject({ code: 0, stdout: 'completed\n', stderr: '' });

  const recording = await closedLater(openRecording(join(folder, 'turret.mcap')));
  expect(await recording.findings()).toEqual([]);
  const { to_s } = await recording.info();
  const kinds = await Promise.all(
    ['joints', 'awp.tf', 'scene', 'eye'].map(async (id) => (await recording.frameAt(id, to_s)).kind),
  );
  expect(kinds).toEqual(['values', 'transforms', 'scene', 'picture']);
});

test('every kind of frame is decoded, live and from the recording alike', async () => {
  const depot = await startStudio(['world', '--port', '0', '--mode', 'lockstep'], {
    AWP_TOKEN: 'a-long-secret',
  });
  onTestFinished(() => depot.stop());
  const record = join(scratchFolder(), 'run.mcap');
  await expect(connect(depot.url, { record })).rejects.toMatchObject({ kind: 'unauthorized' });
  const robot = await closedLater(connect(depot.url, { token: 'a-long-secret', record }));
  await robot.tick(2);
  const seen = await Promise.all(robot.manifest.embodiments[0].channels.map((id) => robot.observe(id)));
  await robot.close();
  expect(new Set(seen.map(({ kind }) => kind))).toEqual(
    new Set(['values', 'picture', 'cloud', 'transforms', 'scene', 'audio']),
  );

  const recording = await closedLater(openRecording(record));
  for (const live of seen) {
    const { time_s, ...recorded } = await recording.frameAt(live.channel, Infinity);
    expect(
      Buffer.from(JSON.stringify(recorded)).equals(Buffer.from(JSON.stringify(live))),
      live.channel,
    ).toBe(true);
  }
  const { channel, value } = seen.find((frame) => frame.value.format === 'depth32f');
  const cloud = await recording.frameAt(channel, Infinity, { as: 'cloud' });
  expect(cloud.value.points.length).toBe(3 * value.pixels.filter(Number.isFinite).length);
  await expect(recording.frameAt(channel, Infinity, { as: 'audio' })).rejects.toThrow(
    /cannot be decoded as audio/,
  );
  expect(await recording.frameAt(channel, 0)).toBeUndefined();
});

test('sessions that run at once are read one at a time', async () => {
  const tap = recordedSession();
  const each = (step) => ['ann', 'bob'].forEach((name, at) => ((tap.connection = at + 1), step(name)));
  each((name) => tap.open({ session_id: name }));
  each((name) => tap.call('action.submit', { action_id: name, type: 'wave', params: { times: 2 } }));
  for (let seq = 1; seq <= 1500; seq++) each((name) => (tap.wait(1), tap.frame({ name }, { seq })));
  await tap.close();

  const recording = await closedLater(openRecording(tap.place.file));
  expect(await recording.sessions()).toMatchObject([{ id: 'ann', embodiments: ['arm_01'] }, { id: 'bob' }]);
  expect(await recording.actions()).toHaveLength(2);
  expect(await recording.actions({ session: 'bob' })).toMatchObject([{ id: 'bob', params: { times: 2 } }]);
  const frames = await all(recording.frames('joints', { session: 'ann' }));
  expect(frames.map(({ seq, value }) => `${seq} ${value.name}`)).toEqual(
    Array.from({ length: 1500 }, (_, at) => `${at + 1} ann`),
  );
  const range = { session: 'ann', from_s: frames[9].time_s, to_s: frames[11].time_s };
  expect(await all(recording.frames('joints', range))).toEqual(frames.slice(9, 12));
  expect(await recording.frameAt('joints', frames[9].time_s + 0.0015, range)).toEqual(frames[9]);
  await expect(recording.frameAt('joints', 1)).rejects.toThrow(/one session at a time.*ann.*bob/s);
  await expect(all(recording.frames('joints'))).rejects.toThrow(/one session at a time/);
  await expect(recording.actions({ session: 'eve' })).rejects.toThrow(/no session “eve”.*ann/s);
});

test('a recording’s errors say what is wrong, and its results outlast it', async () => {
  await expect(openRecording('no-such.mcap')).rejects.toThrow(/Cannot open.*no such file/s);
  const log = asLog(chained(smallAudit()));
  await expect(openRecording(log, { signal: AbortSignal.abort() })).rejects.toMatchObject({
    name: 'AbortError',
  });

  const recording = await closedLater(openRecording(log));
  await expect(recording.frameAt('joints', 0.3)).rejects.toThrow(/only the hashes/);
  await expect(recording.frameAt('knees', 0.3)).rejects.toThrow(/no channel “knees”.*joints/s);
  await expect(recording.actions({ to_s: 'soon' })).rejects.toThrow(/to_s must be a number/);
  expect(await recording.actions({ to_s: 0.3 })).toMatchObject([{ state: 'executing' }]);
  const out = join(scratchFolder(), 'clip.mcap');
  await recording.export({ format: 'mcap', out });
  await expect(recording.export({ format: 'mcap', out })).rejects.toThrow(/exists/);
  const actions = await recording.actions();
  await Promise.all([recording.close(), recording.close()]);
  expect(actions[0].steps.map(({ state }) => state)).toEqual([
    'submitted',
    'accepted',
    'executing',
    'completed',
  ]);
  await expect(recording.actions()).rejects.toThrow(StudioError);
  expect(existsSync(out)).toBe(true);

  const forgetful = `await (await (await import('awp-studio')).openRecording(${JSON.stringify(log)})).actions()`;
  expect(await startProgram(forgetful).ended).toMatchObject({ code: 0, stderr: '' });
});

test('a world is halted when its action is cancelled, fails, or loses its session', async () => {
  const auditDir = scratchFolder();
  const validate = ({ params }) => params.times > 9 && { code: 'AWP_ENVELOPE_EXCEEDED', detail: 'Too many.' };
  const world = await serveArm({ validate }, { auditDir });
  const agent = await closedLater(connect(world.url));
  const startWaving = async () => {
    const action = await agent.submit('wave');
    for await (const { value } of agent.frames('joints')) if (value.isMoving && world.arm.isMoving) break;
    return action;
  };

  await expect(agent.act('wave', { times: 10 })).rejects.toMatchObject({ code: 'AWP_ENVELOPE_EXCEEDED' });
  await expect(agent.act('wave', { times: 'two' })).rejects.toThrow(/times/);
  expect(await agent.act('wave', { times: 0 })).toMatchObject({ state: 'failed', reason: 'x-test.jammed' });
  expect(world.arm.isMoving).toBe(false);

  const waving = await startWaving();
  await waving.cancel();
  expect(await waving.ended()).toMatchObject({ state: 'cancelled' });
  expect(world.arm.isMoving).toBe(false);

  await startWaving();
  const reading = all(agent.frames('joints'));
  await agent.close();
  expect(world.arm.isMoving).toBe(false);
  await reading;
  await expect(agent.act('wave')).rejects.toMatchObject({ kind: 'session-lost' });
  expect(readdirSync(auditDir)).toHaveLength(1);

  const observer = await closedLater(connect(world.url, { embodiments: [] }));
  const lost = expect(all(observer.frames('joints'))).rejects.toThrow(/The world shut down/);
  await world.close();
  await lost;
});

test.for([
  ['throws', 'throw new Error("oops")'],
  [
    'freezes',
    'for (const end = Date.now() + 1200; Date.now() < end;); await action.ended(); await agent.close()',
  ],
])('a program that %s leaves no machine moving', async ([, fate]) => {
  const halted = deferred();
  const world = await serveArm({ halt: halted.resolve });
  const program = startProgram(`
    const agent = await (await import('awp-studio')).connect('${world.url}');
    const action = await agent.submit('wave');
    for await (const { value } of agent.frames('joints')) if (value.isMoving) break;
    console.log('moving');
    ${fate}`);
  expect((await program.ended).stdout).toBe('moving\n');
  expect(await halted.promise).toBe('arm_01');
});

test('a world that does not fit its manifest is not served', async () => {
  await expect(serveArm({ manifest: { ...smallManifest(), world: {} } })).rejects.toThrow(
    /invalid.*\/world\/name/s,
  );
  await expect(serveArm({ sensors: {}, halt: undefined })).rejects.toThrow(/no halt.*no sensor “joints”/);
});
