#!/usr/bin/env node
import { registerA2g } from './commands/a2g.ts';
import { registerCheck } from './commands/check.ts';
import { registerDesktop } from './commands/desktop.ts';
import { registerDiff } from './commands/diff.ts';
import { registerExport } from './commands/export.ts';
import { registerInfo } from './commands/info.ts';
import { registerMcp } from './commands/mcp.ts';
import { createProgram, runProgram } from './commands/program.ts';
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

const program = createProgram();
for (const register of COMMANDS) register(program);
await runProgram(program, process.argv.slice(2));
