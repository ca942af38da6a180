import { randomUUID } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { messageOf, ProblemError } from '#shared/problem.ts';
import { encodeEntry, type Encoding } from '../store/entry-codec.ts';
import { Source } from '../store/source.ts';
import type { FileReading } from './file-reading.ts';
import { LogReader } from './log-reader.ts';

const READ_BYTES = 256 * 1024;

/** A log, read into a nameless file in `scratchFolder` so that it is queried like any recording. */
export class LogFile implements FileReading {
  readonly source: Source;
  readonly paths: [string];
  readonly #isGzipped: boolean;
  readonly #reader: LogReader;
  readonly #losses: string[] = [];
  #readBytes = 0;
  #totalBytes = 0;

  constructor(path: string, isGzipped: boolean, scratchFolder: string) {
    this.paths = [path];
    this.#isGzipped = isGzipped;
    const scratch = join(scratchFolder, `${randomUUID()}.mcap`);
    this.source = new Source({ id: '', epochNs: 0n, fromNs: 0 }, { scratch });
    this.#reader = new LogReader((timeNs, entry) => {
      const encoded = { timeNs, encoding: 'json' as Encoding, bytes: Buffer.alloc(0) };
      encodeEntry(
        entry,
        (encoding, length) => Object.assign(encoded, { encoding, bytes: Buffer.allocUnsafe(length) }).bytes,
      );
      this.source.append(encoded);
    });
  }

  /** Traces of different runs begin with the same line, and differ in their sessions. */
  get evidenceId(): string {
    return `${this.#reader.fingerprint}/${this.source.fold.sessions.upTo(Infinity)[0]?.id ?? ''}`;
  }

  get status(): FileReading['status'] {
    const { integrity, format } = this.#reader;
    return {
      ...integrity,
      format,
      isComplete: integrity.isComplete && this.#losses.length === 0,
      losses: [...this.#losses, ...integrity.losses],
      readBytes: this.#readBytes,
      totalBytes: Math.max(this.#totalBytes, this.#readBytes),
    };
  }

  hasGrown(): boolean {
    if (this.#isGzipped) return false;
    const { size } = statSync(this.paths[0]);
    if (size >= this.#readBytes) return size > this.#readBytes;
    throw new ProblemError({
      kind: 'invalid-input',
      title: 'The log was shortened or replaced while it was open',
      advice: 'What was read before is still shown. Open it again to see what it holds now.',
    });
  }

  async read({ signal, isFinal, onProgress }: Parameters<FileReading['read']>[0]): Promise<void> {
    this.#totalBytes = statSync(this.paths[0]).size;
    const file = createReadStream(this.paths[0], {
      start: this.#readBytes,
      highWaterMark: READ_BYTES,
      signal,
    });
    const count = (chunk: Buffer) => {
      this.#readBytes += chunk.length;
      onProgress();
      const { problem } = this.source.store;
      if (problem) throw new ProblemError({ ...problem, title: 'There is no room to index this log' });
    };
    if (this.#isGzipped) {
      await this.#unzip(file, count);
    } else {
      for await (const chunk of file as AsyncIterable<Buffer>) {
        this.#reader.push(chunk);
        count(chunk);
      }
    }
    this.#reader.reachEnd(isFinal || this.#isGzipped);
  }

  /** Output is taken as it comes, since a stream that fails discards what it has buffered. */
  async #unzip(file: AsyncIterable<Buffer>, count: (chunk: Buffer) => void): Promise<void> {
    const lines = new Writable({
      highWaterMark: Number.MAX_SAFE_INTEGER,
      write: (chunk: Buffer, _, done) => {
        try {
          this.#reader.push(chunk);
          done();
        } catch (error) {
          done(error as Error);
        }
      },
    });
    async function* counted() {
      for await (const chunk of file) {
        yield chunk;
        count(chunk);
      }
    }
    await pipeline(counted, createGunzip({ chunkSize: READ_BYTES }), lines).catch((error: unknown) => {
      if (!(error as NodeJS.ErrnoException).code?.startsWith('Z_')) throw error;
      this.#losses.push(`The gzip data is cut short or damaged (${messageOf(error)}).`);
    });
  }
}
