import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import { DataClient } from '#main/studio/data/data-client.ts';
import { Engine } from '#main/studio/engine.ts';
import type { Launch } from '#main/studio/launch.ts';
import { studioHome } from '#main/system/home.ts';
import { SettingsStore } from '#main/studio/core/settings-store.ts';
import { nodePlatform } from '#main/web/node-platform.ts';
import { serveStudio } from '#main/web/server.ts';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import { printable } from '#shared/base/format.ts';
import { ENTRIES } from './entries.ts';
import { interrupted, portOption } from './conventions.ts';
import { demoModeOption, launchOf, withWorldArgument, type WorldOptions } from './studio-options.ts';

const DEFAULT_PORT = 8730;

/** Serves the studio to a browser until interrupted. */
export async function serve(launch: Launch, port: number): Promise<void> {
  const stopped = interrupted();
  const home = studioHome();
  const data = new DataClient(ENTRIES.dataWorker, home);
  data.warmUp(launch?.files !== undefined);
  const settings = await SettingsStore.open(join(home, 'settings.json'));
  const engine = new Engine(home, settings, data, nodePlatform(ENTRIES.demo), ENTRIES);
  const { taps } = engine.features;
  taps.ownCommand = { command: process.execPath, args: [fileURLToPath(ENTRIES.cli)] };
  try {
    // A tap that cannot start must end the command, since no window may be there to show why.
    const tap = launch?.tap && (await taps.start(launch.tap));
    const server = await serveStudio(engine, fileURLToPath(ENTRIES.page), port);
    await engine.launch({ ...launch, tap: undefined });
    console.log(tap ? `${server.url}\n${tap.url}` : server.url);
    console.error(
      'Open that address in a browser. It holds this launch’s token, so keep it private. Ctrl+C stops.',
    );
    if (tap) console.error('Give your agent the second address in place of the world’s.');
    await stopped;
    for (const agent of taps.connectedAgents) console.error(`Cutting off ${printable(agent)}.`);
    server.close();
  } finally {
    await engine.close();
  }
}

export function registerServe(program: Command): void {
  withWorldArgument(program.command('serve'))
    .description('serve the studio to a browser on this machine')
    .option('--demo', 'open the demo world')
    .addOption(demoModeOption())
    .addOption(portOption(DEFAULT_PORT))
    .action(
      (
        targets: string[],
        options: WorldOptions & { demo?: boolean; mode: TimeModel; port: number },
        command: Command,
      ) => {
        if (options.demo && targets.length > 0)
          command.error('error: give a URL, files or --demo, and only one of them');
        return serve(
          { ...launchOf(targets, options, command), demo: options.demo ? options.mode : undefined },
          options.port,
        );
      },
    );
}
