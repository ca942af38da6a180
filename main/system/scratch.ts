// Unfinished files. Each is noted in the home's scratch folder, so that the next studio removes what a killed one left.
import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { isAbandoned, ownedName } from './process-identity.ts';

const NOTE = '.draft';
const DRAFT_NAME = /^\..*\.[\da-f-]{36}\.partial$/s;

export const scratchOf = (home: string) => join(home, 'scratch');

const remove = (path: string) => rm(path, { recursive: true, force: true }).catch(() => undefined);

/** A hidden name beside `target`, to write to and then rename. `discard` removes whatever still has that name. */
export async function startDraft(home: string, target: string) {
  const path = join(dirname(resolve(target)), `.${basename(target).slice(0, 80)}.${randomUUID()}.partial`);
  const note = join(scratchOf(home), ownedName() + NOTE);
  // A home that cannot be written is no reason to refuse the work.
  await mkdir(dirname(note), { recursive: true })
    .then(() => writeFile(note, path))
    .catch(() => undefined);
  return { path, discard: () => remove(path).then(() => remove(note)) };
}

/** Removes the drafts and uploads of studios that have ended. */
export async function sweepScratch(home: string): Promise<void> {
  for (const name of (await readdir(scratchOf(home)).catch(() => [])).filter(isAbandoned)) {
    const path = join(scratchOf(home), name);
    const draft = name.endsWith(NOTE) ? await readFile(path, 'utf8').catch(() => '') : '';
    if (DRAFT_NAME.test(basename(draft))) await remove(draft);
    await remove(path);
  }
}
