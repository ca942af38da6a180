import { randomUUID } from 'node:crypto';
import { closeSync, createReadStream, openSync, readSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Profile } from '#shared/awp/tables/profiles.ts';
import { messageOf, ProblemError } from '#shared/base/problem.ts';
import { isRemote } from '#shared/base/remote-address.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { ALL_TIME } from '#shared/model/losses.ts';
import { DiskFile } from '../../recording/disk-file.ts';
import { isLarge, type IndexCache, type IndexEntry } from '../../recording/index-cache.ts';
import { notOurs } from '../../recording/not-ours.ts';
import { listSegments, segmentsWithin } from '../../recording/segment-run.ts';
import { shownAddress } from '../../system/file-address.ts';
import { GZIP_READ_BYTES } from '../../system/gunzip.ts';
import { BAG_METADATA, HEAD_BYTES, kindOf } from './file-kind.ts';
import type { FileReading } from './file-reading.ts';
import type { ForeignOptions } from './foreign-file.ts';
import { unpack } from './gzipped-recording.ts';
import { fromAttachment, fromCache } from './indexed-file.ts';
import { LogFile } from './log-file.ts';
import { mcapOnDisk, openIfForeign } from './mcap-file.ts';
import { openRemote } from './open-remote.ts';
import { RecordingFile } from './recording-file.ts';
import { openSegments } from './segments.ts';

export interface OpenOptions {
  /** Stops the opening and the reading. */
  signal?: AbortSignal;
  /** Where a log is converted and a gzipped recording is unpacked. By default, the system's folder for temporary files. */
  scratchFolder?: string;
  /** Of a folder of segments, only those that hold any of this range are read. */
  within?: TimeRange;
  /**
   * Whether a large file may be shown from tables, its own or cached ones. Without this every byte is read and checked.
   * With `always` a small one is too, if each of its chunks has its checksum.
   */
  usesTables?: boolean | 'always';
  /** Where the tables that a reading makes are kept. */
  indexes?: IndexCache;
  /** Lets a large log be parsed in a thread of its own. */
  logWorker?: URL;
  /** Halves the time of a reading whose findings nobody will see. */
  samplesPayloads?: boolean;
  /** The profiles that its world is held to. */
  profiles?: readonly Profile[];
}

export type OpenedFile = FileReading & { index?: IndexEntry };

/** Nothing for a folder with no segments. */
function pathsOf(path: string, within = ALL_TIME): [string, ...string[]] | undefined {
  const stats = statSync(path);
  if (stats.isFile()) return [path];
  if (!stats.isDirectory()) throw notOurs('a pipe or a device');
  const [first, ...others] = segmentsWithin(listSegments(path), within).map((segment) => segment.path);
  return first === undefined ? undefined : [first, ...others];
}

async function openBagFolder(folder: string, options: ForeignOptions): Promise<FileReading> {
  const [{ bagFilesIn }, { openBag }] = await Promise.all([
    import('./bag-folder.ts'),
    import('./foreign-file.ts'),
  ]);
  const names = bagFilesIn(folder);
  if (!names) throw notOurs('a folder; open the files in it');
  return openBag(names, (name) => mcapOnDisk(join(folder, name)), options);
}

function headOf(path: string): Buffer {
  const head = Buffer.alloc(HEAD_BYTES);
  const file = openSync(path, 'r');
  const length = readSync(file, head);
  closeSync(file);
  return head.subarray(0, length);
}

async function open(
  path: string,
  { scratchFolder = tmpdir(), within, usesTables, indexes, logWorker, signal }: OpenOptions,
): Promise<OpenedFile> {
  if (isRemote(path)) return openRemote(path, { scratchFolder, usesTables, logWorker, signal });
  const paths = pathsOf(path, within);
  if (!paths || basename(path) === BAG_METADATA)
    return openBagFolder(paths ? dirname(path) : path, { scratchFolder, signal });
  const index = indexes?.entryFor(paths);
  const cached = usesTables && index && fromCache(paths, index, scratchFolder);
  if (cached) return cached;

  const { isRecording, isGzipped } =
    paths[0] === path ? kindOf(headOf(path)) : { isRecording: true, isGzipped: false };
  if (isRecording && !isGzipped) {
    const lone = paths[0] === path ? mcapOnDisk(path) : undefined;
    const foreign = lone && (await openIfForeign(lone, { scratchFolder, signal }));
    if (foreign) return foreign;
    const segments = openSegments(paths, lone);
    const own =
      usesTables && fromAttachment(segments, scratchFolder, indexes?.options, usesTables === 'always');
    return own || Object.assign(new RecordingFile(segments, scratchFolder), { index });
  }

  const scratch = join(scratchFolder, `${randomUUID()}.mcap`);
  if (isRecording) {
    const chunks = createReadStream(path, { highWaterMark: GZIP_READ_BYTES, signal });
    const content = { ...(await unpack(chunks, scratch)), name: basename(path), file: new DiskFile(path) };
    const foreign = await openIfForeign(content, { scratchFolder, signal });
    return foreign ?? new RecordingFile(openSegments(paths, content), scratchFolder);
  }

  const kept = isLarge(statSync(path).size, 0, indexes?.options) ? index?.claimRecords() : undefined;
  const log = new LogFile({ path, isGzipped }, kept ? { file: kept } : { scratch }, scratchFolder, logWorker);
  return Object.assign(log, { index: kept ? index : undefined });
}

/** Tells a file's kind by its content, never by its name. No record is read until `read` is called. */
export async function openFile(path: string, options: OpenOptions): Promise<OpenedFile> {
  try {
    const reading = await open(path, options);
    reading.source.fold.checksEveryPayload = !options.samplesPayloads;
    reading.source.fold.profiles = options.profiles ?? [];
    return reading;
  } catch (error) {
    if (error instanceof ProblemError || options.signal?.aborted) throw error;
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new ProblemError({
      kind: 'invalid-input',
      title: `Cannot open ${shownAddress(path)}`,
      detail: isMissing ? 'There is no such file.' : messageOf(error),
    });
  }
}
