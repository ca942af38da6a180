import { readFile } from 'node:fs/promises';
import { protocol } from 'electron';
import { lookup } from 'mrmime';
import { PAGE_HEADERS } from '#shared/api/page.ts';

export const SCHEME = 'studio';
const ROOT_URL = `${SCHEME}://app/`;
export const PAGE_URL = `${ROOT_URL}index.html`;

export const isPageUrl = (url: string): boolean => url.startsWith(ROOT_URL);

/** Must run before Electron is ready. */
export function declarePageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

/** Electron’s `readFile` may throw at once, where Node’s would reject. */
async function readIfThere(file: URL) {
  try {
    return await readFile(file);
  } catch {
    return null;
  }
}

/** Serves the page from a scheme of its own, since `file:` would let it read the whole disk. */
export function servePage(folder: URL): void {
  protocol.handle(SCHEME, async ({ url }) => {
    const file = new URL(`.${new URL(url).pathname}`, folder);
    const isInside = isPageUrl(url) && file.href.startsWith(folder.href);
    const body = isInside ? await readIfThere(file) : null;
    const headers = { ...PAGE_HEADERS, 'Content-Type': lookup(file.pathname) ?? 'application/octet-stream' };
    return new Response(body, { status: body ? 200 : 404, headers });
  });
}
