import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { decode, encode } from 'cborg/extended';
import sirv from 'sirv';
import { WebSocketServer, type WebSocket } from 'ws';
import { ENGINE_SOCKET_PATH, PAGE_HEADERS } from '#shared/api/page.ts';
import type { Engine } from '../studio/engine.ts';
import { listenOnLoopback } from '../system/loopback.ts';
import { refuseUpgrade } from '../system/upgrade-request.ts';
import { admit } from './guard.ts';
import { CLOSE } from '../system/close-codes.ts';

const REFUSAL = 'Refused. Open the address that `awp-studio serve` printed.\n';

function attach(engine: Engine, socket: WebSocket): void {
  const detach = engine.attach({
    post: (message) => socket.send(encode(message)),
    listen: (receive) =>
      socket.on('message', (data: Buffer) => {
        try {
          receive(decode(data));
        } catch {
          socket.close(CLOSE.unsupportedData);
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
    else refuseUpgrade(socket, 403);
  });

  const host = await listenOnLoopback(server, port);
  return {
    url: `http://${host}/${token}/`,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };
}
