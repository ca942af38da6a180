// What no page in this app may do. docs/security.md sets it beside Electron's checklist.
import { app, type Session } from 'electron';
import { isPageUrl } from './page-protocol.ts';

export const OUTSIDE = ['http', 'https', 'ws', 'wss', 'file'].map((scheme) => `${scheme}://*/*`);

const isPermitted = (permission: string, url = '') =>
  ['clipboard-sanitized-write', 'pointerLock'].includes(permission) && isPageUrl(url);

/** Must run before the first window is made. */
export function confineContents(): void {
  const prevent = (event: { preventDefault(): void }) => event.preventDefault();
  app.on('web-contents-created', (_, contents) => {
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
    contents
      .on('will-navigate', prevent)
      .on('will-frame-navigate', prevent)
      .on('will-redirect', prevent)
      .on('will-attach-webview', prevent);
  });
}

export function confineSession(session: Session): void {
  session.setPermissionRequestHandler((_, permission, grant, { requestingUrl }) =>
    grant(isPermitted(permission, requestingUrl)),
  );
  session.setPermissionCheckHandler((_, permission, origin) => isPermitted(permission, origin));
  session.setDevicePermissionHandler(() => false);
  // The page's CSP says the same; this holds for a document that has none.
  session.webRequest.onBeforeRequest({ urls: OUTSIDE }, (_, answer) => answer({ cancel: true }));
}
