import { closeSync, mkdirSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { countAtMost } from '#shared/model/table.ts';

/** Where a segment's bytes go. Calls block, so a sink belongs on the data worker. */
export interface Sink {
  append(bytes: Uint8Array): void;
  /** Reads from within one earlier `append`. */
  read(offset: number, length: number): Buffer;
  close(): void;
  /** Closes and deletes. */
  discard(): void;
}

/** Refuses to replace a file, which may be an earlier recording. */
export function fileSink(path: string): Sink {
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, 'wx+', 0o600);
  return {
    append: (bytes) => writeFileSync(file, bytes),
    read(offset, length) {
      const bytes = Buffer.allocUnsafeSlow(length);
      if (readSync(file, bytes, 0, length, offset) < length)
        throw new Error(`${path} was cut short while in use`);
      return bytes;
    },
    close: () => closeSync(file),
    discard() {
      closeSync(file);
      rmSync(path, { force: true });
    },
  };
}

/** Keeps the views alive when the disk has failed. */
export function memorySink(): Sink {
  const pieces: { offset: number; bytes: Buffer }[] = [];
  let size = 0;
  const forget = () => void (pieces.length = 0);
  return {
    append(bytes) {
      pieces.push({ offset: size, bytes: Buffer.from(bytes) });
      size += bytes.length;
    },
    read(offset, length) {
      const piece =
        pieces[countAtMost(pieces.length, (index) => pieces[index]?.offset ?? Infinity, offset) - 1];
      if (!piece) throw new RangeError(`Nothing is held at byte ${offset}`);
      return piece.bytes.subarray(offset - piece.offset, offset - piece.offset + length);
    },
    close: forget,
    discard: forget,
  };
}
