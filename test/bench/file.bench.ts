import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { peer } from '../support/environment.ts';
import { treeCpuMs, treePssBytes } from '../support/process-memory.ts';
import { atMost, inTurns, median, percentile, report, under } from './figures.ts';
import { cloudShown, homeShowing, pane, script, test, until } from './fixtures.ts';
import { end } from './load/start-world.ts';
import { PLOTTED } from './load/reference-recording.ts';
import { ELECTRON, launchStudio, prepareRerun } from './programs.ts';
import { HEIGHT } from './screen.ts';
import { watchPage } from './watch-page.ts';

/** The rows of the screen that lie in each program's 3D view and in its plot. */
const STUDIO_BANDS = [
  [140, 430],
  [540, 660],
];
const RERUN_BANDS = [
  [140, 430],
  [590, 860],
];
const SETTLED_MS = 3000;
const IDLE_MS = 10_000;
/** By then V8 has done the collections that it saves for idle time. */
const COLLECTED_MS = 45_000;
const SEEKS = 100;

const cloudAndPlot = (spanNs) =>
  homeShowing([pane(3, 'scene3d'), pane(2, 'plot', { signals: PLOTTED, spanNs })]);

/** In an empty home. */
const startStudio = (file) => launchStudio(file, cloudAndPlot('whole'));

/** Converts a recording, and returns what starts Rerun on it. */
function rerunOn(recording, folder) {
  const [rrd, { env, launch }] = [join(folder, 'reference.rrd'), prepareRerun(folder)];
  execFileSync(peer('python'), [script('baselines/to_rerun.py'), recording, rrd], { env });
  return () => launch(rrd);
}

/** Rerun begins to play by itself; the studio does not. */
async function pause({ spawnfile }) {
  if (spawnfile === ELECTRON) return;
  await setTimeout(IDLE_MS);
  execFileSync('xdotool', [
    'mousemove',
    '28',
    String(HEIGHT - 16),
    'sleep',
    '2',
    'click',
    '1',
    'sleep',
    '2',
    'mousemove',
    '0',
    '0',
  ]);
}

test('open the reference recording', async ({
  reference: { once, tenfold, folder },
  display: screen,
}, info) => {
  /** Lets a program come to rest on a file, and returns a measurement of how long that picture takes to return. */
  async function launches(name, start) {
    const first = start();
    await pause(first);
    for (let usedMs = -Infinity; treeCpuMs(first.pid) - usedMs > 500; await setTimeout(SETTLED_MS))
      usedMs = treeCpuMs(first.pid);
    screen.save(info.outputPath(`${name}.png`));
    const isShown = await Promise.resolve(first.spawnfile === ELECTRON ? STUDIO_BANDS : RERUN_BANDS)
      .then(screen.remember)
      .finally(() => end(first));
    return async () => {
      await until(() => !isShown(), 50);
      const startMs = performance.now();
      const child = start();
      try {
        await until(isShown, 50);
        const tookMs = performance.now() - startMs;
        await setTimeout(SETTLED_MS);
        return { tookMs, megabytes: treePssBytes(child.pid) / 1e6 };
      } finally {
        await end(child);
      }
    };
  }
  async function pausedCpu(start) {
    const child = start();
    await Promise.all([pause(child), setTimeout(COLLECTED_MS)]);
    const beforeMs = treeCpuMs(child.pid);
    await setTimeout(IDLE_MS);
    const percent = (100 * (treeCpuMs(child.pid) - beforeMs)) / IDLE_MS;
    await end(child);
    return percent;
  }

  const [startRerun, startOurs] = [rerunOn(once, folder), () => startStudio(once)];
  const runs = await inTurns(3, {
    rerun: await launches('rerun', startRerun),
    ours: await launches('studio', startOurs),
    tenfold: await launches('studio-10x', () => startStudio(tenfold)),
  });

  const compare = (work, ours, against, baseline, [time, memory] = []) => {
    const both = (key) => [ours, baseline].map((list) => median(list.map((run) => run[key])));
    const [[tookMs, baselineMs], [megabytes, baselineMegabytes]] = [both('tookMs'), both('megabytes')];
    report(work, 's', tookMs / 1000, { baseline: baselineMs / 1000, against, target: time && atMost(time) });
    report('… memory', 'MB', megabytes, {
      baseline: baselineMegabytes,
      against,
      target: memory && atMost(memory),
    });
  };
  compare('Launch to cloud and whole-length plot', runs.ours, 'Rerun', runs.rerun, [0.25, 0.6]);
  compare('The same at 10× the length', runs.tenfold, 'our 1×', runs.ours, [1.3, 1.2]);
  const baseline = await pausedCpu(startRerun);
  report('CPU when paused on a file', '%', await pausedCpu(startOurs), {
    baseline,
    against: 'Rerun',
    target: atMost(1),
  });
});

test('seek in the reference recording', async ({ reference: { once, tenfold }, studio }) => {
  async function seeksIn(file) {
    const { app, page } = await studio({ launch: { files: [file] }, home: cloudAndPlot(15e9) });
    await cloudShown(page);
    await page.evaluate(watchPage);
    const seeksMs = await page.getByLabel('Time cursor').evaluate(async (slider, count) => {
      const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
      const { watched } = globalThis;
      const times = [];
      for (let seek = 1; seek <= count; seek++) {
        await wait(300);
        const startMs = performance.now();
        // The golden ratio scatters them, and never twice in a row on one cloud.
        const value = Math.round(slider.max * ((seek * 0.618_034) % 1));
        Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').set.call(slider, value);
        slider.dispatchEvent(new Event('input', { bubbles: true }));
        const drawnMs = () =>
          [watched.cloudsMs, watched.plotsMs].map((list) => list.find((ms) => ms > startMs));
        while (drawnMs().includes(undefined)) await wait(10);
        times.push(Math.max(...drawnMs()) - startMs);
      }
      await wait(1000);
      return times;
    }, SEEKS);
    const callsSoFar = () => page.evaluate(() => globalThis.watched.canvasCalls);
    const before = await callsSoFar();
    await setTimeout(SETTLED_MS);
    const pausedDraws = (await callsSoFar()) - before;
    await app.close();
    return { p95: percentile(seeksMs, 0.95), pausedDraws };
  }

  const [short, long] = [await seeksIn(once), await seeksIn(tenfold)];
  report('… canvas calls while paused', '', short.pausedDraws + long.pausedDraws, { target: under(0) });
  report('Random seek to drawn at 10×, p95', 'ms', long.p95, {
    baseline: short.p95,
    against: 'our 1×',
    target: atMost(1.3),
  });
});
