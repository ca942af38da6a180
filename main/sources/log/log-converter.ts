import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { LimitError, LIMITS } from '#shared/base/limits.ts';
import type { LogFormat } from '#shared/data/records.ts';
import { BatchBuilder } from '../../recording/batch.ts';
import { TAIL_BYTES } from '../../recording/disk-file.ts';
import { download, type RemoteVersion } from '../../recording/remote/download.ts';
import { gunzip, GZIP_READ_BYTES } from '../../system/gunzip.ts';
import { LogReader, type LogVerdict } from './log-reader.ts';

const READ_BYTES = 256 * 1024;
const MAX_UNSTORED_BATCHES = 8;

export interface LogPlace {
  path: string;
  isGzipped: boolean;
  /** Set if it is on a server. */
  remote?: RemoteVersion;
}

/** What is known of a log so far. */
export interface LogProgress {
  readBytes: number;
  /** The hash of the bytes that have been read, and the last of them. */
  sha256: string;
  tail: Uint8Array;
  format: LogFormat | undefined;
  fingerprint: string;
  verdict: LogVerdict;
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
  readonly #digest = createHash('sha256');
  readonly #cuts: string[] = [];
  #tail = new Uint8Array();
  #readBytes = 0;

  constructor(place: LogPlace, store: StoreBatch) {
    [this.#place, this.#store] = [place, store];
  }

  /** Reads to the end. Unless the file is gzipped or remote, it may be called again to read what has been added. */
  async read(): Promise<void> {
    const { path, isGzipped, remote } = this.#place;
    const highWaterMark = isGzipped ? GZIP_READ_BYTES : READ_BYTES;
    const chunks = this.#paced(
      remote ? download(remote) : createReadStream(path, { start: this.#readBytes, highWaterMark }),
    );
    if (isGzipped) await this.#unzip(chunks);
    else for await (const chunk of chunks) this.#reader.push(chunk);
    this.#reader.reachEnd();
    this.#handOver();
    await Promise.all(this.#unstored.splice(0));
  }

  async *#paced(file: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of file) {
      this.#readBytes += chunk.length;
      this.#digest.update(chunk);
      this.#tail = new Uint8Array(chunk.subarray(-TAIL_BYTES));
      yield chunk;
      this.#handOver();
      await Promise.all(this.#unstored.splice(0, this.#unstored.length - MAX_UNSTORED_BATCHES));
    }
  }

  #handOver(): void {
    const { format, fingerprint, verdict } = this.#reader;
    const progress = {
      readBytes: this.#readBytes,
      sha256: this.#digest.copy().digest('hex'),
      tail: this.#tail,
      format,
      fingerprint,
      verdict: { ...verdict, cuts: [...this.#cuts, ...verdict.cuts] },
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

  async #unzip(chunks: AsyncIterable<Buffer>): Promise<void> {
    const fault = await gunzip(chunks, (piece, zippedBytes, unzippedBytes) => {
      this.#reader.push(piece);
      this.#requireNoBomb(zippedBytes, unzippedBytes);
    });
    if (fault?.isCut) this.#cuts.push(fault.detail);
    else if (fault) this.#reader.markCut(fault.detail);
  }
}
