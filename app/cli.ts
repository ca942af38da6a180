#!/usr/bin/env node
import { createProgram, runProgram } from './commands/program.ts';

/** In the order of the help. */
const COMMANDS = {
  demo: async () => (await import('./commands/desktop.ts')).registerDesktop,
  serve: async () => (await import('./commands/serve.ts')).registerServe,
  world: async () => (await import('./commands/world.ts')).registerWorld,
  gym: async () => (await import('./commands/gym.ts')).registerGym,
  run: async () => (await import('./commands/run.ts')).registerRun,
  record: async () => (await import('./commands/record.ts')).registerRecord,
  tap: async () => (await import('./commands/tap.ts')).registerTap,
  shadow: async () => (await import('./commands/shadow.ts')).registerShadow,
  info: async () => (await import('./commands/info.ts')).registerInfo,
  check: async () => (await import('./commands/check.ts')).registerCheck,
  diff: async () => (await import('./commands/diff.ts')).registerDiff,
  runs: async () => (await import('./commands/runs.ts')).registerRuns,
  export: async () => (await import('./commands/export.ts')).registerExport,
  mcp: async () => (await import('./commands/mcp.ts')).registerMcp,
  a2g: async () => (await import('./commands/a2g.ts')).registerA2g,
  review: async () => (await import('./commands/review.ts')).registerReview,
};

const args = process.argv.slice(2);
// Loading every command takes longer than most of them run.
const named = Object.entries(COMMANDS).find(([name]) => name === args[0])?.[1];
const program = createProgram();
for (const load of named ? [named] : Object.values(COMMANDS)) (await load())(program);
await runProgram(program, args);
