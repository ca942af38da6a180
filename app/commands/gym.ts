import { InvalidArgumentError, type Command } from 'commander';
import { DEFAULT_GYM_WATCHDOG_MS } from '#shared/api/gym.ts';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import { isObject } from '#shared/base/json.ts';
import { formatProblem, ProblemError } from '#shared/base/problem.ts';
import { PRODUCT } from '#shared/base/product.ts';
import { interrupted, modeOption, parseMilliseconds, portOption, tokenOption } from './conventions.ts';
import { ENTRIES } from './entries.ts';

const DEFAULT_PORT = 8750;

interface Options {
  python?: string;
  mode: TimeModel;
  token?: string;
  port: number;
  kwargs?: object;
  camera: boolean;
  watchdogMs: number;
}

function parseKwargs(text: string): object {
  try {
    const kwargs: unknown = JSON.parse(text);
    if (isObject(kwargs)) return kwargs;
  } catch {
    // The example below helps more than the parser's message.
  }
  throw new InvalidArgumentError('Give a JSON object, such as {"max_episode_steps": 500}.');
}

async function serveGym(id: string, { camera, ...options }: Options): Promise<void> {
  const starting = new AbortController();
  const stopped = interrupted().then(() => starting.abort());
  // Other commands should not pay for loading the bridge.
  const { startGym } = await import('#main/bridges/gym/bridge.ts');
  const bridge = await startGym({
    ...{ ...options, id, hasCamera: camera, worker: ENTRIES.gymWorker, signal: starting.signal },
    onOutput: (text) => process.stderr.write(text),
    onProblem: (problem) => console.error(formatProblem(problem)),
  }).catch((error: unknown) => {
    if (!starting.signal.aborted) throw error;
  });
  if (!bridge) return;
  console.log(bridge.url);
  console.error(`${id} runs in ${options.mode}. To open it in the studio: ${PRODUCT.name} ${bridge.url}`);
  const problem = await Promise.race([stopped, bridge.failed]);
  await bridge.close();
  if (problem) throw new ProblemError(problem);
}

export function registerGym(program: Command): void {
  program
    .command('gym')
    .description('serve a Gymnasium environment as an AWP world')
    .argument('<env-id>', 'such as Pusher-v5, or module:Name-v0 for one that a module registers')
    .option('--python <path>', 'the interpreter that has Gymnasium; by default the one on the path')
    .addOption(modeOption('time model').default('streaming'))
    .addOption(tokenOption('bearer token that agents must present'))
    .addOption(portOption(DEFAULT_PORT))
    .option('--kwargs <json>', 'arguments for gymnasium.make, as a JSON object', parseKwargs)
    .option('--no-camera', 'start no renderer')
    .option(
      '--watchdog-ms <ms>',
      'silence after which an agent’s action ends',
      parseMilliseconds,
      DEFAULT_GYM_WATCHDOG_MS,
    )
    .action(serveGym);
}
