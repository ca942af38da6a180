import { join } from 'node:path';
import { vi } from 'vitest';
import { registerCheck } from '../../app/commands/check.ts';
import { registerDiff } from '../../app/commands/diff.ts';
import { registerExport } from '../../app/commands/export.ts';
import { registerInfo } from '../../app/commands/info.ts';
import { createProgram, runProgram } from '../../app/commands/program.ts';
import { ROOT } from './environment.ts';

/** A small log that shows one awkward thing. */
export const caseFile = (name) => join(ROOT, 'test/cases', `${name}.jsonl`);

/** Runs a command that reads files in this process, which is a hundred times as fast as starting one. */
export async function fileCommand(...args) {
  const printed = { log: '', error: '' };
  const spies = Object.keys(printed).map((name) =>
    vi.spyOn(console, name).mockImplementation((line) => (printed[name] += `${line}\n`)),
  );
  // A command listens for signals and lets go of its parent's channel, which here are the test runner's.
  const listen = vi.spyOn(process, 'on').mockReturnValue({});
  const program = createProgram();
  for (const register of [registerCheck, registerDiff, registerExport, registerInfo]) register(program);
  try {
    await runProgram(program, args);
    const { log: stdout, error: stderr } = printed;
    const json = args.includes('--json') && stdout ? JSON.parse(stdout) : undefined;
    return { code: process.exitCode ?? 0, stdout, stderr, json };
  } finally {
    process.exitCode = undefined;
    for (const spy of [...spies, listen]) spy.mockRestore();
  }
}
