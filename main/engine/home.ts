import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { PRODUCT } from '#shared/product.ts';

/** Where settings and session data live. */
export const studioHome = (): string =>
  resolve(process.env.AWP_STUDIO_HOME ?? envPaths(PRODUCT.name, { suffix: '' }).data);

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** The folder for this process's open sessions. Those left by a process that died are cleared away. */
export function claimSpool(home: string): string {
  const spools = join(home, 'spool');
  for (const name of existsSync(spools) ? readdirSync(spools) : []) {
    if (/^[1-9]\d*$/.test(name) && !isRunning(Number(name)))
      rmSync(join(spools, name), { recursive: true, force: true });
  }
  return join(spools, String(process.pid));
}
