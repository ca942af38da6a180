// The studio as a user has it: away from the checkout, and started by its own command.
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { ROOT } from '../support/environment.ts';
import { scratchFolder } from '../support/processes.ts';
import { expect, panel } from './fixtures.ts';

export const RECORDING = 'día 2 – 記録 #1.mcap';

/** A fresh folder whose name has spaces and letters outside ASCII. */
export function awkwardFolder() {
  const folder = join(scratchFolder(), 'Zoë’s 机器人 lab');
  mkdirSync(folder);
  return folder;
}

export function folderWithRecording() {
  const folder = awkwardFolder();
  copyFileSync(join(ROOT, 'test/formats/recording-v1.mcap'), join(folder, RECORDING));
  return folder;
}

/** The window of a process that was started with `--remote-debugging-port=0`, once it shows the demo. */
export async function demoWindowOf({ child, output, ended }, later) {
  later(() => (child.kill(), ended));
  await expect.poll(() => output.stderr).toMatch(/DevTools listening on \S+\n/);
  const browser = await chromium.connectOverCDP(/DevTools listening on (\S+)/.exec(output.stderr)[1]);
  later(() => browser.close());
  const [context] = browser.contexts();
  const page = context.pages()[0] ?? (await context.waitForEvent('page'));
  await expect(panel(page, 'robot_02.camera')).toContainText(/\d+×\d+/, { timeout: 30_000 });
  return page;
}

/** The tab of the source that is in front. */
export const inFront = (page) => page.locator('.world-tab[data-current="true"]');
