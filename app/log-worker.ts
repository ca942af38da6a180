import { parentPort, workerData } from 'node:worker_threads';
import { LogConverter, type LogPlace, type StoreBatch } from '#main/sources/log/log-converter.ts';
import { enforceHeapLimit } from '#main/system/heap-limit.ts';
import { threadCarrier } from '#main/system/thread-carrier.ts';
import { connectRpc, type Remote } from '#shared/api/rpc.ts';

if (!parentPort) throw new Error('This runs only as a worker');
enforceHeapLimit();
const converter = new LogConverter(workerData as LogPlace, (...args) => file.store(...args));
const file: Remote<{ store: StoreBatch }> = connectRpc(
  { read: () => converter.read() },
  threadCarrier(parentPort),
);
