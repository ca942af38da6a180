import { basename, dirname } from 'node:path';
import type { Cursor, QueryArgs, QueryName } from '#shared/api/queries.ts';
import type { LibraryEntry } from '#shared/api/recordings.ts';
import type { FileStatus } from '#shared/data/file-status.ts';
import type { OpenSource } from '../open-source.ts';
import type { RecordStore } from '../recorder.ts';

const MINUTE = { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' } as const;
const START_STYLES = [MINUTE, { ...MINUTE, second: '2-digit' } as const];

/** A recording or a log in the studio. The data worker reads it; this is the engine's handle on that. */
export class FileSource implements OpenSource {
  readonly id: string;
  readonly qualifiers: string[];
  status: FileStatus;
  /** A recording of the library is a folder with no name worth showing, so it goes by this or by its world. */
  keptAs: string | undefined;
  readonly #world: string | undefined;
  readonly #service: Pick<RecordStore, 'query' | 'close'>;

  constructor(
    id: string,
    status: FileStatus,
    entry: LibraryEntry | undefined,
    service: Pick<RecordStore, 'query' | 'close'>,
  ) {
    [this.id, this.status, this.#service] = [id, status, service];
    [this.keptAs, this.#world] = [entry?.keptAs, entry?.world];
    this.qualifiers = entry
      ? START_STYLES.map((style) => new Date(entry.startedMs).toLocaleString(undefined, style))
      : [basename(dirname(status.path))];
  }

  get info(): OpenSource['info'] {
    return { kind: 'file', name: this.keptAs ?? this.#world ?? this.status.name, file: this.status };
  }

  query<Name extends QueryName>(name: Name, args: QueryArgs<Name>, cursor: Cursor): Promise<unknown> {
    return this.#service.query(this.id, name, args, cursor);
  }

  async close(): Promise<void> {
    await this.#service.close(this.id);
  }
}
