// The options shared by the commands that open the studio itself.
import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { addressOf, type AddressOptions } from '#main/awp/link/address-flags.ts';
import type { Launch } from '#main/studio/launch.ts';
import { DEFAULT_TAP_PORT } from '#shared/api/tap.ts';
import { resolveAddress } from '#main/system/file-address.ts';
import { resolveTyped } from '#main/system/typed-path.ts';
import { isRemote, isUrl } from '#shared/base/remote-address.ts';
import { isMomentLink, parseMomentLink } from '#shared/data/moment-link.ts';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import {
  approverTokenOption,
  modeOption,
  parsePort,
  secondsOption,
  tokenOption,
  withAddressOptions,
} from './conventions.ts';

export interface WorldOptions extends AddressOptions {
  token?: string;
  approverToken?: string;
  tap?: string;
  tapPort?: number;
  at?: number;
  model?: string[];
}

export const withWorldArgument = (command: Command): Command =>
  withAddressOptions(
    command
      .argument(
        '[url|files...]',
        'a world to observe at once, such as ws://127.0.0.1:8710, or recordings and logs to open together, by path or URL, or an awp-studio:// link',
      )
      .addOption(
        secondsOption('--at <time>', 'open the first file at this time, in seconds or as `info` prints it'),
      )
      .option(
        '--model <path>',
        'a robot’s URDF, xacro or glTF, which is kept for that world; give it again for each other folder of its meshes',
        (path: string, earlier: string[] | undefined) => [...(earlier ?? []), resolveTyped(path)],
      )
      .addOption(tokenOption('bearer token for that world'))
      .addOption(approverTokenOption('answer the approval requests of that world, or of the tapped one'))
      .option('--tap <url>', 'start a tap that relays agents to this world')
      .option(
        '--tap-port <port>',
        `the tap’s port on 127.0.0.1 (default: ${DEFAULT_TAP_PORT}, or a free one)`,
        parsePort,
      ),
  );

export const demoModeOption = () => modeOption('time model of the demo world').default('streaming');

/** The two commands that open the desktop app. */
export function registerOpening(program: Command, open: (launch: Launch) => void | Promise<void>): void {
  withWorldArgument(program).action((targets: string[], options: WorldOptions) =>
    open(launchOf(targets, options, program)),
  );
  program
    .command('demo')
    .description('open the studio on the bundled demo world')
    .addOption(demoModeOption())
    .action(({ mode }: { mode: TimeModel }) => open({ demo: mode }));
}

/** The system hands a clicked link over as arguments, so whatever came with it may be the link's own doing. */
function linkLaunch(targets: string[], command: Command): Launch {
  const [link = ''] = targets;
  const given = Object.keys(command.opts()).filter((name) => command.getOptionValueSource(name) === 'cli');
  if (targets.length > 1 || given.some((name) => name !== 'port'))
    command.error('error: a link is opened on its own, without files or options');
  parseMomentLink(link);
  return { link };
}

export function launchOf(targets: string[], options: WorldOptions, command: Command): Launch {
  if (targets.some(isMomentLink)) return linkLaunch(targets, command);
  const { tap: url, tapPort: port } = options;
  if (url === undefined && port !== undefined) command.error('error: --tap-port needs --tap');
  const tap = url === undefined ? undefined : { world: addressOf(url, options), port };
  const opened = targetsOf(targets, options, command);
  const { approverToken, token, at, model } = options;
  const absent = model?.find((path) => !existsSync(path));
  if (absent !== undefined) command.error(`error: --model names no file or folder: ${absent}`);
  if (at !== undefined && !opened?.files) command.error('error: --at needs a file');
  const address = opened?.observe?.address ?? tap?.world;
  if (!address && command.getOptionValueSource('approverToken') === 'cli')
    command.error('error: --approver-token needs a URL or --tap');
  return {
    ...opened,
    atNs: at === undefined ? undefined : Math.round(at * 1e9),
    model,
    tap,
    approver: address && approverToken ? { address, approverToken, token } : undefined,
  };
}

function targetsOf(targets: string[], options: WorldOptions, command: Command): Launch {
  const [url] = targets;
  if (url === undefined) return undefined;
  if (targets.length === 1 && url.includes('://') && !isUrl(url))
    return { observe: { address: addressOf(url, options), token: options.token } };
  // Most likely it is a mistyped command.
  const missing = targets.find((path) => !isRemote(path) && !existsSync(resolveAddress(path)));
  if (missing !== undefined)
    command.error(`error: '${missing}' is neither a command, a file, nor a ws:// or wss:// URL on its own`);
  return { files: targets.map((path) => resolveAddress(path)) };
}
