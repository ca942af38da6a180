import { randomBytes } from 'node:crypto';
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { carriedModel } from '#main/recording/carried-robots.ts';
import { storeModel } from '#main/recording/model-file.ts';
import { worldKey } from '#shared/api/preferences.ts';
import { CLI } from '../support/environment.ts';
import { readWhole } from '../support/files.ts';
import { eventually } from '../support/links.ts';
import { fileWith } from '../support/logs.ts';
import { unpackedBytes } from '../support/mcap.ts';
import { runStudio, runToEnd, scratchFolder, spawnStudio } from '../support/processes.ts';
import { SESSION_TOKEN, smallManifest, smallReady, startSmallWorld } from '../support/small-world.ts';

const newFile = () => join(scratchFolder(), 'a run.mcap');

/** Sends a frame every 10 ms once a session is open, and notes when. */
async function startStreamingWorld(bytes = 100) {
  const sentMs = [];
  const world = await startSmallWorld({
    'session.open': () => {
      const timer = setInterval(() => {
        const seq = sentMs.push(performance.now());
        // Random, so that it takes its size on disk.
        const payload_b64 = btoa(JSON.stringify(randomBytes(0.75 * bytes).toString('base64')));
        world.notify('obs.frame', { channel_id: 1, seq, ts_mono_ns: seq * 1e7, flags: 1, payload_b64 });
      }, 10);
      onTestFinished(() => clearInterval(timer));
      return smallReady();
    },
  });
  return Object.assign(world, { sentMs });
}

it('records as an observer for a time, with no credential in the file', async () => {
  const [world, out] = [await startStreamingWorld(), newFile()];
  const { code, stdout } = await runStudio([
    'record',
    world.url,
    '--out',
    out,
    '--seconds',
    '0.3',
    '--token',
    'a-secret-bearer',
  ]);
  const { info } = await readWhole(out);
  expect([code, info.complete, stdout]).toEqual([0, true, `${info.channels[0].frames} frames in ${out}\n`]);
  expect(world.received.find(({ method }) => method === 'session.open').params).toEqual({
    mode: 'streaming',
    subscribe: [{ channel: 'joints' }],
  });
  for (const secret of ['a-secret-bearer', SESSION_TOKEN])
    expect(unpackedBytes(out).includes(secret)).toBe(false);
});

it('loses at most the last second when it is killed mid-stream', async () => {
  const [world, out] = [await startStreamingWorld(), newFile()];
  const { child, ended } = spawnStudio(['record', world.url, '--out', out]);
  await eventually(() => expect(world.sentMs.length).toBeGreaterThan(250));
  const killedMs = performance.now();
  child.kill('SIGKILL');
  await ended;

  const { info, query } = await readWhole(out);
  const { frames } = info.channels[0];
  expect([info.complete, query('frame', { channel: 'joints' }).frame.seq]).toEqual([false, frames]);
  expect(frames).toBeGreaterThanOrEqual(world.sentMs.filter((timeMs) => timeMs < killedMs - 1000).length);
});

it.runIf(process.platform !== 'win32')(
  'stops loudly when the disk takes no more, and what was written opens',
  async () => {
    const [world, out] = [await startStreamingWorld(5000), newFile()];
    const limited = ['-c', 'ulimit -f 1200; exec "$@"', 'sh', process.execPath, CLI];
    const { code, stderr } = await runToEnd('sh', [...limited, 'record', world.url, '--out', out]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('Recording to disk has stopped')]);
    expect(world.received.map(({ method }) => method)).toContain('session.close');
    expect((await readWhole(out)).info.channels[0].frames).toBeGreaterThan(0);
  },
);

it('overwrites no file, and leaves none if the world cannot be reached', async () => {
  const [world, mine, out] = [await startSmallWorld({ initialize: () => ({}) }), fileWith('mine'), newFile()];
  expect(await runStudio(['record', world.url, '--out', mine])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`Cannot record to ${mine}\n  It exists already.\n`),
  });
  expect((await runStudio(['record', world.url, '--out', join(mine, 'a.mcap')])).stderr).toContain(
    'a file where its path needs a folder',
  );
  expect((await runStudio(['record', world.url, '--out', out])).code).toBe(2);
  expect([statSync(mine).size, existsSync(out)]).toEqual([4, false]);
});

it.each([
  [['info', 'no such file'], 'no such file'],
  [['info', CLI], 'not a recording or an AWP log'],
  [['export', CLI, '--format', 'pdf', '--out', 'x'], 'Allowed choices'],
  [['export', CLI, '--format', 'csv', '--out', 'x', '--from', 'soon'], 'Give seconds'],
])('exits with 2 on %j', async (args, message) => {
  expect(await runStudio(args)).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

it('carries the robot that is kept for its world', async () => {
  const [world, out, home, bytes] = [
    await startStreamingWorld(),
    newFile(),
    scratchFolder(),
    randomBytes(100),
  ];
  const robots = [{ model: await storeModel(home, bytes), name: 'arm' }];
  const preferences = { [worldKey(smallManifest())]: { robots } };
  writeFileSync(
    join(home, 'settings.json'),
    JSON.stringify({ version: 1, theme: 'dark', savedWorlds: [], preferences }),
  );
  await runStudio(['record', world.url, '--out', out, '--seconds', '0.1'], { AWP_STUDIO_HOME: home });
  const { info, query, source } = await readWhole(out);
  expect([info.complete, query('robots'), carriedModel(source, robots[0].model)]).toEqual([
    true,
    robots,
    bytes,
  ]);
});
