// Unfinished files. Each is noted in the home's scratch folder, so that the next studio removes what a killed one left.
import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { isAbandoned, isOwnedByThread, ownedName } from './process-identity.ts';

const NOTE = '.draft';
const DRAFT_NAME = /^\..*\.[\da-f-]{36}\.partial$/s;

/** No file can have a path that fails with one of these. */
const NEVER_CREATED = ['ENOTDIR', 'ENAMETOOLONG'];

export const scratchOf = (home: string) => join(home, 'scratch');

/** Resolves with whether it is gone. */
const remove = (path: string) =>
  rm(path, { recursive: true, force: true }).then(
    () => true,
    (error: unknown) => NEVER_CREATED.includes((error as NodeJS.ErrnoException).code ?? ''),
  );

/** The note stays for as long as its draft does, so that a later sweep tries again. */
async function removeDraft(draft: string, note: string): Promise<void> {
  if (await remove(draft)) await remove(note);
}

/** A hidden name beside `target`, to write to and then rename. `discard` removes whatever still has that name. */
export async function startDraft(home: string, target: string) {
  const path = join(dirname(resolve(target)), `.${basename(target).slice(0, 80)}.${randomUUID()}.partial`);
  const note = join(scratchOf(home), ownedName() + NOTE);
  // A home that cannot be written is no reason to refuse the work.
  await mkdir(dirname(note), { recursive: true })
    .then(() => writeFile(note, path))
    .catch(() => undefined);
  return { path, discard: () => removeDraft(path, note) };
}

/** Removes the drafts and uploads of studios that have ended, or else of one thread of this process that has. */
export async function sweepScratch(home: string, threadId?: number): Promise<void> {
  const isLeft = threadId === undefined ? isAbandoned : (name: string) => isOwnedByThread(name, threadId);
  for (const name of (await readdir(scratchOf(home)).catch(() => [])).filter(isLeft)) {
    const path = join(scratchOf(home), name);
    const draft = name.endsWith(NOTE) ? await readFile(path, 'utf8').catch(() => '') : '';
    await (DRAFT_NAME.test(basename(draft)) ? removeDraft(draft, path) : remove(path));
  }
}
