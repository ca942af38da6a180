import { randomUUID } from 'node:crypto';
import type { WorldAddress } from '#shared/api/link.ts';
import { agentWithEmbodiments, DEFAULT_TAP_PORT, type TapInfo, type TapRequest } from '#shared/api/tap.ts';
import { ProblemError } from '#shared/base/problem.ts';
import { offerTap, withdrawDemoToken, type OwnCommand } from '../../bridges/mcp/tap-offer.ts';
import { Tap } from '../../sources/tap/tap.ts';
import type { AgentSink, TappedAgent } from '../../sources/tap/tapped-agent.ts';
import { LiveSource } from '../../control/live-source.ts';
import type { Recorder } from '../../sources/recorder.ts';
import type { OpenSources } from '../core/open-sources.ts';
import { TappedSource } from '../../sources/tap/tapped-source.ts';

/** Of the agents that have left a tap, this many stay open. The others are in the library. */
const MAX_DEPARTED = 4;
/** The same from launch to launch where it is free, so that an MCP host's settings stay good. */
const DEMO_TAP_PORT = 8739;

interface TapsOptions {
  sources: OpenSources;
  record: (id: string, worldUrl: string | undefined) => Recorder;
  changed: () => void;
}

interface Running {
  tap: Tap;
  info: TapInfo;
  world: WorldAddress;
  demoId: string | undefined;
}

/** The engine's taps. Each agent on one is a source, and they share a timeline. */
export class Taps {
  /** Once it is set, each new tap says how an MCP host can reach it. */
  ownCommand: OwnCommand | undefined;
  readonly #options: TapsOptions;
  readonly #running = new Map<string, Running>();

  constructor(options: TapsOptions) {
    this.#options = options;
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

  ofDemo(demoId: string): TapInfo | undefined {
    return [...this.#running.values()].find((running) => running.demoId === demoId)?.info;
  }

  worldOf(id: string): WorldAddress | undefined {
    return this.#running.get(id)?.world;
  }

  demoOf(id: string): string | undefined {
    return this.#running.get(id)?.demoId;
  }

  /** `demoId` is the source of the demo world whose agent it carries. */
  async start({ world, port }: TapRequest, demoId?: string): Promise<TapInfo> {
    const id = randomUUID();
    const onAgent = (agent: TappedAgent) => this.#sinkFor(id, agent);
    const listen = (on: number) => Tap.start({ world, port: on, onAgent, onChange: this.#options.changed });
    const isDemo = demoId !== undefined;
    const usualPort = isDemo ? DEMO_TAP_PORT : DEFAULT_TAP_PORT;
    // Any other reason for the first failure comes again in the second.
    const tap = await (port === undefined ? listen(usualPort).catch(() => listen(0)) : listen(port));
    const info: TapInfo = { id, url: tap.url, worldUrl: world.url, isListening: true, isDemo };
    this.#running.set(id, { tap, info, world, demoId });
    const demo = this.#options.sources.find(demoId ?? '');
    const demoToken = demo instanceof LiveSource ? demo.request.token : undefined;
    info.mcp = this.ownCommand && (await offerTap(this.ownCommand, tap.url, demoToken));
    this.#options.changed();
    return info;
  }

  holdNewAgents(id: string, isOn: boolean): void {
    const running = this.#running.get(id);
    if (running) running.info.holdsNewAgents = isOn;
    this.#options.changed();
  }

  /** Cuts its agents off. What it recorded stays open. */
  async stop(id: string): Promise<void> {
    const running = this.#running.get(id);
    if (!running) return;
    // Once the port is free, the file may be another studio's.
    const hasToken = running.info.isDemo && running.info.isListening;
    running.info.isListening = false;
    if (hasToken) await withdrawDemoToken(running.info.url);
    await running.tap.close();
    this.#forgetIfEmpty(id);
  }

  async remove(id: string): Promise<void> {
    await this.stop(id);
    await Promise.all(this.#sourcesOf(id).map((source) => this.removeSource(source)));
  }

  async removeSource(source: TappedSource): Promise<void> {
    if (source.isInUse && this.#running.get(source.tapId)?.info.isListening)
      throw new ProblemError({
        kind: 'invalid-input',
        title: `${source.info.name} still has a session or an intervention`,
        advice: 'Wait until it has neither, or stop the tap.',
      });
    this.#options.sources.delete(source.id);
    this.#forgetIfEmpty(source.tapId);
    await source.close();
  }

  async close(): Promise<void> {
    await Promise.all(this.infos.map(({ id }) => this.remove(id)));
  }

  #sourcesOf(id: string): TappedSource[] {
    return this.#options.sources.all
      .filter((source) => source instanceof TappedSource)
      .filter(({ tapId }) => tapId === id);
  }

  #forgetIfEmpty(id: string): void {
    if (!this.#running.get(id)?.info.isListening && this.#sourcesOf(id).length === 0)
      this.#running.delete(id);
    this.#options.changed();
  }

  /** An agent that comes back after its source was closed gets a new one. */
  #sinkFor(id: string, agent: TappedAgent): AgentSink {
    let source: TappedSource | undefined;
    const recorder = () => {
      if (!source || !this.#options.sources.find(source.id)) source = this.#addSource(id, agent);
      return source.recorder;
    };
    return {
      record: (entry) => recorder().record(entry),
      protect: (secret, isCertain) => recorder().redactor.protect(secret, isCertain),
      redact: (entry) => recorder().redactor.redact(entry),
      // A connection that is slow to name itself must not leave a nameless source behind.
      handedOver: () => {
        if (source && agent.status.name === undefined && !agent.status.session && !source.isInUse)
          void this.removeSource(source);
      },
    };
  }

  #addSource(tapId: string, agent: TappedAgent): TappedSource {
    const { sources, record, changed } = this.#options;
    const siblings = this.#sourcesOf(tapId);
    const id = randomUUID();
    const source = new TappedSource(id, tapId, agent, record(id, this.worldOf(tapId)?.url));
    sources.add(source);
    sources.identify(id, id);
    const beside = sources.find(siblings[0]?.id ?? this.demoOf(tapId) ?? '');
    if (beside) sources.shareTimeline(id, beside.id);
    // Setting a breakpoint is recorded, and the record that made this source is still on its way.
    if (this.#running.get(tapId)?.info.holdsNewAgents)
      queueMicrotask(() => agent.setBreakpoints([{ method: 'action.submit' }]));

    // Those that never had a session go first.
    const rank = ({ agent: { status } }: TappedSource) => (status.session ? 1 : 0);
    const departed = siblings.filter(({ isInUse }) => !isInUse).sort((a, b) => rank(a) - rank(b));
    for (const old of departed.slice(0, -MAX_DEPARTED)) void this.removeSource(old);
    changed();
    return source;
  }
}
