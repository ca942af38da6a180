// Repeats an agent's upgrade request to the world, and gives the agent the world's answer.
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { SecureContext } from 'node:tls';
import { WebSocket, WebSocketServer } from 'ws';
import { formatProblem, type Problem } from '#shared/base/problem.ts';
import { TAP_HEADER } from '#shared/data/span.ts';
import { httpProblem, socketProblem, timedOut } from '../../awp/link/dial-problems.ts';
import { DIAL_TIMEOUT_MS } from '../../awp/link/dialler.ts';
import { systemClock } from '../../system/timing.ts';
import { bearersOf, refuseUpgrade, subprotocolsOf } from '../../system/upgrade-request.ts';
import type { ConnectionLog } from './connection-log.ts';
import type { Legs } from './relay.ts';

const BAD_GATEWAY = 502;
const MAX_REFUSAL_BYTES = 64 * 1024;
const OF_ONE_LEG =
  /^(host|connection|upgrade|keep-alive|te|trailer|transfer-encoding|content-length|expect|proxy-.*|sec-websocket-.*)$/i;

/** Size, encoding and liveness are for the peers to judge. */
const TRANSPARENT = {
  autoPong: false,
  skipUTF8Validation: true,
  maxPayload: 256 * 1024 * 1024,
  perMessageDeflate: false,
  // A flood on one connection cannot starve the others.
  allowSynchronousEvents: false,
};

export interface Upgrade {
  request: IncomingMessage;
  socket: Duplex;
  head: Buffer;
}

interface Destination {
  url: URL;
  secureContext: SecureContext | undefined;
  /** Called once the agent's request has proved to be a WebSocket handshake. */
  startLog: () => ConnectionLog;
  /** Why the world must not be dialled for this request. */
  objection: Problem | undefined;
  /** Cancels a handshake that is under way. */
  signal: AbortSignal;
}

const endToEndHeaders = ({ headers }: IncomingMessage) =>
  Object.entries(headers)
    .filter(([name]) => !OF_ONE_LEG.test(name))
    .flatMap(([name, values = []]) => [values].flat().map((value): [string, string] => [name, value]));

function refuseFor(problem: Problem, status: number, socket: Duplex, log: ConnectionLog): void {
  const body = Buffer.from(`${formatProblem(problem)}\n`);
  refuseUpgrade(socket, status, [['Content-Type', 'text/plain; charset=utf-8']], body);
  log.notice(problem, log.id);
  log.report({ event: 'failed', author: 'studio', reason: problem.title });
}

/** `onOpen` returns whether the agent was still there to be joined. */
function dial(
  { request, socket }: Upgrade,
  { url, secureContext, signal }: Destination,
  log: ConnectionLog,
  onOpen: (world: WebSocket) => boolean,
): void {
  log.report({ event: 'dialling', author: 'agent' });
  const headers = Object.fromEntries(endToEndHeaders(request));
  const options = { ...TRANSPARENT, headers, secureContext };
  const world = new WebSocket(url, subprotocolsOf(request), options);
  let isSettled = false;
  const settle = (conclude: () => void) => {
    if (isSettled) return;
    isSettled = true;
    cancelTimeout();
    signal.removeEventListener('abort', onAbandoned);
    socket.off('end', onAbandoned).off('close', onAbandoned);
    conclude();
  };
  const giveUp = (answer: () => void) =>
    settle(() => {
      world.terminate();
      answer();
    });
  const abandon = () => {
    world.terminate();
    socket.destroy();
    const author = signal.aborted ? 'studio' : 'agent';
    log.report({ event: 'failed', author, reason: 'Abandoned before the world answered' });
  };
  const onAbandoned = () => settle(abandon);
  const fail = (problem: Problem) => giveUp(() => refuseFor(problem, BAD_GATEWAY, socket, log));
  const cancelTimeout = systemClock.after(DIAL_TIMEOUT_MS, () =>
    fail(timedOut(`${url.host} opened no WebSocket within ${DIAL_TIMEOUT_MS / 1000} s.`)),
  );
  signal.addEventListener('abort', onAbandoned);
  socket.on('end', onAbandoned).on('close', onAbandoned);
  world.on('error', (error) => fail(socketProblem(error, url)));
  world.on('open', () =>
    settle(() => {
      if (!onOpen(world)) abandon();
    }),
  );
  world.on('unexpected-response', (_, response) => {
    const { statusCode = BAD_GATEWAY } = response;
    let body = Buffer.alloc(0);
    const passOn = () =>
      giveUp(() => {
        refuseUpgrade(socket, statusCode, endToEndHeaders(response), body);
        const problem = httpProblem(statusCode, bearersOf(request).length > 0);
        log.notice(problem, log.id);
        log.report({ event: 'failed', author: 'world', reason: `${problem.title} (HTTP ${statusCode})` });
      });
    response.on('end', passOn).on('error', passOn);
    response.on('data', (chunk: Buffer) => {
      body = Buffer.concat([body, chunk]);
      if (body.length >= MAX_REFUSAL_BYTES) passOn();
    });
  });
}

/** The agent's WebSocket opens only once the world's has, and `onJoined` runs before either can speak. */
export function joinLegs(
  upgrade: Upgrade,
  destination: Destination,
  onJoined: (legs: Legs, log: ConnectionLog) => void,
): void {
  const { request, socket, head } = upgrade;
  let protocol = '';
  let agent: WebSocket | undefined;
  const server = new WebSocketServer({
    ...TRANSPARENT,
    noServer: true,
    clientTracking: false,
    handleProtocols: () => protocol || false,
    verifyClient(_, admit: (isAdmitted: boolean) => void) {
      const log = destination.startLog();
      if (destination.objection) {
        refuseFor(destination.objection, 403, socket, log);
        return;
      }
      dial(upgrade, destination, log, (world) => {
        protocol = world.protocol;
        admit(true);
        if (!agent) return false;
        log.report({ event: 'opened', author: 'agent' });
        onJoined({ agent, world }, log);
        return true;
      });
    },
  });
  server.on('headers', (headers) => headers.push(`${TAP_HEADER}: 1`));
  server.handleUpgrade(request, socket, head, (opened) => (agent = opened));
}
