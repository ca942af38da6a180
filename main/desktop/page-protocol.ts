import { net, protocol } from 'electron';
import { PAGE_HEADERS } from '#shared/api/page.ts';

const SCHEME = 'studio';
export const PAGE_URL = `${SCHEME}://app/index.html`;

/** Must run before Electron is ready. */
export function declarePageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

/** Serves the page from a scheme of its own, since `file:` would let it read the whole disk. */
export function servePage(folder: URL): void {
  protocol.handle(SCHEME, async ({ url }) => {
    const file = new URL(`.${new URL(url).pathname}`, folder);
    if (!file.href.startsWith(folder.href)) return new Response(null, { status: 404 });
    const { body, headers } = await net.fetch(file.href);
    return new Response(body, { headers: { ...Object.fromEntries(headers), ...PAGE_HEADERS } });
  });
}
