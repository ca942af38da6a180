import { isDeepStrictEqual } from 'node:util';
import { Host } from '../../awp/host/host.ts';
import type { WorldPort } from '../../awp/host/listener.ts';
import { settleWithin, systemClock } from '../../system/timing.ts';
import { GameWorld, type GameWorldOptions } from './game-world.ts';
import type { Request } from './messages.ts';
import type { Order } from './order.ts';
import { worldManifest } from './world-manifest.ts';

const HEARTBEAT_MS = 2500;
const RECONNECT_WINDOW_MS = 8000;
/** Half of what a game allows for opening a session. */
const AUDIENCE_PATIENCE_MS = 1000;

interface StageOptions extends GameWorldOptions {
  port: WorldPort;
  /** There is a new world at the address. The game is kept waiting briefly for this, so that its start is seen. */
  onWorld: () => Promise<void>;
  onShown: (session: Request<'session'>) => void;
  onError: (error: unknown) => void;
}

/** Which game the AWP address shows. The world is replaced only for a game that needs another manifest. */
export class Stage {
  readonly #options: StageOptions;
  #current?: { world: GameWorld; host: Host };

  constructor(options: StageOptions) {
    this.#options = options;
  }

  get world(): GameWorld | undefined {
    return this.#current?.world;
  }

  async show(session: Request<'session'>, telemetry?: Request<'telemetry'>): Promise<void> {
    const { onWorld, onShown, onError } = this.#options;
    const manifest = worldManifest(session);
    const kept = isDeepStrictEqual(manifest, this.world?.manifest) ? this.world : undefined;
    const world = kept ?? this.#replace(new GameWorld(manifest, this.#options));
    world.follow(session);
    if (telemetry) world.list(telemetry);
    onShown(session);
    if (!kept) await settleWithin(systemClock, AUDIENCE_PATIENCE_MS, onWorld().catch(onError));
    world.log.add(`${session.client_id} opened a session`, { route: 'session', request: session });
  }

  ask(request: Request<'decide'>): Order[] {
    return this.world?.ask(request, () => this.#current?.host.beginDueActions()) ?? [];
  }

  #replace(world: GameWorld): GameWorld {
    const { port, nowNs, onError } = this.#options;
    // Left to the shutdown, an order would end with no word of why.
    this.#current?.world.voidOrders('a game opened a session with another manifest');
    this.#current?.host.beginDueActions();
    const host = new Host(world, {
      nowNs,
      heartbeatMs: HEARTBEAT_MS,
      reconnectWindowMs: RECONNECT_WINDOW_MS,
      onError,
    });
    this.#current = { world, host };
    port.serve(host);
    return world;
  }
}
