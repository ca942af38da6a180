import { fileBytes } from '../store/sink.ts';
import { Source } from '../store/source.ts';
import type { FileIndex, FileReading } from './file-reading.ts';
import { hasGrownPast } from './log-file.ts';

/** A recording or a log that was read or written before, and is shown from its index at once. */
export class IndexedFile implements FileReading {
  readonly source: Source;
  readonly paths: string[];
  readonly evidenceId: string;
  readonly status: FileReading['status'];
  /** An index lacks the state of the rules. */
  readonly isFixed = true;
  readonly hasGrown: FileReading['hasGrown'];

  /** A log's records are in `recordsPath`. */
  constructor(paths: string[], { source, status, evidenceId }: FileIndex, recordsPath: string | undefined) {
    [this.paths, this.status, this.evidenceId] = [paths, status, evidenceId];
    this.source = Source.restore(source, (recordsPath === undefined ? paths : [recordsPath]).map(fileBytes));
    if (recordsPath !== undefined) this.hasGrown = () => hasGrownPast(paths[0] ?? '', status.totalBytes);
  }

  read(): Promise<void> {
    return Promise.resolve();
  }

  close(): void {
    this.source.store.close();
  }
}
