// Each feature that loads a library, a worker or a program of its own, through a window's engine.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ENGINE_PORT_MESSAGE } from '#shared/api/desktop.ts';
import { connectRpc } from '#shared/api/rpc.ts';
import { peer, ROOT } from '../../support/environment.ts';
import { startFileServer } from '../../support/file-server.ts';
import { start, startServer } from '../../support/processes.ts';
import { jsonSpan, postSpans } from '../../support/thinking-agent.ts';
import { numbersIn, range } from '../../support/video.ts';
import { startBrowserWorld } from '../../support/browser-world.ts';
import { expect, test } from '../fixtures.ts';
import {
  IN_BUCKET,
  MESH_COUNT,
  newPath,
  samples,
  stored,
  TRIES_EVERY_FEATURE,
  VIDEO_FRAMES,
} from './samples.ts';
import { tryEach } from './try-each.ts';

/** Asks for a port as the page does, and carries it here. */
async function engineOf(page) {
  let receive;
  await page.exposeFunction('fromEngine', (message) => receive(message));
  const port = await page.evaluateHandle(
    (name) =>
      new Promise((resolve) => {
        addEventListener('message', ({ data, ports: [given] }) => {
          if (data !== name) return;
          given.onmessage = (event) => globalThis.fromEngine(event.data);
          resolve(given);
        });
        globalThis.desktop.requestEnginePort();
      }),
    ENGINE_PORT_MESSAGE,
  );
  const ignore = () => undefined;
  return connectRpc(
    { onState: ignore, onActivity: ignore, renewLease: ignore },
    {
      post: (message) => void port.evaluate((given, it) => given.postMessage(it), message).catch(ignore),
      listen: (listener) => (receive = listener),
    },
  );
}

function studioOf(engine, later) {
  /** Resolves with the first thing that `look` finds. */
  async function found(look) {
    let result;
    await expect
      .poll(async () => (result = await look()), { timeout: 60_000, intervals: [100] })
      .toBeTruthy();
    return result;
  }
  const inState = (look) => found(async () => look(await engine.state()));
  const query = (source, name, args = {}) => engine.query(source, name, args, 'live');
  async function open(path) {
    const [source] = await engine.openFiles([path]);
    const { file } = await inState(({ sources }) =>
      sources.find(({ id, file }) => id === source && file.phase !== 'reading'),
    );
    expect([file.phase, file.problem]).toEqual(['read', undefined]);
    return source;
  }
  async function finished(job) {
    const { outcome, path } = await inState(({ exports }) =>
      exports.find(({ id, outcome }) => id === job && outcome),
    );
    expect(outcome.problem).toBeUndefined();
    return path;
  }
  const exported = async (source, format, name, more = {}) =>
    finished(await engine.startExport(source, { format, path: newPath(name), ...more }));
  const hasFrames = (source, channel) =>
    found(() => query(source, 'frame', { channel }).catch(() => undefined));
  return { engine, later, inState, open, finished, exported, hasFrames };
}

const textOf = (path) => readFileSync(path, 'utf8');

/** These need no other program. */
const CHEAP = {
  async 'a remote file, Protobuf, Parquet and expressions'({ open, exported, later }) {
    const server = await startFileServer(readFileSync(stored('recording-v2.mcap')));
    later(server.close);
    const source = await open(server.url);
    expect(readdirSync(join(await exported(source, 'parquet', 'fleet'), 'actions'))).toHaveLength(1);
    const foreign = await open(await exported(source, 'foxglove', 'foxglove.mcap'));
    const signals = [{ name: 'reach', expression: 'norm(channel("/proprio").p_m)' }];
    expect(textOf(await exported(foreign, 'csv', 'reach.csv', { signals }))).toMatch(/reach\r?\n.*,0\.\d+/);
  },

  async 'a xacro with STL, OBJ, DAE and glTF meshes'({ engine }) {
    const { model } = await engine.addModel([samples.robot()]);
    const { meshes, problems } = await engine.robotModel((await engine.state()).sources.at(-1).id, model);
    expect([meshes.length, problems]).toEqual([MESH_COUNT, []]);
  },

  async runs({ engine, inState }) {
    const metrics = [{ name: 'height', expression: 'max(proprio.p_m[2])' }];
    await engine.scoreRuns({ place: stored('reasoning-v2.mcap'), metrics, by: [] });
    await inState(({ scoring }) => ['done', 'failed'].includes(scoring?.phase));
    expect((await engine.scoredRuns(0)).runs).toMatchObject([{ metrics: { height: expect.any(Number) } }]);
  },

  async 'a tap’s OTLP receiver'({ engine, demoUrl }) {
    // No agent comes, so the tap dials nothing.
    const tap = await engine.startTap({ world: { url: demoUrl }, port: 0 });
    expect([tap.otlpProblem, (await postSpans(tap.otlpUrl, [jsonSpan('chat')])).status]).toEqual([
      undefined,
      200,
    ]);
    await engine.removeTap(tap.id);
  },
};

const COSTLY = {
  async 'a file in S3'({ open, exported }) {
    expect(textOf(await exported(await open(IN_BUCKET), 'trace', 'trace.jsonl'))).toContain('move_to_pose');
  },

  async 'a ROS 2 bag'({ open, exported }) {
    const csv = await exported(await open(samples.bag()), 'csv', 'joints.csv', { channel: '/joint_states' });
    expect(textOf(csv)).toContain('position[0]');
  },

  async 'Foxglove files in lz4 and zstd'({ open, exported }) {
    for (const file of samples.foxglove())
      expect(textOf(await exported(await open(file), 'csv', 'odom.csv', { channel: '/odom' }))).toContain(
        'pose.position.x',
      );
  },

  async 'a large log, its trace and its report'({ open, exported }) {
    const source = await open(samples.largeLog());
    const first = { range: { toNs: 3e9 } };
    expect(textOf(await exported(source, 'trace', 'trace.jsonl', first))).toContain('action.submit');
    expect(textOf(await exported(source, 'report', 'report.html', first))).toContain('intact');
  },

  async 'a clip, a script, and a comparison with a shadow run'({ engine, open, exported }) {
    const source = await open(await exported(await open(stored('recording-v2.mcap')), 'mcap', 'clip.mcap'));
    expect(textOf(await exported(source, 'script', 'script.json'))).toContain('move_to_pose');
    const { json } = await engine.compare(source, await open(stored('shadow-v2.mcap')));
    expect(Buffer.from(json).toString()).toContain('shadow');
  },

  async 'video as MP4'({ open, exported }) {
    const mp4 = await exported(await open(await samples.video()), 'mp4', 'camera.mp4');
    expect(numbersIn(mp4)).toEqual(range(0, VIDEO_FRAMES));
  },

  async 'a LeRobot dataset'({ engine, open, finished }) {
    const source = await open(await samples.demonstration());
    const folder = await finished(await engine.startDataset({ source }, { path: newPath('dataset') }));
    expect(JSON.parse(textOf(join(folder, 'meta/info.json'))).total_episodes).toBe(1);
  },

  async 'a Gymnasium environment'({ engine, hasFrames }) {
    const source = await engine.openGym({ id: 'CartPole-v1', mode: 'lockstep', python: peer('python') });
    await hasFrames(source, 'observation');
    await engine.remove(source);
  },

  async 'an Agent2Game game'({ engine, inState, later }) {
    await engine.startGameBridge({ port: 0 });
    const { url } = await inState(({ gameBridge }) => gameBridge);
    const game = start(process.execPath, [join(ROOT, 'examples/a2g-game/game.js'), url]);
    later(() => (game.child.kill(), game.ended));
    await inState(({ gameBridge }) => gameBridge.source);
    game.child.kill();
    await engine.stopGameBridge();
  },

  async 'a review'({ engine, open, inState, later }) {
    const executor = await startServer(process.execPath, [
      join(ROOT, 'examples/awcp-executor/executor.js'),
      '--port',
      '0',
    ]);
    later(() => executor.stop());
    const source = await open(stored('recording-v2.mcap'));
    const { checksum } = await engine.prepareExcerpt(source, { hasObservations: true, hasPictures: true });
    await engine.sendReview(source, checksum, { executor: executor.url, question: 'Why?', leaseS: 60 });
    const { answer, problem } = await inState(({ reviews }) => reviews[0]?.outcome);
    expect([problem, answer?.markers.length]).toEqual([undefined, 1]);
  },
};

/** These are decoded or drawn by the page, so they are opened as a user does. */
export async function tryViews(page, openInFront, later) {
  await test.step('in the window: video', async () => {
    await openInFront(await samples.video());
    await expect(page.getByText('128×72').first()).toBeVisible();
  });
  await test.step('in the window: a screen world', async () => {
    const world = await startBrowserWorld();
    later(() => world.stop());
    await openInFront(world.url);
    await expect(page.getByText('800×500').first()).toBeVisible();
    await expect(page.getByRole('tab', { name: 'Film strip' })).toBeVisible();
    await world.stop();
  });
}

/** The page has lost its engine afterwards, since a window has one port. */
export async function tryWindowFeatures(page, later) {
  const engine = await engineOf(page);
  const demo = (await engine.state()).sources.find(({ control }) => control?.demo);
  // It would cost more than all the rest.
  await engine.remove(demo.id);
  const studio = { ...studioOf(engine, later), demoUrl: demo.control.address.url };
  await tryEach({ ...CHEAP, ...(TRIES_EVERY_FEATURE && COSTLY) }, studio);
}
