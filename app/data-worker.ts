import { parentPort } from 'node:worker_threads';
import { createDataService } from '#main/store/data-service.ts';
import { connectRpc } from '#shared/api/rpc.ts';

connectRpc(createDataService(), {
  post: (message) => parentPort?.postMessage(message),
  listen: (receive) => parentPort?.on('message', receive),
});
