import type { WebSocket } from 'ws';
import type { Problem } from '#shared/base/problem.ts';
import type { Entry } from '#shared/data/records.ts';
import { systemClock } from '../../system/timing.ts';
import { deferred } from '../../system/waiting.ts';
import { CLOSE_HANDSHAKE_MS } from '../../system/close-codes.ts';

export type ConnectionEvent = Pick<
  Extract<Entry, { kind: 'connection' }>,
  'event' | 'author' | 'code' | 'reason'
>;

/** An open WebSocket. */
export interface Socket {
  /** The `connection` of its records. */
  readonly id: number;
  /** Aborts when it has closed, whichever side did that. */
  readonly signal: AbortSignal;
  /** Set if it leads to a studio's tap. */
  isTap?: boolean;
  /** Set if it was closed for a message past the size limit. */
  excess?: Problem;
  /** Whether what is sent now can still leave. */
  isOpen(): boolean;
  listen(receive: (data: Buffer, isBinary: boolean) => void): void;
  /** Reads no more until then, so that the sender feels a slow receiver. What was read already still comes. */
  holdUntil(end: Promise<unknown>): void;
  send(data: string | Uint8Array): void;
  /** Resolves once closed, which a peer cannot put off for long. */
  close(code: number, reason?: string): Promise<void>;
  /** Drops it without a closing handshake. */
  cut(reason: string): void;
}

export function wrapSocket(id: number, ws: WebSocket, report: (event: ConnectionEvent) => void): Socket {
  const life = new AbortController();
  const closed = deferred();
  let ourClose: { code?: number; reason?: string } | undefined;
  let cancelCut: (() => void) | undefined;

  const close = (code: number | undefined, reason?: string) => {
    if (ws.readyState === ws.OPEN) {
      ourClose = { code, reason };
      ws.close(code, reason);
      ws.resume();
    }
    if (!life.signal.aborted) cancelCut ??= systemClock.after(CLOSE_HANDSHAKE_MS, () => ws.terminate());
    return closed.promise;
  };
  // `ws` has begun to close by now, for a message that is too big or a broken WebSocket frame.
  ws.on('error', ({ message }) => {
    ourClose ??= { reason: message };
    void close(undefined);
  });
  ws.on('close', (code, reason) => {
    cancelCut?.();
    const how = ourClose ?? { code, reason: reason.toString() || undefined };
    report({ event: 'closed', author: ourClose ? 'agent' : 'world', ...how });
    life.abort();
    closed.resolve();
  });

  return {
    id,
    signal: life.signal,
    isOpen: () => ws.readyState === ws.OPEN,
    listen: (receive) => ws.on('message', receive).resume(),
    holdUntil(end) {
      if (ws.isPaused || ourClose) return;
      ws.pause();
      void end.then(() => ws.resume());
    },
    send: (data) => ws.send(data),
    close,
    cut(reason) {
      ourClose ??= { reason };
      ws.terminate();
    },
  };
}
