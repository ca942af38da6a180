import { BlockCache } from './block-cache.ts';
import { FetchError, type RemoteVersion } from './download.ts';
import { type RangeFetcher, startFetcher } from './range-fetcher.ts';

/** Lets any thread read a remote file in place. */
export interface RemoteBytesHandle {
  version: RemoteVersion;
  size: number;
  /** The entry of the thread that fetches. */
  fetcher: string;
}

/**
 * Why a part of each file could not be had. Some readers pass over a failed read, so nothing is believed after one.
 * A source's file and its bytes share one version, also after they have crossed to another thread together.
 */
export const faults = new WeakMap<RemoteVersion, FetchError>();

/** `head` is the start of the file, if that has been fetched. No thread is started until more is needed. */
export function remoteBytes(handle: RemoteBytesHandle, head?: Uint8Array) {
  const { version, size } = handle;
  let fetcher: RangeFetcher | undefined;
  const start: RangeFetcher['start'] = (from, to) =>
    (fetcher ??= startFetcher(handle.fetcher, { ...version, size })).start(from, to);
  const cache = new BlockCache({ start }, size, head);
  return {
    read(offset: number, length: number): Buffer {
      const fault = faults.get(version);
      if (fault) throw fault;
      try {
        return cache.read(offset, length);
      } catch (error) {
        if (error instanceof FetchError) faults.set(version, error);
        throw error;
      }
    },
    share: () => ({ remote: handle }),
    close: () => fetcher?.close(),
  };
}
