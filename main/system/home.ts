import { chmodSync, mkdirSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { PRODUCT } from '#shared/base/product.ts';

const STICKY = 0o1000;
const prepared = new Set<string>();

/** A folder that all users share, such as the system's temporary one, is not the studio's to close. */
function makePrivate(home: string): void {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    const { mode } = statSync(home);
    if ((mode & 0o077) !== 0 && (mode & STICKY) === 0) chmodSync(home, mode & 0o700);
  } catch {
    // Whatever needs the home fails too, and says why.
  }
}

/** Where settings, recordings and markers live. Only its user can enter it. */
export function studioHome(): string {
  const home = resolve(process.env.AWP_STUDIO_HOME || envPaths(PRODUCT.name, { suffix: '' }).data);
  if (!prepared.has(home)) makePrivate(home);
  prepared.add(home);
  return home;
}
