// Reads what a peer sent, and hands it to the method or action that it is for.
import { rpcError } from '#shared/awp/errors.ts';
import { decodeFrame, FrameError, frameOrError, type Frame } from '#shared/awp/frames.ts';
import { exceedsIntegerRange } from '#shared/awp/integer-range.ts';
import { classifyMessage, type RequestId } from '#shared/awp/json-rpc.ts';
import { isRequestMethod, REQUESTS } from '#shared/awp/methods.ts';
import { conforms, violations } from '#shared/awp/validation.ts';
import { parseJson } from '#shared/base/json.ts';
import { fromInline } from '../inline-frames.ts';
import type { Connection, Socket } from './connection.ts';
import type { Host } from './host.ts';
import { isOffered, METHODS, type Call } from './methods.ts';
import { RequestError, refuseViolations } from './refusal.ts';
import type { HostSession } from './session.ts';
import { CLOSE } from '../../system/close-codes.ts';

/** The session is over and cannot be resumed (AWP-CTL-009). */
function endForIntegerRange(host: Host, { session, socket }: Connection): void {
  if (session) host.sessions.close(session, 'protocol_error');
  socket.close(CLOSE.protocolError, 'AWP_INTEGER_RANGE');
}

export function receiveControl(host: Host, connection: Connection, text: string): void {
  const receivedNs = host.simulation.clockNs;
  connection.heardNs = host.settings.nowNs();
  let value: unknown;
  try {
    value = parseJson(text);
  } catch {
    // The parser's message quotes the text, which may hold a token.
    connection.answer(null, { error: rpcError('Parse error') });
    return;
  }

  const message = classifyMessage(value);
  const { session } = connection;
  if (message.type !== 'notification' || message.method !== 'cmd.frame') connection.audit('agent', value);
  if (message.type === 'invalid') {
    connection.answer(null, { error: rpcError('Invalid request', { detail: `This is ${message.reason}.` }) });
    return;
  }
  if (message.type === 'error') return;
  if (exceedsIntegerRange(text, value)) {
    if (message.type === 'request') connection.answer(message.id, { error: rpcError('AWP_INTEGER_RANGE') });
    endForIntegerRange(host, connection);
    return;
  }
  // Pongs do not feed the watchdog (AWP-SAF-003).
  if (message.type === 'result') return;
  if (session) session.watchdogFedNs = connection.heardNs;

  if (message.type === 'request') serve({ host, connection, message: value, receivedNs }, message);
  else if (session && message.method === 'cmd.frame') receiveInlineFrame(session, message.params);
}

function serve(
  context: Pick<Call, 'host' | 'connection' | 'message' | 'receivedNs'>,
  { id, method, params }: { id: RequestId; method: string; params: unknown },
): void {
  const { host, connection } = context;
  const answer = (result: object) => connection.answer(id, { result });
  const refuse = ({ error }: RequestError) => connection.answer(id, { error });
  try {
    if (!isRequestMethod(method) || !isOffered(method, host.manifest))
      throw new RequestError('Method not found', 'This world does not offer that method.');
    refuseViolations('Invalid params', violations(REQUESTS[method].params, params));
    // The check above is what ties these params to this method.
    const handle = METHODS[method] as (call: object) => void;
    handle({ ...context, params, answer, refuse });
  } catch (error) {
    if (!(error instanceof RequestError)) host.settings.onError(error);
    refuse(
      error instanceof RequestError
        ? error
        : new RequestError('Internal error', 'The world’s log has the cause.'),
    );
  }
}

/** A malformed inline frame is dropped, and its connection stays (AWP-DAT-010). */
function receiveInlineFrame(session: HostSession, params: unknown): void {
  if (!conforms('frame-inline', params)) return;
  const frame = frameOrError(() => fromInline(params));
  if (!(frame instanceof FrameError)) applyCommand(session, frame);
}

export function receiveStream(
  host: Host,
  session: HostSession,
  socket: Socket,
  data: Uint8Array | string,
): void {
  if (!session.channels.isStream(socket)) return;
  const frame =
    typeof data === 'string' ? new FrameError('it is text') : frameOrError(() => decodeFrame(data));
  if (!(frame instanceof FrameError)) {
    applyCommand(session, frame);
    return;
  }
  session.channels.loseStream(socket);
  socket.close(CLOSE.protocolError, frame.fault);
  if (frame.fault === 'AWP_INTEGER_RANGE' && session.connection) endForIntegerRange(host, session.connection);
}

function applyCommand(session: HostSession, frame: Frame): void {
  session.auditFrame('agent', frame);
  const grant = session.channels.granted.find(({ channel_id }) => channel_id === frame.channel_id);
  if (!grant) return;
  session.telemetry?.add('command_latency_ns', session.simulation.clockNs - frame.ts_mono_ns);
  session.actions.command(grant.channel, frame);
}
