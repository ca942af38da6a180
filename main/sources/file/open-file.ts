import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MCAP_MAGIC } from '@mcap/core';
import { messageOf, ProblemError } from '#shared/base/problem.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { ALL_TIME } from '#shared/model/losses.ts';
import type { IndexCache, IndexEntry } from '../../recording/index-cache.ts';
import { notOurs } from '../../recording/not-ours.ts';
import { listSegments, segmentsWithin } from '../../recording/segment-run.ts';
import type { FileIndex, FileReading } from './file-reading.ts';
import { unpack, unzipHead } from './gzipped-recording.ts';
import { IndexedFile } from './indexed-file.ts';
import { LogFile } from './log-file.ts';
import { RecordingFile } from './recording-file.ts';

const GZIP_MAGIC = [0x1f, 0x8b];
/** Room for a gzip header with a file's name, and for the tables of its first block. */
const HEAD_BYTES = 1024;

export interface OpenOptions {
  /** Stops the opening and the reading. */
  signal?: AbortSignal;
  /** Where a log is converted and a gzipped recording is unpacked. By default, the system's folder for temporary files. */
  scratchFolder?: string;
  /** Of a folder of segments, only those that hold any of this range are read. */
  within?: TimeRange;
  /** Where a large file's index is looked for, and kept. Without it every byte is read and checked. */
  indexes?: IndexCache;
  /** Lets a large log be parsed in a thread of its own. */
  logWorker?: URL;
  /** Halves the time of a reading whose findings nobody will see. */
  samplesPayloads?: boolean;
}

export type OpenedFile = FileReading & { index?: IndexEntry<FileIndex> };

function pathsOf(path: string, within = ALL_TIME): [string, ...string[]] {
  const stats = statSync(path);
  if (stats.isFile()) return [path];
  if (!stats.isDirectory()) throw notOurs('a pipe or a device');
  const [first, ...others] = segmentsWithin(listSegments(path), within).map((segment) => segment.path);
  if (first === undefined) throw notOurs('a folder; open the files in it');
  return [first, ...others];
}

function headOf(path: string): Buffer {
  const head = Buffer.alloc(HEAD_BYTES);
  const file = openSync(path, 'r');
  const length = readSync(file, head);
  closeSync(file);
  return head.subarray(0, length);
}

const beginsWith = (head: Buffer, magic: readonly number[]) => magic.every((byte, at) => head[at] === byte);

async function open(
  path: string,
  { scratchFolder = tmpdir(), within, indexes, logWorker, signal }: OpenOptions,
): Promise<OpenedFile> {
  const paths = pathsOf(path, within);
  const index = indexes?.entryFor<FileIndex>(paths);
  const saved = index?.load();
  if (saved) return new IndexedFile(paths, saved.state, saved.recordsPath);

  const head = paths[0] === path ? headOf(path) : undefined;
  if (!head || beginsWith(head, MCAP_MAGIC)) return Object.assign(new RecordingFile(paths), { index });

  const [isGzipped, scratch] = [beginsWith(head, GZIP_MAGIC), join(scratchFolder, `${randomUUID()}.mcap`)];
  if (isGzipped && beginsWith(unzipHead(head), MCAP_MAGIC))
    return new RecordingFile(paths, await unpack(path, scratch, signal));

  const kept = index?.claimRecords();
  const log = new LogFile({ path, isGzipped }, kept ? { file: kept } : { scratch }, logWorker);
  return Object.assign(log, { index: kept ? index : undefined });
}

/** Tells a file's kind by its content, never by its name. No record is read until `read` is called. */
export async function openFile(path: string, options: OpenOptions): Promise<OpenedFile> {
  try {
    const reading = await open(path, options);
    reading.source.fold.checksEveryPayload = !options.samplesPayloads;
    return reading;
  } catch (error) {
    if (error instanceof ProblemError || options.signal?.aborted) throw error;
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new ProblemError({
      kind: 'invalid-input',
      title: `Cannot open ${path}`,
      detail: isMissing ? 'There is no such file.' : messageOf(error),
    });
  }
}
