import { randomBytes, randomUUID } from 'node:crypto';
import { sep } from 'node:path';
import type { ConnectRequest, DemoControls, EngineState, Recovery, WindowApi } from '#shared/api/engine.ts';
import type { SessionChoices, WorldAddress } from '#shared/api/link.ts';
import { connectRpc, type Carrier, type Remote } from '#shared/api/rpc.ts';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { defaultChoices } from '#shared/awp/choices.ts';
import { CONTROL_TOPIC } from '#shared/model/topics.ts';
import { ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import { Reviews } from '../bridges/awcp/reviews.ts';
import { PausableInterval } from '../system/pausable-interval.ts';
import { createApi } from './api.ts';
import type { DataClient } from './data/data-client.ts';
import { createDrivingApi } from './features/driving.ts';
import { Duties } from './features/approvers.ts';
import type { OpenSource } from '../sources/open-source.ts';
import { ExportJobs } from './features/export-jobs.ts';
import { FileSource } from '../sources/file/file-source.ts';
import { Files } from './features/files.ts';
import { GameBridge } from '../bridges/a2g/game-bridge.ts';
import { LiveSource } from '../control/live-source.ts';
import { followSettings, openLibrary } from './features/library.ts';
import type { Platform, WakeNeed } from './core/platform.ts';
import { Recorder } from '../sources/recorder.ts';
import { RecordingWatch } from '../sources/recording-watch.ts';
import { openPathsOf, recover } from './features/recovery.ts';
import { SavedWorlds } from './features/saved-worlds.ts';
import type { SettingsStore } from './core/settings-store.ts';
import { OpenSources } from './core/open-sources.ts';
import { TappedSource } from '../sources/tap/tapped-source.ts';
import { Taps } from './features/taps.ts';
import { wakeNeedOf } from './features/stay-awake.ts';
import type { Launch } from './launch.ts';
import { WindowFeed } from './window-feed.ts';

/** Ages grow even when nothing arrives, so windows hear of every source this often. */
const IDLE_NOTICE_MS = 250;

/** Holds the open sources and the settings, and serves any number of windows. */
export class Engine {
  readonly home: string;
  readonly settings: SettingsStore;
  readonly savedWorlds: SavedWorlds;
  readonly platform: Platform;
  readonly data: DataClient;
  readonly sources: OpenSources;
  readonly files: Files;
  readonly taps: Taps;
  readonly duties: Duties;
  readonly exports: ExportJobs;
  readonly gameBridge = new GameBridge(this);
  readonly reviews: Reviews;
  readonly #demoUrls = new Set<string>();
  readonly #feeds = new Set<WindowFeed>();
  /** Time passes for a live source even when nothing comes. */
  readonly #idleNotices = new PausableInterval(IDLE_NOTICE_MS, () => {
    for (const { id, info } of this.sources.all) if (!info.file) this.grew(id, []);
  });
  readonly #recordingWatch: RecordingWatch;
  readonly #closing = new AbortController();
  #recovery: Recovery | undefined;
  #canKeepTokens = false;
  #wakeNeed: WakeNeed = 'nothing';
  #launchProblem: Problem | undefined;

  constructor(home: string, settings: SettingsStore, data: DataClient, platform: Platform) {
    this.home = home;
    this.settings = settings;
    this.savedWorlds = new SavedWorlds(this.settings, platform);
    this.platform = platform;
    this.data = data;
    this.sources = new OpenSources(
      home,
      () => void platform.noteOpen?.(openPathsOf(home, this.sources.infos)),
      () => {
        this.reviews.prune();
        for (const feed of this.#feeds) feed.sourceClosed();
      },
      this.changed,
    );
    this.exports = new ExportJobs(data, this.changed);
    const { sources, changed, grew } = this;
    this.files = new Files({ home, data, sources, settings, changed, grew });
    this.taps = new Taps({ sources, changed, record: (id, worldUrl) => this.record(id, worldUrl, 'tapped') });
    this.reviews = new Reviews({ data, sources, settings, changed });
    this.duties = new Duties(this);
    data.events.on('onRevised', (id) => this.#feeds.forEach((feed) => feed.sourceRevised(id)));
    openLibrary(home, settings, data).catch((error: unknown) => {
      this.#launchProblem = { ...toProblem(error), title: 'The library could not be tidied' };
      changed();
    });
    followSettings(settings, data, this.#closing.signal, changed);
    this.#recordingWatch = new RecordingWatch(() => this.#recordings, changed);
  }

  get state(): EngineState {
    return {
      sources: this.sources.infos,
      taps: this.taps.infos,
      duty: this.duties.state,
      gameBridge: this.gameBridge.info,
      theme: this.settings.current.theme,
      settingsRevision: this.settings.revision,
      savedWorlds: this.savedWorlds.list(),
      canKeepTokens: this.#canKeepTokens,
      recentFiles: this.settings.current.recentFiles ?? [],
      exports: this.exports.list,
      reviews: this.reviews.list,
      reviewExecutor: this.settings.current.reviewExecutor,
      exportFolder: this.exports.folder + sep,
      problem: this.#launchProblem ?? this.settings.problem,
      recordingFaults: this.#recordingWatch.faults,
      recovery: this.#recovery,
    };
  }

  /** Resolves as soon as windows may attach; a world goes on connecting after that. */
  async launch(launch: Launch): Promise<void> {
    this.#canKeepTokens = await this.platform.isAvailable();
    // A later launch is not to be blamed for an earlier one's failure.
    if (this.#feeds.size > 0) this.#launchProblem = undefined;
    const report = (error: unknown) => void (this.#launchProblem = toProblem(error));
    try {
      if (launch?.crash) this.#recovery = await recover(launch.crash, this.files, report);
      if (launch?.tap) await this.taps.start(launch.tap);
      if (launch?.demo) await this.openDemo(launch.demo);
      if (launch?.files) await this.files.open(launch.files);
      if (launch?.observe) await this.observe(launch.observe);
      if (launch?.duty) await this.duties.start(launch.duty);
    } catch (error) {
      report(error);
    }
    this.changed();
  }

  /** Serves a window; call the result when it has gone. */
  attach(carrier: Carrier): () => void {
    const commander = {};
    const driving = createDrivingApi(this, commander, (id) => window.sampleInput(id));
    const window: Remote<WindowApi> = connectRpc(createApi(this, commander, driving), carrier, (problem) =>
      this.#scrub(problem),
    );
    const feed = new WindowFeed(window, () => this.state, {
      isNeeded: () => this.#liveSources.length > 0,
      renew: () => {
        for (const source of this.#liveSources)
          if ((source.commander ?? commander) === commander) source.link.renewLease();
      },
    });
    this.#feeds.add(feed);
    return () => {
      this.#feeds.delete(feed);
      feed.close();
    };
  }

  readonly changed = (): void => {
    this.#idleNotices.runIf(this.sources.all.some((source) => !(source instanceof FileSource)));
    this.#recordingWatch.wake();
    const need = wakeNeedOf(this.sources.infos, this.taps.infos);
    if (need !== this.#wakeNeed) this.platform.stayAwake((this.#wakeNeed = need));
    for (const feed of this.#feeds) feed.stateChanged();
  };

  readonly grew = (id: string, topics: string[]): void => {
    for (const feed of this.#feeds) feed.sourceGrew(id, topics);
    // Frames tell an approver nothing, and a notice without topics keeps its clocks current.
    if (topics.length === 0 || topics.includes(CONTROL_TOPIC)) this.duties.notice(id, topics.length > 0);
  };

  live(id: string): LiveSource {
    const source = this.sources.get(id);
    if (source instanceof LiveSource) return source;
    throw new ProblemError({ kind: 'invalid-input', title: 'The studio has no session of its own there' });
  }

  tapped(id: string): TappedSource {
    const source = this.sources.get(id);
    if (source instanceof TappedSource) return source;
    throw new ProblemError({ kind: 'invalid-input', title: 'That source is not an agent on a tap' });
  }

  /** The world that a source's own link, or its tap, leads to. */
  worldOf(source: OpenSource): WorldAddress | undefined {
    return source instanceof TappedSource ? this.taps.worldOf(source.tapId) : source.info.address;
  }

  /** Starts a flight recording. */
  record(id: string, worldUrl: string | undefined, kind?: 'tapped'): Recorder {
    return new Recorder({
      id,
      service: this.data.service,
      place: 'library',
      isDemo: worldUrl !== undefined && this.#demoUrls.has(worldUrl),
      worldUrl: kind && worldUrl,
      onStored: (topics) => this.grew(id, topics),
    });
  }

  async add(request: ConnectRequest): Promise<LiveSource> {
    const completed = await this.savedWorlds.complete(request);
    const id = randomUUID();
    const source = new LiveSource(id, this.record(id, completed.address.url), completed, this.changed);
    this.sources.add(source);
    this.sources.identify(id, id);
    this.changed();
    return source;
  }

  /** Observing can change a run that is meant to be replayed, so unless the user named the world they are asked first. */
  async observe(request: ConnectRequest, when?: 'unless-replayable'): Promise<string> {
    const source = await this.add(request);
    this.#openAtOnce(source, source.dial(), (manifest) =>
      when && manifest.capabilities?.replay ? undefined : defaultChoices(manifest, 'observer'),
    );
    return source.id;
  }

  /** A world that has restarted is in a new run, so one that can replay its runs waits for the user again. */
  observeAgain(source: LiveSource): void {
    this.#openAtOnce(source, source.redial(), (manifest) =>
      manifest.capabilities?.replay
        ? undefined
        : (source.choicesUnder(manifest) ?? defaultChoices(manifest, 'observer')),
    );
  }

  async open(source: LiveSource, choices: SessionChoices): Promise<void> {
    await source.open(choices);
    if (!source.demo) await this.savedWorlds.remember(source.request, source.info.name, choices);
    this.changed();
  }

  /** A world whose manifest has changed is not reopened until the user has seen how. */
  redial(source: LiveSource, request: ConnectRequest | undefined, reopens: boolean): void {
    const dialled = source.redial(request);
    if (reopens) this.#openAtOnce(source, dialled, (manifest) => source.choicesUnder(manifest));
  }

  setProbe(source: LiveSource, isOn: boolean): void {
    if (['failed', 'closed'].includes(source.link.status.phase)) void source.redial(undefined, isOn);
    else source.link.setProbe(isOn);
  }

  async openDemo(mode: TimeModel): Promise<string> {
    const newToken = () => randomBytes(24).toString('base64url');
    const [token, approverToken] = [newToken(), newToken()];
    const url = await this.platform.startDemo({ mode, token, approverToken });
    this.#demoUrls.add(url);
    const source = await this.add({ address: { url }, token });
    source.demo = { isEStopEngaged: false, isAgentRunning: false };
    this.#openAtOnce(source, source.dial(), (manifest) => defaultChoices(manifest, 'agent'));
    await this.taps.start({ world: { url } }, source.id);
    await this.duties.start({ address: { url }, approverToken }, source.id);
    await this.controlDemo(source, { isAgentRunning: true });
    return source.id;
  }

  async controlDemo(source: LiveSource, change: Partial<DemoControls>): Promise<void> {
    if (!source.demo) return;
    const controls = { ...source.demo, ...change };
    const { url } = source.request.address;
    const tap = this.taps.ofDemo(source.id);
    await this.platform.controlDemo(url, controls, tap?.isListening ? tap.url : url);
    source.demo = controls;
    this.changed();
  }

  /** The demo agent is switched off with its tap, or it would dial it for ever. */
  async endTap(tapId: string, how: 'stop' | 'remove'): Promise<void> {
    const demo = this.sources.find(this.taps.demoOf(tapId) ?? '');
    if (demo instanceof LiveSource) await this.controlDemo(demo, { isAgentRunning: false });
    await this.taps[how](tapId);
  }

  async remove(source: OpenSource): Promise<void> {
    if (source instanceof TappedSource) return this.taps.removeSource(source);
    this.sources.delete(source.id);
    this.changed();
    await Promise.all([
      source.close(),
      this.duties.endForDemo(source.id),
      this.gameBridge.stopWith(source.id),
    ]);
    if (source.info.file) await this.files.discardUpload(source.info.file.path);
    if (source instanceof LiveSource && source.demo) {
      const { url } = source.request.address;
      this.#demoUrls.delete(url);
      await this.platform.stopDemo(url);
    }
    const tap = this.taps.ofDemo(source.id);
    if (tap) await this.taps.remove(tap.id);
  }

  /** Closes every session, which stops what it was doing. */
  async close(): Promise<void> {
    this.#idleNotices.runIf(false);
    this.#recordingWatch.close();
    this.#closing.abort();
    await this.gameBridge.stop();
    const own = this.sources.all.filter((source) => !(source instanceof TappedSource));
    await Promise.all(own.map((source) => this.remove(source)));
    await Promise.all([this.taps.close(), this.duties.close(), this.reviews.close()]);
    for (const feed of this.#feeds) feed.close();
    await Promise.all([this.exports.settled(), this.settings.saved, this.sources.markersSaved]);
    await this.data.stop();
    await this.files.close();
  }

  get #liveSources(): LiveSource[] {
    return this.sources.all.filter((source) => source instanceof LiveSource);
  }

  get #recordings(): { name: string; recorder: Recorder }[] {
    const ofSources = this.sources.all.flatMap(({ recorder, info }) =>
      recorder ? { name: info.name, recorder } : [],
    );
    return [...ofSources, ...this.duties.recordings];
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
    return this.#recordings.reduce((rest, { recorder }) => recorder.redactor.scrub(rest), problem);
  }
}
