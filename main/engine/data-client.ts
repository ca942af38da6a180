import { Worker } from 'node:worker_threads';
import { connectRpc, type Remote } from '#shared/api/rpc.ts';
import { valueAt } from '#shared/json.ts';
import type { DataService } from '../store/data-service.ts';

export interface DataClient {
  service: Remote<DataService>;
  stop(): Promise<unknown>;
}

/** Starts the data worker. If it dies, so does this process: worlds then stop by their watchdogs. */
export function startDataWorker(entry: URL): DataClient {
  const worker = new Worker(entry);
  const service = connectRpc<DataService>(
    {},
    {
      post(message) {
        // A batch is handed over, not copied.
        const batch = valueAt(message, ['a', 1]);
        worker.postMessage(message, batch instanceof Uint8Array ? [batch.buffer as ArrayBuffer] : []);
      },
      listen: (receive) => worker.on('message', receive),
    },
  );
  return { service, stop: () => worker.terminate() };
}
