import { DiskFile } from '../../recording/disk-file.ts';
import { fileBytes } from '../../recording/sink.ts';
import { Source } from '../../recording/source.ts';
import type { FileIndex, FileReading } from './file-reading.ts';

/** A recording or a log that was read or written before, and is shown from its index at once. */
export class IndexedFile implements FileReading {
  readonly source: Source;
  readonly paths: string[];
  readonly evidenceId: string;
  readonly status: FileReading['status'];
  /** An index lacks the state of the rules. */
  readonly isFixed = true;
  readonly isFollowed: boolean;

  /** A log's records are in `recordsPath`. */
  constructor(
    paths: string[],
    { source, status, evidenceId, copied }: FileIndex,
    recordsPath: string | undefined,
  ) {
    [this.paths, this.status, this.evidenceId] = [paths, status, evidenceId];
    const files = paths.map((path) => new DiskFile(path));
    if (copied) files[0]?.noteCopied(copied.readBytes, copied.sha256, copied.tail);
    this.source = Source.restore(
      source,
      (recordsPath === undefined ? paths : [recordsPath]).map(fileBytes),
      files,
    );
    this.isFollowed = copied !== undefined;
  }

  read(): Promise<void> {
    return Promise.resolve();
  }

  close(): void {
    this.source.store.close();
  }
}
