// Each command, and the API, as an installed package has them.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { peer, ROOT } from '../../support/environment.ts';
import { startFileServer } from '../../support/file-server.ts';
import { connectHost } from '../../support/mcp-host.ts';
import { runToEnd, startServer } from '../../support/processes.ts';
import { jsonSpan, postSpans } from '../../support/thinking-agent.ts';
import { numbersIn, range } from '../../support/video.ts';
import { expect, test } from '../fixtures.ts';
import { IN_BUCKET, newPath, samples, stored, VIDEO_FRAMES } from './samples.ts';
import { tryEach } from './try-each.ts';

const textOf = (path) => readFileSync(path, 'utf8');
const RUN = stored('recording-v2.mcap');

const PROGRAM = `
import { connect, openRecording, scoreRuns } from 'awp-studio';
const [url, video] = process.argv.slice(2);
const lift = await connect(url, { record: 'lift.mcap' });
const { state } = await lift.act('move_to', { height_m: 0.1 });
await lift.close();
const { runs } = await scoreRuns('lift.mcap', { success: 'max(state.height_m) > 0' });
const recording = await openRecording(video);
const { value } = await recording.frameAt('camera', 0.5, { as: 'picture' });
await recording.close();
console.log([state, runs[0].success, value.width].join(' '));
`;

function commandsOf({ program, folder, env }, later) {
  async function run(...args) {
    const { code, stdout, stderr } = await runToEnd(program, args, env, folder);
    expect(code, stderr).toBe(0);
    return stdout;
  }
  async function served(command, args) {
    const server = await startServer(command, args, {});
    later(() => server.stop());
    return server;
  }
  async function exported(file, format, name, ...flags) {
    const out = newPath(name);
    await run('export', file, '--format', format, '--out', out, ...flags);
    return out;
  }
  function play(url, embodiment, steps) {
    const script = newPath('script.json');
    writeFileSync(script, JSON.stringify({ version: 2, embodiment, steps }));
    return run('run', url, '--script', script);
  }
  /** Copied beside the package, which it then imports. */
  function startLift() {
    cpSync(join(ROOT, 'examples/lift-world/world.js'), join(folder, 'lift.mjs'));
    return served(process.execPath, [join(folder, 'lift.mjs')]);
  }
  const serve = (...args) => served(program, [...args, '--port', '0']);
  return { folder, later, run, served, serve, exported, play, startLift };
}

const FEATURES = {
  async 'a ROS 2 bag, and Foxglove files in lz4 and zstd'({ run, exported }) {
    expect(await run('info', samples.bag())).toContain('/joint_states');
    expect(textOf(await exported(samples.bag(), 'csv', 'a.csv', '--channel', '/joint_states'))).toContain(
      'position[0]',
    );
    for (const file of samples.foxglove())
      expect(textOf(await exported(file, 'csv', 'a.csv', '--channel', '/odom'))).toContain('pose.position.x');
  },

  async 'each export, `diff` and expressions'({ run, exported }) {
    await run('diff', RUN, await exported(RUN, 'mcap', 'clip.mcap'));
    expect(await run('info', await exported(RUN, 'foxglove', 'foxglove.mcap'))).toContain('/proprio');
    for (const format of ['trace', 'script', 'report'])
      expect(textOf(await exported(RUN, format, format))).toContain('move_to_pose');
    expect(textOf(await exported(RUN, 'csv', 'a.csv', '--signal', 'reach=norm(proprio.p_m)'))).toMatch(
      /reach\r?\n.*,0\.\d+/,
    );
    expect(readdirSync(join(await exported(RUN, 'parquet', 'fleet'), 'actions'))).toHaveLength(1);
    expect(numbersIn(await exported(await samples.video(), 'mp4', 'a.mp4'))).toEqual(range(0, VIDEO_FRAMES));
    const dataset = await exported(await samples.demonstration(), 'lerobot', 'dataset');
    expect(JSON.parse(textOf(join(dataset, 'meta/info.json'))).total_episodes).toBe(1);
  },

  async 'a remote file, and a large log'({ run, later }) {
    const server = await startFileServer(readFileSync(RUN));
    later(server.close);
    expect(await run('info', server.url)).toContain('move_to_pose');
    expect(JSON.parse(await run('info', samples.largeLog(), '--json')).chain.status).toBe('intact');
  },

  async 'a file and a prefix in S3'({ run }) {
    expect(await run('info', IN_BUCKET)).toContain('move_to_pose');
    expect(JSON.parse(await run('runs', 's3://runs/day', '--json')).runs).toHaveLength(1);
  },

  async '`runs`'({ run }) {
    const [junit, parquet] = [newPath('runs.xml'), newPath('runs.parquet')];
    await run('runs', RUN, '--success', 'max(proprio.p_m[2]) > 0', '--junit', junit, '--parquet', parquet);
    expect([textOf(junit).includes('<testcase'), textOf(parquet).slice(0, 4)]).toEqual([true, 'PAR1']);
  },

  async '`world`, `record` and `check`'({ run, serve }) {
    const [depot, out] = [await serve('world'), newPath('depot.mcap')];
    await run('check', depot.url);
    await run('record', depot.url, '--seconds', '1', '--out', out);
    await depot.stop();
    expect(await run('info', out)).toContain('camera');
  },

  async '`gym` and `run`'({ serve, play }) {
    const gym = await serve('gym', 'CartPole-v1', '--python', peer('python'), '--mode', 'lockstep');
    expect(await play(gym.url, 'agent', [{ submit: { type: 'step', params: { action: 1 } } }])).toMatch(
      /^ok 1/,
    );
  },

  async '`tap` with OTLP, and `shadow`'({ run, serve, play, startLift, exported }) {
    const [out, shadowOut] = [newPath('tap.mcap'), newPath('shadow.mcap')];
    const steps = [{ submit: { type: 'move_to', params: { height_m: 0.2 } } }];
    const tap = await serve('tap', (await startLift()).url, '--otlp-port', '0', '--out', out);
    await play(tap.url, 'lift', steps);
    const span = jsonSpan('a thought', { 'gen_ai.agent.name': 'awp-studio' });
    expect((await postSpans(tap.output.stdout.split('\n')[1], [span])).status).toBe(200);
    await tap.stop();
    expect(readdirSync(await exported(out, 'parquet', 'fleet'))).toContain('reasoning');
    const shadow = await serve('shadow', out, '--out', shadowOut, '--once');
    await play(shadow.url, 'lift', steps);
    await shadow.ended;
    expect(JSON.parse(await run('info', shadowOut, '--json'))).toMatchObject({
      shadow: true,
      actions: [{ type: 'move_to' }],
    });
  },

  async '`a2g` and `review`'({ run, serve, served }) {
    expect((await (await serve('a2g')).stop()).code).toBe(0);
    const executor = await served(process.execPath, [
      join(ROOT, 'examples/awcp-executor/executor.js'),
      '--port',
      '0',
    ]);
    const answer = await run('review', RUN, '--executor', executor.url, '--yes', '--no-accept', '--json');
    expect(JSON.parse(answer).annotations).toHaveLength(1);
  },

  async 'the API'({ folder, startLift }) {
    writeFileSync(join(folder, 'api.mjs'), PROGRAM);
    const args = ['api.mjs', (await startLift()).url, await samples.video()];
    const { stdout, stderr } = await runToEnd(process.execPath, args, {}, folder);
    expect(stdout, stderr).toBe('completed true 128\n');
  },
};

export const tryCommands = (installed, later) => tryEach(FEATURES, commandsOf(installed, later));

export const tryMcp = ({ command, args, env }, later) =>
  test.step('MCP acts in a world, and shows a bag, video, a large log, a file in S3 and reasoning', async () => {
    const lift = await startServer(process.execPath, [join(ROOT, 'examples/lift-world/world.js')], {});
    later(() => lift.stop());
    const files = {
      bag: samples.bag(),
      video: await samples.video(),
      log: samples.largeLog(),
      bucket: IN_BUCKET,
      thinker: stored('reasoning-v2.mcap'),
    };
    const flags = Object.entries(files).flatMap(([name, path]) => ['--recording', `${name}=${path}`]);
    const host = await connectHost('new', {
      command,
      args: [...args, 'mcp', '--world', `lift=${lift.url}`, ...flags],
      env,
    });
    later(() => host.client.close());
    await host.call('open_session', { world: 'lift' });
    expect(
      await host.call('act', { world: 'lift', type: 'move_to', params: { height_m: 0.1 } }),
    ).toMatchObject({ state: 'completed' });
    for (const recording of ['bag', 'video'])
      expect((await host.call('recording_view', { recording, time_s: 0.9 })).pictures).not.toEqual([]);
    expect(JSON.stringify(await host.call('recording_summary', { recording: 'log' }))).toContain('intact');
    expect(JSON.stringify(await host.call('recording_actions', { recording: 'bucket' }))).toContain(
      'move_to_pose',
    );
    expect(
      JSON.stringify(await host.call('recording_reasoning', { recording: 'thinker', action_id: 'move-1' })),
    ).toContain('The cup is near');
  });
