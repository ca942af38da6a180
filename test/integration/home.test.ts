import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { segmentName } from '#main/recording/segment-run.ts';
import { ROOT } from '../support/environment.ts';
import { eventually } from '../support/links.ts';
import { unpackedBytes } from '../support/mcap.ts';
import { scratchFolder, spawnStudio } from '../support/processes.ts';
import { recordedSession } from '../support/recorded-session.ts';
import { attach, serveForTest } from '../support/served-studio.ts';
import { startSmallWorld } from '../support/small-world.ts';

const SAMPLE = join(ROOT, 'test/formats/recording-v1.mcap');
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());

async function studioAt(home) {
  const server = await serveForTest([], { AWP_STUDIO_HOME: home });
  return { server, engine: (await attach(server)).engine };
}

it.skipIf(process.platform === 'win32')('closes its home to other users', async () => {
  const home = scratchFolder();
  chmodSync(home, 0o755);
  await studioAt(home);
  expect(statSync(home).mode & 0o777).toBe(0o700);
});

it('removes an upload with its tab, and that of a killed studio at the next launch', async () => {
  const home = scratchFolder();
  const { server, engine } = await studioAt(home);
  const [id] = await engine.openFiles([await engine.upload('a', 'run.mcap', readFileSync(SAMPLE))]);
  await engine.upload('b', 'log.jsonl', Buffer.from('{"session_token":"secret"}'));
  await engine.remove(id);
  expect(filesIn(join(home, 'scratch'))).toMatchObject([{ name: 'log.jsonl' }]);

  await server.stop('SIGKILL');
  await studioAt(home);
  await eventually(() => expect(readdirSync(join(home, 'scratch'))).toEqual([]));
});

async function recordLongSession() {
  const session = recordedSession().open();
  for (let frame = 0; frame < 60_000; frame++) session.frame({ q: frame });
  await session.close();
  return session.place.file;
}
let longRecording;

it.for(['SIGKILL', 'SIGHUP'])('leaves no part of an export that %s ended', async (signal) => {
  const file = await (longRecording ??= recordLongSession());
  const [home, folder] = [scratchFolder(), scratchFolder()];
  const args = ['export', file, '--format', 'trace', '--out', join(folder, 'out.jsonl')];
  const { child, ended } = spawnStudio(args, { AWP_STUDIO_HOME: home });
  await expect.poll(() => readdirSync(folder), { interval: 2, timeout: 60_000 }).toHaveLength(1);
  child.kill(signal);
  await ended;
  if (signal === 'SIGKILL') await studioAt(home);
  await eventually(() => expect(readdirSync(folder).filter((name) => name !== 'out.jsonl')).toEqual([]));
});

it('goes on answering while another studio holds the lock of the settings, and saves them after it', async () => {
  const home = scratchFolder();
  const { server, engine } = await studioAt(home);
  mkdirSync(join(home, 'settings.json.lock'));
  await engine.setTheme('light');
  expect((await engine.state()).theme).toBe('light');
  expect(readdirSync(home)).not.toContain('settings.json');

  rmdirSync(join(home, 'settings.json.lock'));
  await server.stop();
  expect(JSON.parse(readFileSync(join(home, 'settings.json'), 'utf8')).theme).toBe('light');
});

it('deletes nothing when the settings that held the budget are damaged', async () => {
  const home = scratchFolder();
  const segment = join(home, 'recordings/large', segmentName(0));
  mkdirSync(join(segment, '..'), { recursive: true });
  writeFileSync(segment, '');
  truncateSync(segment, 30e9);
  writeFileSync(join(home, 'settings.json'), '{"version": 1, "budgetBytes": 50000000000');
  for (let launch = 0; launch < 2; launch++) {
    const { server, engine } = await studioAt(home);
    await eventually(async () =>
      expect(await engine.library()).toMatchObject({ budgetBytes: 30e9, unkeptBytes: 30e9 }),
    );
    await server.stop();
  }
});

it('lists no recording of a dial that failed', async () => {
  const { engine } = await studioAt(scratchFolder());
  const other = await serveForTest();
  await engine.connect({ address: { url: `ws://${new URL(other.url).host}` } });
  await eventually(async () => expect((await engine.state()).sources[0].control.status.phase).toBe('failed'));
  expect((await engine.library()).entries).toEqual([]);
});

it('closes the tab of a recording that is deleted, and refuses if another studio shows it', async () => {
  const home = scratchFolder();
  const path = join(home, 'recordings/sample');
  mkdirSync(path, { recursive: true });
  writeFileSync(join(path, segmentName(0)), readFileSync(SAMPLE));
  const [a, b] = await Promise.all([studioAt(home), studioAt(home)]);
  await Promise.all([a, b].map(({ engine }) => engine.openFiles([path])));
  await expect(a.engine.deleteRecording('sample')).rejects.toThrow('is open');
  await b.engine.deleteRecording('sample');
  expect([(await b.engine.state()).sources, (await b.engine.library()).entries]).toEqual([[], []]);
});

it('keeps a shift whose requests nobody answered, and the row of one that waited at a crash', async () => {
  const home = scratchFolder();
  const world = await startSmallWorld();
  const ask = async (approval_id) => {
    const { server, engine } = await studioAt(home);
    await engine.startApprover({ address: { url: world.url }, approverToken: 'the-approver-token' });
    await eventually(async () => expect((await engine.state()).approvals.worlds[0].phase).toBe('online'));
    const approver = world.controls.findLast(({ request }) => request.headers.authorization);
    const params = {
      approval_id,
      action_id: 'a',
      type: 'wave',
      params: {},
      requester: { session: 's' },
      expires_at_ns: 9e15,
    };
    approver.socket.send(JSON.stringify({ jsonrpc: '2.0', method: 'safety.approval_requested', params }));
    await eventually(() => expect(readFileSync(join(home, 'approvals.json'), 'utf8')).toContain(approval_id));
    expect((await engine.approvalHistory()).map(({ approvalId }) => approvalId)).not.toContain(approval_id);
    return server;
  };
  await (await ask('at-quit')).stop();
  const recordings = readdirSync(join(home, 'recordings'), { recursive: true }).filter((name) =>
    name.endsWith('.mcap'),
  );
  expect(
    recordings.filter((name) => unpackedBytes(join(home, 'recordings', name)).includes('at-quit')),
  ).toHaveLength(1);

  await (await ask('at-crash')).stop('SIGKILL');
  const { engine } = await studioAt(home);
  await eventually(async () =>
    expect(await engine.approvalHistory()).toMatchObject([
      { approvalId: 'at-crash', result: 'abandoned' },
      { approvalId: 'at-quit', result: 'abandoned' },
    ]),
  );
});
