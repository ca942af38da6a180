import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Command } from 'commander';
import type { Launch } from '#main/engine/engine.ts';
import { ENTRIES, LAUNCH_VARIABLE } from '../entries.ts';
import { EXIT_COULD_NOT_RUN, interrupted } from './conventions.ts';
import { serve } from './serve.ts';
import { registerOpening } from './studio-options.ts';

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

async function openStudio(launch: Launch): Promise<void> {
  const electron = hasDisplay() ? await findElectron() : undefined;
  if (!electron) {
    console.error(
      `${hasDisplay() ? 'No Electron binary could be had' : 'There is no display'}, so the studio is served to a browser instead.`,
    );
    return serve(launch, 0);
  }

  // Chromium refuses to start its sandbox as root.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const extraFlags = process.env.AWP_STUDIO_ELECTRON_FLAGS?.match(/\S+/g) ?? [];
  const { AWP_TOKEN, AWP_APPROVER_TOKEN, ELECTRON_RUN_AS_NODE, ...env } = process.env;
  const child = spawn(electron, [...flags, ...extraFlags, fileURLToPath(ENTRIES.desktop)], {
    env: { ...env, [LAUNCH_VARIABLE]: JSON.stringify(launch ?? null) },
    stdio: ['ignore', 'inherit', 'inherit'],
    // In a group of its own, the engine does not die of Ctrl+C before it has closed its sessions.
    detached: process.platform !== 'win32',
  });
  void interrupted().then(() => child.kill('SIGTERM'));
  const [code] = (await once(child, 'exit')) as [number | null];
  if (code !== 0) {
    console.error('The desktop app failed. `awp-studio serve` runs the same studio in a browser.');
    process.exitCode = EXIT_COULD_NOT_RUN;
  }
}

export const registerDesktop = (program: Command): void => registerOpening(program, openStudio);
