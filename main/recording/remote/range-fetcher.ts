import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { FetchError, fetchProblem, PATIENCE } from './download.ts';
import type { FetchThreadData, RangeAnswer, RangeRequest } from './fetch-thread.ts';
import { FetchFault } from './fetch-fault.ts';

/** The thread gives a sign of life at least once in each try. */
const LONGEST_SILENCE_MS = 3 * PATIENCE.stallMs;

export interface RangeFetcher {
  /** Starts a request. Calling the result blocks this thread until its bytes have come, and may be done once. */
  start(from: number, to: number): () => Uint8Array;
  close(): void;
}

/** The store reads synchronously, so requests are made by another thread while this one sleeps. */
export function startFetcher(entry: string, fetches: FetchThreadData['fetches']): RangeFetcher {
  const [{ port1: port, port2 }, pulse] = [new MessageChannel(), new Int32Array(new SharedArrayBuffer(4))];
  const workerData: FetchThreadData = { fetches, port: port2, pulse };
  const worker = new Worker(new URL(entry), { workerData, transferList: [port2], execArgv: [] });
  // Its death shows as silence.
  worker.on('error', () => undefined).unref();
  const answers = new Map<number, RangeAnswer>();
  let lastId = 0;

  function wait(id: number): Uint8Array {
    for (;;) {
      const beats = Atomics.load(pulse, 0);
      for (let next; (next = receiveMessageOnPort(port));) {
        const answer = next.message as RangeAnswer;
        answers.set(answer.id, answer);
      }
      const answer = answers.get(id);
      answers.delete(id);
      if (answer && 'bytes' in answer) return answer.bytes;
      if (answer) throw new FetchError(answer.problem);
      Atomics.wait(pulse, 0, beats, LONGEST_SILENCE_MS);
      if (Atomics.load(pulse, 0) === beats)
        throw fetchProblem(fetches.address, new FetchFault('The thread that fetches it has stopped.'));
    }
  }

  return {
    start(from, to) {
      const id = ++lastId;
      port.postMessage({ id, from, to } satisfies RangeRequest);
      return () => wait(id);
    },
    close() {
      port.close();
      void worker.terminate();
    },
  };
}
