import type { IncomingMessage } from 'node:http';
import { isLoopbackHost } from '../system/loopback.ts';
import { isSameSecret } from '../system/secrets.ts';

/**
 * Returns the path that a request asks for below the token, or nothing if it must be refused. The token is
 * the first segment of the path and not a cookie, which browsers would give to every other port of this host.
 */
export function admit(
  { headers: { host = '', origin }, url = '' }: IncomingMessage,
  token: string,
): string | undefined {
  // A foreign Host is a page that has pointed its own name at this machine.
  if (!isLoopbackHost(host) || (origin !== undefined && origin !== `http://${host}`)) return undefined;
  const [, presented = '', path] = /^\/([^/]*)(\/.*)$/.exec(url) ?? [];
  return isSameSecret(presented, token) ? path : undefined;
}
