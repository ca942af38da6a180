import { setImmediate } from 'node:timers/promises';
import { decodeFrame, FrameError, type Frame } from '#shared/awp/frames.ts';
import type { SessionReady } from '#shared/awp/schemas/session.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { clamp } from '#shared/base/clamp.ts';
import { LIMITS } from '#shared/base/limits.ts';
import { toProblem } from '#shared/base/problem.ts';
import { backoffMs, sleep } from '../../system/timing.ts';
import { deferred } from '../../system/waiting.ts';
import { streamObjection } from './address.ts';
import type { DialTarget } from './dialler.ts';
import type { WorldAccess } from './handshake.ts';
import type { Journal } from './journal.ts';
import type { Socket } from './socket.ts';
import { CLOSE } from '../../system/close-codes.ts';

/** Until a stream has been up, frames still come inline, so there is no need to try for ever. */
const FIRST_DIAL_ATTEMPTS = 3;
/** A stream that is lost sooner than this counts as one more failure for the back-off. */
const STABLE_MS = 2000;
/** In a flood, timers and the control connection get their turn after this many. */
const FRAMES_PER_TURN = 256;
const STAYS_INLINE = 'Frames come on the control connection instead.';

interface StreamListener {
  /** `channels` are the ids that it carries; none means all (AWP-TRN-012). */
  opened(socket: Socket, channels: number[] | undefined): void;
  frame(frame: Frame, connection: number): void;
  toleratesInteger(): boolean;
  integerOutOfRange(): void;
}

/** The first endpoint that is supported and safe to dial (AWP-TRN-013); none means inline. */
function chooseEndpoint(
  { address, journal }: WorldAccess,
  ready: SessionReady,
): (DialTarget & { channels?: number[] }) | undefined {
  for (const { binding, url = '', max_frame_bytes = 0, channels } of ready.stream_endpoints) {
    if (binding === 'inline') break;
    if (binding !== 'ws') continue;
    const detail = streamObjection(address, url, ready.session_token);
    if (detail === undefined) {
      const bytes = clamp(max_frame_bytes, LIMITS.frameBytes, LIMITS.declaredFrameBytes);
      return { url, carries: 'stream', bearer: ready.session_token, maxMessageBytes: bytes, channels };
    }
    const title = 'A stream endpoint was declined';
    journal.notice({ kind: 'bad-address', title, detail, advice: STAYS_INLINE });
  }
  return undefined;
}

function receive(
  socket: Socket,
  journal: Journal,
  listener: StreamListener,
  data: Buffer,
  isBinary: boolean,
) {
  let frame: Frame;
  try {
    if (!isBinary) {
      journal.record({ kind: 'message', connection: socket.id, author: 'world', text: data.toString() });
      throw new FrameError('it is text, and a stream carries only binary frames');
    }
    frame = decodeFrame(data);
  } catch (error) {
    if (!(error instanceof FrameError)) throw error;
    if (error.fault === 'AWP_INTEGER_RANGE' && listener.toleratesInteger()) return;
    journal.malformedFrame(error.message, socket.id);
    void socket.close(CLOSE.protocolError, error.fault); // AWP-DAT-010
    if (error.fault === 'AWP_INTEGER_RANGE') listener.integerOutOfRange();
    return;
  }
  listener.frame(frame, socket.id);
}

/** Resolves once the socket has closed, which it does at the latest when `signal` aborts. */
async function untilClosed(socket: Socket, signal: AbortSignal): Promise<void> {
  const closed = deferred();
  const close = () => void socket.close(CLOSE.normal);
  socket.signal.addEventListener('abort', () => closed.resolve());
  signal.addEventListener('abort', close);
  await closed.promise;
  signal.removeEventListener('abort', close);
}

/**
 * Holds a stream connection until `signal` aborts. A lost stream has no inline fallback (AWP-TRN-010),
 * so it is dialled again for as long as it takes.
 */
export async function holdStream(
  access: WorldAccess,
  ready: SessionReady,
  listener: StreamListener,
  signal: AbortSignal,
): Promise<void> {
  const { dial, journal, clock } = access;
  const target = chooseEndpoint(access, ready);
  if (!target) return;
  let hasBeenUp = false;
  let failures = 0;
  do {
    try {
      const socket = await dial(target, signal);
      const openedNs = clock.nowNs();
      hasBeenUp = true;
      let count = 0;
      socket.listen((data, isBinary) => {
        receive(socket, journal, listener, data, isBinary);
        const room = journal.room();
        if (room) socket.holdUntil(room);
        else if (++count % FRAMES_PER_TURN === 0) socket.holdUntil(setImmediate());
      });
      listener.opened(socket, target.channels);
      await untilClosed(socket, signal);
      if (clock.nowNs() - openedNs >= STABLE_MS * NS_PER_MS) failures = 0;
    } catch (error) {
      if (!hasBeenUp && !signal.aborted && failures + 1 === FIRST_DIAL_ATTEMPTS) {
        const { kind, title, code } = toProblem(error);
        const detail = `${title}.`;
        journal.notice({ kind, title: 'The stream cannot be opened', code, detail, advice: STAYS_INLINE });
        return;
      }
    }
  } while (await sleep(clock, backoffMs(failures++), signal));
}
