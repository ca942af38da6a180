import type { GameBridgeApi, GameBridgeInfo, GameBridgeRequest } from '#shared/api/a2g.ts';
import type { ConnectRequest } from '#shared/api/engine.ts';
import { defaultChoices } from '#shared/awp/choices.ts';
import { declined } from '#shared/base/problem.ts';
import type { OpenSource } from '../../sources/open-source.ts';
import type { Bridge } from './bridge.ts';
import type { LiveSource } from '../../control/live-source.ts';

interface Studio {
  worlds: { add(request: ConnectRequest): Promise<LiveSource> };
  sources: { onRemoval(hook: (source: OpenSource) => Promise<void>): void };
  changed(): void;
}

/** The studio's own Agent2Game bridge, and the source through which it reaches that world like any agent. */
export class GameBridge {
  readonly #studio: Studio;
  #bridge?: Bridge;
  #source?: LiveSource;
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(studio: Studio) {
    this.#studio = studio;
    // A bridge with nothing on screen would go on answering unseen.
    studio.sources.onRemoval(async (source) => {
      if (source === this.#source) await this.close();
    });
  }

  get state(): { gameBridge?: GameBridgeInfo } {
    return { gameBridge: this.#bridge && { ...this.#bridge.status, source: this.#source?.id } };
  }

  api(): GameBridgeApi {
    return {
      startGameBridge: (request) => this.#inTurn(() => this.#start(request)),
      stopGameBridge: () => this.close(),
    };
  }

  /** Its source stays open, with what it recorded. */
  close(): Promise<void> {
    return this.#inTurn(async () => {
      const [bridge, source] = [this.#bridge, this.#source];
      this.#bridge = this.#source = undefined;
      await bridge?.close(async () => source?.disconnect());
      this.#studio.changed();
    });
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const turn = this.#lastTurn.then(work);
    this.#lastTurn = turn.catch(() => undefined); // Its caller has the failure.
    return turn;
  }

  async #start({ port, upstream, origins, axes, silenceMs }: GameBridgeRequest): Promise<void> {
    if (this.#bridge) throw declined('A game bridge is already running', { advice: 'Stop it first.' });
    const { startBridge } = await import('./bridge.ts');
    this.#bridge = await startBridge({
      ...{ port, upstream, origins, axes, silenceMs },
      onWorld: (url) => this.#inTurn(() => this.#open(url)),
      onChange: () => this.#studio.changed(),
    });
    this.#studio.changed();
  }

  /** A user who left the director's seat to another agent goes on observing under a new manifest. */
  async #open(url: string): Promise<void> {
    if (!this.#bridge) return;
    const known = this.#source;
    const role = known?.info.control.choices?.embodiments.length === 0 ? 'observer' : 'agent';
    const source = (this.#source = known ?? (await this.#studio.worlds.add({ address: { url } })));
    await source.whileOpening(async () => {
      const manifest = await (known ? source.redial({ address: { url } }) : source.dial());
      // The link's status holds a refusal.
      if (manifest) await source.open(defaultChoices(manifest, role)).catch(() => undefined);
    });
  }
}
