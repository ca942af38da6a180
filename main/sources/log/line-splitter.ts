import { LIMITS } from '#shared/base/limits.ts';

const [LF, CR] = [0x0a, 0x0d];
const BOM = Buffer.from('\ufeff');

/** `bytes` is without its terminator, and absent for a line over the limit. Lines count from 1. */
type OnLine = (bytes: Buffer | undefined, line: number) => void;

function trimmed(line: Buffer): Buffer {
  const bytes = line[line.length - 1] === CR ? line.subarray(0, -1) : line;
  return bytes[0] === BOM[0] && bytes.subarray(0, BOM.length).equals(BOM)
    ? bytes.subarray(BOM.length)
    : bytes;
}

/** Splits bytes at LF only, and leaves them bytes: a hash chain is over lines as they were written. */
export class LineSplitter {
  readonly #onLine: OnLine;
  #pieces: Buffer[] = [];
  #heldBytes = 0;
  #line = 1;

  constructor(onLine: OnLine) {
    this.#onLine = onLine;
  }

  /** The line that is being read. */
  get line(): number {
    return this.#line;
  }

  /** What has come since the last LF. */
  get rest(): { bytes: Buffer | undefined; line: number } {
    if (this.#heldBytes > LIMITS.logLineBytes) return { bytes: undefined, line: this.#line };
    const [only] = this.#pieces;
    return {
      bytes: trimmed(only && this.#pieces.length === 1 ? only : Buffer.concat(this.#pieces)),
      line: this.#line,
    };
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let end; (end = chunk.indexOf(LF, start)) >= 0; start = end + 1) {
      if (this.#heldBytes === 0 && end - start <= LIMITS.logLineBytes) {
        this.#onLine(trimmed(chunk.subarray(start, end)), this.#line);
      } else {
        this.#hold(chunk.subarray(start, end));
        this.takeRest();
      }
      this.#line += 1;
    }
    if (start < chunk.length) this.#hold(chunk.subarray(start));
  }

  /** Hands over what is held as a line, without waiting for its LF. */
  takeRest(): void {
    const { bytes, line } = this.rest;
    this.#pieces = [];
    this.#heldBytes = 0;
    this.#onLine(bytes, line);
  }

  #hold(piece: Buffer): void {
    this.#heldBytes += piece.length;
    if (this.#heldBytes > LIMITS.logLineBytes) this.#pieces = [];
    else this.#pieces.push(piece);
  }
}
