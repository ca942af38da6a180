// What every command shares: exit codes, common options and how it is stopped.
import { InvalidArgumentError, Option } from 'commander';
import { parseTime } from '#shared/format.ts';

export const EXIT_AT_FAULT = 1;
export const EXIT_COULD_NOT_RUN = 2;

export const tokenOption = (description: string) =>
  new Option('--token <token>', description).env('AWP_TOKEN');

export const caOption = () =>
  new Option('--ca <file>', 'PEM file of certificate authorities to trust for wss://');

export const cleartextOption = () =>
  new Option('--allow-cleartext-token', 'send the token over ws:// even to another machine');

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

/** Resolves at the first SIGINT or SIGTERM; a second one ends the process at once. */
export function interrupted(): Promise<void> {
  return new Promise((resolve) => {
    const stop = () => {
      process.off('SIGINT', stop).off('SIGTERM', stop);
      resolve();
    };
    process.on('SIGINT', stop).on('SIGTERM', stop);
  });
}
