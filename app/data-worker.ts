// The live worker, a file's worker, a job's, or one that reads runs.
import { parentPort, workerData } from 'node:worker_threads';
import type { DataHost } from '#main/studio/data/data-events.ts';
import { enforceHeapLimit } from '#main/system/heap-limit.ts';
import { threadCarrier } from '#main/system/thread-carrier.ts';
import { lowerThreadPriority } from '#main/system/thread-priority.ts';
import { connectRpc, type Remote } from '#shared/api/rpc.ts';
import { ENTRIES } from './commands/entries.ts';

if (!parentPort) throw new Error('This runs only as a worker');
const carrier = threadCarrier(parentPort);
lowerThreadPriority('normal');
if (workerData !== 'live') enforceHeapLimit();

if (workerData === 'job') {
  const { createJobService } = await import('#main/studio/data/job-service.ts');
  // Only now, since a short job on a busy machine would spend most of its time loading.
  lowerThreadPriority('low');
  const service = createJobService((share) => void host.onProgress(share));
  const host: Remote<{ onProgress(share: number): void }> = connectRpc(service, carrier);
} else if (workerData === 'runs' || workerData === 'background-runs') {
  const { createRunService } = await import('#main/analysis/runs/run-service.ts');
  if (workerData === 'background-runs') lowerThreadPriority('low');
  connectRpc(createRunService(), carrier);
} else {
  const { createDataService } = await import('#main/studio/data/data-service.ts');
  const service = createDataService(
    {
      onFile: (...args) => void host.onFile(...args),
      onRevised: (...args) => void host.onRevised(...args),
      runJob: (...args) => host.runJob(...args),
      cancelJob: (...args) => void host.cancelJob(...args),
    },
    { indexes: {}, logWorker: ENTRIES.logWorker },
  );
  const host: Remote<DataHost> = connectRpc<DataHost>(service, carrier);
}
