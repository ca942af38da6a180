import { valueAt } from '#shared/base/json.ts';
import { messageOf } from '#shared/base/problem.ts';

/** Why a file or a folder could not be made. Node says “file already exists” also of what is in a path's way. */
export function whyNotCreated(error: unknown): string {
  const [code, syscall] = [valueAt(error, ['code']), valueAt(error, ['syscall'])];
  if (code === 'EEXIST' && syscall !== 'mkdir') return 'It exists already.';
  if (code === 'EEXIST' || code === 'ENOTDIR') return 'There is a file where its path needs a folder.';
  return messageOf(error);
}
