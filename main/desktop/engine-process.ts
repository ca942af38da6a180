import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { MessageChannelMain, utilityProcess, type MessagePortMain, type UtilityProcess } from 'electron';
import { connectRpc, type Carrier, type Remote } from '#shared/api/rpc.ts';
import type { OwnCommand } from '../bridges/mcp/tap-offer.ts';
import { createDemoHost } from '../engine/demo-host.ts';
import type { Launch } from '../engine/engine.ts';
import type { OpenPaths } from '../engine/recovery.ts';
import { keychain } from './keychain.ts';
import { ownCommand } from './own-command.ts';

/** What the engine's process offers Electron's main process. A message that carries a port is a new window. */
export interface EngineProcessApi {
  launch(launch: Launch, ownCommand: OwnCommand): Promise<void>;
  tappedAgents(): string[];
  close(): Promise<void>;
}

const LONGEST_CLOSE_MS = 15_000;
const LONGEST_ANSWER_MS = 3000;

const carrierOf = (child: UtilityProcess): Carrier => ({
  post: (message) => child.postMessage(message),
  listen: (receive) => child.on('message', receive),
});

/** The engine's utility process, with the demo worlds that it has asked for. */
export class EngineProcess {
  readonly #child: UtilityProcess;
  readonly #engine: Remote<EngineProcessApi>;
  readonly #launched: Promise<void>;
  #isClosing = false;

  constructor(
    entries: { desktop: URL; engine: URL; demo: URL },
    launch: Launch,
    onCrash: (open: OpenPaths) => void,
  ) {
    const demos = new Set<UtilityProcess>();
    const demoHost = createDemoHost(() => {
      const demo = utilityProcess.fork(fileURLToPath(entries.demo), [], {
        serviceName: 'AWP Studio demo world',
      });
      demos.add(demo.on('exit', () => demos.delete(demo)));
      return { ...carrierOf(demo), kill: () => demo.kill(), onExit: (listener) => demo.on('exit', listener) };
    });

    this.#child = utilityProcess.fork(fileURLToPath(entries.engine), [], {
      serviceName: 'AWP Studio engine',
    });
    let open: OpenPaths = [];
    const noteOpen = (paths: OpenPaths) => void (open = paths);
    this.#engine = connectRpc<EngineProcessApi>(
      { ...keychain, ...demoHost, noteOpen },
      carrierOf(this.#child),
    );
    // If the engine dies meanwhile, that is reported once, by its exit.
    this.#launched = this.#engine.launch(launch, ownCommand(entries.desktop)).catch(() => undefined);
    this.#child.on('exit', () => {
      this.#engine.$close(new Error('The engine has stopped.'));
      for (const demo of demos) demo.kill();
      if (!this.#isClosing) onCrash(open);
    });
  }

  /** A port straight to the engine, so that no frame passes through the main process. */
  async connectWindow(): Promise<MessagePortMain> {
    await this.#launched;
    const { port1, port2 } = new MessageChannelMain();
    this.#child.postMessage(null, [port1]);
    return port2;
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
