import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** A path as a person typed it, which no shell has seen: a leading `~` is the home folder. */
export const resolveTyped = (path: string, folder = process.cwd()) =>
  resolve(
    folder,
    path.replace(/^~(?=$|[/\\])/, () => homedir()),
  );
