// How another program starts this app for a command, and how the app knows that one has.
import { fileURLToPath } from 'node:url';
import { app } from 'electron';
import type { OwnCommand } from '../bridges/mcp/tap-offer.ts';

/** Chromium reads no switch after `--`. If this run needed its sandbox off, as root does, so will that one. */
export function ownCommand(entry: URL): OwnCommand {
  const switches = app.commandLine.hasSwitch('no-sandbox') ? ['--no-sandbox'] : [];
  const script = process.defaultApp ? [fileURLToPath(entry)] : [];
  return { command: process.execPath, args: [...switches, ...script, '--'] };
}

/** The arguments from `mcp` on, if that is the command that the app was started with. */
export function mcpArguments(): string[] | undefined {
  const args = process.argv.slice(1);
  const command = args.filter((arg) => !arg.startsWith('-'))[process.defaultApp ? 1 : 0];
  return command === 'mcp' ? args.slice(args.indexOf(command)) : undefined;
}
