import { app, Notification, powerSaveBlocker, type BrowserWindow } from 'electron';
import { servePageCall } from './ipc.ts';
import { raise } from './window.ts';

/** Lets the page reach an operator who is looking elsewhere, and keeps the machine awake while one is on duty. */
export function serveAttention(window: BrowserWindow): void {
  const page = window.webContents;
  let blocker: number | undefined;
  servePageCall(page, 'showApprovals', ({ isOnDuty, waiting }) => {
    app.setBadgeCount(waiting);
    if (isOnDuty) blocker ??= powerSaveBlocker.start('prevent-display-sleep');
    else if (blocker !== undefined && powerSaveBlocker.stop(blocker)) blocker = undefined;
  });
  servePageCall(page, 'notify', (title, body, isApproval) => {
    if (!window.isFocused()) window.flashFrame(true);
    // Linux reads a body as markup, and this one has a world's text in it.
    const notification = new Notification({ title, body: body.replace(/[<>&]/g, ' '), silent: true });
    notification.on('click', () => raise(window, isApproval ? 'workspace-approve' : undefined));
    notification.show();
  });
  window.on('focus', () => window.flashFrame(false));
}
