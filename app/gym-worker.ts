import { parentPort, workerData } from 'node:worker_threads';
import type { PipeEnd } from '#main/bridges/gym/pipe.ts';
import { createGymService, type ServiceReports } from '#main/bridges/gym/service.ts';
import { threadCarrier } from '#main/system/thread-carrier.ts';
import { connectRpc, type Remote } from '#shared/api/rpc.ts';

if (!parentPort) throw new Error('This runs only as a worker');
const service = createGymService(workerData as PipeEnd, {
  raised: (problem, traceback) => void bridge.raised(problem, traceback),
  contained: (problem) => void bridge.contained(problem),
  lost: (problem) => void bridge.lost(problem),
});
const bridge: Remote<ServiceReports> = connectRpc(service, threadCarrier(parentPort));
