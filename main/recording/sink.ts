import {
  close,
  closeSync,
  fdatasync,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { countAtMost } from '#shared/model/table.ts';
import { whyNotCreated } from '../system/file-faults.ts';

/** Where a segment's bytes are. Calls block, so this belongs on the data worker. */
export interface Bytes {
  /** Absent for what has no name on disk. */
  readonly path?: string;
  /** Whether `path` still names this very file. */
  isInPlace?(): boolean;
  read(offset: number, length: number): Buffer;
  close(): void;
}

export interface Sink extends Bytes {
  append(pieces: Uint8Array[]): void;
  /** Starts pushing what was appended through to the medium. A failure is thrown by the next `append`. */
  sync(): void;
}

const readerOf = (file: number, path: string) => (offset: number, length: number) => {
  const bytes = Buffer.allocUnsafeSlow(length);
  if (readSync(file, bytes, 0, length, offset) < length)
    throw new Error(`${path} was cut short while in use`);
  return bytes;
};

/** An existing file, which is never written to. */
export function fileBytes(path: string): Bytes {
  const file = openSync(path, 'r');
  return { read: readerOf(file, path), close: () => closeSync(file) };
}

function createFile(path: string): number {
  try {
    mkdirSync(dirname(path), { recursive: true });
    return openSync(path, 'wx+', 0o600);
  } catch (error) {
    throw new Error(whyNotCreated(error), { cause: error });
  }
}

/** Refuses to replace a file, which may be an earlier recording. */
export function fileSink(path: string, beforeWrite?: (bytes: number) => void): Sink {
  const file = createFile(path);
  let synced = Promise.resolve();
  let isDirty = false;
  let failure: Error | null = null;
  const syncIfDirty = () =>
    new Promise<void>((resolve) => {
      if (!isDirty) {
        resolve();
        return;
      }
      isDirty = false;
      fdatasync(file, (error) => {
        failure ??= error;
        resolve();
      });
    });
  return {
    path,
    isInPlace() {
      const [held, named] = [fstatSync(file), statSync(path, { throwIfNoEntry: false })];
      return held.dev === named?.dev && held.ino === named.ino;
    },
    append(pieces) {
      if (failure) throw failure;
      beforeWrite?.(pieces.reduce((sum, { length }) => sum + length, 0));
      for (const piece of pieces) writeFileSync(file, piece);
      isDirty = true;
    },
    sync: () => void (synced = synced.then(syncIfDirty)),
    read: readerOf(file, path),
    close: () => void synced.then(syncIfDirty).then(() => close(file)),
  };
}

/** A file that has no name once it is open, so that not even a crash leaves it behind. */
export function scratchSink(path: string): Sink {
  const file = createFile(path);
  rmSync(path, { force: true });
  return {
    append: (pieces) => pieces.forEach((piece) => writeFileSync(file, piece)),
    sync: () => undefined,
    read: readerOf(file, path),
    close: () => closeSync(file),
  };
}

/** Keeps the views alive when the disk has failed. A read must lie within one earlier `append`. */
export function memorySink(): Sink {
  const pieces: { offset: number; bytes: Buffer }[] = [];
  let size = 0;
  return {
    append(added) {
      const bytes = Buffer.concat(added);
      pieces.push({ offset: size, bytes });
      size += bytes.length;
    },
    sync: () => undefined,
    read(offset, length) {
      const piece =
        pieces[countAtMost(pieces.length, (index) => pieces[index]?.offset ?? Infinity, offset) - 1];
      if (!piece) throw new RangeError(`Nothing is held at byte ${offset}`);
      return piece.bytes.subarray(offset - piece.offset, offset - piece.offset + length);
    },
    close: () => void (pieces.length = 0),
  };
}
