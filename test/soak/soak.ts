import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MIN_BUDGET_BYTES } from '#shared/api/recordings.ts';
import { treeCpuMs, treePssBytes } from '../support/process-memory.ts';
import { scratchFolder, startStudio } from '../support/processes.ts';
import { compareAccounts, compareSent, readRecordings } from './accounts.ts';
import { startDesktop } from './desktop.ts';
import { fillLibrary, measureLibrary } from './disk-watch.ts';
import { startAgent, startVideoWorld, VIDEO } from './tapped-agent.ts';
import { judge, STAGES } from './verdicts.ts';

const SAMPLE_MS = 500;
const LOOK_MS = 200;
const LONGEST_START_MS = 60_000;
/** About a fifth of what Depot sends, so that a long run drops its own start. */
const BUDGET_BYTES_PER_MINUTE = 20e6;

/** Runs in the page: resolves once the camera's picture has been drawn anew and the timeline is up to date. */
function untilLive() {
  const { prototype } = CanvasRenderingContext2D;
  const { drawImage } = prototype;
  const endOfTimeline = () => document.querySelector('[aria-label="Time cursor"]')?.max;
  const [before, startMs] = [endOfTimeline(), performance.now()];
  let isDrawn = false;
  prototype.drawImage = function (...args) {
    isDrawn ||= this.canvas.closest?.('[role="tabpanel"]')?.textContent.includes('384×256');
    drawImage.apply(this, args);
  };
  globalThis.liveAgain = new Promise((resolve) => {
    const look = () => {
      const isLive = isDrawn && endOfTimeline() !== before;
      if (!isLive && performance.now() - startMs < 30_000) return void requestAnimationFrame(look);
      prototype.drawImage = drawImage;
      resolve(isLive);
    };
    requestAnimationFrame(look);
  });
}

/** Returns how long the window took to be live, counted from outside it. */
async function show(studio) {
  await studio.inPage(untilLive);
  const startMs = performance.now();
  await studio.inMain((window) => window.show());
  return (await studio.inPage(() => globalThis.liveAgain)) ? performance.now() - startMs : Infinity;
}

/** Resolves with the first thing that `look` finds in the page. */
async function until(studio, what, look, argument) {
  for (const startMs = performance.now(); ; await sleep(LOOK_MS)) {
    const found = await studio.inPage(look, argument).catch(() => undefined);
    if (found) return found;
    if (performance.now() - startMs > LONGEST_START_MS) {
      const text = await studio.inPage(() => document.body.innerText).catch(String);
      throw new Error(`The studio never showed ${what}. It showed:\n${text}`);
    }
  }
}

/** Runs in the page: goes to a tab of the title bar, and returns the match of a pattern in its text and fields. */
function findInTab([tab, pattern]) {
  const button = [...document.querySelectorAll('button[aria-current]')].find(({ title }) =>
    title.startsWith(tab),
  );
  if (button.ariaCurrent !== 'true') return void button.click();
  const fields = [...document.querySelectorAll('input[readonly]')].map(({ value }) => value);
  return [...fields, document.body.innerText].join('\n').match(pattern)?.slice();
}

/** Each goes to a tab, and resolves once that shows what it should. */
function tabsOf(studio, depotUrl) {
  const tab = (what, title, pattern) => () => until(studio, what, findInTab, [title, pattern]);
  return {
    depot: tab('Depot’s camera', depotUrl, '384×256[^]*LIVE'),
    tapAddresses: tab('the tap’s addresses', 'A tap at', '^(ws://\\S+)[^]*?(http://[\\d.:]+)'),
    video: tab('the agent’s video', 'A tap at', `${VIDEO.width}×${VIDEO.height}[^]*LIVE`),
  };
}

async function watch(studio, tabs, minutes, measureDisk) {
  const samples = [];
  const hiding = { wasHidden: false, liveAgainMs: Infinity };
  let peakDiskBytes = 0;
  const [startMs, startCpuMs] = [performance.now(), treeCpuMs(studio.pid)];
  const share = () => (performance.now() - startMs) / (minutes * 60_000);
  const sampleUntil = async (endShare) => {
    // However late a stage begins, it is sampled at its end.
    do {
      await sleep(SAMPLE_MS);
      samples.push({ share: Math.min(share(), endShare), pssBytes: treePssBytes(studio.pid) });
      peakDiskBytes = Math.max(peakDiskBytes, measureDisk());
    } while (share() < endShare);
  };

  const playVideoUntil = async (endShare) => {
    await tabs.video();
    await sampleUntil(endShare);
    await tabs.depot();
  };

  await playVideoUntil(STAGES.videoEnds[0]);
  await sampleUntil(STAGES.hidden[0]);
  await studio.inMain((window) => window.hide());
  await sampleUntil(STAGES.hidden[1]);
  hiding.wasHidden = await studio.inPage(() => document.hidden);
  hiding.liveAgainMs = await show(studio);
  await playVideoUntil(STAGES.videoEnds[1]);
  await sampleUntil(1);
  const cores = (treeCpuMs(studio.pid) - startCpuMs) / (performance.now() - startMs);
  return { samples, hiding, peakDiskBytes, cores };
}

function print(rows, { samples, cores }, { sent, seconds, grantedHz }) {
  const lines = [
    ['Check', 'Measured', 'Limit', ''],
    ...rows.map(({ check, measured, limit, holds }) => [check, measured, limit, holds ? 'ok' : 'BREACH']),
  ];
  const widthOf = (column) => Math.max(...lines.map((line) => line[column].length));
  for (const line of lines)
    console.log(
      line
        .map((cell, column) => cell.padEnd(widthOf(column)))
        .join('  ')
        .trimEnd(),
    );
  console.log(
    `Depot sent ${Math.round(sent / seconds)} of the ${grantedHz} frames a second that it granted.`,
  );
  console.log(`The studio used ${cores.toFixed(2)} cores on average.`);
  const tenths = Array.from(
    { length: 10 },
    (_, index) => samples.findLast(({ share }) => share <= (index + 1) / 10) ?? samples[0],
  );
  console.log(
    `PSS after each tenth of the run, in MB: ${tenths.map(({ pssBytes }) => Math.round(pssBytes / 1e6)).join(' ')}`,
  );
}

/** Resolves with whether every check held. */
export async function soak(minutes) {
  const [home, auditDir, videoAuditDir, archive] = Array.from({ length: 4 }, () => scratchFolder());
  const library = join(home, 'recordings');
  const budgetBytes = Math.max(MIN_BUDGET_BYTES, minutes * BUDGET_BYTES_PER_MINUTE);
  const settings = { version: 1, theme: 'dark', savedWorlds: [], preferences: {}, budgetBytes };
  writeFileSync(join(home, 'settings.json'), JSON.stringify(settings));
  fillLibrary(library, budgetBytes);

  console.error(`Recording Depot and a tapped agent for ${minutes} min…`);
  const depot = await startStudio(['world', '--port', '0', '--agent', '--audit-dir', auditDir]);
  let videoWorld, studio, agent, watched, sent;
  const measureDisk = () => measureLibrary(library, archive, studio.pid);
  try {
    videoWorld = await startVideoWorld(videoAuditDir);
    studio = await startDesktop(home, {
      tap: { world: { url: videoWorld.url }, port: 0 },
      observe: { address: { url: depot.url } },
    });
    const tabs = tabsOf(studio, depot.url);
    await tabs.depot();
    const [, tapUrl, otlpUrl] = await tabs.tapAddresses();
    agent = startAgent(tapUrl, otlpUrl);
    await tabs.video();
    watched = await watch(studio, tabs, minutes, measureDisk);
  } finally {
    sent = await agent?.stop();
    if (sent?.failure) console.error(`The agent failed:\n${sent.failure}`);
    await studio?.quit();
    await Promise.all([depot.stop(), videoWorld?.stop()]);
  }
  // The last segment may have begun since the last look.
  measureDisk();

  const recordings = await readRecordings(archive);
  const account = await compareAccounts(auditDir, recordings);
  const tapped = {
    video: await compareAccounts(videoAuditDir, recordings),
    actions: compareSent(sent.keys, 'action', recordings),
    spans: compareSent(sent.keys, 'span', recordings),
    hasFailed: sent.failure !== undefined,
  };
  const rows = judge({ minutes, budgetBytes, ...watched, account, tapped });
  print(rows, watched, account);
  return rows.every(({ holds }) => holds);
}
