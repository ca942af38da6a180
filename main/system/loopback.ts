// Every server of the studio listens on this machine only, and serves no web page but its own.
import { once } from 'node:events';
import type { IncomingMessage, Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { declined, messageOf } from '#shared/base/problem.ts';

export const LOOPBACK = '127.0.0.1';

/** Resolves with the host and port, as a URL has them. */
export async function listenOnLoopback(server: Server, port: number): Promise<string> {
  await once(server.listen(port, LOOPBACK), 'listening').catch((error: unknown) => {
    throw declined(`Cannot listen on port ${port}`, {
      detail: messageOf(error),
      advice: 'Choose another port, or 0 for a free one.',
    });
  });
  return `${LOOPBACK}:${(server.address() as AddressInfo).port}`;
}

/** Any port, since a tunnel may stand in between. Any other name is DNS rebinding. */
export const isLoopbackHost = (host = ''): boolean =>
  /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i.test(host);

/** Browsers always send an `Origin` on an upgrade, and no web page may drive a robot. */
export const isForeign = ({ headers }: IncomingMessage): boolean =>
  'origin' in headers || 'sec-websocket-origin' in headers || !isLoopbackHost(headers.host);
