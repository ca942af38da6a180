// The addresses that a user gives the bridge.
import { declined } from '#shared/base/problem.ts';
import { isLoopbackHost } from '../../system/loopback.ts';

const parse = (text: string) => (URL.canParse(text) ? new URL(text) : undefined);
const isWeb = (url: URL | undefined): url is URL => url?.protocol === 'http:' || url?.protocol === 'https:';

/** The local profile allows exact origins on this machine, and never the wildcard. */
export function readOrigin(text: string): string {
  const url = parse(text);
  if (isWeb(url) && isLoopbackHost(url.host) && url.href === `${url.origin}/`) return url.origin;
  throw declined('An allowed origin must be a page on this machine', {
    advice: 'Give its scheme, host and port, such as http://localhost:5173.',
  });
}

/** No message quotes the address, which may hold a credential. */
export function readUpstream(text: string, ownPort: number): string {
  const url = parse(text);
  if (!isWeb(url))
    throw declined('The upstream address is not an HTTP URL', {
      advice: 'Give one such as http://127.0.0.1:8788.',
    });
  if (url.username || url.password || url.search || url.hash)
    throw declined('The upstream address holds a credential or a query', {
      advice: 'Leave it out. The bridge speaks A2G’s local profile, which has neither.',
    });
  const isLocal = isLoopbackHost(url.host);
  if (!isLocal && url.protocol === 'http:')
    throw declined('A2G needs HTTPS to reach another machine', { advice: 'Give an https:// address.' });
  if (isLocal && url.port === String(ownPort))
    throw declined('The upstream address is the bridge’s own', { advice: 'Give one of them another port.' });
  return url.href.replace(/\/$/, '');
}
