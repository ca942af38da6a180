import type { IncomingMessage } from 'node:http';

/** Any port, since a tunnel may stand in between. Any other name is DNS rebinding. */
export const isLoopbackHost = (host = ''): boolean =>
  /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i.test(host);

/** Browsers always send an `Origin` on an upgrade, and no web page may drive a robot. */
export const isForeign = ({ headers }: IncomingMessage): boolean =>
  'origin' in headers || 'sec-websocket-origin' in headers || !isLoopbackHost(headers.host);
