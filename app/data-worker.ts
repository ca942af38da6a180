import { parentPort } from 'node:worker_threads';
import { createDataService, type DataEvents } from '#main/store/data-service.ts';
import { connectRpc, type Remote } from '#shared/api/rpc.ts';

const service = createDataService({
  onFile: (...args) => void engine.onFile(...args),
  onRevised: (...args) => void engine.onRevised(...args),
  onExportProgress: (...args) => void engine.onExportProgress(...args),
});
const engine: Remote<DataEvents> = connectRpc<DataEvents>(service, {
  post: (message) => parentPort?.postMessage(message),
  listen: (receive) => parentPort?.on('message', receive),
});
