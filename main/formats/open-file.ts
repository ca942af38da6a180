import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { MCAP_MAGIC } from '@mcap/core';
import { messageOf, ProblemError } from '#shared/problem.ts';
import { listSegments } from '../library/shelf.ts';
import { notOurs } from './file-kind.ts';
import type { FileReading } from './file-reading.ts';
import { LogFile } from './log-file.ts';
import { RecordingFile } from './recording-file.ts';

const GZIP_MAGIC = [0x1f, 0x8b];

function open(path: string, scratchFolder: string): FileReading {
  const stats = statSync(path);
  if (stats.isDirectory()) {
    const [first, ...others] = listSegments(path).map((segment) => segment.path);
    if (first === undefined) throw notOurs('a folder; open the files in it');
    return new RecordingFile([first, ...others]);
  }
  if (!stats.isFile()) throw notOurs('a pipe or a device');

  const head = Buffer.alloc(MCAP_MAGIC.length);
  const file = openSync(path, 'r');
  readSync(file, head);
  closeSync(file);
  const beginsWith = (magic: readonly number[]) => magic.every((byte, index) => head[index] === byte);
  return beginsWith(MCAP_MAGIC)
    ? new RecordingFile([path])
    : new LogFile(path, beginsWith(GZIP_MAGIC), scratchFolder);
}

/** Tells a file's kind by its content, never by its name. Nothing is read until `read` is called. */
export function openFile(path: string, scratchFolder: string): FileReading {
  try {
    return open(path, scratchFolder);
  } catch (error) {
    if (error instanceof ProblemError) throw error;
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new ProblemError({
      kind: 'invalid-input',
      title: `Cannot open ${path}`,
      detail: isMissing ? 'There is no such file.' : messageOf(error),
    });
  }
}
