import { WebSocket } from 'ws';
import type { TlsFiles } from '#shared/api/link.ts';
import { SUBPROTOCOL } from '#shared/awp/methods.ts';
import { MIB } from '#shared/base/limits.ts';
import { ProblemError, type Problem } from '#shared/base/problem.ts';
import { TAP_HEADER } from '#shared/data/span.ts';
import { type Clock } from '../../system/timing.ts';
import { httpProblem, socketProblem, timedOut } from './dial-problems.ts';
import { LINK_CLOSED, pastLimit } from './failures.ts';
import type { Journal } from './journal.ts';
import { wrapSocket, type ConnectionEvent, type Socket } from './socket.ts';
import { secureContextFor } from './secure-context.ts';

export const DIAL_TIMEOUT_MS = 10_000;

export interface DialTarget {
  url: string;
  carries: 'control' | 'stream';
  bearer: string | undefined;
  maxMessageBytes: number;
}

/** Opens a socket and records its life. `signal` calls off the attempt, but not an open socket. */
export type Dial = (target: DialTarget, signal: AbortSignal) => Promise<Socket>;

interface DiallerOptions {
  address: TlsFiles;
  journal: Journal;
  clock: Clock;
  nextConnection: () => number;
}

export function createDialler({ address, journal, clock, nextConnection }: DiallerOptions): Dial {
  return async ({ url, carries, bearer, maxMessageBytes }, signal) => {
    const target = new URL(url);
    const tls = target.protocol === 'wss:' ? { secureContext: await secureContextFor(address) } : undefined;
    if (signal.aborted) throw new ProblemError(LINK_CLOSED);

    const connection = nextConnection();
    const report = (event: ConnectionEvent) =>
      journal.record({ kind: 'connection', connection, carries, url, ...event });
    report({ event: 'dialling', author: 'agent' });
    const ws = new WebSocket(target, SUBPROTOCOL, {
      headers: bearer === undefined ? {} : { Authorization: `Bearer ${bearer}` },
      ...tls,
      maxPayload: maxMessageBytes,
      // Whatever awaits one control message has run before the next comes. A stream paces itself, more cheaply.
      allowSynchronousEvents: carries === 'stream',
      perMessageDeflate: false,
      followRedirects: false,
    });

    return new Promise((resolve, reject) => {
      const settle = () => {
        cancelTimeout();
        signal.removeEventListener('abort', onAbort);
        ws.removeAllListeners();
      };
      const fail = (problem: Problem) => {
        settle();
        // Ending a handshake raises one more error, which adds nothing to `problem`.
        ws.on('error', () => undefined).terminate();
        const reason = problem.code ? `${problem.title} (${problem.code})` : problem.title;
        report({ event: 'failed', author: 'studio', reason });
        reject(new ProblemError(problem));
      };
      const onAbort = () => fail(LINK_CLOSED);
      const cancelTimeout = clock.after(DIAL_TIMEOUT_MS, () =>
        fail(timedOut(`${target.host} opened no WebSocket within ${DIAL_TIMEOUT_MS / 1000} s.`)),
      );
      signal.addEventListener('abort', onAbort);
      ws.on('error', (error) => fail(socketProblem(error, target)));
      ws.on('unexpected-response', (_request, { statusCode = 0 }) =>
        fail(httpProblem(statusCode, bearer !== undefined)),
      );
      let isTap = false;
      ws.on('upgrade', ({ headers }) => (isTap = TAP_HEADER in headers));
      ws.on('open', () => {
        settle();
        // Its first frames may have come with the handshake, and wait for a listener.
        if (carries === 'stream') ws.pause();
        report({ event: 'opened', author: 'agent' });
        const socket = Object.assign(wrapSocket(connection, ws, report), { isTap });
        ws.on('error', ({ code }: NodeJS.ErrnoException) => {
          if (code !== 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH') return;
          const detail = `It is larger than ${Math.floor(maxMessageBytes / MIB)} MiB, so its connection was closed.`;
          socket.excess = pastLimit(carries === 'stream' ? 'frame' : 'message', detail);
          journal.notice(socket.excess, connection);
        });
        resolve(socket);
      });
    });
  };
}
