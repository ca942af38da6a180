import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { MessageChannelMain, utilityProcess, type MessagePortMain, type UtilityProcess } from 'electron';
import type { SourceId } from '#shared/api/engine.ts';
import { connectRpc, type Carrier, type Remote } from '#shared/api/rpc.ts';
import type { OwnCommand } from '../bridges/mcp/tap-offer.ts';
import { createDemoHost } from '../demo/launcher/demo-host.ts';
import type { OpenPaths } from '../studio/core/platform.ts';
import type { Launch } from '../studio/launch.ts';
import type { AppLog } from './app-log.ts';
import { keychain } from './keychain.ts';
import { ownCommand } from './own-command.ts';
import { stayAwake } from './stay-awake.ts';

/** What the engine's process offers Electron's main process. A message that carries a port is a new window. */
export interface EngineProcessApi {
  /** Resolves with the source of the first file, which may have been open already. */
  launch(launch: Launch, ownCommand: OwnCommand): Promise<SourceId | undefined>;
  ping(): void;
  tappedAgents(): string[];
  close(): Promise<void>;
}

/** What the engine's process tells the app's log. */
export interface EngineLogApi {
  protect(secret: string): void;
  logFatal(error: string): void;
}

const LONGEST_CLOSE_MS = 15_000;
const LONGEST_ANSWER_MS = 3000;

const carrierOf = (child: UtilityProcess): Carrier => ({
  post: (message) => child.postMessage(message),
  listen: (receive) => child.on('message', receive),
});

function fork(entry: URL, name: string, log: AppLog, args: string[] = []): UtilityProcess {
  const child = utilityProcess.fork(fileURLToPath(entry), args, {
    serviceName: `AWP Studio ${name}`,
    stdio: ['ignore', 'inherit', 'pipe'],
  });
  if (child.stderr) createInterface(child.stderr).on('line', (line) => log.error(`${name}: ${line}`));
  return child;
}

/** The engine's utility process, with the demo worlds that it has asked for. */
export class EngineProcess {
  readonly #child: UtilityProcess;
  readonly #engine: Remote<EngineProcessApi>;
  readonly #log: AppLog;
  readonly #ownCommand: OwnCommand;
  #launched: Promise<SourceId | undefined> = Promise.resolve(undefined);
  #isClosing = false;

  constructor(
    entries: { desktop: URL; engine: URL; demo: URL },
    launch: Launch,
    log: AppLog,
    onCrash: (open: OpenPaths) => void,
  ) {
    const demos = new Set<UtilityProcess>();
    const demoHost = createDemoHost(() => {
      const demo = fork(entries.demo, 'demo world', log);
      demos.add(demo.on('exit', () => demos.delete(demo)));
      return { ...carrierOf(demo), kill: () => demo.kill(), onExit: (listener) => demo.on('exit', listener) };
    });

    this.#log = log;
    this.#ownCommand = ownCommand(entries.desktop);
    this.#child = fork(entries.engine, 'engine', log, launch?.files ? ['--opens-file'] : []);
    let open: OpenPaths = [];
    const noteOpen = (paths: OpenPaths) => void (open = paths);
    const logApi: EngineLogApi = {
      protect: (secret) => log.protect(secret),
      logFatal: (error) => log.error('engine:', error),
    };
    this.#engine = connectRpc<EngineProcessApi>(
      { ...keychain, ...demoHost, ...logApi, noteOpen, stayAwake },
      carrierOf(this.#child),
    );
    void this.open(launch);
    this.#child.on('exit', (code) => {
      this.#engine.$close(new Error('The engine has stopped.'));
      for (const demo of demos) demo.kill();
      stayAwake('nothing');
      if (this.#isClosing) return;
      log.error(`The engine ended with code ${code}`);
      onCrash(open);
    });
  }

  /** Opens things in the order in which they were asked for. */
  open(launch: Launch): Promise<SourceId | undefined> {
    for (const token of [launch?.observe?.token, launch?.approver?.token, launch?.approver?.approverToken])
      this.#log.protect(token ?? '');
    return (this.#launched = this.#launched
      .then(() => this.#engine.launch(launch, this.#ownCommand))
      // If the engine dies meanwhile, that is reported once, by its exit.
      .catch(() => undefined));
  }

  /** A port straight to the engine, so that no frame passes through the main process. */
  async connectWindow(): Promise<MessagePortMain> {
    await this.#launched;
    const { port1, port2 } = new MessageChannelMain();
    this.#child.postMessage(null, [port1]);
    return port2;
  }

  ping(): Promise<void> {
    return this.#engine.ping();
  }

  /** It then counts as crashed. A process that hangs may not act on a gentler signal. */
  kill(): void {
    const { pid } = this.#child;
    this.#log.error('The engine did not answer, and is ended');
    if (pid !== undefined) process.kill(pid, 'SIGKILL');
  }

  /** The agents that quitting would cut off. An engine that is dead or stuck relays none. */
  tappedAgents(): Promise<string[]> {
    return Promise.race([this.#engine.tappedAgents().catch(() => []), setTimeout(LONGEST_ANSWER_MS, [])]);
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    const closed = this.#launched.then(() => this.#engine.close()).catch(() => undefined);
    // A stuck engine must not keep the studio from quitting; worlds then stop by their watchdogs.
    await Promise.race([closed, setTimeout(LONGEST_CLOSE_MS)]);
    this.#child.kill();
  }
}
