import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { ApprovalHistory } from '#main/control/approvals/history.ts';
import { Approvers } from '#main/studio/features/approvers.ts';
import { SettingsStore } from '#main/studio/core/settings-store.ts';
import { startCuttableProxy } from '../support/cuttable-proxy.ts';
import { ROOT } from '../support/environment.ts';
import { auditLines, eventually, problemOf } from '../support/links.ts';
import { scratchFolder, startStudio } from '../support/processes.ts';
import { attach, serveForTest } from '../support/served-studio.ts';
import { startSmallWorld } from '../support/small-world.ts';

const SLOW_DRIVE = {
  type: 'drive_to',
  params: { pose: { frame: 'world', p_m: [3, 0, 0], q: [0, 0, 0, 1] }, max_speed_mps: 0.1 },
};
const sample = (name) => JSON.parse(readFileSync(join(ROOT, 'test/formats', name), 'utf8'));

async function startDepot(...flags) {
  const auditDir = scratchFolder();
  const depot = await startStudio(['world', '--port', '0', '--audit-dir', auditDir, ...flags]);
  onTestFinished(() => depot.stop());
  const audited = (method) =>
    auditLines({ auditDir }).flatMap(({ body }) => (body.method === method ? body.params : []));
  return { url: depot.url, audited };
}

const inPhase = (engine, phase) =>
  eventually(async () => expect((await engine.state()).sources[0].control.status.phase).toBe(phase));

async function startDriving(engine, url) {
  const id = await engine.connect({ address: { url } });
  await inPhase(engine, 'negotiated');
  await engine.open(id, {
    mode: 'streaming',
    embodiments: ['robot_01'],
    subscribe: [{ channel: 'proprio' }],
  });
  return { id, actionId: await engine.submit(id, SLOW_DRIVE) };
}

it('leaves a half-open socket, whose world has stopped the machine, and does not start that again', async () => {
  const depot = await startDepot('--heartbeat-ms', '700', '--watchdog-ms', '1000');
  const proxy = await startCuttableProxy(depot.url);
  onTestFinished(() => proxy.stop());
  const { engine } = await attach(await serveForTest());
  const { id } = await startDriving(engine, proxy.url);

  // Neither end is told, and nothing is closed.
  proxy.drop('toWorld');
  proxy.drop('toAgent');
  await inPhase(engine, 'resuming');
  expect(await problemOf(engine.submit(id, SLOW_DRIVE))).toMatchObject({ kind: 'invalid-input' });
  await eventually(() =>
    expect(depot.audited('world.event').map(({ event }) => event)).toContain('safe_state_entered'),
  );

  proxy.cut();
  await inPhase(engine, 'open');
  expect(await engine.query(id, 'moment', {}, 'live')).toMatchObject({
    openActions: 0,
    session: { inSafeState: ['robot_01'] },
  });
  expect(depot.audited('action.submit')).toHaveLength(1);
});

it.runIf(process.platform !== 'win32')(
  'cancels its actions on waking from a sleep that only the wall clock saw, and records the time that passed',
  async () => {
    const SLEEP_MS = 3000;
    // So patient a world leaves the stop to the studio.
    const depot = await startDepot('--watchdog-ms', '25000');
    const NODE_OPTIONS = `--import ${new URL('../support/suspended-clock.js', import.meta.url).href}`;
    const server = await serveForTest([], { NODE_OPTIONS });
    const { engine } = await attach(server);
    const { id, actionId } = await startDriving(engine, depot.url);
    const before = await engine.query(id, 'moment', {}, 'live');

    server.child.kill('SIGSTOP');
    await setTimeout(SLEEP_MS);
    server.child.kill('SIGCONT');

    await eventually(() => expect(depot.audited('action.cancel')).toMatchObject([{ action_id: actionId }]));
    await eventually(async () => expect((await engine.query(id, 'moment', {}, 'live')).openActions).toBe(0));
    const after = await engine.query(id, 'moment', {}, 'live');
    expect((after.atNs - before.atNs) / 1e6).toBeGreaterThan(0.9 * SLEEP_MS);
    expect((await engine.library()).entries).toMatchObject([{ state: 'recording' }]);
    expect(depot.audited('action.submit')).toHaveLength(1);
  },
);

describe('two studios on one home', () => {
  it('lose none of what they save at the same time, and respect each other’s recording', async () => {
    const [world, home] = [await startSmallWorld(), scratchFolder()];
    const [first, second] = await Promise.all(
      [[world.url], []].map((args) => serveForTest(args, { AWP_STUDIO_HOME: home })),
    );
    const [a, b] = [(await attach(first)).engine, (await attach(second)).engine];
    await inPhase(a, 'open');
    await eventually(async () => expect((await b.library()).entries).toHaveLength(1));
    const [{ id, path, state }] = (await b.library()).entries;
    expect(state).toBe('recording');
    expect((await problemOf(b.deleteRecording(id))).title).toContain('still being made');

    const recording = join(ROOT, 'test/formats/recording-v1.mcap');
    const [{ mapping }] = sample('mappings-v2.json').kept;
    const names = (studio) => Array.from({ length: 100 }, (_, index) => `${studio}${index}`);
    const openRead = async (engine) => {
      const [file] = await engine.openFiles([recording]);
      await eventually(async () => expect((await engine.state()).sources.at(-1).file.phase).toBe('read'));
      return file;
    };
    const files = [await openRead(a), await openRead(b)];
    await Promise.all(
      [a, b].map(async (engine, at) => {
        for (const name of names(at)) await engine.setPreferences(name, { presets: [] });
        for (const name of names(at))
          await engine.setMarker(files[at], { id: name, timeNs: 0, note: '', createdAt: '' });
        for (const name of names(at)) await engine.keepMapping(name, mapping);
      }),
    );

    const all = [...names(0), ...names(1)].sort();
    const saved = (name) => JSON.parse(readFileSync(join(home, name), 'utf8'));
    await eventually(() => expect(Object.keys(saved('settings.json').preferences).sort()).toEqual(all));
    expect(
      saved('mappings.json')
        .kept.map(({ world }) => world)
        .sort(),
    ).toEqual(all);
    const [markerFile] = readdirSync(join(home, 'markers'));
    expect(
      saved(`markers/${markerFile}`)
        .markers.map((marker) => marker.id)
        .sort(),
    ).toEqual(all);

    await a.setBudget(77e9);
    await eventually(async () => expect((await b.library()).budgetBytes).toBe(77e9));

    await first.stop('SIGKILL');
    expect((await b.library()).entries).toMatchObject([{ path, state: 'interrupted' }]);
  });

  it('keep each other’s approvals', async () => {
    const path = join(scratchFolder(), 'approvals.json');
    const [record] = sample('home-v1/approvals.json').records;
    const [first, second] = [new ApprovalHistory(path, () => {}), new ApprovalHistory(path, () => {})];
    first.add({ ...record, key: 'first' });
    await first.saved;
    second.add({ ...record, key: 'second' });
    await second.saved;
    first.amend((each) => (each.key === 'first' ? { ...each, note: 'amended' } : undefined));
    await first.saved;
    expect(JSON.parse(readFileSync(path, 'utf8')).records).toMatchObject([
      { key: 'second' },
      { key: 'first', note: 'amended' },
    ]);
  });
});

it('keeps no approver token for an address that it refuses', async () => {
  const home = scratchFolder();
  const settings = await SettingsStore.open(join(home, 'settings.json'));
  const platform = { seal: async () => 'sealed' };
  const approvers = new Approvers({ home, settings, platform, sources: { on() {} }, changed() {} });
  const address = { url: 'ws://operator:secret@127.0.0.1:1' };
  const problem = await problemOf(approvers.start({ address, approverToken: 'the-token', keepToken: true }));
  expect([problem.kind, settings.current.approverTokens]).toEqual(['bad-address', undefined]);
});
