import type { Command } from 'commander';
import type { DepotOptions } from '#main/demo/depot.ts';
import { DEFAULT_TIMINGS, type Timings } from '#main/demo/sim/timings.ts';
import {
  approverTokenOption,
  interrupted,
  modeOption,
  parseMilliseconds,
  portOption,
  tokenOption,
  wholeNumberFrom,
} from './conventions.ts';

const DEFAULT_PORT = 8720;

const DURATION_FLAGS: [keyof Timings, flag: string, description: string][] = [
  ['heartbeatMs', '--heartbeat-ms', 'heartbeat interval'],
  ['reconnectWindowMs', '--reconnect-window-ms', 'how long a lost session can be resumed'],
  ['watchdogMs', '--watchdog-ms', 'silence after which an agent’s robot stops'],
  ['commandWatchdogMs', '--command-watchdog-ms', 'pause in setpoints after which a drive action fails'],
  ['approvalTimeoutMs', '--approval-timeout-ms', 'how long an approver has'],
  ['maxBasisAgeMs', '--max-basis-age-ms', 'age at which an action’s basis is stale'],
];

async function serveDepot(options: DepotOptions): Promise<void> {
  const stopped = interrupted();
  // Other commands should not pay for building the warehouse.
  const { startDepot } = await import('#main/demo/depot.ts');
  const depot = await startDepot(options);
  const setEStop = (engaged: boolean) => () => {
    depot.setEStop(engaged);
    console.error(`The e-stop is ${engaged ? 'engaged' : 'released'}.`);
  };
  process.on('SIGUSR1', setEStop(true)).on('SIGUSR2', setEStop(false));
  console.log(depot.url);
  console.error(
    `Depot runs in ${options.mode}. kill -USR1 ${process.pid} engages its e-stop, and -USR2 releases it.`,
  );
  await stopped;
  await depot.close();
}

export function registerWorld(program: Command): void {
  const world = program
    .command('world')
    .description('run Depot, the demo world, by itself')
    .addOption(modeOption('time model').default('streaming'))
    .addOption(portOption(DEFAULT_PORT))
    .addOption(tokenOption('bearer token that agents must present'))
    .addOption(approverTokenOption('bearer token that makes a connection an approver'))
    .option('--audit-dir <folder>', 'write a hash-chained log of each session there')
    .option('--agent', 'let the demo agent work with robot_02')
    .option(
      '--max-rate-hz <hz>',
      'cap on every channel’s rate',
      wholeNumberFrom(1),
      DEFAULT_TIMINGS.maxRateHz,
    )
    .action(serveDepot);
  for (const [name, flag, description] of DURATION_FLAGS)
    world.option(`${flag} <ms>`, description, parseMilliseconds, DEFAULT_TIMINGS[name]);
}
