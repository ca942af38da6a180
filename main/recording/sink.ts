import { close, closeSync, fdatasync, mkdirSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { whyNotCreated } from '../system/file-faults.ts';
import { remoteBytes, type RemoteBytesHandle } from './remote/remote-bytes.ts';

/** Lets another thread read some bytes: from an open file, and from `tail.at` on from memory. */
export interface BytesHandle {
  file?: { descriptor: number; path: string };
  tail?: { at: number; bytes: Uint8Array };
  /** In place of both, for a file on a server. */
  remote?: RemoteBytesHandle;
}

/** Where a segment's bytes are. Calls block, so this belongs on a worker. */
export interface Bytes {
  /** Absent for what has no name on disk. */
  readonly path?: string;
  read(offset: number, length: number): Buffer;
  /** The handle is valid until these are closed. */
  share(): BytesHandle;
  close(): void;
}

export interface Sink extends Bytes {
  append(pieces: Uint8Array[]): void;
  /** Starts pushing what was appended through to the medium. A failure is thrown by the next `append`. */
  sync(): void;
}

const accessTo = (descriptor: number, path: string): Pick<Bytes, 'read' | 'share'> => ({
  read(offset, length) {
    const bytes = Buffer.allocUnsafeSlow(length);
    if (readSync(descriptor, bytes, 0, length, offset) < length)
      throw new Error(`${path} was cut short while in use`);
    return bytes;
  },
  share: () => ({ file: { descriptor, path } }),
});

/** Reads from `head` up to `at`, and from `bytes` after that. */
export function readJoined(
  head: Pick<Bytes, 'read'> | undefined,
  { at, bytes }: { at: number; bytes: Uint8Array },
  offset: number,
  length: number,
): Buffer {
  const end = offset + length;
  if (head && end <= at) return head.read(offset, length);
  if (end > at + bytes.length) throw new RangeError(`Nothing is held at byte ${end}`);
  const start = Math.max(offset, at);
  const held = Buffer.from(bytes.buffer, bytes.byteOffset + start - at, end - start);
  return head && offset < at ? Buffer.concat([head.read(offset, at - offset), held]) : held;
}

export function attachBytes(handle: BytesHandle): Bytes {
  if (handle.remote) return remoteBytes(handle.remote);
  const { file, tail = { at: Infinity, bytes: new Uint8Array() } } = handle;
  const head = file && accessTo(file.descriptor, file.path);
  return {
    read: (offset, length) => readJoined(head, tail, offset, length),
    share: () => handle,
    close: () => undefined,
  };
}

/** An existing file, which is never written to. */
export function fileBytes(path: string): Bytes {
  const file = openSync(path, 'r');
  return { ...accessTo(file, path), close: () => closeSync(file) };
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
  let isSyncing = false;
  let failure: Error | null = null;
  const syncIfDirty = () =>
    new Promise<void>((resolve) => {
      if (!isDirty) {
        resolve();
        return;
      }
      [isDirty, isSyncing] = [false, true];
      fdatasync(file, (error) => {
        isSyncing = false;
        failure ??= error;
        resolve();
      });
    });
  return {
    path,
    append(pieces) {
      if (failure) throw failure;
      beforeWrite?.(pieces.reduce((sum, { length }) => sum + length, 0));
      for (const piece of pieces) writeFileSync(file, piece);
      isDirty = true;
    },
    sync: () => void (synced = synced.then(syncIfDirty)),
    ...accessTo(file, path),
    close() {
      // A segment that is deleted for the budget frees its space only once it is closed.
      if (isDirty || isSyncing) void synced.then(syncIfDirty).then(() => close(file));
      else closeSync(file);
    },
  };
}

/** A file that has no name once it is open, so that not even a crash leaves it behind. */
export function scratchSink(path: string): Sink {
  const file = createFile(path);
  rmSync(path, { force: true });
  return {
    append: (pieces) => pieces.forEach((piece) => writeFileSync(file, piece)),
    sync: () => undefined,
    ...accessTo(file, path),
    close: () => closeSync(file),
  };
}
