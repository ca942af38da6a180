// Imported only dynamically, this is a file of its own in the bundle, and so can be a worker's entry.
import { type MessagePort, workerData } from 'node:worker_threads';
import { type Problem, toProblem } from '#shared/base/problem.ts';
import { changedFault, download, fetchProblem, gather, type RemoteVersion } from './download.ts';

/** An MCAP file ends with where its summary is, and that summary's checksum. */
const TAIL_BYTES = 64;

export interface FetchThreadData {
  fetches: RemoteVersion & { size: number };
  port: MessagePort;
  /** Counts signs of life. The thread that waits for an answer sleeps on it. */
  pulse: Int32Array;
}

export interface RangeRequest {
  id: number;
  from: number;
  to: number;
}

export type RangeAnswer = { id: number } & ({ bytes: Uint8Array } | { problem: Problem });

function serve({ fetches: version, port, pulse }: FetchThreadData): void {
  const onActivity = () => void Atomics.add(pulse, 0, 1);
  const fetchRange = (from: number, to: number) =>
    gather(download(version, { from, to, onActivity, checksSameness: true }));
  const fetchTail = () => fetchRange(Math.max(0, version.size - TAIL_BYTES), version.size);
  let knownTail: Buffer | undefined;

  /** Where the server names no version, the file's end has to be the same after each range as before the first. */
  async function fetchSame(from: number, to: number): Promise<Buffer> {
    if (version.validator !== undefined) return fetchRange(from, to);
    const before = (knownTail ??= await fetchTail());
    const bytes = await fetchRange(from, to);
    if (!before.equals(await fetchTail())) throw fetchProblem(version.address, changedFault());
    return bytes;
  }

  async function answer({ id, from, to }: RangeRequest): Promise<void> {
    try {
      const bytes = new Uint8Array(await fetchSame(from, to));
      port.postMessage({ id, bytes } satisfies RangeAnswer, [bytes.buffer]);
    } catch (error) {
      port.postMessage({ id, problem: toProblem(error) } satisfies RangeAnswer);
    }
    onActivity();
    Atomics.notify(pulse, 0);
  }
  port.on('message', (request: RangeRequest) => void answer(request));
}

export const entry = import.meta.url;

// The thread that starts this one imports it too, and may itself be a worker.
const data = workerData as Partial<FetchThreadData> | null | undefined;
if (data?.fetches) serve(data as FetchThreadData);
