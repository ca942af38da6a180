import { changedFault, fetchProblem } from '../../recording/remote/download.ts';
import type { RemoteFile } from '../../recording/remote/remote-file.ts';
import type { Bytes, Sink } from '../../recording/sink.ts';
import { pacer } from '../../system/time-slice.ts';
import type { FileReading, ReadOptions } from './file-reading.ts';
import { RecordingFile } from './recording-file.ts';
import { openSegments } from './segments.ts';

interface Download {
  file: RemoteFile;
  size: number;
  /** Its first bytes, and a way to read others before the copy has them. */
  head: Buffer;
  remote: Bytes;
  copy: Sink;
}

/**
 * A remote recording of which every record has to be read. That goes through it twice, which in place would take a
 * request for each chunk, so it is copied first.
 */
export class DownloadedRecording extends RecordingFile {
  readonly #download: Download;
  readonly #copied: { bytes: number };

  constructor(download: Download, scratchFolder: string) {
    const [{ file, size, remote, copy }, copied] = [download, { bytes: 0 }];
    const bytes: Bytes = {
      read: (offset, length) => (offset + length <= copied.bytes ? copy : remote).read(offset, length),
      share: () => (copied.bytes === size ? copy : remote).share(),
      close: () => [remote, copy].forEach((each) => each.close()),
    };
    super(openSegments([file.path], { bytes, size, file }), scratchFolder);
    [this.#download, this.#copied] = [download, copied];
  }

  override get status(): FileReading['status'] {
    const status = super.status;
    return { ...status, readBytes: Math.floor((this.#copied.bytes + status.readBytes) / 2) };
  }

  override async read(options: ReadOptions): Promise<void> {
    const [{ file, head, remote, copy }, pace] = [this.#download, pacer(options.signal, options.onProgress)];
    for await (const piece of file.copy(options.signal)) {
      copy.append([piece]);
      this.#copied.bytes += piece.length;
      if (pace.isDue()) await pace.rest();
    }
    // Its header was read from `head`, and a server need not say that the file has changed.
    if (!copy.read(0, head.length).equals(head)) throw fetchProblem(file.version.address, changedFault());
    remote.close();
    await super.read(options);
  }
}
