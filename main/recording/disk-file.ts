import { createHash } from 'node:crypto';
import { closeSync, createReadStream, openSync, readSync, statSync, type BigIntStats } from 'node:fs';
import { basename } from 'node:path';
import { ProblemError } from '#shared/base/problem.ts';
import { RemoteFile } from './remote/remote-file.ts';

export const TAIL_BYTES = 4096;

/** What is at the path now. What was read of a `replaced` or `deleted` file can still be read through its handle. */
type FileState = 'same' | 'grown' | 'overwritten' | 'replaced' | 'deleted';

type Stamp = Pick<BigIntStats, 'dev' | 'ino' | 'size' | 'mtimeNs'>;

/** All that is known of a file, for another thread. */
interface DiskFileFacts {
  path: string;
  bytes: number;
  sha256: string | undefined;
  stats: Stamp;
  tail: Uint8Array;
}

const stampOf = ({ dev, ino, size, mtimeNs }: Stamp) => [dev, ino, size, mtimeNs].join();

function tailOf(path: string, endAt: number): Buffer {
  const tail = Buffer.alloc(Math.min(endAt, TAIL_BYTES));
  const file = openSync(path, 'r');
  try {
    return tail.subarray(0, readSync(file, tail, 0, tail.length, endAt - tail.length));
  } finally {
    closeSync(file);
  }
}

/** A file as it was when it was read. It tells whether the path still holds those bytes. */
export class DiskFile {
  readonly path: string;
  /** How much of it was read. */
  bytes: number;
  /** Known of a log, which is hashed as it is converted. */
  #sha256: string | undefined;
  #stats: Stamp;
  #tail: Buffer;

  constructor(path: string, known?: DiskFileFacts) {
    this.path = path;
    this.#stats = known?.stats ?? statSync(path, { bigint: true });
    this.bytes = known?.bytes ?? Number(this.#stats.size);
    this.#sha256 = known?.sha256;
    this.#tail = known ? Buffer.from(known.tail) : tailOf(path, this.bytes);
  }

  get facts(): DiskFileFacts {
    const { dev, ino, size, mtimeNs } = this.#stats;
    const [stats, tail] = [{ dev, ino, size, mtimeNs }, new Uint8Array(this.#tail)];
    return { path: this.path, bytes: this.bytes, sha256: this.#sha256, stats, tail };
  }

  /** Whether its records were copied out of it, so that no change to it can reach them. */
  get isCopied(): boolean {
    return this.#sha256 !== undefined;
  }

  noteCopied(bytes: number, sha256: string, tail: Uint8Array): void {
    [this.bytes, this.#sha256, this.#tail] = [bytes, sha256, Buffer.from(tail)];
  }

  async state(): Promise<FileState> {
    const [known, now] = [this.#stats, statSync(this.path, { bigint: true, throwIfNoEntry: false })];
    if (!now) return 'deleted';
    const isLonger = Number(now.size) > this.bytes;
    if (stampOf(now) !== stampOf(known)) {
      const isSameFile = now.dev === known.dev && now.ino === known.ino;
      // Hashing a growing log again at each look would take time by the square of its length.
      const holdsSame =
        isSameFile && isLonger
          ? tailOf(this.path, this.bytes).subarray(-this.#tail.length).equals(this.#tail) || this.bytes === 0
          : this.isCopied && (await this.#hashPath()) === this.#sha256;
      if (!holdsSame) return isSameFile ? 'overwritten' : 'replaced';
      this.#stats = now;
    }
    return isLonger ? 'grown' : 'same';
  }

  /** Returns whether there is more than was read. Throws unless the path still holds what was. */
  async requireUnchanged(): Promise<boolean> {
    const state = await this.state();
    if (state === 'same' || state === 'grown') return state === 'grown';
    const what = state === 'deleted' ? 'moved or deleted' : 'shortened, changed or replaced';
    const isLost = state === 'overwritten' && !this.isCopied;
    throw new ProblemError({
      kind: 'invalid-input',
      title: `The file was ${what} while it was open`,
      detail: isLost
        ? `${basename(this.path)} is read in place, so what is shown can no longer be relied on.`
        : `What was read of ${basename(this.path)} before is still shown.`,
      advice: 'Open it again to see what it holds now.',
    });
  }

  /** The hash of the bytes that were read. Throws if they are no longer to be had. */
  async sha256(signal: AbortSignal): Promise<string> {
    if (this.#sha256 !== undefined) return this.#sha256;
    await this.requireUnchanged();
    const digest = await this.#hashPath(signal);
    await this.requireUnchanged();
    return digest;
  }

  async #hashPath(signal?: AbortSignal): Promise<string> {
    const digest = createHash('sha256');
    if (this.bytes > 0)
      for await (const chunk of createReadStream(this.path, { end: this.bytes - 1, signal }))
        digest.update(chunk as Buffer);
    return digest.digest('hex');
  }
}

/** What a source is read from. */
export type SourceFile = DiskFile | RemoteFile;

export const attachFile = (facts: SourceFile['facts']): SourceFile =>
  'version' in facts ? new RemoteFile(facts) : new DiskFile(facts.path, facts);

/** A recording is read in place, so one that has been written over would give another file's bytes. */
export async function requireReadable({ files }: { files: SourceFile[] }): Promise<void> {
  for (const file of files)
    if (!file.isCopied && (await file.state()) === 'overwritten') await file.requireUnchanged();
}
