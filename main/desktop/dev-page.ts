// The page as `npm run dev` serves it. No other build holds this file.
import { protocol, session } from 'electron';
import { PAGE_HEADERS } from '#shared/api/page.ts';
import { OUTSIDE } from './confinement.ts';
import { SCHEME } from './page-protocol.ts';

/** Relays Vite's server under the page's usual origin, and lets in its inline preamble and its one socket. */
export function serveDevPage(server: string): void {
  const socket = server.replace('http', 'ws');
  const policy = `${PAGE_HEADERS['Content-Security-Policy']}; script-src 'self' 'unsafe-inline'; connect-src 'self' ${socket}`;
  session.defaultSession.webRequest.onBeforeRequest({ urls: OUTSIDE }, ({ url }, answer) =>
    answer({ cancel: !url.startsWith(`${socket}/`) }),
  );
  protocol.handle(SCHEME, async ({ url, headers }) => {
    const { pathname, search } = new URL(url);
    const reply = await fetch(server + pathname + search, {
      headers: { Accept: headers.get('Accept') ?? '*/*' },
    });
    return new Response(reply.body, {
      status: reply.status,
      headers: { 'Content-Type': reply.headers.get('Content-Type') ?? '', 'Content-Security-Policy': policy },
    });
  });
}
