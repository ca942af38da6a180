import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { open, rm, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import spawn from 'cross-spawn';
import { declined, messageOf, ProblemError, type Problem } from '#shared/base/problem.ts';
import { settleWithin, systemClock } from '../../system/timing.ts';

/** A command that has not failed by now is taken to be the agent itself. */
const START_MS = 1500;
const SHOWN_BYTES = 4000;
const MAX_OUTPUT_BYTES = 1024 * 1024;
const TRIM_MS = 10_000;

/**
 * Splits at spaces outside quotes, and expands nothing. Shell parsers would drop the backslashes of a Windows path,
 * or the apostrophe in a folder's name.
 */
export const splitCommand = (text: string): string[] =>
  (text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));

/** A file with no name. Unlike a pipe it outlasts the studio, so an agent is not killed by writing to it. */
async function openOutput(): Promise<FileHandle> {
  const path = join(tmpdir(), `awp-studio-${randomUUID()}`);
  const output = await open(path, 'ax+', 0o600);
  await rm(path);
  return output;
}

async function trim(output: FileHandle): Promise<void> {
  if ((await output.stat()).size > MAX_OUTPUT_BYTES) await output.truncate();
}

async function outputTail(output: FileHandle, token: string): Promise<string> {
  const { size } = await output.stat();
  const length = Math.min(size, SHOWN_BYTES + token.length);
  const { buffer } = await output.read(Buffer.alloc(length), 0, length, size - length);
  // Masked at its own length first, so that the cut takes with it any token that the read has split.
  const mask = '\0'.repeat(token.length);
  const text = buffer.toString().replaceAll(token, mask);
  return text.slice(length < size ? token.length : 0).replace(/\0+/g, '[token]');
}

async function failureOf(
  child: ChildProcess,
  output: FileHandle,
  token: string,
): Promise<Problem | undefined> {
  const trimming = setInterval(() => void trim(output).catch(() => undefined), TRIM_MS).unref();
  const failure = (detail: string): Problem => ({
    kind: 'invalid-input',
    title: 'The hand-back command failed',
    detail: detail.trim(),
    advice: 'Copy a token instead, or release the embodiment.',
  });
  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
    if (code === 0) return undefined;
    const said = await outputTail(output, token).catch(() => '');
    return failure(`It ended with ${signal ?? `code ${String(code)}`}. ${said}`);
  } catch (error) {
    return failure(`It could not be started: ${messageOf(error)}.`);
  } finally {
    clearInterval(trimming);
    await output.close();
  }
}

/**
 * The token goes in `$AWP_TRANSFER_TOKEN`, since any user of the machine can read a command line. The command may be
 * in control of a machine, so the studio never ends it.
 */
export async function runHandBack(
  [program, ...args]: string[],
  { token, url, embodiment }: { token: string; url: string; embodiment: string },
  onLateFailure: (problem: Problem) => void,
): Promise<void> {
  if (!program) throw declined('The hand-back command is empty');
  // The operator's own credentials are not the agent's to have.
  const inherited = Object.entries(process.env).filter(([name]) => !/^AWP_\w*TOKEN/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    AWP_TRANSFER_TOKEN: token,
    AWP_URL: url,
    AWP_EMBODIMENT: embodiment,
  };
  const output = await openOutput();
  // Node alone cannot start a `.cmd` on Windows, which is what npm installs.
  const child = spawn(program, args, {
    env,
    stdio: ['ignore', 'ignore', output.fd],
    detached: true,
    windowsHide: true,
  });
  child.unref();

  const early: Problem[] = [];
  let report = (problem: Problem): void => void early.push(problem);
  const ended = failureOf(child, output, token).then((problem) => problem && report(problem));
  await settleWithin(systemClock, START_MS, ended);
  report = onLateFailure;
  if (early[0]) throw new ProblemError(early[0]);
}
