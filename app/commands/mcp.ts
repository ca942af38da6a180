import { resolve } from 'node:path';
import type { Command } from 'commander';
import { readCatalogue, type CatalogueFlags } from '#main/bridges/mcp/catalogue.ts';
import { printable } from '#shared/base/format.ts';
import { ENTRIES } from './entries.ts';
import { repeatableOption, secondsOption, withAddressOptions } from './conventions.ts';

const DEFAULT_IDLE_S = 120;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

interface McpOptions extends CatalogueFlags {
  idle: number;
  outDir?: string;
}

async function mcp({ idle, outDir, ...flags }: McpOptions, command: Command): Promise<void> {
  if (!(idle >= 1 && Number.isFinite(idle))) command.error('error: --idle is 1 second or more');
  const catalogue = readCatalogue(flags, process.env);
  // A host repeats its signal while the sessions are closing, so a second one is no reason to hurry.
  const stopped = new Promise((resolve) => SIGNALS.forEach((signal) => process.on(signal, resolve)));
  // A host that was killed has taken stderr with it, and the sessions are still to be closed.
  process.stderr.on('error', () => undefined);
  // The desktop app loads this command at every start.
  const [{ serveMcp }, { recordToFile, recordToLibrary }] = await Promise.all([
    import('#main/bridges/mcp/server/serve.ts'),
    import('#main/studio/file-recording.ts'),
  ]);
  await serveMcp({
    catalogue,
    idleS: idle,
    outFolder: outDir && resolve(outDir),
    record: (path, token) =>
      path === undefined
        ? recordToLibrary(ENTRIES.dataWorker, token)
        : recordToFile(path, ENTRIES.dataWorker, token),
    logWorker: ENTRIES.logWorker,
    stopped,
    log: (line) => console.error(printable(line)),
  });
}

export function registerMcp(program: Command): void {
  const command = program
    .command('mcp')
    .description('let an assistant drive worlds and read recordings, as an MCP server on stdio')
    .addOption(repeatableOption('--world <name=url>', 'a world, or a tap, that the assistant may drive'))
    .addOption(repeatableOption('--recording <name=file>', 'a recording or a log that it may read'))
    .addOption(repeatableOption('--token <name=token>', 'a world’s bearer token (env: AWP_TOKEN_<NAME>)'))
    .addOption(repeatableOption('--token-file <name=file>', 'a file that holds a world’s token'))
    .addOption(
      repeatableOption(
        '--omit-stale-basis <name>',
        'in that world, act without a basis that it would refuse as too old',
      ),
    )
    .addOption(
      secondsOption('--idle <seconds>', 'close a session after this long without a tool call').default(
        DEFAULT_IDLE_S,
      ),
    )
    .option('--out-dir <folder>', 'record each session to a file there, and not to the flight recorder');
  withAddressOptions(command).action(mcp);
}
