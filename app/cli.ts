#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { formatProblem, toProblem } from '#shared/problem.ts';
import { PRODUCT } from '#shared/product.ts';
import { registerA2g } from './commands/a2g.ts';
import { registerCheck } from './commands/check.ts';
import { EXIT_COULD_NOT_RUN } from './commands/conventions.ts';
import { registerDesktop } from './commands/desktop.ts';
import { registerDiff } from './commands/diff.ts';
import { registerExport } from './commands/export.ts';
import { registerInfo } from './commands/info.ts';
import { registerMcp } from './commands/mcp.ts';
import { registerRecord } from './commands/record.ts';
import { registerReview } from './commands/review.ts';
import { registerRun } from './commands/run.ts';
import { registerServe } from './commands/serve.ts';
import { registerTap } from './commands/tap.ts';
import { registerWorld } from './commands/world.ts';

const COMMANDS = [
  registerDesktop,
  registerServe,
  registerWorld,
  registerRun,
  registerRecord,
  registerTap,
  registerInfo,
  registerCheck,
  registerDiff,
  registerExport,
  registerMcp,
  registerA2g,
  registerReview,
];

const program = new Command(PRODUCT.name)
  .description('A studio for the Agent World Protocol.')
  .version(PRODUCT.version)
  .enablePositionalOptions()
  .exitOverride();
for (const register of COMMANDS) register(program);

try {
  await program.parseAsync();
} catch (error) {
  // Commander has already printed its own message.
  if (!(error instanceof CommanderError)) console.error(formatProblem(toProblem(error)));
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT_COULD_NOT_RUN;
}
