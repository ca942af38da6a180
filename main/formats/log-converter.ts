import { createReadStream } from 'node:fs';
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import type { Integrity } from '#shared/api/recordings.ts';
import { LimitError, LIMITS } from '#shared/limits.ts';
import { messageOf } from '#shared/problem.ts';
import type { LogFormat } from '#shared/records.ts';
import { BatchBuilder } from '../store/batch.ts';
import { LogReader } from './log-reader.ts';

const READ_BYTES = 256 * 1024;
/** Gzip can expand a thousandfold. */
const GZIP_READ_BYTES = 16 * 1024;
const MAX_UNSTORED_BATCHES = 8;

export interface LogPlace {
  path: string;
  isGzipped: boolean;
}

/** What is known of a log so far. */
export interface LogProgress {
  readBytes: number;
  format: LogFormat | undefined;
  fingerprint: string;
  integrity: Integrity;
}

/** Takes the records of the lines read since the last call, and gives their memory back. If it rejects, so does the reading. */
export type StoreBatch = (
  progress: LogProgress,
  batch: Uint8Array<ArrayBuffer>,
) => Promise<{ batch: Uint8Array<ArrayBuffer> }>;

/** Turns a log file into batches of records. It needs no store, so it can have a thread of its own. */
export class LogConverter {
  readonly #place: LogPlace;
  readonly #store: StoreBatch;
  readonly #batch = new BatchBuilder();
  readonly #reader = new LogReader((timeNs, entry) => this.#batch.add(timeNs, entry));
  readonly #unstored: Promise<void>[] = [];
  readonly #losses: string[] = [];
  #readBytes = 0;

  constructor(place: LogPlace, store: StoreBatch) {
    [this.#place, this.#store] = [place, store];
  }

  /** Reads to the end. Unless `isFinal`, it may be called again to read what has been added. */
  async read(isFinal: boolean): Promise<void> {
    const { path, isGzipped } = this.#place;
    const highWaterMark = isGzipped ? GZIP_READ_BYTES : READ_BYTES;
    const chunks = this.#paced(createReadStream(path, { start: this.#readBytes, highWaterMark }));
    if (isGzipped) await this.#unzip(chunks);
    else for await (const chunk of chunks) this.#reader.push(chunk);
    this.#reader.reachEnd(isFinal || isGzipped);
    this.#handOver();
    await Promise.all(this.#unstored.splice(0));
  }

  async *#paced(file: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of file) {
      yield chunk;
      this.#readBytes += chunk.length;
      this.#handOver();
      await Promise.all(this.#unstored.splice(0, this.#unstored.length - MAX_UNSTORED_BATCHES));
    }
  }

  #handOver(): void {
    const { format, fingerprint, integrity } = this.#reader;
    const losses = [...this.#losses, ...integrity.losses];
    const isComplete = integrity.isComplete && this.#losses.length === 0;
    const progress = {
      readBytes: this.#readBytes,
      format,
      fingerprint,
      integrity: { ...integrity, losses, isComplete },
    };
    const stored = this.#store(progress, this.#batch.take()).then(({ batch }) => this.#batch.recycle(batch));
    // Its failure is met when its turn comes.
    stored.catch(() => undefined);
    this.#unstored.push(stored);
  }

  #requireNoBomb(zippedBytes: number, unzippedBytes: number): void {
    const { line } = this.#reader;
    const isLarge = unzippedBytes > LIMITS.gzipBombBytes || line > LIMITS.gzipBombLines;
    if (!isLarge || unzippedBytes <= LIMITS.gzipRatio * zippedBytes) return;
    throw new LimitError(
      `Reading stopped at line ${line}: the gzip data expands more than ${LIMITS.gzipRatio} times. Unpack it to read the rest.`,
    );
  }

  /** Output is taken as it comes, since a stream that fails discards what it has buffered. */
  async #unzip(chunks: AsyncIterable<Buffer>): Promise<void> {
    const gunzip = createGunzip({ chunkSize: READ_BYTES });
    let unzippedBytes = 0;
    const lines = new Writable({
      highWaterMark: Number.MAX_SAFE_INTEGER,
      write: (chunk: Buffer, _, done) => {
        try {
          this.#reader.push(chunk);
          this.#requireNoBomb(gunzip.bytesWritten, (unzippedBytes += chunk.length));
          done();
        } catch (error) {
          done(error as Error);
        }
      },
    });
    await pipeline(chunks, gunzip, lines).catch((error: unknown) => {
      if (error instanceof LimitError) {
        this.#losses.push(error.message);
        return;
      }
      if (!(error as NodeJS.ErrnoException).code?.startsWith('Z_')) throw error;
      this.#losses.push(`The gzip data is cut short or damaged (${messageOf(error)}).`);
    });
  }
}
