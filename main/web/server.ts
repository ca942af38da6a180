import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { decode, encode } from 'cborg/extended';
import sirv from 'sirv';
import { WebSocketServer, type WebSocket } from 'ws';
import { ENGINE_SOCKET_PATH, PAGE_HEADERS } from '#shared/api/page.ts';
import { messageOf, ProblemError } from '#shared/problem.ts';
import type { Engine } from '../engine/engine.ts';
import { admit } from './guard.ts';

const HOST = '127.0.0.1';
const REFUSAL = 'Refused. Open the address that `awp-studio serve` printed.\n';
const UNSUPPORTED_DATA = 1003;

function attach(engine: Engine, socket: WebSocket): void {
  const detach = engine.attach({
    post: (message) => socket.send(encode(message)),
    listen: (receive) =>
      socket.on('message', (data: Buffer) => {
        try {
          receive(decode(data));
        } catch {
          socket.close(UNSUPPORTED_DATA);
        }
      }),
  });
  socket.on('close', detach).on('error', () => socket.terminate());
}

/** Browser mode: the page and the engine's API, on loopback, behind a token that lasts one launch. */
export async function serveStudio(
  engine: Engine,
  pageFolder: string,
  port: number,
): Promise<{ url: string; close(): void }> {
  const token = randomBytes(24).toString('base64url');
  const serveFile = sirv(pageFolder, { etag: true });
  const sockets = new WebSocketServer({ noServer: true });

  const server = createServer((request, response) => {
    response.setHeaders(new Map(Object.entries(PAGE_HEADERS)));
    request.url = admit(request, token);
    if (request.url === undefined) response.writeHead(403, { 'Content-Type': 'text/plain' }).end(REFUSAL);
    else serveFile(request, response);
  });
  server.on('upgrade', (request, socket, head) => {
    if (admit(request, token) === `/${ENGINE_SOCKET_PATH}`)
      sockets.handleUpgrade(request, socket, head, (opened) => attach(engine, opened));
    else
      socket.on('error', () => socket.destroy()).end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n');
  });

  await once(server.listen(port, HOST), 'listening').catch((error: unknown) => {
    const advice = 'Choose another with --port, or pass --port 0.';
    throw new ProblemError({
      kind: 'invalid-input',
      title: `Cannot listen on port ${port}`,
      detail: messageOf(error),
      advice,
    });
  });
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}/${token}/`,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };
}
