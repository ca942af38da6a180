import { DEFAULT_GYM_WATCHDOG_MS } from '#shared/api/gym.ts';
import type { Problem } from '#shared/base/problem.ts';
import { settleWithin, systemClock } from '../../system/timing.ts';
import { deferred } from '../../system/waiting.ts';
import { WorkerThread } from '../../system/worker-thread.ts';
import { launch, type LaunchOptions } from './launch.ts';
import { relay } from './pipe.ts';
import type { GymService, ServiceReports } from './service.ts';

export interface GymOptions extends LaunchOptions {
  /** The entry point of the bridge's thread. */
  worker: URL;
  port: number;
  token?: string;
  watchdogMs?: number;
  /** Told of whatever went wrong and left the world running. */
  onProblem: (problem: Problem) => void;
}

export interface GymBridge {
  url: string;
  /** Resolves if the world cannot go on. It has to be closed even then. */
  failed: Promise<Problem>;
  close(): Promise<void>;
}

const CLOSE_GRACE_MS = 1000;
const CLOSED: Problem = { kind: 'internal', title: 'The Gymnasium bridge has closed' };

/** Serves a Gymnasium environment as an AWP world, to this machine only. */
export async function startGym(options: GymOptions): Promise<GymBridge> {
  const { id, mode, port, token, watchdogMs = DEFAULT_GYM_WATCHDOG_MS, onProblem } = options;
  const { python, description, warning } = await launch(options);
  const failed = deferred<Problem>();
  let isClosing = false;
  const fail = (problem: Problem | undefined) => {
    if (problem && !isClosing) failed.resolve(problem);
  };
  const reports: ServiceReports = {
    raised(problem, traceback) {
      options.onOutput(traceback);
      onProblem(problem);
    },
    contained: onProblem,
    lost: fail,
  };
  const pipe = relay(python);
  const thread = new WorkerThread<GymService>(options.worker, {
    subject: 'The Gymnasium bridge',
    local: reports,
    workerData: pipe,
    transferList: [pipe.port],
  });
  for (const ended of [python.ended, thread.ended]) void ended.then(fail);

  const close = async () => {
    isClosing = true;
    const sessionsEnded = thread.service.close().catch(() => undefined); // A thread that has died has none.
    // The thread may be waiting for an environment that hangs.
    await settleWithin(systemClock, CLOSE_GRACE_MS, sessionsEnded);
    await Promise.all([python.close(), sessionsEnded]);
    await thread.stop(CLOSED);
  };
  try {
    const served = await thread.service.serve({ id, mode, port, token, watchdogMs }, description);
    for (const problem of [warning, served.warning]) if (problem) onProblem(problem);
    return { url: served.url, failed: failed.promise, close };
  } catch (error) {
    await close();
    throw error;
  }
}
