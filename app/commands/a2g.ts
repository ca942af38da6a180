import { rm } from 'node:fs/promises';
import { Option, type Command } from 'commander';
import { recordToFile } from '#main/studio/file-recording.ts';
import {
  A2G_PORT,
  GAME_AXES,
  GAME_BRIDGE_DEFAULTS,
  type GameAxes,
  type GameBridgeStatus,
} from '#shared/api/a2g.ts';
import { printable } from '#shared/base/format.ts';
import { formatProblem } from '#shared/base/problem.ts';
import { ENTRIES } from './entries.ts';
import { interrupted, parseMilliseconds, parsePort, portOption, tokenOption } from './conventions.ts';

interface Options {
  port: number;
  worldPort: number;
  token?: string;
  upstream?: string;
  upstreamTimeoutMs: number;
  allowOrigin?: string[];
  axes: GameAxes;
  silenceMs: number;
  out?: string;
}

function printChange({ game, caller, refusal }: Partial<GameBridgeStatus>): void {
  if (game) console.error(`${printable(game)} has opened a session.`);
  if (caller)
    console.error(`${caller} sends telemetry. It is shown once it opens a session, in its AI mode.`);
  if (refusal) console.error(formatProblem(refusal));
}

async function serveGames({ out, allowOrigin, ...options }: Options): Promise<void> {
  const stopped = interrupted();
  // Other commands should not pay for loading the bridge.
  const { startBridge } = await import('#main/bridges/a2g/bridge.ts');
  const { WorldRecording } = await import('#main/bridges/a2g/world-recording.ts');
  const file = out === undefined ? undefined : await recordToFile(out, ENTRIES.dataWorker, options.token);
  const recording = file && new WorldRecording(file, options.token);
  try {
    const bridge = await startBridge({
      ...options,
      origins: allowOrigin,
      onWorld: async (url) => recording?.observe(url),
      onChange: printChange,
    });
    const { url, worldUrl } = bridge.status;
    console.log(`${url}\n${worldUrl}`);
    console.error(
      'Give your game the first address. Once it has opened a session, the second is its AWP world.',
    );
    await stopped;
    await bridge.close(async () => recording?.close());
  } finally {
    await file?.close();
    // With no game, no file is left in the way of the next try.
    if (out !== undefined && recording?.isEmpty) await rm(out);
  }
  if (out !== undefined)
    console.error(recording?.isEmpty ? 'No game came, so nothing was recorded.' : `Recorded to ${out}.`);
}

export function registerA2g(program: Command): void {
  const { axes, silenceMs, upstreamTimeoutMs } = GAME_BRIDGE_DEFAULTS;
  program
    .command('a2g')
    .description('be the decision service of an Agent2Game game, and present the game as an AWP world')
    .addOption(portOption(A2G_PORT))
    .option('--world-port <port>', 'port of the AWP world; 0 picks a free one', parsePort, 0)
    .addOption(tokenOption('bearer token that AWP agents must present'))
    .option('--out <file>', 'record the world to this MCAP file; it must not exist')
    .option('--upstream <url>', 'a real decision service, for whatever has no order')
    .option('--upstream-timeout-ms <ms>', 'how long it has to answer', parseMilliseconds, upstreamTimeoutMs)
    .option('--allow-origin <origin...>', 'pages that may call, such as http://localhost:5173')
    .addOption(
      new Option('--axes <axes>', 'the convention of the game’s positions').choices(GAME_AXES).default(axes),
    )
    .option('--silence-ms <ms>', 'silence after which a game loses its orders', parseMilliseconds, silenceMs)
    .action(serveGames);
}
