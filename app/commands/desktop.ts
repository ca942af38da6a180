import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Command } from 'commander';
import type { Launch } from '#main/studio/launch.ts';
import { declined } from '#shared/base/problem.ts';
import { ENTRIES, LAUNCH_VARIABLE } from './entries.ts';
import { EXIT_COULD_NOT_RUN, interrupted } from './conventions.ts';
import { serve } from './serve.ts';
import { registerOpening } from './studio-options.ts';

/** Set when building, and only by `npm run dev`, whose build has no page to serve. */
declare const DEV_SERVER: string | undefined;

const hasDisplay = () =>
  process.platform !== 'linux' || Boolean(process.env.DISPLAY) || Boolean(process.env.WAYLAND_DISPLAY);

/** Electron's package downloads its binary when first asked for it; a child process keeps a failure of that quiet. */
async function findElectron(): Promise<string | undefined> {
  const notice = setTimeout(() => console.error('Downloading Electron…'), 3000);
  const cwd = new URL('.', ENTRIES.desktop);
  const { stdout } = await promisify(execFile)(process.execPath, ['--print', 'require("electron")'], { cwd })
    .catch(() => ({ stdout: '' }))
    .finally(() => clearTimeout(notice));
  const path = stdout.trim().split('\n').at(-1);
  return path && existsSync(path) ? path : undefined;
}

/** Resolves when the app has ended, with why it never showed a window if it did not. */
async function runDesktop(launch: Launch): Promise<string | undefined> {
  if (!hasDisplay()) return 'There is no display';
  const electron = await findElectron();
  if (!electron) return 'No Electron binary could be had';
  const flags: string[] = process.env.AWP_STUDIO_ELECTRON_FLAGS?.match(/\S+/g) ?? [];
  // Chromium has no sandbox for root, and refuses to start unless it is told so. Nobody else's is turned off.
  if (process.getuid?.() === 0) flags.push('--no-sandbox');

  const { AWP_TOKEN, AWP_APPROVER_TOKEN, ELECTRON_RUN_AS_NODE, ...env } = process.env;
  const child = spawn(electron, [...flags, fileURLToPath(ENTRIES.desktop)], {
    env: { ...env, [LAUNCH_VARIABLE]: JSON.stringify(launch ?? null) },
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    // In a group of its own, the engine does not die of Ctrl+C before it has closed its sessions.
    detached: process.platform !== 'win32',
  });
  const run: { report?: unknown; isInterrupted: boolean } = { isInterrupted: false };
  child.once('message', (report) => (run.report = report));
  void interrupted().then(() => {
    run.isInterrupted = true;
    // On Windows a signal is a hard kill. Sending fails only if the app has ended already.
    child.send('quit', () => undefined);
  });
  const [code] = (await once(child, 'exit').catch(() => [null])) as [number | null];
  if (code === 0) return undefined;
  if (run.report === undefined && !run.isInterrupted) return 'Electron could not start (see docs/install.md)';
  if (run.report !== 'refused')
    console.error('The desktop app failed. `awp-studio serve` runs the same studio in a browser.');
  process.exitCode = EXIT_COULD_NOT_RUN;
  return undefined;
}

async function openStudio(launch: Launch): Promise<void> {
  const obstacle = await runDesktop(launch);
  if (obstacle === undefined) return;
  if (DEV_SERVER)
    throw declined(obstacle, { advice: '`npm start` can serve the studio to a browser instead.' });
  console.error(`${obstacle}, so the studio is served to a browser instead.`);
  await serve(launch, 0);
}

export const registerDesktop = (program: Command): void => registerOpening(program, openStudio);
