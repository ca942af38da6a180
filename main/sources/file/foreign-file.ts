// Opens another program's MCAP file, or those of a ROS 2 bag.
import { messageOf } from '#shared/base/problem.ts';
import { PRODUCT } from '#shared/base/product.ts';
import { formatCount } from '#shared/base/format.ts';
import { faultOf } from '#shared/codecs/messages/message-type.ts';
import { FetchError } from '../../recording/remote/download.ts';
import { notOurs } from '../../recording/not-ours.ts';
import { foreignSource, type IndexedFile } from '../foreign/foreign-source.ts';
import { headerOf, type McapFile } from '../foreign/records.ts';
import { readSummary } from '../foreign/read-summary.ts';
import { walkFile } from '../foreign/walk-file.ts';
import { completenessOf, FAULTLESS, type FileReading } from './file-reading.ts';

export interface ForeignOptions {
  scratchFolder: string;
  signal?: AbortSignal;
}

const MAX_LISTED_FAULTS = 20;

async function indexed(file: McapFile, signal = new AbortController().signal): Promise<IndexedFile> {
  const index = readSummary(file.bytes, file.size);
  if (index) return { ...file, index };
  const local = (await file.local?.()) ?? file;
  try {
    return { ...local, index: await walkFile(local.bytes, local.size, signal) };
  } catch (error) {
    if (local !== file) local.bytes.close();
    throw error;
  }
}

function reading(
  files: [IndexedFile, ...IndexedFile[]],
  missing: string[],
  scratchFolder: string,
): FileReading {
  const source = foreignSource(files, missing, scratchFolder);
  const totalBytes = files.reduce((sum, { size }) => sum + size, 0);
  const faults = (source.fold.manifests.at()?.manifest.observation_channels ?? []).flatMap((channel) => {
    const fault = faultOf(channel);
    return fault === undefined || channel.schema.messages === 0 ? [] : [`${channel.id}: ${fault}`];
  });
  const unlisted = faults.splice(MAX_LISTED_FAULTS).length;
  const notes =
    unlisted > 0 ? [...faults, `${formatCount(unlisted, 'more topic')} cannot be decoded.`] : faults;
  return {
    source,
    paths: files.map(({ file }) => file.path),
    evidenceId: source.store.header.id,
    /** Damage to a chunk is found when that is first read. */
    get status() {
      const soundness = { ...FAULTLESS, ...completenessOf(source.fold.losses), notes };
      return { ...soundness, format: 'foreign_mcap' as const, readBytes: totalBytes, totalBytes };
    },
    isFollowed: false,
    read: () => Promise.resolve(),
    close: () => source.close(),
  };
}

/** Nothing if it is a recording of the studio's, which another tool may have repacked. */
export async function openForeign(
  file: McapFile,
  { scratchFolder, signal }: ForeignOptions,
): Promise<FileReading | undefined> {
  const found = await indexed(file, signal);
  let opened: FileReading | undefined;
  try {
    if (!found.index.metadata.has(PRODUCT.name)) opened = reading([found], [], scratchFolder);
    return opened;
  } finally {
    if (found.bytes !== file.bytes) (opened ? file : found).bytes.close();
  }
}

/** A file that cannot be read is named among the losses, unless none can. */
export async function openBag(
  names: string[],
  open: (name: string) => McapFile | Promise<McapFile>,
  { scratchFolder, signal }: ForeignOptions,
): Promise<FileReading> {
  const [files, missing, failures]: [IndexedFile[], string[], unknown[]] = [[], [], []];
  try {
    for (const name of names) {
      let file: McapFile | undefined;
      try {
        file = await open(name);
        if (!headerOf(file)) throw notOurs('no MCAP file, or one that ends before its first record');
        const found = await indexed(file, signal);
        files.push(found);
        if (found.bytes !== file.bytes) file.bytes.close();
      } catch (error) {
        file?.bytes.close();
        if (signal?.aborted || (error instanceof FetchError && file)) throw error;
        const isAbsent = (error as NodeJS.ErrnoException).code === 'ENOENT';
        missing.push(
          isAbsent ? `The bag’s file ${name} is missing.` : `${name} could not be read: ${messageOf(error)}.`,
        );
        failures.push(isAbsent ? new Error(missing.at(-1)) : error);
      }
    }
    const [first, ...others] = files;
    if (!first) throw failures[0];
    return reading([first, ...others], missing, scratchFolder);
  } catch (error) {
    for (const { bytes } of files) bytes.close();
    throw error;
  }
}
