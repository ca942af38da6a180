// How another program starts this app for a command.
import { fileURLToPath } from 'node:url';
import { app } from 'electron';
import type { OwnCommand } from '../bridges/mcp/tap-offer.ts';

/** Chromium reads no switch after `--`. If this run needed its sandbox off, as root does, so will that one. */
export function ownCommand(entry: URL): OwnCommand {
  const switches = app.commandLine.hasSwitch('no-sandbox') ? ['--no-sandbox'] : [];
  const script = process.defaultApp ? [fileURLToPath(entry)] : [];
  // An AppImage is mounted at another path each time.
  const command = (app.isPackaged ? process.env.APPIMAGE : undefined) ?? process.execPath;
  return { command, args: [...switches, ...script, '--'] };
}
