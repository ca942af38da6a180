// The options shared by the commands that open the studio itself.
import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import type { Launch } from '#main/engine/engine.ts';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import { caOption, cleartextOption, tokenOption } from './conventions.ts';

export interface WorldOptions {
  token?: string;
  ca?: string;
  allowCleartextToken?: boolean;
}

export const withWorldArgument = (command: Command): Command =>
  command
    .argument('[url]', 'a world to observe at once, such as ws://127.0.0.1:8710')
    .addOption(tokenOption('bearer token for that world'))
    .addOption(caOption())
    .addOption(cleartextOption());

const MODES: TimeModel[] = ['streaming', 'lockstep'];

export const demoModeOption = () =>
  new Option('--mode <mode>', 'time model of the demo world').choices(MODES).default(MODES[0]);

export function observeLaunch(
  url: string | undefined,
  { token, ca, allowCleartextToken }: WorldOptions,
): Launch {
  if (url === undefined) return undefined;
  return { observe: { address: { url, caFile: ca && resolve(ca), allowCleartextToken }, token } };
}
