import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { _electron } from '@playwright/test';
import { showDepot } from '../e2e/demo-tabs.ts';
import { confirmMapping, layoutsWithout3d, LEFT_BUMPER, phaseOf, press, setPad } from '../e2e/driving.ts';
import { expect, observing, panel, runCommand } from '../e2e/fixtures.ts';
import { ELECTRON_FLAGS } from '../support/electron-flags.ts';
import { DIST } from '../support/environment.ts';
import { treePssBytes } from '../support/process-memory.ts';
import { scratchFolder } from '../support/processes.ts';
import { atMost, inTurns, median, percentile, report } from './figures.ts';
import { drawBareCloud } from './baselines/draw-cloud.js';
import { cloudShown, homeShowing, pane, script, test, until } from './fixtures.ts';
import { end } from './load/start-world.ts';
import { cloudChannel, SETPOINT_HZ, signalChannel, videoChannel, WORLD_KEY } from './load/terms.js';
import { HEIGHT, WIDTH } from './screen.ts';
import { watchPage } from './watch-page.ts';

const ELECTRON = createRequire(import.meta.url)('electron');
const wallMs = () => performance.timeOrigin + performance.now();
const WATCHED_S = 15;

for (const [points, rateHz] of [
  [100_000, 30],
  [1_000_000, 5],
]) {
  const name = `${points.toLocaleString('en')} points`;
  test(`draw a changing cloud of ${name}`, async ({ loadWorld, studio }) => {
    const world = await loadWorld([cloudChannel(rateHz)]);
    const { app, page } = await studio({ ...observing(world.url), home: homeShowing([pane(1, 'scene3d')]) });
    await world.play({ points });
    await cloudShown(page);
    await setTimeout(5000);
    await page.evaluate(watchPage);
    await setTimeout(1000 * WATCHED_S);
    const { cloudsMs } = await page.evaluate(() => globalThis.watched);
    const surface = await page.locator('.scene-viewport canvas').evaluate((canvas) => {
      const { antialias } = canvas.getContext('webgl2').getContextAttributes();
      return { width: canvas.width, height: canvas.height, antialias };
    });
    await world.stop();
    await app.close();

    const bare = await _electron.launch({
      executablePath: ELECTRON,
      args: [...ELECTRON_FLAGS, script('baselines/window.js')],
    });
    const baseline = await (
      await bare.firstWindow()
    ).evaluate(drawBareCloud, { points, ...surface, seconds: WATCHED_S });
    await bare.close();
    const frameMs = (cloudsMs.at(-1) - cloudsMs[0]) / (cloudsMs.length - 1);
    report(`A changing cloud of ${name}, frame time`, 'ms', frameMs, {
      baseline,
      against: 'bare WebGL',
      target: atMost(1.2),
    });
  });
}

test('drive while recording video and exporting', async ({ loadWorld, studio }) => {
  const world = await loadWorld([videoChannel(30), signalChannel(1000)]);
  const { page } = await studio({ ...observing(world.url), preferences: layoutsWithout3d(WORLD_KEY) });
  await world.play();
  await press(page, 'Take control…');
  await press(page.getByRole('dialog'), 'Take control');
  await confirmMapping(page);
  // Enough to keep exports going for as long as the drive lasts.
  await setTimeout(45_000);
  const folder = scratchFolder();
  const formats = ['foxglove', 'parquet', 'trace'];
  for (const format of formats) {
    await runCommand(page, 'Export…');
    await page.getByLabel('Format').selectOption(format);
    await page.getByRole('dialog').getByRole('textbox').fill(join(folder, format));
    await press(page.getByRole('dialog'), 'Export');
    // It stays until the export's worker has begun.
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
  }
  await setPad(page);
  await press(panel(page, 'Drive'), 'Arm');
  await expect(phaseOf(page)).toHaveText('Armed');
  await setPad(page, { axes: [0, -1, 0, 0], held: [LEFT_BUMPER] });

  // The dead-man is let go and held in turn for as long as an export runs.
  const changes = await page.evaluate(async (deadman) => {
    const button = navigator.getGamepads()[0].buttons[deadman];
    const times = [];
    while (document.querySelector('[aria-label="Export progress"]')) {
      await new Promise((resolve) => setTimeout(resolve, 200 + 50 * Math.random()));
      button.pressed = !button.pressed;
      times.push({ isHeld: button.pressed, atMs: performance.timeOrigin + performance.now() });
    }
    return times;
  }, LEFT_BUMPER);
  await expect(phaseOf(page)).toHaveText('Armed');
  expect(readdirSync(folder).sort()).toEqual(formats);

  const setpoints = (await world.heard()).setpoints;
  const during = setpoints.filter(({ atMs }) => atMs > changes[0].atMs && atMs < changes.at(-1).atMs);
  expect(during.length).toBeGreaterThan(200);
  const spacings = during.slice(1).map(({ atMs }, index) => atMs - during[index].atMs);
  report('Setpoint spacing while recording video and exporting, p99', 'ms', percentile(spacings, 0.99), {
    baseline: 1000 / SETPOINT_HZ,
    against: 'nominal',
    target: atMost(1.3),
  });
  const latencies = changes
    .slice(0, -1)
    .map(
      ({ isHeld, atMs }) =>
        setpoints.find((each) => each.atMs > atMs && each.v_mps > 0 === isHeld).atMs - atMs,
    );
  for (const share of [0.5, 0.95])
    report(`… input to wire, p${100 * share}`, 'ms', percentile(latencies, share));
});

test('show video', async ({ loadWorld, studio, display: screen }) => {
  const world = await loadWorld([videoChannel(30)]);
  const { page } = await studio({
    ...observing(world.url),
    home: homeShowing([pane(1, 'image', { channel: 'video' })]),
  });
  await world.play();
  const isRed = () => {
    const [blue, , red] = screen.pixel(WIDTH / 4, HEIGHT / 2);
    return red - blue > 128;
  };
  await until(isRed, 5);
  await page.evaluate(watchPage);
  const seen = [];
  while (seen.length < 30) {
    const wasRed = isRed();
    await until(() => isRed() !== wasRed, 2);
    seen.push({ isRed: !wasRed, atMs: wallMs() });
  }
  const { colourChanges } = await world.heard();
  const latencies = seen.map(
    (shown) =>
      shown.atMs -
      colourChanges.findLast((sent) => sent.atMs < shown.atMs && sent.isRed === Number(shown.isRed)).atMs,
  );
  for (const share of [0.5, 0.95])
    report(`Capture to screen, 720p JPEG at 30 Hz, p${100 * share}`, 'ms', percentile(latencies, share));
  reportLongTasks('that video', await page.evaluate(() => globalThis.watched));
});

function reportLongTasks(during, { longTasksMs }) {
  report(`Long tasks on the UI thread with ${during}`, '', longTasksMs.length);
  report('… the longest', 'ms', Math.max(0, ...longTasksMs));
}

test('watch Depot', async ({ studio }) => {
  const { page } = await studio({ launch: { demo: 'streaming' } });
  await showDepot(page);
  await cloudShown(page);
  await setTimeout(3000);
  await page.evaluate(watchPage);
  await setTimeout(20_000);
  reportLongTasks('20 s of Depot in the default layout', await page.evaluate(() => globalThis.watched));
});

test('launch', async ({ display: screen }) => {
  const home = homeShowing([]);
  const start = (entry) =>
    spawn(ELECTRON, [...ELECTRON_FLAGS, entry], {
      env: { ...process.env, AWP_STUDIO_HOME: home },
      stdio: 'ignore',
    });
  const launches = (entry, isShown) => async () => {
    await until(() => !isShown(), 20);
    const [startMs, child] = [performance.now(), start(entry)];
    await until(isShown, 20);
    const tookMs = performance.now() - startMs;
    await setTimeout(2000);
    const bytes = treePssBytes(child.pid);
    await end(child);
    return { s: tookMs / 1000, MB: bytes / 1e6 };
  };
  const studioEntry = join(DIST, 'node/desktop.js');
  const first = start(studioEntry);
  await setTimeout(8000);
  const isStartScreen = await Promise.resolve([[0, HEIGHT]])
    .then(screen.remember)
    .finally(() => end(first));
  const { ours, bare } = await inTurns(5, {
    ours: launches(studioEntry, isStartScreen),
    bare: launches(script('baselines/window.js'), () => screen.pixel(WIDTH / 2, HEIGHT / 2)[0] > 200),
  });
  for (const [work, unit] of [
    ['Launch to the start screen', 's'],
    ['… memory', 'MB'],
  ]) {
    const [figure, baseline] = [ours, bare].map((runs) => median(runs.map((run) => run[unit])));
    report(work, unit, figure, {
      baseline,
      against: 'empty Electron window',
      target: unit === 's' ? atMost(2) : undefined,
    });
  }
});
