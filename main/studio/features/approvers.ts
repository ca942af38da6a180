import { randomUUID } from 'node:crypto';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { InboxAlert } from '#shared/control/approvals/inbox.ts';
import type { Alert, ApproversApi, ApproverRequest, ApprovalsState } from '#shared/api/approver.ts';
import { addressQualifiers, distinguish } from '#shared/base/distinguish.ts';
import { ProblemError } from '#shared/base/problem.ts';
import type { Entry } from '#shared/data/records.ts';
import { CONTROL_TOPIC } from '#shared/model/topics.ts';
import { Inbox } from '../../control/approvals/inbox.ts';
import { addressProblem } from '../../awp/link/address.ts';
import type { Core } from '../core/feature.ts';
import type { NamedRecorder } from '../../sources/recording-watch.ts';
import { ApproverFeed } from './approver-feed.ts';
import type { OpenSource } from '../../sources/open-source.ts';
import { LiveSource } from '../../control/live-source.ts';
import type { Recorder } from '../../sources/recorder.ts';
import type { Worlds } from './worlds.ts';
import type { Taps } from './taps.ts';

const RECENT_DECISIONS = 20;
const RECENT_ALERTS = 10;
const LAST_DECISION_MS = 1000;

type Needs = Pick<Core, 'home' | 'settings' | 'platform' | 'data' | 'sources' | 'record' | 'changed'>;
type Observers = Pick<Worlds, 'observe' | 'observeAgain'>;

interface ApproverConnection {
  url: string;
  recorder: Recorder;
  sinceMs: number;
  isDemo: boolean;
  /** The source that was opened to show its world. */
  observerId?: string;
}

const isSameWorld = (a: string, b: string | undefined) =>
  b !== undefined && URL.canParse(b) && new URL(a).href === new URL(b).href;

function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    return 'operator'; // A container's user may have no name.
  }
}

/** The worlds whose approval requests the studio answers. Each has a recording of its own in the library. */
export class Approvers {
  readonly #core: Needs;
  readonly #worlds: Observers;
  readonly #taps: Pick<Taps, 'infos'>;
  readonly #inbox: Inbox;
  readonly #connections = new Map<string, ApproverConnection>();
  readonly #feeds = new WeakMap<OpenSource, { feed: ApproverFeed; isBusy: boolean; isStale: boolean }>();
  /** For each observer: when the inbox had last come back, as of its last dial. */
  readonly #redialled = new WeakMap<LiveSource, number | undefined>();
  readonly #account = accountName();
  #alerts: Alert[] = [];
  /** Resolves once every decision that was on its way has been recorded. */
  #decided = Promise.resolve();

  constructor(core: Needs, worlds: Observers, taps: Pick<Taps, 'infos'>) {
    [this.#core, this.#worlds, this.#taps] = [core, worlds, taps];
    const onAlert = (alert: InboxAlert) => {
      if (alert.kind === 'request') void core.data.live.service.noteApprovalRequest(alert.world);
      this.#alert(alert);
    };
    this.#inbox = new Inbox({
      historyPath: join(core.home, 'approvals.json'),
      onChange: core.changed,
      onAlert,
    });
    core.sources.on('grew', (id, topics) => {
      // Frames tell an approver nothing, and a notice without topics keeps its clocks current.
      if (topics.length === 0 || topics.includes(CONTROL_TOPIC)) this.#notice(id, topics.length > 0);
    });
  }

  get state() {
    return { approvals: this.#state };
  }

  get #state(): ApprovalsState {
    const { worlds, history, ...inbox } = this.#inbox.state;
    const { operator = this.#account, hasSound = false, approverTokens = {} } = this.#core.settings.current;
    const connected = worlds.flatMap((status) => {
      const { url, isDemo = false, sinceMs = 0 } = this.#connections.get(status.world) ?? {};
      if (!url) return [];
      const sources = this.#sourcesAt(url).map(({ id }) => id);
      return { ...status, url, isDemo, sinceMs, sources };
    });
    const names = distinguish(
      connected.map(({ name, url }) => ({ name, qualifiers: addressQualifiers(url) })),
    );
    return {
      ...inbox,
      worlds: connected.map((world, at) => ({ ...world, name: names[at] ?? world.name })),
      recent: history.slice(0, RECENT_DECISIONS),
      alerts: this.#alerts,
      operator,
      hasSound,
      keptUrls: Object.keys(approverTokens),
    };
  }

  get recordings(): NamedRecorder[] {
    return [...this.#connections.values()].map(({ url, recorder }) => ({
      name: `Approvals of ${url}`,
      recorder,
    }));
  }

  api(): ApproversApi {
    const { settings, changed } = this.#core;
    const update: typeof settings.update = (change) => {
      settings.update(change);
      changed();
    };
    return {
      startApprover: async (request) => {
        await this.start(request);
      },
      stopApprover: (world) => this.end(world),
      forgetApproverToken: (url) =>
        update(({ approverTokens: { [url]: forgotten, ...others } = {} }) => ({ approverTokens: others })),
      decide: (key, decision) => {
        const deciding = this.#inbox.decide(key, { ...decision, operator: this.#state.operator });
        this.#decided = Promise.allSettled([this.#decided, deciding]).then(() => undefined);
        return deciding;
      },
      dismissRequest: (key) => this.#inbox.dismiss(key),
      approvalHistory: () => this.#inbox.state.history,
      setOperator: (change) => update(() => change),
    };
  }

  /** A world that nothing shows yet is also observed, so that a request comes with a picture. Resolves with the id that `end` takes. */
  async start(request: ApproverRequest, { isDemo = false } = {}): Promise<string> {
    const { address, token: bearer } = request;
    const token = await this.#tokenFor(request);
    const refusal = addressProblem(address, token);
    if (refusal) throw new ProblemError(refusal);
    if (request.approverToken && request.keepToken) await this.#keepToken(address.url, token);
    // Starting again is how a wrong token is corrected.
    await Promise.all(
      [...this.#connections]
        .filter(([, { url }]) => isSameWorld(url, address.url))
        .map(([world]) => this.end(world)),
    );

    const world = randomUUID();
    const recorder = this.#core.record(world, address.url);
    recorder.redactor.protect(token);
    const connection: ApproverConnection = { url: address.url, recorder, isDemo, sinceMs: Date.now() };
    this.#connections.set(world, connection);
    let connections = 0;
    const record = (entry: Entry) => {
      recorder.record(entry);
      if (entry.kind !== 'studio' || entry.event !== 'approval_decision') return;
      for (const source of this.#sourcesAt(address.url)) source.recorder?.record({ ...entry, connection: 0 });
    };
    this.#inbox.add(world, { address, token, record, nextConnection: () => ++connections });

    const isTapped = this.#taps.infos.some(
      ({ worldUrl, isListening }) => isListening && isSameWorld(worldUrl, address.url),
    );
    if (!isTapped && this.#sourcesAt(address.url).length === 0)
      connection.observerId = await this.#worlds.observe({ address, token: bearer }, 'unless-replayable');
    return world;
  }

  /** Call it when a source has grown, or time has passed. */
  #notice(id: string, hasControl: boolean): void {
    const source = this.#core.sources.find(id);
    if (source instanceof LiveSource && source.link.status.phase === 'failed') this.#observeAgain(source);
    if (!source || (!hasControl && this.#inbox.isEmpty)) return;
    const [world] = [...this.#connections].find(([, { url }]) => this.#sourcesAt(url).includes(source)) ?? [];
    if (world === undefined && (source.info.file?.phase ?? 'reading') === 'reading') return;

    const reading = this.#feeds.get(source) ?? {
      feed: new ApproverFeed(source),
      isBusy: false,
      isStale: false,
    };
    this.#feeds.set(source, reading);
    reading.isStale = reading.isBusy;
    if (reading.isBusy) return;
    reading.isBusy = true;
    const told =
      world === undefined ? reading.feed.tellOutcomes(this.#inbox) : this.#tell(reading.feed, world);
    // A source that was closed meanwhile has no more to tell.
    void told
      .catch(() => undefined)
      .then(() => {
        reading.isBusy = false;
        if (reading.isStale) this.#notice(id, true);
      });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#connections.keys()].map((world) => this.end(world)));
    await this.#inbox.close();
  }

  /** An observer that has lost its world comes back with the inbox: once for each time that the inbox does. */
  #observeAgain(source: LiveSource): void {
    const [world, connection] =
      [...this.#connections].find(([, { url }]) => this.#sourcesAt(url).includes(source)) ?? [];
    const inbox = connection && this.#inbox.state.worlds.find((status) => status.world === world);
    const { choices } = source.info.control;
    const isObserver = choices ? choices.embodiments.length === 0 : connection?.observerId === source.id;
    const sinceMs = inbox?.offline.at(-1)?.toAtMs;
    if (!isObserver || inbox?.phase !== 'online' || this.#redialled.get(source) === sinceMs) return;
    this.#redialled.set(source, sinceMs);
    this.#worlds.observeAgain(source);
  }

  async #tell(feed: ApproverFeed, world: string): Promise<void> {
    for (const title of await feed.tell(this.#inbox, world))
      this.#alert({
        world,
        title,
        body: this.#state.worlds.find((each) => each.world === world)?.name ?? '',
      });
  }

  async end(world: string): Promise<void> {
    const connection = this.#connections.get(world);
    if (!connection) return;
    this.#connections.delete(world);
    // The demo's world ends with its approver, and so do its standing approvals.
    for (const { url, session } of connection.isDemo ? this.#inbox.state.standing : [])
      if (url === connection.url) this.#inbox.sessionEnded(world, session);
    await this.#inbox.remove(world);
    await Promise.race([this.#decided, setTimeout(LAST_DECISION_MS, undefined, { ref: false })]);
    await connection.recorder.close();
  }

  #sourcesAt(url: string): OpenSource[] {
    return this.#core.sources.all.filter((source) => isSameWorld(url, source.world?.url));
  }

  async #keepToken(url: string, token: string): Promise<void> {
    const { settings, platform } = this.#core;
    const sealed = await platform.seal(token);
    settings.update(({ approverTokens }) => ({ approverTokens: { ...approverTokens, [url]: sealed } }));
  }

  /** A kept token goes only to the exact address that it was kept for. */
  async #tokenFor({ address: { url }, approverToken }: ApproverRequest): Promise<string> {
    const { settings, platform } = this.#core;
    if (approverToken) return approverToken;
    const kept = Object.entries(settings.current.approverTokens ?? {}).find(
      ([keptUrl]) => keptUrl === url,
    )?.[1];
    if (kept !== undefined) return platform.unseal(kept);
    throw new ProblemError({
      kind: 'invalid-input',
      title: 'An approver needs a token of its own',
      advice: 'Ask whoever runs the world for it.',
    });
  }

  #alert({ world, title, body }: Omit<Alert, 'number'>): void {
    const number = (this.#alerts.at(-1)?.number ?? 0) + 1;
    this.#alerts = [...this.#alerts, { world, title, body, number }].slice(-RECENT_ALERTS);
    this.#core.changed();
  }
}
