// What every command shares: exit codes, common options and how it is stopped.
import { constants } from 'node:os';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { TimeModel } from '#shared/awp/schemas/common.ts';
import { parseTime } from '#shared/base/format.ts';

export const EXIT_AT_FAULT = 1;
export const EXIT_COULD_NOT_RUN = 2;

export const tokenOption = (description: string) =>
  new Option('--token <token>', description).env('AWP_TOKEN');

export const approverTokenOption = (description: string) =>
  new Option('--approver-token <token>', description).env('AWP_APPROVER_TOKEN');

export const modeOption = (description: string) =>
  new Option('--mode <mode>', description).choices(TimeModel.enum);

export const repeatableOption = (flags: string, description: string) =>
  new Option(flags, `${description}; repeatable`).argParser((value, earlier?: string[]) => [
    ...(earlier ?? []),
    value,
  ]);

/** Adds the flags of `AddressOptions`. */
export const withAddressOptions = (command: Command): Command =>
  command
    .option('--ca <file>', 'PEM file of certificate authorities to trust for wss://')
    .option('--cert <file>', 'PEM file of a client certificate for wss://')
    .option('--key <file>', 'PEM file of its private key, unless --cert holds it')
    .option('--allow-cleartext-token', 'send the token over ws:// even to another machine');

export const wholeNumberFrom = (least: number) => (text: string) => {
  if (!/^\d{1,9}$/.test(text) || Number(text) < least)
    throw new InvalidArgumentError(`It is a whole number, ${least} or more.`);
  return Number(text);
};

export const parseMilliseconds = wholeNumberFrom(100);

export function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('A port is 0 to 65535.');
  return Number(text);
}

export const portOption = (defaultPort: number) =>
  new Option('--port <port>', 'port on 127.0.0.1; 0 picks a free one')
    .default(defaultPort)
    .argParser(parsePort);

export const secondsOption = (flags: string, description: string) =>
  new Option(flags, description).argParser((text) => {
    if (/^(\d+\.?\d*|\.\d+)(e-?\d+)?$/.test(text)) return Number(text);
    const timeNs = parseTime(text);
    if (timeNs === undefined)
      throw new InvalidArgumentError('Give seconds, such as 12.5, or a time, such as 01:04.593.');
    return timeNs / 1e9;
  });

/** Resolves at the first SIGINT, SIGTERM or SIGHUP. A second of the first two ends the process at once. */
export function interrupted(): Promise<void> {
  let isStopping = false;
  return new Promise((resolve) => {
    // The listeners stay: the libraries that tidy up lock files end a process that has none but theirs.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
      process.on(signal, () => {
        // An SSH connection that drops may hang up more than once.
        if (isStopping && signal !== 'SIGHUP') process.exit(128 + constants.signals[signal]);
        isStopping = true;
        resolve();
      });
    // Windows has no gentle signal, so `npm run dev` sends a message instead.
    process.on('message', (message) => message === 'quit' && resolve()).channel?.unref();
  });
}

/** Aborts when `interrupted` would resolve. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  void interrupted().then(() => controller.abort());
  return controller.signal;
}
