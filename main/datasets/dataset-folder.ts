// A dataset's folder is written beside its place and then renamed, so a failed or cancelled export leaves nothing.
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { declined, ProblemError } from '#shared/base/problem.ts';
import { whyNotCreated } from '../system/file-faults.ts';
import { startDraft, sweepScratch } from '../system/scratch.ts';
import { INFO_PATH } from './lerobot-format.ts';

/** Only a folder that holds a dataset and nothing else is ever replaced. */
const DATASET_FILE =
  /^(meta\/(info\.json|stats\.json|tasks\.parquet)|(data|meta\/episodes|videos\/.+)\/chunk-\d+\/file-\d+\.(parquet|mp4))$/;

/** The first file that is no part of a dataset. The search ends there, since the folder may be any. */
async function strangerIn(root: string, folder = ''): Promise<string | undefined> {
  for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
    const name = posix.join(folder, entry.name);
    if (entry.name === '.DS_Store' || (entry.isFile() && DATASET_FILE.test(name))) continue;
    const isOurs = entry.isDirectory() && /^(data|meta|videos)(\/|$)/.test(name);
    const stranger = isOurs ? await strangerIn(root, name) : name;
    if (stranger !== undefined) return stranger;
  }
  return undefined;
}

/** Returns whether there is a dataset to replace. */
async function checkFolder(path: string, mayReplace: boolean): Promise<boolean> {
  if (!existsSync(path) || (await readdir(path)).length === 0) return false;
  const stranger = await strangerIn(path);
  if (stranger !== undefined || !existsSync(join(path, INFO_PATH)))
    throw declined(`${path} holds other files`, {
      detail: `${stranger === undefined ? '' : `One is ${stranger}. `}It was left as it is.`,
      advice: 'A dataset needs a new or an empty folder.',
    });
  if (mayReplace) return true;
  throw declined(`There is a dataset in ${path}`, {
    detail: 'It was left as it is.',
    advice: 'Choose another folder, or have it replaced.',
    commandAdvice: 'Choose another folder, or add --force to replace it.',
  });
}

export async function writeFolder(
  home: string,
  path: string,
  mayReplace: boolean,
  write: (draft: string) => Promise<void>,
): Promise<void> {
  await sweepScratch(home);
  const [draft, replaced] = [await startDraft(home, path), await startDraft(home, path)];
  try {
    await checkFolder(path, mayReplace);
    await mkdir(dirname(path), { recursive: true });
    await write(draft.path);
    if (await checkFolder(path, mayReplace)) await rename(path, replaced.path);
    else await rm(path, { recursive: true, force: true });
    await rename(draft.path, path);
  } catch (error) {
    const isOfDisk = !(error instanceof ProblemError) && (error as NodeJS.ErrnoException).syscall;
    throw isOfDisk ? declined(`Cannot export to ${path}`, { detail: whyNotCreated(error) }) : error;
  } finally {
    await Promise.all([draft.discard(), replaced.discard()]);
  }
}
