import { createServer, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { SUBPROTOCOL } from '#shared/awp/methods.ts';
import { isForeign, listenOnLoopback, LOOPBACK } from '../../system/loopback.ts';
import { isSameSecret } from '../../system/secrets.ts';
import { bearersOf, refuseUpgrade, subprotocolsOf } from '../../system/upgrade-request.ts';
import type { Endpoint, Host } from './host.ts';

export interface ListenOptions {
  port: number;
  /** Without one, any local program may connect as an agent. */
  token?: string;
  approverToken?: string;
}

export interface Listener {
  url: string;
  close(): Promise<void>;
}

export interface WorldPort extends Listener {
  /** Shuts down the host before it, since a manifest cannot change under a session. */
  serve(host: Host): void;
}

const STREAM_PATH = '/stream';
const MOST_MESSAGE_BYTES = 1 << 20;
const CLOSE_GRACE_MS = 500;

/** An HTTP status that refuses the upgrade, or how to hand its socket to the host. */
function route(
  host: Host,
  options: ListenOptions,
  request: IncomingMessage,
): number | ((ws: WebSocket) => Endpoint) {
  const { url = '/', headers } = request;
  if (isForeign(request)) return 403;
  // No query means anything here, and one may hold a credential (AWP-SEC-006).
  if (url.includes('?') || !subprotocolsOf(request).includes(SUBPROTOCOL)) return 400;
  const [bearer] = bearersOf(request);
  if (url === STREAM_PATH) {
    const session = host.streamSession(bearer);
    return session ? (ws) => host.connectStream(ws, session) : 401;
  }
  if (url !== '/') return 404;
  const isApprover = isSameSecret(bearer, options.approverToken);
  if (options.token !== undefined && !isApprover && !isSameSecret(bearer, options.token)) return 401;
  return (ws) =>
    host.connect(ws, { isApprover, streamUrl: `ws://${headers.host ?? LOOPBACK}${STREAM_PATH}` });
}

/** Polls a host whenever it asks, and soon after each `wake`. */
function startPolling(host: Host, sockets: ReadonlySet<Duplex>) {
  let timer: NodeJS.Timeout | undefined;
  let immediate: NodeJS.Immediate | undefined;
  let isStopped = false;
  // An immediate runs after pending input, so a stall of our own does not look like a silent peer.
  const wake = () => {
    if (!isStopped) immediate ??= setImmediate(poll);
  };
  const poll = () => {
    immediate = undefined;
    clearTimeout(timer);
    // A batch of ticks makes thousands of small messages, and a call to the system for each would cost more than they.
    const corked = host.simulation.isLockstep ? [...sockets] : [];
    for (const socket of corked) socket.cork();
    const waitMs = host.poll();
    for (const socket of corked) socket.uncork();
    if (waitMs > 0) timer = setTimeout(wake, Math.ceil(waitMs));
    else wake();
  };
  const stop = () => {
    isStopped = true;
    clearTimeout(timer);
    clearImmediate(immediate);
  };
  wake();
  return { wake, stop };
}

/** Opens a port to this machine only. It answers 503 until it is given a host. */
export async function openPort(
  options: ListenOptions,
  onError: (error: unknown) => void,
): Promise<WorldPort> {
  const server = createServer((request, response) =>
    response.writeHead(isForeign(request) ? 403 : 426).end(),
  );
  const url = `ws://${await listenOnLoopback(server, options.port)}`;
  server.on('error', onError);

  let served: { host: Host; polling: ReturnType<typeof startPolling> } | undefined;
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: MOST_MESSAGE_BYTES,
    handleProtocols: () => SUBPROTOCOL,
  });
  const upgraded = new Set<Duplex>();
  server.on('upgrade', (request, socket, head) => {
    if (!served) {
      refuseUpgrade(socket, isForeign(request) ? 403 : 503);
      return;
    }
    const { host, polling } = served;
    const connect = route(host, options, request);
    if (typeof connect === 'number') {
      refuseUpgrade(socket, connect, connect === 401 ? [['WWW-Authenticate', 'Bearer']] : []);
      return;
    }
    sockets.handleUpgrade(request, socket, head, (ws) => {
      upgraded.add(socket.on('close', () => upgraded.delete(socket)));
      const endpoint = connect(ws);
      ws.on('message', (data: Buffer, isBinary) => {
        if (ws.readyState === ws.OPEN) endpoint.receive(isBinary ? data : data.toString());
        polling.wake();
      });
      // An error is the peer's breach of WebSocket itself, and `ws` closes the socket for it.
      ws.on('error', () => endpoint.closed()).on('close', (code) => endpoint.closed(code));
    });
  });

  const serve = (host: Host | undefined) => {
    served?.polling.stop();
    served?.host.shutDown();
    served = host && { host, polling: startPolling(host, upgraded) };
  };
  const close = async () => {
    serve(undefined);
    const cutOff = setTimeout(() => {
      for (const ws of sockets.clients) ws.terminate();
    }, CLOSE_GRACE_MS);
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
    clearTimeout(cutOff);
  };
  return { url, serve, close };
}

/** Serves one host over WebSockets, to this machine only. */
export async function listen(host: Host, options: ListenOptions): Promise<Listener> {
  const port = await openPort(options, host.settings.onError);
  port.serve(host);
  return port;
}
