import { randomUUID } from 'node:crypto';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { InboxAlert } from '#shared/api/approvals.ts';
import type { Alert, DutyApi, DutyRequest, DutyState } from '#shared/api/duty.ts';
import { addressQualifiers, distinguish } from '#shared/base/distinguish.ts';
import { ProblemError } from '#shared/base/problem.ts';
import type { Entry } from '#shared/data/records.ts';
import { Inbox } from '../../control/approvals/inbox.ts';
import { addressProblem } from '../../awp/link/address.ts';
import { DutyNews } from './approver-feed.ts';
import type { OpenSource } from '../../sources/open-source.ts';
import type { Engine } from '../engine.ts';
import { LiveSource } from '../../control/live-source.ts';
import type { Recorder } from '../../sources/recorder.ts';

const RECENT_DECISIONS = 20;
const RECENT_ALERTS = 10;
const LAST_DECISION_MS = 1000;

interface Duty {
  url: string;
  recorder: Recorder;
  sinceMs: number;
  /** The source of the demo world, if it is that. */
  demoId?: string;
  /** The source that was opened for it. */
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
export class Duties {
  readonly #engine: Engine;
  readonly #inbox: Inbox;
  readonly #duties = new Map<string, Duty>();
  readonly #news = new WeakMap<OpenSource, { news: DutyNews; isBusy: boolean; isStale: boolean }>();
  /** For each observer: when the inbox had last come back, as of its last dial. */
  readonly #redialled = new WeakMap<LiveSource, number | undefined>();
  readonly #account = accountName();
  #alerts: Alert[] = [];
  /** Resolves once every decision that was on its way has been recorded. */
  #decided = Promise.resolve();

  constructor(engine: Engine) {
    this.#engine = engine;
    const onAlert = (alert: InboxAlert) => {
      if (alert.kind === 'request') void engine.data.service.noteApprovalRequest(alert.world);
      this.#alert(alert);
    };
    this.#inbox = new Inbox({
      historyPath: join(engine.home, 'approvals.json'),
      onChange: engine.changed,
      onAlert,
    });
  }

  get state(): DutyState {
    const { worlds, history, ...inbox } = this.#inbox.state;
    const { operator = this.#account, hasSound = false, approverTokens = {} } = this.#engine.settings.current;
    const onDuty = worlds.flatMap((status) => {
      const { url, demoId, sinceMs = 0 } = this.#duties.get(status.world) ?? {};
      if (!url) return [];
      const sources = this.#sourcesAt(url).map(({ id }) => id);
      return { ...status, url, isDemo: demoId !== undefined, sinceMs, sources };
    });
    const names = distinguish(onDuty.map(({ name, url }) => ({ name, qualifiers: addressQualifiers(url) })));
    return {
      ...inbox,
      worlds: onDuty.map((world, at) => ({ ...world, name: names[at] ?? world.name })),
      recent: history.slice(0, RECENT_DECISIONS),
      alerts: this.#alerts,
      operator,
      hasSound,
      keptUrls: Object.keys(approverTokens),
    };
  }

  get recordings(): { name: string; recorder: Recorder }[] {
    return [...this.#duties.values()].map(({ url, recorder }) => ({ name: `Approvals of ${url}`, recorder }));
  }

  get api(): DutyApi {
    const { settings, changed } = this.#engine;
    const update: typeof settings.update = (change) => {
      settings.update(change);
      changed();
    };
    return {
      startDuty: (request) => this.start(request),
      endDuty: (world) => this.#end(world),
      forgetApproverToken: (url) =>
        update(({ approverTokens: { [url]: forgotten, ...others } = {} }) => ({ approverTokens: others })),
      decide: (key, decision) => {
        const deciding = this.#inbox.decide(key, { ...decision, operator: this.state.operator });
        this.#decided = Promise.allSettled([this.#decided, deciding]).then(() => undefined);
        return deciding;
      },
      dismissRequest: (key) => this.#inbox.dismiss(key),
      approvalHistory: () => this.#inbox.state.history,
      setOperator: (change) => update(() => change),
    };
  }

  /** A world that nothing shows yet is also observed, so that a request comes with a picture. */
  async start(request: DutyRequest, demoId?: string): Promise<void> {
    const { address, token: bearer } = request;
    const token = await this.#tokenFor(request);
    const refusal = addressProblem(address, token);
    if (refusal) throw new ProblemError(refusal);
    if (request.approverToken && request.keepToken) await this.#keepToken(address.url, token);
    // Starting again is how a wrong token is corrected.
    await Promise.all(
      [...this.#duties]
        .filter(([, { url }]) => isSameWorld(url, address.url))
        .map(([world]) => this.#end(world)),
    );

    const world = randomUUID();
    const recorder = this.#engine.record(world, address.url);
    recorder.redactor.protect(token);
    const duty: Duty = { url: address.url, recorder, demoId, sinceMs: Date.now() };
    this.#duties.set(world, duty);
    let connections = 0;
    const record = (entry: Entry) => {
      recorder.record(entry);
      if (entry.kind !== 'studio' || entry.event !== 'approval_decision') return;
      for (const source of this.#sourcesAt(address.url)) source.recorder?.record({ ...entry, connection: 0 });
    };
    this.#inbox.add(world, { address, token, record, nextConnection: () => ++connections });

    const isTapped = this.#engine.taps.infos.some(
      ({ worldUrl, isListening }) => isListening && isSameWorld(worldUrl, address.url),
    );
    if (!isTapped && this.#sourcesAt(address.url).length === 0)
      duty.observerId = await this.#engine.observe({ address, token: bearer }, 'unless-replayable');
  }

  /** Call it when a source has grown, or time has passed. */
  notice(id: string, hasControl: boolean): void {
    const source = this.#engine.sources.find(id);
    if (source instanceof LiveSource && source.link.status.phase === 'failed') this.#observeAgain(source);
    if (!source || (!hasControl && this.#inbox.isEmpty)) return;
    const [world] = [...this.#duties].find(([, { url }]) => this.#sourcesAt(url).includes(source)) ?? [];
    if (world === undefined && (source.info.file?.phase ?? 'reading') === 'reading') return;

    const reading = this.#news.get(source) ?? { news: new DutyNews(source), isBusy: false, isStale: false };
    this.#news.set(source, reading);
    reading.isStale = reading.isBusy;
    if (reading.isBusy) return;
    reading.isBusy = true;
    const told =
      world === undefined ? reading.news.tellOutcomes(this.#inbox) : this.#tell(reading.news, world);
    // A source that was closed meanwhile has no more to tell.
    void told
      .catch(() => undefined)
      .then(() => {
        reading.isBusy = false;
        if (reading.isStale) this.notice(id, true);
      });
  }

  async endForDemo(demoId: string): Promise<void> {
    for (const [world, duty] of this.#duties) if (duty.demoId === demoId) await this.#end(world);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#duties.keys()].map((world) => this.#end(world)));
    await this.#inbox.close();
  }

  /** An observer that has lost its world comes back with the inbox: once for each time that the inbox does. */
  #observeAgain(source: LiveSource): void {
    const [world, duty] =
      [...this.#duties].find(([, { url }]) => this.#sourcesAt(url).includes(source)) ?? [];
    const inbox = duty && this.#inbox.state.worlds.find((status) => status.world === world);
    const { choices } = source.info;
    const isObserver = choices ? choices.embodiments.length === 0 : duty?.observerId === source.id;
    const sinceMs = inbox?.offline.at(-1)?.toAtMs;
    if (!isObserver || inbox?.phase !== 'online' || this.#redialled.get(source) === sinceMs) return;
    this.#redialled.set(source, sinceMs);
    this.#engine.observeAgain(source);
  }

  async #tell(news: DutyNews, world: string): Promise<void> {
    for (const title of await news.tell(this.#inbox, world))
      this.#alert({ world, title, body: this.state.worlds.find((each) => each.world === world)?.name ?? '' });
  }

  async #end(world: string): Promise<void> {
    const duty = this.#duties.get(world);
    this.#duties.delete(world);
    // The demo's world ends with its duty, and so do its standing approvals.
    for (const { url, session } of duty?.demoId === undefined ? [] : this.#inbox.state.standing)
      if (url === duty?.url) this.#inbox.sessionEnded(world, session);
    await this.#inbox.remove(world);
    await Promise.race([this.#decided, setTimeout(LAST_DECISION_MS, undefined, { ref: false })]);
    await duty?.recorder.close();
  }

  #sourcesAt(url: string): OpenSource[] {
    return this.#engine.sources.all.filter((source) => isSameWorld(url, this.#engine.worldOf(source)?.url));
  }

  async #keepToken(url: string, token: string): Promise<void> {
    const { settings, platform } = this.#engine;
    const sealed = await platform.seal(token);
    settings.update(({ approverTokens }) => ({ approverTokens: { ...approverTokens, [url]: sealed } }));
  }

  /** A kept token goes only to the exact address that it was kept for. */
  async #tokenFor({ address: { url }, approverToken }: DutyRequest): Promise<string> {
    const { settings, platform } = this.#engine;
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
    this.#engine.changed();
  }
}
