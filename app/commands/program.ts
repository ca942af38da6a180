import { Command, CommanderError } from 'commander';
import { formatProblem, toProblem } from '#shared/base/problem.ts';
import { PRODUCT } from '#shared/base/product.ts';
import { EXIT_COULD_NOT_RUN } from './conventions.ts';

export const createProgram = (): Command =>
  new Command(PRODUCT.name)
    .description('A studio for the Agent World Protocol.')
    .version(PRODUCT.version)
    .enablePositionalOptions()
    .exitOverride();

/** Runs the command that `args` name. A failure is printed, and sets the exit code. */
export async function runProgram(program: Command, args: string[]): Promise<void> {
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    // Commander has already printed its own message.
    if (!(error instanceof CommanderError)) console.error(formatProblem(toProblem(error)));
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT_COULD_NOT_RUN;
  }
}
