// Reads and refuses an agent's request to open a WebSocket.
import { STATUS_CODES, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { SUBPROTOCOL } from '#shared/awp/methods.ts';

const BEARER_SUBPROTOCOL = `${SUBPROTOCOL}.bearer.`;

export const subprotocolsOf = ({ headers }: IncomingMessage): string[] =>
  headers['sec-websocket-protocol']?.split(',').map((name) => name.trim()) ?? [];

/** From the header, then from the subprotocols that stand in for it (AWP-SEC-005). */
export function bearersOf(request: IncomingMessage): string[] {
  const offered = subprotocolsOf(request)
    .filter((name) => name.startsWith(BEARER_SUBPROTOCOL))
    .map((name) => name.slice(BEARER_SUBPROTOCOL.length));
  const inHeader = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
  return inHeader === undefined ? offered : [inHeader, ...offered];
}

export function refuseUpgrade(
  socket: Duplex,
  status: number,
  headers: [name: string, value: string][] = [],
  body: Buffer = Buffer.alloc(0),
): void {
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`,
    ...headers.map(([name, value]) => `${name}: ${value}`),
    'Connection: close',
    `Content-Length: ${body.length}`,
  ];
  socket.on('error', () => socket.destroy());
  socket.end(Buffer.concat([Buffer.from(`${head.join('\r\n')}\r\n\r\n`, 'latin1'), body]), () =>
    socket.destroy(),
  );
}
