import { valueAt } from '#shared/base/json.ts';
import { messageOf } from '#shared/base/problem.ts';

/** Why a file or a folder could not be made. Node says “file already exists” also of what is in a path's way. */
export function whyNotCreated(error: unknown): string {
  const [code, syscall] = [valueAt(error, ['code']), valueAt(error, ['syscall'])];
  if (code === 'EEXIST' && syscall !== 'mkdir') return 'It exists already.';
  if (code === 'EEXIST' || code === 'ENOTDIR') return 'There is a file where its path needs a folder.';
  return messageOf(error);
}

/** Node names no path for a folder, so this does. */
export function whyNotRead(path: string, error: unknown): string {
  const code = valueAt(error, ['code']);
  if (code === 'ENOENT') return `There is no file ${path}.`;
  return code === 'EISDIR' ? `${path} is a folder.` : messageOf(error);
}
