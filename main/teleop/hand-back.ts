import { spawn } from 'node:child_process';
import { Socket } from 'node:net';
import type { HandBackCommand } from '#shared/api/teleop.ts';
import { declined } from '#shared/problem.ts';

/** A transfer token's default life. */
const DEFAULT_TIMEOUT_MS = 30_000;
const KEPT_CHARACTERS = 4000;
const LAST_OUTPUT_MS = 100;

/** Words are parted by spaces, and quotes keep one together. Nothing is expanded. */
export const splitCommand = (text: string): string[] =>
  (text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));

/** The token goes in `$AWP_TRANSFER_TOKEN`, since any user of the machine can read a command line. */
export async function runHandBack(
  { argv: [program, ...args], timeoutMs = DEFAULT_TIMEOUT_MS }: HandBackCommand,
  { token, url, embodiment }: { token: string; url: string; embodiment: string },
): Promise<void> {
  if (!program) throw declined('No hand-back command is configured');
  // The operator's own credentials are not the agent's to have.
  const inherited = Object.entries(process.env).filter(([name]) => !/^AWP_\w*TOKEN$/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    AWP_TRANSFER_TOKEN: token,
    AWP_URL: url,
    AWP_EMBODIMENT: embodiment,
  };
  const child = spawn(program, args, {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
  });
  let said = '';
  child.stderr
    .setEncoding('utf8')
    .on(
      'data',
      (text: string) => (said = (said + text).replaceAll(token, '[token]').slice(-KEPT_CHARACTERS)),
    );
  // An agent that the command leaves running may hold the pipe open for good.
  if (child.stderr instanceof Socket) child.stderr.unref();

  const failure = await new Promise<string | undefined>((resolve) => {
    child.on('error', ({ message }) => resolve(`It could not be started: ${message}.`));
    child.on('exit', (code, signal) => {
      const how = child.killed
        ? `It was stopped after ${timeoutMs / 1000} s.`
        : `It ended with ${signal ?? `code ${String(code)}`}.`;
      if (code === 0) resolve(undefined);
      else setTimeout(resolve, LAST_OUTPUT_MS, how);
    });
  });
  if (failure === undefined) return;
  throw declined('The hand-back command failed', {
    detail: `${failure} ${said}`.trim(),
    advice: 'Copy a token instead, or release the embodiment.',
  });
}
