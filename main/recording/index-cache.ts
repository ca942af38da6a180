import { hash, randomUUID } from 'node:crypto';
import { mkdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { open, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { MIB } from '#shared/base/limits.ts';
import { fileBytes, fileSink } from './sink.ts';
import { checkBlocks, openImage, type SavedTables, type TableImage } from './table-image.ts';

const SUBJECT = 'subject.json';
const TABLES = 'tables.bin';
/** Reading a record takes about as long as reading this many bytes. */
const RECORD_COST_BYTES = 800;

export interface IndexOptions {
  leastFileBytes?: number;
  budgetBytes?: number;
}

/** A smaller file is read and checked whole sooner than tables are worth it. */
export const isLarge = (bytes: number, records: number, { leastFileBytes = 16 * MIB }: IndexOptions = {}) =>
  bytes + records * RECORD_COST_BYTES >= leastFileBytes;

const remove = (path: string) => rm(path, { recursive: true, force: true }).catch(() => undefined);

/** The place of one file's tables. They only save time, so whatever fails here costs a reading and no more. */
export class IndexEntry {
  readonly #folder: string;
  readonly #paths: string[];
  readonly #cache: IndexCache;
  /** Where a log's records were converted to, until tables refer to them. */
  #unsavedRecords: string | undefined;

  constructor(cache: IndexCache, folder: string, paths: string[]) {
    [this.#cache, this.#folder, this.#paths] = [cache, folder, paths];
  }

  /** Returns what `use` makes of the tables, and of the file that holds a log's records. It then owns their bytes. */
  load<Result>(use: (saved: SavedTables, recordsPath: string | undefined) => Result): Result | undefined {
    let bytes;
    try {
      const path = join(this.#folder, TABLES);
      bytes = fileBytes(path);
      const saved = openImage(bytes, statSync(path).size);
      if (!saved) throw new Error('They are of another version');
      checkBlocks(saved.pages);
      const { file, bytes: size = 0 } = saved.description.segments[0] ?? {};
      const recordsPath = file === undefined ? undefined : join(this.#folder, basename(file));
      if (recordsPath && statSync(recordsPath).size < size) throw new Error('Their records are cut short');
      utimesSync(this.#folder, new Date(), new Date());
      return use(saved, recordsPath);
    } catch {
      bytes?.close();
      return undefined;
    }
  }

  /** A new file to convert a log into, if the cache can be written. */
  claimRecords(): string | undefined {
    try {
      this.#create();
      return (this.#unsavedRecords = join(this.#folder, `${randomUUID()}.mcap`));
    } catch {
      return undefined;
    }
  }

  /** Saves nothing if the file has changed since this entry was made. `imageOf` is told where a log's records are. */
  async save(imageOf: (records: { file: string; bytes: number } | undefined) => TableImage): Promise<void> {
    if (this.#cache.folderFor(this.#paths) !== this.#folder) return;
    const [recordsPath, draft] = [this.#unsavedRecords, join(this.#folder, `${randomUUID()}.tmp`)];
    try {
      const records = recordsPath
        ? { file: basename(recordsPath), bytes: statSync(recordsPath).size }
        : undefined;
      this.#create();
      const sink = fileSink(draft);
      try {
        for (const piece of imageOf(records).pieces) sink.append([piece]);
      } finally {
        sink.close();
      }
      if (recordsPath) {
        const file = await open(recordsPath, 'r+');
        await file.datasync().finally(() => file.close());
      }
      await rename(draft, join(this.#folder, TABLES));
      this.#unsavedRecords = undefined;
      // What an earlier reading left, if it was cut short or its tables were damaged.
      for (const name of await readdir(this.#folder))
        if (![SUBJECT, TABLES, records?.file].includes(name)) await remove(join(this.#folder, name));
    } catch {
      await remove(draft);
    }
    await this.#cache.prune();
  }

  async close(): Promise<void> {
    if (this.#unsavedRecords) await remove(this.#unsavedRecords);
  }

  #create(): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.#folder, SUBJECT), JSON.stringify(this.#paths));
  }
}

/** Keeps the tables that reading a large file came to, for as long as the file stays exactly as it was. */
export class IndexCache {
  readonly options: IndexOptions;
  readonly #folder: string;

  constructor(folder: string, options: IndexOptions = {}) {
    [this.#folder, this.options] = [folder, options];
  }

  entryFor(paths: string[]): IndexEntry | undefined {
    const folder = this.folderFor(paths);
    return folder === undefined ? undefined : new IndexEntry(this, folder, paths);
  }

  /** The change time is part of the name because, unlike the modification time, it cannot be set back. */
  folderFor(paths: string[]): string | undefined {
    try {
      const files = paths.map((path) => statSync(path, { bigint: true }));
      const stamps = files.map(({ dev, ino, size, mtimeNs, ctimeNs }) => [dev, ino, size, mtimeNs, ctimeNs]);
      return join(this.#folder, hash('sha256', stamps.join('\n')).slice(0, 32));
    } catch {
      return undefined;
    }
  }

  /** Deletes the indexes of files that have changed or gone, and then the least recently used past the budget. */
  async prune(): Promise<void> {
    const names = await readdir(this.#folder).catch(() => []);
    const entries = await Promise.all(names.map((name) => this.#measure(join(this.#folder, name))));
    const { budgetBytes = 4096 * MIB } = this.options;
    let keptBytes = 0;
    for (const { folder, bytes, isCurrent } of entries.sort((a, b) => b.usedMs - a.usedMs)) {
      // The newest stays whatever its size, or the largest logs would gain least.
      if (isCurrent && (keptBytes === 0 || keptBytes + bytes <= budgetBytes)) keptBytes += bytes;
      else await remove(folder);
    }
  }

  async #measure(folder: string) {
    try {
      const paths = JSON.parse(await readFile(join(folder, SUBJECT), 'utf8')) as string[];
      const files = await Promise.all((await readdir(folder)).map((name) => stat(join(folder, name))));
      const bytes = files.reduce((sum, { size }) => sum + size, 0);
      const { mtimeMs: usedMs } = await stat(folder);
      return { folder, bytes, usedMs, isCurrent: this.folderFor(paths) === folder };
    } catch {
      return { folder, bytes: 0, usedMs: 0, isCurrent: false };
    }
  }
}
