import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MIN_BUDGET_BYTES } from '#shared/api/recordings.ts';
import { treeCpuMs, treePssBytes } from '../support/process-memory.ts';
import { scratchFolder, startStudio } from '../support/processes.ts';
import { compareAccounts } from './accounts.ts';
import { startDesktop } from './desktop.ts';
import { fillLibrary, measureLibrary } from './disk-watch.ts';
import { judge, STAGES } from './verdicts.ts';

const SAMPLE_MS = 500;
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

async function untilShowingCamera(studio) {
  for (const startMs = performance.now(); ; await sleep(SAMPLE_MS)) {
    const text = await studio.inPage(() => document.body.innerText).catch(String);
    if (/384×256[^]*LIVE/.test(text)) return;
    if (performance.now() - startMs > LONGEST_START_MS)
      throw new Error(`The studio never showed Depot’s camera. It showed:\n${text}`);
  }
}

async function watch(studio, minutes, measureDisk) {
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

  await sampleUntil(STAGES.hidden[0]);
  await studio.inMain((window) => window.hide());
  await sampleUntil(STAGES.hidden[1]);
  hiding.wasHidden = await studio.inPage(() => document.hidden);
  hiding.liveAgainMs = await show(studio);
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
  const [home, auditDir, archive] = [scratchFolder(), scratchFolder(), scratchFolder()];
  const library = join(home, 'recordings');
  const budgetBytes = Math.max(MIN_BUDGET_BYTES, minutes * BUDGET_BYTES_PER_MINUTE);
  const settings = { version: 1, theme: 'dark', savedWorlds: [], preferences: {}, budgetBytes };
  writeFileSync(join(home, 'settings.json'), JSON.stringify(settings));
  fillLibrary(library, budgetBytes);

  console.error(`Recording Depot for ${minutes} min…`);
  const depot = await startStudio(['world', '--port', '0', '--agent', '--audit-dir', auditDir]);
  let studio, watched;
  const measureDisk = () => measureLibrary(library, archive, studio.pid);
  try {
    studio = await startDesktop(home, { observe: { address: { url: depot.url } } });
    await untilShowingCamera(studio);
    watched = await watch(studio, minutes, measureDisk);
  } finally {
    await studio?.quit();
    await depot.stop();
  }
  // The last segment may have begun since the last look.
  measureDisk();

  const account = await compareAccounts(auditDir, archive);
  const rows = judge({ minutes, budgetBytes, ...watched, account });
  print(rows, watched, account);
  return rows.every(({ holds }) => holds);
}
