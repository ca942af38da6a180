// The packaged app cannot be run as Node, so its own main process serves `mcp`.
import { Command, CommanderError } from 'commander';
import { formatProblem, toProblem } from '#shared/problem.ts';
import { PRODUCT } from '#shared/product.ts';
import { EXIT_COULD_NOT_RUN } from './conventions.ts';
import { registerMcp } from './mcp.ts';

/** Resolves with the exit code. */
export async function runMcp(args: string[]): Promise<number> {
  const program = new Command(PRODUCT.name).exitOverride();
  registerMcp(program);
  try {
    await program.parseAsync(args, { from: 'user' });
    return 0;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode && EXIT_COULD_NOT_RUN;
    console.error(formatProblem(toProblem(error)));
    return EXIT_COULD_NOT_RUN;
  }
}
