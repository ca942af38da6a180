import { spawnSync } from 'node:child_process';
import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startCuttableProxy } from '../support/cuttable-proxy.ts';
import { runStudio, scratchFolder, startStudio } from '../support/processes.ts';
import { attach } from '../support/served-studio.ts';
import { auditedRequests } from './arm-walk.ts';
import {
  dial,
  expect,
  newestState,
  observing,
  openAsAgent,
  panel,
  runCommand,
  send,
  sendPose,
  showChannel,
  test,
} from './fixtures.ts';

test.use({ sharesApp: false });

const pidOf = (app, name) =>
  app.evaluate(
    (electron, wanted) =>
      electron.app.getAppMetrics().find((each) => (each.name ?? each.type) === wanted)?.pid,
    name,
  );

/** Playwright gives a page up once it has crashed, so this asks through the main process. */
const textOf = (app) =>
  app.evaluate(({ BrowserWindow }) => {
    const text = BrowserWindow.getAllWindows()[0].webContents.executeJavaScript('document.body.innerText');
    return Promise.race([text.catch(() => ''), new Promise((resolve) => setTimeout(resolve, 1000, ''))]);
  });

/** Answers every native question with its first button, and returns what has been asked. */
async function answerDialogs(app) {
  await app.evaluate(({ dialog }) => {
    globalThis.asked = [];
    dialog.showMessageBox = async (_, { message }) => (globalThis.asked.push(message), { response: 0 });
  });
  return () => app.evaluate(() => globalThis.asked);
}

async function startMove(page, position) {
  await sendPose(page, 'move_to_pose', position);
  await expect(newestState(page)).toContainText(/executing|completed/);
}

const recordingsIn = (home) =>
  readdirSync(join(home, 'recordings')).map((id) => join(home, 'recordings', id));
const infoOf = async (path) => JSON.parse((await runStudio(['info', path, '--json'])).stdout);

test('an engine that is killed is restarted with its recording in view, and asks first if it keeps dying', async ({
  studio,
  sim,
}) => {
  const [world, home] = [await sim(), scratchFolder()];
  const CORRUPT = '{"version": 1, "theme": "da';
  writeFileSync(join(home, 'settings.json'), CORRUPT);
  const { app, page } = await studio({ ...observing(world.url), home });
  const asked = await answerDialogs(app);
  const killEngine = async () => {
    const reloaded = page.waitForEvent('load');
    process.kill(await pidOf(app, 'AWP Studio engine'), 'SIGKILL');
    await reloaded;
    await expect(page.getByRole('alert').filter({ hasText: /engine stopped at .* restarted/ })).toBeVisible();
  };

  await test.step('corrupt settings are kept aside, which is said on any screen', async () => {
    await expect(page.getByText('LIVE', { exact: true })).toBeVisible();
    const aside = join(
      home,
      readdirSync(home).find((name) => name.includes('unreadable')),
    );
    await expect(page.getByText(`The file was kept as ${aside}.`)).toBeVisible();
    expect(readFileSync(aside, 'utf8')).toBe(CORRUPT);
  });

  const [recording] = recordingsIn(home);
  await expect.poll(async () => (await infoOf(recording)).channels[0]?.frames).toBeGreaterThan(0);
  await killEngine();
  await expect(page.getByText('1 recording was recovered.')).toBeVisible();
  await expect(panel(page, 'proprio')).toContainText('[0, 0, 0.4]');
  await expect(page.getByText('LIVE', { exact: true })).toBeHidden();
  expect(auditedRequests(world, 'session.open')).toHaveLength(1);

  await killEngine();
  await expect(page.getByText(/so nothing was opened again/)).toBeVisible();
  await expect(page.getByText(/interrupted/i)).toBeVisible();
  expect(await asked()).toEqual([]);
  await killEngine();
  expect(await asked()).toEqual(['The studio’s engine keeps stopping.']);
});

test('a renderer that is killed has its action cancelled and comes back, and the recording goes on', async ({
  studio,
  sim,
}) => {
  const world = await sim();
  const { app, page, home } = await studio();
  const asked = await answerDialogs(app);
  const killRenderer = async () => {
    const pid = await pidOf(app, 'Tab');
    process.kill(pid, 'SIGKILL');
    await expect.poll(async () => [undefined, pid].includes(await pidOf(app, 'Tab'))).toBe(false);
    await expect.poll(() => textOf(app)).toMatch(/You control arm_01[^]*LIVE/);
  };
  await dial(page, world.url);
  await openAsAgent(page);
  await page.getByLabel('max_velocity_mps').fill('0.01');
  await startMove(page, [0.3, 0, 0.5]);

  await killRenderer();
  await expect.poll(() => auditedRequests(world, 'action.cancel')).toHaveLength(1);
  await killRenderer();
  expect(await asked()).toEqual([]);
  await killRenderer();
  expect(await asked()).toEqual(['The studio’s window keeps crashing.']);

  await app.close();
  const [recording, ...others] = recordingsIn(home);
  const [recorded, audited] = [
    await infoOf(recording),
    await infoOf(join(world.auditDir, readdirSync(world.auditDir)[0])),
  ];
  expect([others, recorded.complete, recorded.actions.at(-1).state]).toEqual([[], true, 'cancelled']);
  // The world may skip frames of its other channel, which is latest-wins.
  const framesIn = ({ channels }) => channels.find(({ name }) => name === 'arm_state').frames;
  expect(framesIn(recorded)).toBe(framesIn(audited));
});

test('views recover from a world that comes back with new channel ids and a new clock', async ({
  studio,
  scriptedWorld,
  later,
}) => {
  const ready = { reconnect_window_ms: 1000 };
  let [bootNs, ids] = [-3600e9, { left: 1, right: 2 }];
  const clockNs = () => world.nowNs() - bootNs;
  const world = await scriptedWorld({
    channels: Object.keys(ids).map((id) => ({ id, modality: 'text/event+json', stale_after_ms: 2000 })),
    ready,
    results: () => ({
      ping: ({ origin_ns }) => ({ origin_ns, receive_ns: clockNs(), transmit_ns: clockNs() }),
    }),
  });
  const proxy = await startCuttableProxy(world.url);
  later(() => proxy.stop());
  const { page } = await studio();
  const expectShown = (life) =>
    expect(async () => {
      for (const [channel, channel_id] of Object.entries(ids)) {
        world.send(
          channel,
          { says: `${channel} ${life}` },
          { channel_id, ts_mono_ns: clockNs(), ts_send_ns: clockNs() },
        );
        const viewer = await showChannel(page, channel);
        await expect(viewer).toContainText(`${channel} ${life}`, { timeout: 1000 });
        await expect(viewer).toContainText(/Hz · [\d.]+ [µm]s old/, { timeout: 1000 });
      }
    }).toPass({ timeout: 20_000 });

  await dial(page, proxy.url);
  await openAsAgent(page);
  await expectShown('before');
  await send(page, 'wave');
  await expect(newestState(page)).toContainText('accepted');

  proxy.down();
  await expect(newestState(page)).toContainText('unknown');
  await expect(panel(page, 'right')).toContainText('Session lost');
  [bootNs, ids] = [world.nowNs(), { left: 2, right: 1 }];
  const channels = Object.entries(ids).map(([channel, channel_id]) => ({ channel, channel_id, rate_hz: 10 }));
  ready.granted = { channels, action_types: ['wave'], envelopes: [] };
  proxy.up();
  await page.getByRole('button', { name: 'Reopen with the same choices' }).click();
  await expect(page.getByText('LIVE', { exact: true })).toBeVisible();

  await expectShown('after');
  await expect(page.getByText('body, held by you')).toHaveCount(2);
  await expect(page.getByRole('group', { name: 'Events lane' }).getByRole('button')).toHaveAccessibleName(
    /lost/i,
  );
  await expect(panel(page, 'right')).not.toContainText('left');
  expect(world.submitted).toHaveLength(1);
});

test('a full disk is announced on every screen, stops no session, and loses no setting', async ({
  studio,
  sim,
  later,
}) => {
  const home = scratchFolder();
  const { status } = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=64m', 'tmpfs', home]);
  test.skip(status !== 0, 'Mounting a small disk needs root on Linux.');
  later(() => spawnSync('umount', ['--lazy', home]));
  const world = await sim();
  const { page } = await studio({ home });
  await dial(page, world.url);
  await openAsAgent(page);
  const [recording] = recordingsIn(home);
  await expect.poll(async () => (await infoOf(recording)).channels[0]?.frames).toBeGreaterThan(0);

  const ballast = join(home, 'ballast');
  const fill = () => expect(() => appendFileSync(ballast, Buffer.alloc(64 * 2 ** 20))).toThrow('ENOSPC');
  const alarm = page.getByRole('alert').filter({ hasText: /Recording to disk has stopped.*ENOSPC/ });
  // Chromium's files shrink now and then, which gives some space back.
  const fillUntil = (holds) => expect(async () => (fill(), holds())).toPass({ timeout: 20_000 });
  await fillUntil(() => expect(alarm).toBeVisible({ timeout: 2000 }));
  await startMove(page, [0.1, 0, 0.4]);

  await fillUntil(async () => {
    await runCommand(page, 'Theme: light');
    await expect(page.getByText('Settings could not be saved.')).toBeVisible({ timeout: 2000 });
  });
  await page.getByRole('radio', { name: 'Approve' }).click();
  await expect(panel(page, 'Explorer')).toBeHidden();
  await expect(alarm).toBeVisible();

  rmSync(ballast);
  await runCommand(page, 'Theme: dark');
  await expect(page.getByText('Settings could not be saved.')).toBeHidden();
  const settings = JSON.parse(readFileSync(join(home, 'settings.json'), 'utf8'));
  expect(settings).toMatchObject({ theme: 'dark', savedWorlds: [{ url: world.url }] });
  expect((await infoOf(recording)).channels[0].frames).toBeGreaterThan(0);
});

test('the desktop app and `serve` on one home share its library and settings', async ({
  studio,
  sim,
  later,
}) => {
  const home = scratchFolder();
  const served = await startStudio(['serve', (await sim()).url, '--port', '0'], { AWP_STUDIO_HOME: home });
  later(() => served.stop());
  const { page } = await studio({ home });
  await expect(page.getByText(/^recording$/i)).toBeVisible();

  await runCommand(page, 'Theme: light');
  const { engine } = await attach(served);
  await expect.poll(async () => (await engine.state()).theme).toBe('light');
  await engine.setTheme('dark');
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');
});
