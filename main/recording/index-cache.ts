import { hash, randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { open, readdir, readFile, rm, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { crc32 } from 'node:zlib';
import writeFileAtomic from 'write-file-atomic';
import { MIB } from '#shared/base/limits.ts';
import { fromSnapshot, toSnapshot } from './snapshot.ts';

const SUBJECT = 'subject.json';
const STATE = 'state.bin';

export interface IndexOptions {
  /** Tells this build from every other, since it alone can read what it saved. */
  build: string;
  /** A smaller file is read again sooner than it is worth remembering. */
  leastFileBytes?: number;
  budgetBytes?: number;
}

const remove = (path: string) => rm(path, { recursive: true, force: true }).catch(() => undefined);

/** The place of one file's index. An index only saves time, so whatever fails here costs a reading and no more. */
export class IndexEntry<State> {
  readonly #folder: string;
  readonly #paths: string[];
  readonly #cache: IndexCache;
  /** Where a log's records were converted to, until an index refers to them. */
  #unsavedRecords: string | undefined;

  constructor(cache: IndexCache, folder: string, paths: string[]) {
    [this.#cache, this.#folder, this.#paths] = [cache, folder, paths];
  }

  load(): { state: State; recordsPath: string | undefined } | undefined {
    try {
      const bytes = readFileSync(join(this.#folder, STATE));
      if (bytes.readUInt32LE() !== crc32(bytes.subarray(4))) return undefined;
      const [state, records] = fromSnapshot(bytes.subarray(4)) as [State, { name: string; size: number }?];
      const recordsPath = records && join(this.#folder, records.name);
      if (recordsPath && statSync(recordsPath).size < records.size) return undefined;
      utimesSync(this.#folder, new Date(), new Date());
      return { state, recordsPath };
    } catch {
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

  /** Saves nothing if the file has changed since this entry was made. */
  async save(state: State): Promise<void> {
    if (this.#cache.folderFor(this.#paths) !== this.#folder) return;
    const recordsPath = this.#unsavedRecords;
    try {
      const records = recordsPath
        ? { name: basename(recordsPath), size: statSync(recordsPath).size }
        : undefined;
      const snapshot = toSnapshot([state, records]);
      const checksum = Buffer.alloc(4);
      checksum.writeUInt32LE(crc32(snapshot));
      if (recordsPath) {
        const file = await open(recordsPath, 'r+');
        await file.datasync().finally(() => file.close());
      }
      this.#create();
      await writeFileAtomic(join(this.#folder, STATE), Buffer.concat([checksum, snapshot]), { mode: 0o600 });
      this.#unsavedRecords = undefined;
      // What an earlier reading left, if it was cut short or its index was damaged.
      for (const name of await readdir(this.#folder))
        if (name.endsWith('.mcap') && name !== records?.name) await remove(join(this.#folder, name));
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).code) throw error;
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

/** Remembers what reading a large file came to, for as long as the file stays exactly as it was. */
export class IndexCache {
  readonly #folder: string;
  readonly #options: Required<IndexOptions>;

  constructor(folder: string, options: IndexOptions) {
    this.#folder = folder;
    this.#options = { leastFileBytes: 16 * MIB, budgetBytes: 4096 * MIB, ...options };
  }

  entryFor<State>(paths: string[]): IndexEntry<State> | undefined {
    const folder = this.folderFor(paths);
    return folder === undefined ? undefined : new IndexEntry(this, folder, paths);
  }

  /** The change time is part of the name because, unlike the modification time, it cannot be set back. */
  folderFor(paths: string[]): string | undefined {
    try {
      const files = paths.map((path) => statSync(path, { bigint: true }));
      if (files.reduce((sum, { size }) => sum + Number(size), 0) < this.#options.leastFileBytes)
        return undefined;
      const stamps = files.map(({ dev, ino, size, mtimeNs, ctimeNs }) => [dev, ino, size, mtimeNs, ctimeNs]);
      return join(this.#folder, hash('sha256', [this.#options.build, ...stamps].join('\n')).slice(0, 32));
    } catch {
      return undefined;
    }
  }

  /** Deletes the indexes of files that have changed or gone, and then the least recently used past the budget. */
  async prune(): Promise<void> {
    const names = await readdir(this.#folder).catch(() => []);
    const entries = await Promise.all(names.map((name) => this.#measure(join(this.#folder, name))));
    let keptBytes = 0;
    for (const { folder, bytes, isCurrent } of entries.sort((a, b) => b.usedMs - a.usedMs)) {
      // The newest stays whatever its size, or the largest logs would gain least.
      if (isCurrent && (keptBytes === 0 || keptBytes + bytes <= this.#options.budgetBytes))
        keptBytes += bytes;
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
