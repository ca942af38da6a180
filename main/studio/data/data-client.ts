import { EventEmitter } from 'node:events';
import { Worker } from 'node:worker_threads';
import { connectRpc, type Remote } from '#shared/api/rpc.ts';
import type { DataEvents } from './data-events.ts';
import type { DataService } from './data-service.ts';
import { threadCarrier } from '../../system/thread-carrier.ts';

export interface DataClient {
  service: Remote<DataService>;
  events: EventEmitter<{ [Name in keyof DataEvents]: Parameters<DataEvents[Name]> }>;
  stop(): Promise<unknown>;
}

/** Starts the data worker. If it dies, so does this process: worlds then stop by their watchdogs. */
export function startDataWorker(entry: URL): DataClient {
  // The flags of a program that uses the API, such as `--input-type`, are not for this entry.
  const worker = new Worker(entry, { execArgv: [] });
  const events: DataClient['events'] = new EventEmitter();
  const local: DataEvents = {
    onFile: (...args) => void events.emit('onFile', ...args),
    onRevised: (...args) => void events.emit('onRevised', ...args),
    onExportProgress: (...args) => void events.emit('onExportProgress', ...args),
  };
  const service = connectRpc<DataService>(local, threadCarrier(worker));
  return { service, events, stop: () => worker.terminate() };
}
