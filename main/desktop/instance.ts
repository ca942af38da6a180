// A home has one desktop studio. Whatever is opened later is handed to it.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { app } from 'electron';
import { declined } from '#shared/base/problem.ts';
import type { Launch } from '../studio/launch.ts';

const LOCK_FILE = process.platform === 'win32' ? 'lockfile' : 'SingletonLock';

// Chromium kills a running studio that cannot read what it is handed. Electron 41 cannot read more than
// 32 KiB, an empty argument, or the zero bytes that text outside Latin-1 is sent with.
const MAX_MESSAGE_BYTES = 30_000;
const encode = (launch: Launch) => Buffer.from(JSON.stringify(launch ?? {})).toString('base64url');
const decode = (text: string) => JSON.parse(Buffer.from(text, 'base64url').toString()) as Launch;

/** The arguments after the program's name, and after the script where a stock Electron runs one. */
export function ownArguments(): string[] {
  const args = process.argv.slice(1);
  const script = process.defaultApp ? args.findIndex((arg) => !arg.startsWith('-')) : -1;
  return args.filter((_, index) => index !== script);
}

/** False if a running studio has taken `launch`. It travels over Chromium's private socket, tokens included. */
export function claimHome(home: string, launch: Launch): boolean {
  const profile = join(home, 'electron');
  app.setPath('userData', profile);
  const message = { launch: encode(launch) };
  if (Buffer.byteLength([process.cwd(), ...process.argv, message.launch].join()) > MAX_MESSAGE_BYTES)
    throw declined('That is too many files to open at once');
  if (process.argv.includes('')) throw declined('An argument is empty');
  if (app.requestSingleInstanceLock(message)) return true;
  try {
    return !lstatSync(join(profile, LOCK_FILE));
  } catch {
    // Nobody holds the lock: it could not be made. The studio also runs in a home that cannot be written.
    return true;
  }
}

/** Must run before Electron is ready, when macOS names its files and links. Returns how to take them, and all that follow. */
export function queueLaterOpens(): (open: (launch: Launch) => void) => void {
  const waiting: Launch[] = [];
  let receive: (launch: Launch) => void = (launch) => waiting.push(launch);
  app.on('second-instance', (_event, _args, _folder, data) =>
    receive(decode((data as { launch: string }).launch)),
  );

  const files: string[] = [];
  app.on('open-file', (event, path) => {
    event.preventDefault();
    // Files that are opened together come as an event each, and belong on one timeline.
    if (files.push(path) === 1) setImmediate(() => receive({ files: files.splice(0) }));
  });
  app.on('open-url', (event, link) => {
    event.preventDefault();
    receive({ link });
  });

  return (open) => {
    receive = open;
    for (const launch of waiting.splice(0)) open(launch);
  };
}
