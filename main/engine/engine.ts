import { randomBytes, randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ConnectRequest, EngineState, WindowApi } from '#shared/api/engine.ts';
import type { SessionChoices } from '#shared/api/link.ts';
import { connectRpc, type Carrier } from '#shared/api/rpc.ts';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { defaultChoices } from '#shared/choices.ts';
import { ProblemError, toProblem, type Problem } from '#shared/problem.ts';
import { createApi } from './api.ts';
import type { DataClient } from './data-client.ts';
import { claimSpool } from './home.ts';
import { LiveSource } from './live-source.ts';
import type { Platform } from './platform.ts';
import { Recorder } from './recorder.ts';
import { SavedWorlds } from './saved-worlds.ts';
import { SettingsStore } from './settings-store.ts';
import { WindowFeed } from './window-feed.ts';

const SPOOL_BUDGET_BYTES = 2 * 1024 ** 3;
/** Ages grow even when nothing arrives, so windows hear of every source this often. */
const IDLE_NOTICE_MS = 250;

/** What to open at launch. */
export type Launch = { demo: TimeModel } | { observe: ConnectRequest } | undefined;

/** Holds the open sources and the settings, and serves any number of windows. */
export class Engine {
  readonly settings: SettingsStore;
  readonly savedWorlds: SavedWorlds;
  readonly platform: Platform;
  readonly #data: DataClient;
  readonly #spool: string;
  readonly #sources = new Map<string, LiveSource>();
  readonly #feeds = new Set<WindowFeed>();
  readonly #idleTimer: NodeJS.Timeout;
  #canKeepTokens = false;
  #launchProblem: Problem | undefined;

  constructor(home: string, data: DataClient, platform: Platform) {
    this.settings = new SettingsStore(join(home, 'settings.json'));
    this.savedWorlds = new SavedWorlds(this.settings, platform);
    this.platform = platform;
    this.#data = data;
    this.#spool = claimSpool(home);
    this.#idleTimer = setInterval(() => {
      for (const id of this.#sources.keys()) this.#grew(id, []);
    }, IDLE_NOTICE_MS);
  }

  get state(): EngineState {
    return {
      sources: [...this.#sources.values()].map((source) => source.info),
      theme: this.settings.current.theme,
      savedWorlds: this.savedWorlds.list(),
      canKeepTokens: this.#canKeepTokens,
      problem: this.#launchProblem ?? this.settings.problem,
    };
  }

  /** Resolves as soon as windows may attach; a world goes on connecting after that. */
  async launch(launch: Launch): Promise<void> {
    this.#canKeepTokens = await this.platform.isAvailable();
    try {
      if (launch && 'demo' in launch) await this.openDemo(launch.demo);
      else if (launch) await this.#observe(launch.observe);
    } catch (error) {
      this.#launchProblem = toProblem(error);
    }
  }

  /** Serves a window; call the result when it has gone. */
  attach(carrier: Carrier): () => void {
    const commander = {};
    const window = connectRpc<WindowApi>(createApi(this, commander), carrier, (problem) =>
      this.#scrub(problem),
    );
    const feed = new WindowFeed(
      window,
      () => this.state,
      () => {
        for (const source of this.#sources.values())
          if ((source.commander ?? commander) === commander) source.link.renewLease();
      },
    );
    this.#feeds.add(feed);
    return () => {
      this.#feeds.delete(feed);
      feed.close();
    };
  }

  readonly changed = (): void => {
    for (const feed of this.#feeds) feed.stateChanged();
  };

  source(id: string): LiveSource {
    const source = this.#sources.get(id);
    if (!source) throw new ProblemError({ kind: 'invalid-input', title: 'That world has been closed' });
    return source;
  }

  async add(request: ConnectRequest): Promise<LiveSource> {
    const completed = await this.savedWorlds.complete(request);
    const id = randomUUID();
    const recorder = new Recorder({
      id,
      service: this.#data.service,
      destination: { folder: join(this.#spool, id), budgetBytes: SPOOL_BUDGET_BYTES },
      onStored: (topics) => this.#grew(id, topics),
    });
    const source = new LiveSource(id, recorder, completed, this.changed);
    this.#sources.set(id, source);
    this.changed();
    return source;
  }

  async open(source: LiveSource, choices: SessionChoices): Promise<void> {
    await source.open(choices);
    const { worldName } = source.info;
    if (worldName !== undefined && !source.demo)
      await this.savedWorlds.remember(source.request, worldName, choices);
    this.changed();
  }

  /** A world whose manifest has changed is not reopened until the user has seen how. */
  redial(source: LiveSource, request: ConnectRequest | undefined, reopens: boolean): void {
    const dialled = source.redial(request);
    if (reopens) this.#openAtOnce(source, dialled, (manifest) => source.choicesUnder(manifest));
  }

  async openDemo(mode: TimeModel): Promise<string> {
    const token = randomBytes(24).toString('base64url');
    const url = await this.platform.startDemo({ mode, token });
    const source = await this.add({ address: { url }, token });
    source.demo = { isEStopEngaged: false, isAgentRunning: true };
    this.#openAtOnce(source, source.dial(), (manifest) => defaultChoices(manifest, 'agent'));
    return source.id;
  }

  async remove(source: LiveSource): Promise<void> {
    this.#sources.delete(source.id);
    this.changed();
    await source.link.close();
    if (source.demo) await this.platform.stopDemo(source.request.address.url);
    await source.recorder.close();
    await rm(join(this.#spool, source.id), { recursive: true, force: true });
  }

  /** Closes every session, which stops what it was doing. */
  async close(): Promise<void> {
    clearInterval(this.#idleTimer);
    await Promise.all([...this.#sources.values()].map((source) => this.remove(source)));
    for (const feed of this.#feeds) feed.close();
    await this.#data.stop();
    await rm(this.#spool, { recursive: true, force: true });
  }

  async #observe(request: ConnectRequest): Promise<void> {
    const source = await this.add(request);
    this.#openAtOnce(source, source.dial(), (manifest) => defaultChoices(manifest, 'observer'));
  }

  /** Opens a session once the manifest is in, if `choose` has one for it; otherwise the user is asked. */
  #openAtOnce(
    source: LiveSource,
    dialled: Promise<WorldManifest | undefined>,
    choose: (manifest: WorldManifest) => SessionChoices | undefined,
  ): void {
    source.opensAtOnce = true;
    void dialled
      .then((manifest) => {
        const choices = manifest && choose(manifest);
        return choices && this.open(source, choices);
      })
      .catch(() => undefined) // The link's status holds the refusal.
      .finally(() => {
        source.opensAtOnce = false;
        this.changed();
      });
  }

  /** A world's refusal may quote a credential. */
  #scrub(problem: Problem): Problem {
    return [...this.#sources.values()].reduce((rest, { recorder }) => recorder.redactor.scrub(rest), problem);
  }

  #grew(id: string, topics: string[]): void {
    for (const feed of this.#feeds) feed.sourceGrew(id, topics);
  }
}
