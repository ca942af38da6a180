import { desktop } from './carrier.ts';

/** A browser asks first, and only in answer to a click. */
export function askToNotify(): void {
  if (!desktop && Notification.permission === 'default') void Notification.requestPermission();
}

/** A notification of the operating system's. A click on it brings the window forward, and on an approval the inbox. */
export function notify(title: string, body: string, isApproval = false): void {
  if (desktop) desktop.notify(title, body, isApproval);
  else if (Notification.permission === 'granted') new Notification(title, { body });
}
