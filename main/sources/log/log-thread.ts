import { Worker } from 'node:worker_threads';
import { connectRpc } from '#shared/api/rpc.ts';
import { threadCarrier } from '../../system/thread-carrier.ts';
import type { LogConverter, LogPlace, StoreBatch } from './log-converter.ts';

/** A `LogConverter` in a thread of its own, so that lines are parsed and hashed while earlier ones are folded. */
export function startLogThread(entry: URL, place: LogPlace, store: StoreBatch) {
  const worker = new Worker(entry, { workerData: place });
  const converter = connectRpc<Pick<LogConverter, 'read'>>({ store }, threadCarrier(worker));
  worker.on('error', (error) => converter.$close(error));
  return { read: () => converter.read(), close: () => void worker.terminate() };
}
