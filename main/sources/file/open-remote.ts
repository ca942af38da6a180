// A recording on a server is read in place, by ranges, if it has tables. Anything else is fetched once, as a stream.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { isLarge } from '../../recording/index-cache.ts';
import { notOurs } from '../../recording/not-ours.ts';
import { BLOCK_BYTES } from '../../recording/remote/block-cache.ts';
import { FetchError, probe } from '../../recording/remote/download.ts';
import { remoteBytes } from '../../recording/remote/remote-bytes.ts';
import { RemoteFile } from '../../recording/remote/remote-file.ts';
import { segmentStart } from '../../recording/segment-run.ts';
import { scratchSink } from '../../recording/sink.ts';
import { nameOf, shownAddress } from '../../system/file-address.ts';
import type { McapFile } from '../foreign/records.ts';
import { DownloadedRecording } from './downloaded-recording.ts';
import { BAG_METADATA, kindOf, MAX_METADATA_BYTES } from './file-kind.ts';
import type { FileReading } from './file-reading.ts';
import { unpack, type Unpacked } from './gzipped-recording.ts';
import { fromAttachment } from './indexed-file.ts';
import { LogFile } from './log-file.ts';
import { openIfForeign } from './mcap-file.ts';
import { RecordingFile } from './recording-file.ts';
import { openSegments } from './segments.ts';

type Probed = Awaited<ReturnType<typeof probe>>;

interface RemoteOptions {
  scratchFolder: string;
  usesTables?: boolean | 'always';
  logWorker?: URL;
  signal?: AbortSignal;
}

async function copied(pieces: AsyncIterable<Buffer>, scratchPath: string): Promise<Unpacked> {
  const bytes = scratchSink(scratchPath);
  let size = 0;
  try {
    for await (const piece of pieces) {
      bytes.append([piece]);
      size += piece.length;
    }
    return { bytes, size };
  } catch (error) {
    bytes.close();
    throw error;
  }
}

/** In place if its server takes ranges. One that has to be walked through is copied first. */
async function remoteMcap(
  { version, head }: Probed,
  { scratchFolder, signal }: RemoteOptions,
): Promise<McapFile & Unpacked & { file: RemoteFile }> {
  const [file, { isGzipped }] = [new RemoteFile({ version }), kindOf(head)];
  const [name, { size, takesRanges }] = [nameOf(file.path), version];
  const local = async () => {
    const scratch = join(scratchFolder, `${randomUUID()}.mcap`);
    return { ...(await (isGzipped ? unpack : copied)(file.copy(signal), scratch)), name, file };
  };
  if (isGzipped || !takesRanges || size === undefined) return local();
  const { entry: fetcher } = await import('../../recording/remote/fetch-thread.ts');
  return { name, file, size, bytes: remoteBytes({ version, size, fetcher }, head), local };
}

/** The address of a file beside another. A query is kept, since a token may be good for a whole folder. */
function siblingOf(address: string, name: string): string {
  if (/^s3:/i.test(address)) return address.replace(/[^/]*$/, () => name);
  const url = new URL(address);
  url.pathname = url.pathname.replace(/[^/]*$/, () => encodeURIComponent(name));
  return url.href;
}

async function openRemoteBag(address: string, options: RemoteOptions): Promise<FileReading> {
  const [{ listedFiles }, { openBag }] = await Promise.all([
    import('../foreign/bag-metadata.ts'),
    import('./foreign-file.ts'),
  ]);
  const fetchHead = (name: string, to: number) =>
    probe(siblingOf(address, name), { to, signal: options.signal });
  const names = listedFiles(
    new TextDecoder().decode((await fetchHead(BAG_METADATA, MAX_METADATA_BYTES)).head),
  );
  if (!names) throw notOurs(`a ${BAG_METADATA} that lists no files of a ROS 2 bag`);
  return openBag(names, async (name) => remoteMcap(await fetchHead(name, BLOCK_BYTES), options), options);
}

/** A folder of segments, as the library has them. Nothing if that prefix of the bucket has none. */
async function openBucketFolder(folder: string, options: RemoteOptions): Promise<FileReading | undefined> {
  const { listObjects } = await import('../../recording/remote/s3-listing.ts');
  const addresses: string[] = [];
  // A bag can be read with keys that may not list.
  try {
    for await (const { address } of listObjects(folder, options.signal, '0'))
      if (segmentStart(address.slice(folder.length)) !== undefined) addresses.push(address);
  } catch (error) {
    if (error instanceof FetchError && error.problem.kind === 'invalid-input') return undefined;
    throw error;
  }
  const [only, second] = addresses.sort();
  if (only === undefined || second === undefined)
    return only === undefined ? only : openRemote(only, options);
  const contents: Awaited<ReturnType<typeof remoteMcap>>[] = [];
  try {
    for (const address of addresses) {
      const content = await remoteMcap(
        await probe(address, { to: BLOCK_BYTES, signal: options.signal }),
        options,
      );
      if (content.local) content.bytes.close();
      contents.push({ ...content, ...(await content.local?.()), file: content.file });
    }
  } catch (error) {
    for (const { bytes } of contents) bytes.close();
    throw error;
  }
  return new RecordingFile(
    openSegments(
      contents.map(({ file }) => file.path),
      ...contents,
    ),
    options.scratchFolder,
  );
}

/** To read a small file in place would take a thread that fetches, whose start costs more than the whole file. */
async function openWhole(
  content: Awaited<ReturnType<typeof remoteMcap>>,
  head: Buffer,
  { scratchFolder, usesTables }: RemoteOptions,
): Promise<FileReading> {
  const copy = content.size > head.length ? await content.local?.() : undefined;
  const segments = openSegments([content.file.path], copy ?? content);
  const own = usesTables === 'always' && fromAttachment(segments, scratchFolder, undefined, true);
  return own ? { ...own, isUnverified: false } : new RecordingFile(segments, scratchFolder);
}

export async function openRemote(address: string, options: RemoteOptions): Promise<FileReading> {
  const { scratchFolder, usesTables, logWorker, signal } = options;
  if (nameOf(address) === BAG_METADATA) return openRemoteBag(address, options);
  const segments = /^s3:.*\/$/is.test(address) && (await openBucketFolder(address, options));
  if (segments) return segments;
  // The address of a bag's folder has no content of its own, or is a server's listing.
  if (/^[^/]+\/\/[^/]+\/.+\/$/.test(shownAddress(address))) return openRemoteBag(address, options);
  const { version, head } = await probe(address, { to: BLOCK_BYTES, signal });
  const [scratch, { isRecording, isGzipped }] = [join(scratchFolder, `${randomUUID()}.mcap`), kindOf(head)];
  if (!isRecording)
    return new LogFile(
      { path: shownAddress(address), isGzipped, remote: version },
      { scratch },
      scratchFolder,
      logWorker,
    );

  const content = await remoteMcap({ version, head }, options);
  const foreign = await openIfForeign(content, options);
  const { file, bytes: remote, size } = content;
  if (foreign) return foreign;
  if (!content.local || (usesTables === 'always' && !isLarge(size, 0)))
    return openWhole(content, head, options);
  try {
    const lone = usesTables && openSegments([file.path], content);
    const own = lone && fromAttachment(lone, scratchFolder, undefined);
    // Checking the tables against every record would fetch all of the file. Each chunk is still checked as it is read.
    if (own) return { ...own, isUnverified: false };
    return new DownloadedRecording({ file, size, head, remote, copy: scratchSink(scratch) }, scratchFolder);
  } catch (error) {
    remote.close();
    throw error;
  }
}
