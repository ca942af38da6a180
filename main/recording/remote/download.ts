// Bytes of one version of a remote file, with retries. Whatever a server does, they are the right ones or there are none.
import type { IncomingMessage } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { ProblemError } from '#shared/base/problem.ts';
import { shownAddress } from '../../system/file-address.ts';
import { FetchFault, toFault } from './fetch-fault.ts';
import { get } from './request.ts';

/** How long a server may send nothing, and the pause before each further try. Any progress starts the tries anew. */
export const PATIENCE = { stallMs: 8000, pausesMs: [250, 2500] };

/** A file as its server first described it. It is plain data, so that another thread can fetch the same bytes. */
export interface RemoteVersion {
  /** It may be signed. */
  address: string;
  /** Absent if the server does not say. */
  size?: number;
  /** Its ETag or else its time of change, if the server gives either. */
  validator?: string;
  takesRanges: boolean;
}

interface Wanted {
  from?: number;
  /** The first byte that is not wanted. */
  to?: number;
  signal?: AbortSignal;
  patience?: typeof PATIENCE;
  /** Set if the caller has its own way to tell that the file is the same, where it has no validator. */
  checksSameness?: boolean;
  /** Called whenever something has come or a try has ended. */
  onActivity?: () => void;
}

export const changedFault = () =>
  new FetchFault('It changed on the server while it was open. Open it again to see what it holds now.');

/** A remote file could not be had, which says nothing of its soundness. */
export class FetchError extends ProblemError {}

export const fetchProblem = (address: string, { message, isPassing }: FetchFault) =>
  new FetchError({
    kind: isPassing ? 'unreachable' : 'invalid-input',
    title: `Cannot read ${shownAddress(address)}`,
    detail: message,
  });

/** Some servers answer a range under status 200, so its header decides. */
function describe({ statusCode, headers }: IncomingMessage) {
  const range = /^bytes (?:(\d+)-\d+|\*)\/(\d+|\*)$/.exec(headers['content-range'] ?? '');
  if (statusCode === 206 && range?.[1] === undefined)
    throw new FetchFault('The server sent a part of the file, and did not say which.');
  const size = Number(range ? range[2] : statusCode === 416 ? 0 : headers['content-length']);
  return {
    start: Number(range?.[1] ?? 0),
    size: Number.isSafeInteger(size) ? size : undefined,
    validator: headers.etag?.replace(/^W\//, '') ?? headers['last-modified'],
    takesRanges: range !== null && Number.isSafeInteger(size),
  };
}

type Described = ReturnType<typeof describe>;

/** One request's share of a range. Time in which the caller holds a piece does not count as a stall. */
async function* once(
  address: string,
  { from, to, signal, patience }: Required<Pick<Wanted, 'from' | 'to' | 'patience'>> & Wanted,
  accept: (described: Described) => void,
): AsyncGenerator<Buffer> {
  const request = new AbortController();
  const stalled = new FetchFault(`The server sent nothing for ${patience.stallMs / 1000} s.`, {
    isPassing: true,
  });
  const stop = () => request.abort();
  const promptly = async <Result>(work: Promise<Result>) => {
    const timer = setTimeout(stop, patience.stallMs);
    return work.finally(() => clearTimeout(timer));
  };
  signal?.addEventListener('abort', stop);
  let response: IncomingMessage | undefined;
  try {
    response = await promptly(
      get(address, { range: `${from}-${to < Infinity ? to - 1 : ''}` }, request.signal),
    );
    const described = describe(response);
    accept(described);
    if (response.statusCode === 416) return;
    if (described.start > from)
      throw new FetchFault('The server sent another part of the file than was asked for.');
    const pieces = (response as AsyncIterable<Buffer, undefined>)[Symbol.asyncIterator]();
    // A response that ends where the range does is read to its end, so that its connection is used again.
    for (let at = described.start; at <= to;) {
      const { value: piece } = await promptly(pieces.next());
      if (!piece) return;
      yield piece.subarray(Math.max(0, from - at), to - at);
      at += piece.length;
    }
  } catch (error) {
    throw request.signal.aborted ? stalled : toFault(error);
  } finally {
    signal?.removeEventListener('abort', stop);
    response?.destroy();
  }
}

async function* withRetries(
  address: string,
  { from = 0, to = Infinity, signal, patience = PATIENCE, checksSameness, onActivity }: Wanted,
  known: { version?: Omit<RemoteVersion, 'address'> },
): AsyncGenerator<Buffer> {
  const accept = (described: Described) => {
    const { size, validator } = (known.version ??= described);
    const isOtherSize = size !== undefined && described.size !== undefined && described.size !== size;
    if (isOtherSize || described.validator !== validator) throw changedFault();
  };
  for (let at = from, tries = 0; ;) {
    const before = at;
    try {
      signal?.throwIfAborted();
      for await (const piece of once(address, { from: at, to, signal, patience }, accept)) {
        onActivity?.();
        at += piece.length;
        if (piece.length > 0) yield piece;
      }
      if (at >= Math.min(to, known.version?.size ?? at)) return;
      throw new FetchFault('The server sent less than was asked for.', { isPassing: true });
    } catch (error) {
      signal?.throwIfAborted();
      onActivity?.();
      const fault = toFault(error);
      if (at > before) tries = 0;
      const pauseMs = patience.pausesMs[tries++];
      // Without a validator, the rest might be that of another file.
      const mayGoOn = at === from || known.version?.validator !== undefined || checksSameness;
      if (!fault.isPassing || pauseMs === undefined || !mayGoOn) throw fetchProblem(address, fault);
      await delay(at > before ? 0 : pauseMs, undefined, { signal });
    }
  }
}

/** A range of the file, by default all of it, piece by piece. Throws a `FetchError` if it has changed or cannot be had. */
export const download = (version: RemoteVersion, wanted: Wanted = {}): AsyncGenerator<Buffer> =>
  withRetries(version.address, wanted, { version });

export async function gather(pieces: AsyncIterable<Buffer>): Promise<Buffer> {
  const all: Buffer[] = [];
  for await (const piece of pieces) all.push(piece);
  return Buffer.concat(all);
}

/** Finds what is at an address, and its first bytes. */
export async function probe(
  address: string,
  wanted: Wanted & { to: number },
): Promise<{ version: RemoteVersion; head: Buffer }> {
  const known: { version?: Described } = {};
  const head = await gather(withRetries(address, wanted, known));
  const { size, validator, takesRanges = false } = known.version ?? {};
  return { version: { address, size, validator, takesRanges }, head };
}
