// A recording on a server is read in place, by ranges, if it has tables. Anything else is fetched once, as a stream.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { BLOCK_BYTES } from '../../recording/remote/block-cache.ts';
import { probe } from '../../recording/remote/download.ts';
import { remoteBytes } from '../../recording/remote/remote-bytes.ts';
import { RemoteFile } from '../../recording/remote/remote-file.ts';
import { scratchSink } from '../../recording/sink.ts';
import { DownloadedRecording } from './downloaded-recording.ts';
import { kindOf } from './file-kind.ts';
import type { FileReading } from './file-reading.ts';
import { unpack, type Unpacked } from './gzipped-recording.ts';
import { fromAttachment } from './indexed-file.ts';
import { LogFile } from './log-file.ts';
import { RecordingFile } from './recording-file.ts';
import { openSegments } from './segments.ts';

interface RemoteOptions {
  scratchFolder: string;
  usesTables?: boolean;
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

export async function openRemote(
  address: string,
  { scratchFolder, usesTables, logWorker, signal }: RemoteOptions,
): Promise<FileReading> {
  const { version, head } = await probe(address, { to: BLOCK_BYTES, signal });
  const [file, { isRecording, isGzipped }] = [new RemoteFile({ version }), kindOf(head)];
  const [scratch, { size, takesRanges }] = [join(scratchFolder, `${randomUUID()}.mcap`), version];
  if (!isRecording)
    return new LogFile(
      { path: file.path, isGzipped, remote: version },
      { scratch },
      scratchFolder,
      logWorker,
    );
  if (isGzipped || !takesRanges || size === undefined) {
    const content = await (isGzipped ? unpack : copied)(file.copy(signal), scratch);
    return new RecordingFile(openSegments([file.path], { ...content, file }), scratchFolder);
  }

  const { entry: fetcher } = await import('../../recording/remote/fetch-thread.ts');
  const remote = remoteBytes({ version, size, fetcher }, head);
  try {
    const segments = usesTables && openSegments([file.path], { bytes: remote, size, file });
    const own = segments && fromAttachment(segments, scratchFolder, undefined);
    // Checking the tables against every record would fetch all of the file. Each chunk is still checked as it is read.
    if (own) return { ...own, isUnverified: false };
    return new DownloadedRecording({ file, size, head, remote, copy: scratchSink(scratch) }, scratchFolder);
  } catch (error) {
    remote.close();
    throw error;
  }
}
