// The desktop app's own command line. A packaged app cannot be run as Node, so its main process serves `mcp`.
import type { Command } from 'commander';
import type { Launch } from '#main/studio/launch.ts';
import { registerMcp } from './mcp.ts';
import { createProgram, runProgram } from './program.ts';
import { registerOpening } from './studio-options.ts';

const TOKEN_OPTIONS = ['token', 'approverToken'];

/** Before `--`, a switch that is none of ours is Chromium's. */
function withoutChromiumSwitches(program: Command, args: string[]): string[] {
  const ours = [program, ...program.commands]
    .flatMap((command) => command.createHelp().visibleOptions(command))
    .flatMap(({ long, short }) => [long, short]);
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const isOurs = (arg: string) => !arg.startsWith('-') || ours.includes(arg.split('=')[0]);
  return [...args.slice(0, end).filter(isOurs), ...args.slice(end + 1)];
}

/** Resolves with what to open, or with nothing once a command that needs no window has ended. */
export async function runAppArguments(args: string[]): Promise<Launch> {
  let opens: Launch;
  const program = createProgram();
  registerOpening(program, (launch) => {
    if (TOKEN_OPTIONS.some((name) => program.getOptionValueSource(name) === 'cli'))
      program.error(
        'error: every user of this machine can read the app’s arguments; set AWP_TOKEN or AWP_APPROVER_TOKEN',
      );
    opens = { ...launch };
  });
  registerMcp(program);
  await runProgram(program, withoutChromiumSwitches(program, args));
  return opens;
}
