import { randomUUID } from 'node:crypto';
import type { TapsApi } from '#shared/api/engine.ts';
import type { WorldAddress } from '#shared/api/link.ts';
import {
  agentWithEmbodiments,
  DEFAULT_OTLP_PORT,
  DEFAULT_TAP_PORT,
  type McpServerEntry,
  type TapInfo,
  type TapRequest,
} from '#shared/api/tap.ts';
import { declined, type Problem } from '#shared/base/problem.ts';
import type { OwnCommand } from '../../bridges/mcp/tap-offer.ts';
import { Tap } from '../../sources/tap/tap.ts';
import type { AgentSink, TappedAgent } from '../../sources/tap/tapped-agent.ts';
import type { Core } from '../core/feature.ts';
import { type TapSetup, TappedSource } from '../../sources/tap/tapped-source.ts';

/** Of the agents that have left a tap, this many stay open. The others are in the library. */
const MAX_DEPARTED = 4;

type Needs = Pick<Core, 'sources' | 'record' | 'changed' | 'workers'>;

/** Tells MCP hosts how to reach a tap. */
interface TapOffers {
  offerTap(command: OwnCommand, tapUrl: string, demoToken: string | undefined): Promise<McpServerEntry>;
  withdrawDemoToken(tapUrl: string): Promise<void>;
}

interface Running extends Pick<TapSetup, 'besideId' | 'beforeStop'> {
  tap: Tap;
  info: TapInfo;
  world: WorldAddress;
}

/** The engine's taps. Each agent on one is a source, and they share a timeline. */
export class Taps {
  /** Once it is set, each new tap says how an MCP host can reach it. */
  ownCommand: OwnCommand | undefined;
  readonly #core: Needs;
  readonly #offers: TapOffers;
  readonly #running = new Map<string, Running>();

  constructor(core: Needs, offers: TapOffers) {
    [this.#core, this.#offers] = [core, offers];
    core.sources.onRemoval((source) => {
      if (source instanceof TappedSource) this.#forgetIfEmpty(source.tap.id);
    });
  }

  get state() {
    return { taps: this.infos };
  }

  get infos(): TapInfo[] {
    return [...this.#running.values()].map(({ info }) => info);
  }

  /** The agents that quitting would cut off. */
  get connectedAgents(): string[] {
    return this.infos
      .filter(({ isDemo }) => !isDemo)
      .flatMap(({ id }) => this.#sourcesOf(id))
      .flatMap(({ info: { tap } }) => (tap?.agent.isConnected ? [agentWithEmbodiments(tap.agent)] : []));
  }

  api(): TapsApi {
    return {
      startTap: (request) => this.start(request),
      stopTap: async (id) => {
        await this.#running.get(id)?.beforeStop?.();
        await this.#stop(id);
      },
      removeTap: async (id) => {
        await this.#running.get(id)?.beforeStop?.();
        await this.remove(id);
      },
      holdNewAgents: (id, isOn) => {
        const running = this.#running.get(id);
        if (running) running.info.holdsNewAgents = isOn;
        this.#core.changed();
      },
      intervene: (id, intervention) => this.get(id).intervene(intervention),
    };
  }

  get(sourceId: string): TappedSource {
    const source = this.#core.sources.get(sourceId);
    if (source instanceof TappedSource) return source;
    throw declined('That source is not an agent on a tap');
  }

  async start({ world, port }: TapRequest, options: TapSetup = {}): Promise<TapInfo> {
    const { usualPort = DEFAULT_TAP_PORT, demoToken, besideId, beforeStop } = options;
    const onAgent = (agent: TappedAgent) => this.#sinkFor(running, agent);
    const isDemo = demoToken !== undefined;
    const onProblem = (problem: Problem) => {
      info.otlpProblem = problem;
      this.#core.changed();
    };
    const otlp = isDemo
      ? undefined
      : {
          port: port === 0 ? 0 : DEFAULT_OTLP_PORT,
          mayMove: true,
          worker: this.#core.workers.otlpWorker,
          onProblem,
        };
    const listen = (on: number) =>
      Tap.start({ world, port: on, otlp, onAgent, onChange: this.#core.changed });
    // Any other reason for the first failure comes again in the second.
    const tap = await (port === undefined ? listen(usualPort).catch(() => listen(0)) : listen(port));
    const info: TapInfo = {
      id: randomUUID(),
      url: tap.url,
      otlpUrl: tap.otlpUrl,
      worldUrl: world.url,
      isListening: true,
      isDemo,
    };
    const running: Running = { tap, info, world, besideId, beforeStop };
    this.#running.set(info.id, running);
    info.mcp = this.ownCommand && (await this.#offers.offerTap(this.ownCommand, tap.url, demoToken));
    this.#core.changed();
    return info;
  }

  async remove(id: string): Promise<void> {
    await this.#stop(id);
    await this.#core.sources.removeAll(this.#sourcesOf(id));
  }

  async close(): Promise<void> {
    await Promise.all(this.infos.map(({ id }) => this.remove(id)));
  }

  /** Cuts its agents off. What it recorded stays open. */
  async #stop(id: string): Promise<void> {
    const running = this.#running.get(id);
    if (!running) return;
    // Once the port is free, the file may be another studio's.
    const hasToken = running.info.isDemo && running.info.isListening;
    running.info.isListening = false;
    if (hasToken) await this.#offers.withdrawDemoToken(running.info.url);
    await running.tap.close();
    this.#forgetIfEmpty(id);
  }

  #sourcesOf(id: string): TappedSource[] {
    return this.#core.sources.ofKind(TappedSource).filter(({ tap }) => tap.id === id);
  }

  #forgetIfEmpty(id: string): void {
    if (!this.#running.get(id)?.info.isListening && this.#sourcesOf(id).length === 0)
      this.#running.delete(id);
    this.#core.changed();
  }

  /** An agent that comes back after its source was closed gets a new one. Only the id is kept, so the old one is freed. */
  #sinkFor(running: Running, agent: TappedAgent): AgentSink {
    let id = '';
    const shown = () => this.#core.sources.find(id) as TappedSource | undefined;
    const recorder = () => {
      const source = shown() ?? this.#addSource(running, agent);
      id = source.id;
      return source.recorder;
    };
    return {
      record: (entry) => recorder().record(entry),
      protect: (secret, isCertain) => recorder().redactor.protect(secret, isCertain),
      redact: (entry) => recorder().redactor.redact(entry),
      isShown: () => shown() !== undefined,
      // A connection that is slow to name itself must not leave a nameless source behind.
      handedOver: () => {
        const source = shown();
        if (source && agent.status.name === undefined && !agent.status.session && !source.isInUse)
          void this.#core.sources.remove(source);
      },
    };
  }

  #addSource(running: Running, agent: TappedAgent): TappedSource {
    const { sources, record, changed } = this.#core;
    const siblings = this.#sourcesOf(running.info.id);
    const id = randomUUID();
    const source = new TappedSource(id, running, agent, record(id, running.world.url, 'tapped'));
    sources.add(source);
    sources.identify(id, id);
    const beside = sources.find(siblings[0]?.id ?? running.besideId ?? '');
    if (beside) sources.shareTimeline(id, beside.id);
    // Setting a breakpoint is recorded, and the record that made this source is still on its way.
    if (running.info.holdsNewAgents)
      queueMicrotask(() => agent.setBreakpoints([{ method: 'action.submit' }]));

    // Those that never had a session go first.
    const rank = ({ agent: { status } }: TappedSource) => (status.session ? 1 : 0);
    const departed = siblings.filter(({ isInUse }) => !isInUse).sort((a, b) => rank(a) - rank(b));
    for (const old of departed.slice(0, -MAX_DEPARTED)) void sources.remove(old);
    changed();
    return source;
  }
}
