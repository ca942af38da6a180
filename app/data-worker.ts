import { parentPort } from 'node:worker_threads';
import type { DataEvents } from '#main/studio/data/data-events.ts';
import { createDataService } from '#main/studio/data/data-service.ts';
import { threadCarrier } from '#main/system/thread-carrier.ts';
import { connectRpc, type Remote } from '#shared/api/rpc.ts';
import { ENTRIES } from './commands/entries.ts';

if (!parentPort) throw new Error('This runs only as a worker');
const service = createDataService(
  {
    onFile: (...args) => void engine.onFile(...args),
    onRevised: (...args) => void engine.onRevised(...args),
    onExportProgress: (...args) => void engine.onExportProgress(...args),
  },
  { indexes: {}, logWorker: ENTRIES.logWorker },
);
const engine: Remote<DataEvents> = connectRpc<DataEvents>(service, threadCarrier(parentPort));
