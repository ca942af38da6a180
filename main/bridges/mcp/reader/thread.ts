// Imported only dynamically, this is a file of its own in the bundle, and so can be a worker's entry.
import { parentPort, workerData } from 'node:worker_threads';
import { connectRpc } from '#shared/api/rpc.ts';
import { enforceHeapLimit } from '../../../system/heap-limit.ts';
import { threadCarrier } from '../../../system/thread-carrier.ts';
import { createReaderService } from './service.ts';

export const entry = new URL(import.meta.url);

if (parentPort) {
  enforceHeapLimit();
  connectRpc(createReaderService(new URL(workerData as string)), threadCarrier(parentPort));
}
