import type { ActionIntent, LinkStatus, TickPlan, TransferOffer, WorldAddress } from '#shared/api/link.ts';
import type { SessionChoices } from '#shared/awp/choices.ts';
import type { Params } from '#shared/awp/methods.ts';
import type { Task } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { Subscription } from '#shared/awp/schemas/session.ts';
import { declined, ProblemError, toProblem, type Problem, type Violation } from '#shared/base/problem.ts';
import type { Entry } from '#shared/data/records.ts';
import { settleWithin, systemClock, type Clock } from '../../system/timing.ts';
import type { ActionEnding } from './actions.ts';
import { addressProblem } from './address.ts';
import { requireChoices, toSessionOpen } from './choices.ts';
import type { Controls } from './controls.ts';
import { createDialler } from './dialler.ts';
import { IDLE_LOSS, LINK_CLOSED, wrongPhase } from './failures.ts';
import { ANSWER_TIMEOUT_MS, negotiate, type Negotiation, type WorldAccess } from './handshake.ts';
import { pingWhileIdle } from './heartbeat.ts';
import { Journal, type Room } from './journal.ts';
import { sendSessionless } from './raw-messages.ts';
import * as requests from './session-requests.ts';
import { Session } from './session.ts';

const LAST_ANSWER_MS = 2000;
const KEPT_SNAPSHOTS = 1000;

export type KeptSnapshot = LinkStatus['snapshots'][number] & { token: string };

const listed = (snapshots: KeptSnapshot[]) => snapshots.map(({ token, ...rest }) => rest);

interface LinkOptions {
  address: WorldAddress;
  token?: string;
  /** Gets everything, unredacted and in wire order, before the link acts on it. */
  record: (entry: Entry) => void;
  room?: Room;
  onStatus?: (status: LinkStatus) => void;
  /** Numbers the sockets, for a source that holds several links. */
  nextConnection?: () => number;
  clock?: Clock;
  /** Starts in probe mode, as it must to get past an invalid manifest. */
  probe?: boolean;
  name?: string;
  version?: string;
  /** The snapshots of earlier links to this world, which this one adds to. */
  snapshots?: KeptSnapshot[];
}

/** The agent side of AWP: one world, and at most one session. Every failure is a `ProblemError`. */
export class Link {
  status: LinkStatus = { phase: 'connecting', shortfalls: [], snapshots: [] };
  readonly #access: WorldAccess;
  readonly #onStatus: LinkOptions['onStatus'];
  readonly #life = new AbortController();
  readonly #snapshots: KeptSnapshot[];
  #idle: AbortController | undefined;
  #world: Negotiation | undefined;
  #session: Session | undefined;
  #connecting: Promise<WorldManifest> | undefined;
  #opening: Promise<void> | undefined;
  #closing: Promise<void> | undefined;

  constructor({
    address,
    token,
    record,
    room,
    onStatus,
    nextConnection,
    clock = systemClock,
    probe,
    name,
    version,
    snapshots = [],
  }: LinkOptions) {
    this.#snapshots = snapshots;
    this.status.snapshots = listed(snapshots);
    let connections = 0;
    nextConnection ??= () => ++connections;
    const journal = new Journal(record, room);
    const dial = createDialler({ address, journal, clock, nextConnection });
    const isProbing = () => this.status.probe !== undefined;
    this.#access = {
      address,
      token: token === '' ? undefined : token,
      dial,
      journal,
      clock,
      isProbing,
      name,
      version,
    };
    if (probe) this.setProbe(true);
    this.#onStatus = onStatus;
  }

  get manifest(): WorldManifest | undefined {
    return this.#world?.manifest;
  }

  connect(): Promise<WorldManifest> {
    return (this.#connecting ??= this.#connect());
  }

  /**
   * After a refusal the link is `negotiated` again, and other choices can be tried. A transfer token makes
   * it a takeover; it is a credential, and so no part of the choices.
   */
  async open(choices: SessionChoices, transferToken?: string): Promise<void> {
    if (!this.#world || this.status.phase !== 'negotiated') throw wrongPhase(this.status);
    return (this.#opening = this.#open(this.#world, choices, transferToken));
  }

  /** Mints a token for handing over. Nothing changes until another session uses it. */
  async transfer(expiresInMs?: number): Promise<TransferOffer> {
    return requests.transfer(this.#openSession(), expiresInMs);
  }

  /** The open session, for driving it. */
  controls(): Controls {
    return this.#openSession().controls;
  }

  checkParams(type: string, params: unknown): Violation[] {
    const check = this.#world?.paramsChecks.get(type);
    return check ? check(params) : [{ path: '', message: `the world has no action type “${type}”` }];
  }

  /** Resolves with the action's id once it is admitted. It never advances a lockstep world. */
  async submit(intent: ActionIntent): Promise<string> {
    this.renewLease();
    return this.#openSession().submit(intent);
  }

  async ended(actionId: string): Promise<ActionEnding> {
    if (!this.#session) throw wrongPhase(this.status);
    return this.#session.actions.ended(actionId);
  }

  /** While the session is resuming, the cancel waits and is the first thing sent afterwards. */
  async cancel(actionId: string): Promise<void> {
    const session = this.status.phase === 'resuming' ? this.#session : this.#openSession();
    await session?.actions.cancel(actionId);
  }

  async cancelAll(): Promise<void> {
    if (['open', 'resuming'].includes(this.status.phase)) await this.#session?.actions.cancelAll();
  }

  /** Replaces any running plan, and resolves when this one is done or stopped. */
  async advance(plan: TickPlan): Promise<void> {
    this.renewLease();
    const session = this.#openSession();
    if (!session.isLockstep) throw declined('A streaming world advances by itself'); // AWP-AGT-009
    return session.ticker.advance(plan);
  }

  stopTicking(): void {
    this.#session?.ticker.stop();
  }

  /** Subscribes to channels, or changes their rates. */
  async subscribe(channels: Subscription[]): Promise<void> {
    const session = this.#openSession();
    await requests.subscribe(session, channels);
    this.#publish({ shortfalls: session.grants.shortfalls });
  }

  async unsubscribe(names: string[]): Promise<void> {
    const session = this.#openSession();
    await requests.unsubscribe(session, names);
    this.#publish({ shortfalls: session.grants.shortfalls });
  }

  async updateTask(task: Task): Promise<void> {
    await requests.updateTask(this.#openSession(), task);
  }

  /** Resolves with a handle for `restore`. The token is a credential, and stays here. */
  async snapshot(): Promise<number> {
    const session = this.#openSession();
    const token = await requests.snapshot(session);
    const tick = session.isLockstep ? session.tracker.tick : undefined;
    const handle = (this.#snapshots.at(-1)?.handle ?? 0) + 1;
    this.#snapshots.push({ handle, token, tick, takenAt: new Date().toISOString() });
    if (this.#snapshots.length > KEPT_SNAPSHOTS) this.#snapshots.shift();
    this.#publish({ snapshots: listed(this.#snapshots) });
    return handle;
  }

  async restore(handle: number): Promise<void> {
    const token = this.#snapshots.find((kept) => kept.handle === handle)?.token;
    if (token === undefined && handle >= 1 && handle < (this.#snapshots[0]?.handle ?? 0))
      throw declined(`Snapshot ${handle} is no longer kept`, {
        detail: `Only the newest ${KEPT_SNAPSHOTS} are.`,
      });
    if (token === undefined) throw declined(`This link has taken no snapshot ${handle}`);
    await requests.restore(this.#openSession(), token);
  }

  async reset(params: Params<'world.reset'> = {}): Promise<void> {
    await requests.reset(this.#openSession(), params);
  }

  /** Probe mode carries on past a world's faults, and sends what a conformant agent must not. */
  setProbe(isOn: boolean): void {
    if (isOn === this.#access.isProbing()) return;
    if (['failed', 'closed'].includes(this.status.phase)) throw wrongPhase(this.status);
    if (!isOn && this.#world?.violations.length) {
      throw declined('Only probe mode can use this world', {
        detail: 'Its manifest is invalid (AWP-AGT-002).',
        advice: 'Disconnect instead.',
      });
    }
    this.#access.journal.intervention('probe', `Probe mode is ${isOn ? 'on' : 'off'}.`);
    this.#publish({ probe: isOn ? { manifestViolations: [] } : undefined });
  }

  /** Sends any text on the control connection, in probe mode only. What the world answers is in the records. */
  sendRaw(text: string): void {
    if (!this.#access.isProbing()) throw declined('Raw messages need probe mode');
    this.renewLease();
    if (this.#world && this.status.phase === 'negotiated') sendSessionless(this.#world.connection, text);
    else this.#openSession().sendRaw(text);
  }

  tellTap(note: object): void {
    this.#session?.tellTap(note);
  }

  /** An agent's client calls this every 100 ms. If it stops, so do its actions and its ticking. */
  renewLease(): void {
    this.#session?.lease?.renew();
  }

  /** Works in any phase, and resolves in bounded time whatever the world does. A failed link stays failed. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #connect(): Promise<WorldManifest> {
    try {
      const problem = addressProblem(this.#access.address, this.#access.token);
      if (problem) throw new ProblemError(problem);
      const world = (this.#world = await negotiate(this.#access, this.#life.signal));
      this.#life.signal.throwIfAborted();
      world.connection.socket.signal.addEventListener('abort', () => {
        if (!this.#session) this.#publish({ phase: 'failed', problem: world.connection.fault ?? IDLE_LOSS });
      });
      if (world.violations.length > 0) this.#publish({ probe: { manifestViolations: world.violations } });
      this.#becomeIdle(world);
      return world.manifest;
    } catch (error) {
      const problem = this.#life.signal.aborted ? LINK_CLOSED : toProblem(error);
      this.#publish({ phase: 'failed', problem });
      throw new ProblemError(problem);
    }
  }

  #becomeIdle({ connection }: Negotiation, problem?: Problem): void {
    const idle = (this.#idle = new AbortController());
    connection.socket.signal.addEventListener('abort', () => idle.abort(), { signal: idle.signal });
    void pingWhileIdle(connection, this.#access.clock, idle.signal);
    this.#publish({ phase: 'negotiated', problem });
  }

  async #open(world: Negotiation, choices: SessionChoices, transferToken?: string): Promise<void> {
    this.#idle?.abort();
    this.#publish({ phase: 'opening', problem: undefined });
    let session: Session;
    try {
      // An invalid manifest is no guide to what the world will grant.
      if (world.violations.length === 0) requireChoices(world.manifest, choices);
      const params = toSessionOpen(choices, transferToken);
      const ready = await world.connection.request('session.open', params, ANSWER_TIMEOUT_MS);
      const publish = (change: Partial<LinkStatus>) => this.#publish(change);
      session = this.#session = new Session({ access: this.#access, world, choices, publish }, ready);
    } catch (error) {
      await this.#onOpenFailed(world, toProblem(error));
      throw error;
    }
    await session.synchronised();
    if (this.status.phase === 'failed' || this.#life.signal.aborted) throw wrongPhase(this.status);
    session.lease?.renew();
    const phase = this.status.phase === 'opening' ? 'open' : this.status.phase;
    this.#publish({ phase, shortfalls: session.grants.shortfalls });
  }

  async #onOpenFailed(world: Negotiation, problem: Problem): Promise<void> {
    const { connection } = world;
    if (problem.kind === 'refused' || problem.kind === 'invalid-input') {
      this.#becomeIdle(world, problem);
      return;
    }
    this.#publish({ phase: 'failed', problem });
    // The world may have opened a session all the same, and would hold its embodiment.
    await settleWithin(this.#access.clock, LAST_ANSWER_MS, connection.request('session.close', {}));
    await connection.close();
  }

  async #close(): Promise<void> {
    const { clock } = this.#access;
    this.#publish({ phase: 'closing' });
    this.#life.abort();
    this.#idle?.abort();
    // An open that is on its way may yet bind an embodiment, which only `session.close` releases at once.
    const settingUp = this.#session ? undefined : (this.#opening ?? this.#connecting);
    if (settingUp) await settleWithin(clock, LAST_ANSWER_MS, settingUp);
    await (this.#session ?? this.#world?.connection)?.close();
    this.#publish({ phase: 'closed', problem: undefined });
  }

  #publish(change: Partial<LinkStatus>): void {
    const { phase } = this.status;
    if (phase === 'failed' || phase === 'closed') return;
    if (phase === 'closing' && change.phase !== undefined && change.phase !== 'closed') return;
    this.status = { ...this.status, ...change };
    this.#onStatus?.(this.status);
  }

  #openSession(): Session {
    if (!this.#session || this.status.phase !== 'open') throw wrongPhase(this.status);
    return this.#session;
  }
}
