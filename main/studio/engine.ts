import { type NamedRecorder, RecordingWatch } from '../sources/recording-watch.ts';
import { PausableInterval } from '../system/pausable-interval.ts';
import { type Problem, toProblem } from '#shared/base/problem.ts';
import { Recorder } from '../sources/recorder.ts';
import type { EngineApi, EngineState, WindowApi } from '#shared/api/engine.ts';
import { type Carrier, connectRpc, type Remote } from '#shared/api/rpc.ts';
import type { Client, Core, Feature } from './core/feature.ts';
import { apiOf, createFeatures, type Features, stateOf } from './registry.ts';
import { WindowFeed } from './window-feed.ts';
import type { SettingsStore } from './core/settings-store.ts';
import type { DataClient } from './data/data-client.ts';
import type { Platform } from './core/platform.ts';
import { OpenSources } from './core/open-sources.ts';
import { type Launch, openAtLaunch } from './launch.ts';

/** Ages grow even when nothing arrives, so windows hear of every live source this often. */
const IDLE_NOTICE_MS = 250;

/** Holds the features on one core, and serves their API and state to any number of windows. */
export class Engine {
  readonly features: Features;
  readonly #parts: Feature[];
  readonly #core: Core;
  readonly #feeds = new Set<WindowFeed>();
  readonly #recordingWatch: RecordingWatch;
  readonly #idleNotices = new PausableInterval(IDLE_NOTICE_MS, () => {
    const { sources } = this.#core;
    for (const { id, recorder } of sources.all) if (recorder) sources.emit('grew', id, []);
  });
  #problem: Problem | undefined;

  constructor(
    home: string,
    settings: SettingsStore,
    data: DataClient,
    platform: Platform,
    workers: Core['workers'],
  ) {
    const changed = () => this.#changed();
    const sources = new OpenSources(home, changed);
    const demoUrls = new Set<string>();
    this.#core = {
      ...{ home, settings, data, platform, workers, sources, demoUrls, changed },
      record: (id, worldUrl, kind) => {
        this.features.library.open();
        return new Recorder({
          id,
          service: data,
          place: 'library',
          isDemo: demoUrls.has(worldUrl),
          worldUrl: kind && worldUrl,
          onStored: (topics) => sources.emit('grew', id, topics),
        });
      },
      report: (problem) => {
        this.#problem = problem;
        changed();
      },
    };
    this.#recordingWatch = new RecordingWatch(() => this.#recordings, changed);
    this.features = createFeatures(this.#core);
    this.#parts = Object.values(this.features);
    sources.on('grew', (id, topics) => this.#feeds.forEach((feed) => feed.sourceGrew(id, topics)));
    sources.on('unlisted', () => this.#feeds.forEach((feed) => feed.sourceClosed()));
    data.events.on('onStall', changed);
    data.events.on('onRevised', (id) => this.#feeds.forEach((feed) => feed.sourceRevised(id)));
  }

  get state(): EngineState {
    const { stall } = this.#core.data.live;
    return {
      ...stateOf(this.features),
      problem: this.#problem ?? this.#core.settings.problem,
      recordingFaults: stall
        ? this.#recordings.map(({ name }) => ({ name, problem: stall }))
        : this.#recordingWatch.faults,
    };
  }

  /** Resolves as soon as windows may attach; a world goes on connecting after that. */
  async launch(launch: Launch): Promise<void> {
    // A later launch is not to be blamed for an earlier one's failure.
    if (this.#feeds.size > 0) this.#problem = undefined;
    await openAtLaunch(this.features, launch).catch((error: unknown) => this.#core.report(toProblem(error)));
    this.#changed();
  }

  /** Serves a window; call the result when it has gone. */
  attach(carrier: Carrier): () => void {
    const client: Client = { sampleInput: (id) => window.sampleInput(id) };
    const api: EngineApi = { ...apiOf(this.features, client), state: () => this.state };
    const window: Remote<WindowApi> = connectRpc(api, carrier, (problem) => this.#scrub(problem));
    const feed = new WindowFeed(window, () => this.state, this.features.worlds.leaseOf(client));
    this.#feeds.add(feed);
    return () => {
      this.#feeds.delete(feed);
      feed.close();
    };
  }

  /** Closes every session, which stops what it was doing. */
  async close(): Promise<void> {
    this.#idleNotices.runIf(false);
    this.#recordingWatch.close();
    for (const part of this.#parts) await part.close?.();
    for (const feed of this.#feeds) feed.close();
    await this.#core.data.stop();
  }

  get #recordings(): NamedRecorder[] {
    return this.#parts.flatMap(({ recordings }) => recordings ?? []);
  }

  #changed(): void {
    this.#idleNotices.runIf(this.#core.sources.all.some(({ recorder }) => recorder));
    this.#recordingWatch.wake();
    for (const part of this.#parts) part.stateChanged?.();
    for (const feed of this.#feeds) feed.stateChanged();
  }

  /** A world's refusal may quote a credential. */
  #scrub(problem: Problem): Problem {
    return this.#recordings.reduce((rest, { recorder }) => recorder.redactor.scrub(rest), problem);
  }
}
