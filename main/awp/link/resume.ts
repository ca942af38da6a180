import type { Params } from '#shared/awp/methods.ts';
import type { SessionReady } from '#shared/awp/schemas/session.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import { backoffMs, sleep } from '../../system/timing.ts';
import type { ControlConnection } from './control-connection.ts';
import { LINK_CLOSED, Refusal, sessionLost } from './failures.ts';
import { ANSWER_TIMEOUT_MS, initialize, type WorldAccess } from './handshake.ts';

interface ResumeOptions {
  modalities: string[];
  params: Params<'session.resume'>;
  windowMs: number;
}

interface Resumed {
  connection: ControlConnection;
  ready: SessionReady;
}

async function attempt(access: WorldAccess, options: ResumeOptions, signal: AbortSignal): Promise<Resumed> {
  const { connection } = await initialize(access, options.modalities, signal);
  const close = () => void connection.close();
  signal.addEventListener('abort', close);
  try {
    const ready = await connection.request('session.resume', options.params, ANSWER_TIMEOUT_MS);
    return { connection, ready };
  } catch (error) {
    await connection.close();
    throw error;
  } finally {
    signal.removeEventListener('abort', close);
  }
}

/** Trouble on the way can pass, a proxy's error page included. A final answer cannot (AWP-SES-008). */
function mayPass(error: unknown): boolean {
  if (error instanceof Refusal) return error.error.data?.retryable ?? false;
  return ['unreachable', 'not-awp'].includes(toProblem(error).kind);
}

/** Takes a suspended session onto a new connection (AWP-CTL-005), trying for as long as the world keeps it. */
export async function resume(
  access: WorldAccess,
  options: ResumeOptions,
  signal: AbortSignal,
): Promise<Resumed> {
  const { clock } = access;
  const deadlineNs = clock.nowNs() + options.windowMs * NS_PER_MS;
  const leftMs = () => (deadlineNs - clock.nowNs()) / NS_PER_MS;
  let last: Problem;
  let failures = 0;
  do {
    const delayMs = Math.min(backoffMs(failures++), leftMs());
    if (!(await sleep(clock, delayMs, signal))) throw new ProblemError(LINK_CLOSED);
    try {
      return await attempt(access, options, signal);
    } catch (error) {
      last = toProblem(error);
      if (!mayPass(error)) throw new ProblemError(sessionLost(`${last.title}.`, last.code));
    }
  } while (leftMs() > 0);
  const window = `${options.windowMs / 1000} s`;
  throw new ProblemError(sessionLost(`It could not be resumed within the world’s ${window}. ${last.title}.`));
}
