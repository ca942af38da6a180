import { parentPort } from 'node:worker_threads';
import { createRecordingReader } from '#main/api/recording-reader.ts';
import { enforceHeapLimit } from '#main/system/heap-limit.ts';
import { threadCarrier } from '#main/system/thread-carrier.ts';
import { connectRpc } from '#shared/api/rpc.ts';
import { ENTRIES } from './commands/entries.ts';

if (!parentPort) throw new Error('This runs only as a worker');
enforceHeapLimit();
connectRpc(createRecordingReader(ENTRIES.logWorker), threadCarrier(parentPort));
