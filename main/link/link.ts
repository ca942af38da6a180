import type { ActionIntent, LinkStatus, SessionChoices, TickPlan, WorldAddress } from '#shared/api/link.ts';
import type { Params } from '#shared/awp/methods.ts';
import type { AdminOperation, Task } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { Subscription } from '#shared/awp/schemas/session.ts';
import { ProblemError, toProblem, type Problem, type Violation } from '#shared/problem.ts';
import type { Entry } from '#shared/records.ts';
import type { ActionEnding } from './actions.ts';
import { addressProblem } from './address.ts';
import { requireCapability, requireChannels, requireOffered, toSessionOpen } from './choices.ts';
import { createDialler } from './dialler.ts';
import { declined, LINK_CLOSED } from './failures.ts';
import { ANSWER_TIMEOUT_MS, negotiate, type Negotiation, type WorldAccess } from './handshake.ts';
import { pingWhileIdle } from './heartbeat.ts';
import { Journal } from './journal.ts';
import { Session } from './session.ts';
import { settleWithin, systemClock, type Clock } from './timing.ts';

/** A snapshot or reset of a large simulation can be slow. */
const ADMIN_TIMEOUT_MS = 60_000;
const LAST_ANSWER_MS = 2000;

const IDLE_LOSS: Problem = {
  kind: 'unreachable',
  title: 'The connection was lost',
  detail: 'It ended before a session was opened.',
  advice: 'Check that the world is running, then connect again.',
};

interface LinkOptions {
  address: WorldAddress;
  token?: string;
  /** Gets everything, unredacted and in wire order, before the link acts on it. */
  record: (entry: Entry) => void;
  onStatus?: (status: LinkStatus) => void;
  /** Numbers the sockets, for a source that holds several links. */
  nextConnection?: () => number;
  clock?: Clock;
}

/** The agent side of AWP: one world, and at most one session. Every failure is a `ProblemError`. */
export class Link {
  status: LinkStatus = { phase: 'connecting', shortfalls: [], snapshots: [] };
  readonly #access: WorldAccess;
  readonly #onStatus: LinkOptions['onStatus'];
  readonly #life = new AbortController();
  readonly #snapshotTokens: string[] = [];
  #idle: AbortController | undefined;
  #world: Negotiation | undefined;
  #session: Session | undefined;
  #connecting: Promise<WorldManifest> | undefined;
  #opening: Promise<void> | undefined;
  #closing: Promise<void> | undefined;

  constructor({ address, token, record, onStatus, nextConnection, clock = systemClock }: LinkOptions) {
    let connections = 0;
    nextConnection ??= () => ++connections;
    const journal = new Journal(record);
    const dial = createDialler({ caFile: address.caFile, journal, clock, nextConnection });
    this.#access = { address, token: token === '' ? undefined : token, dial, journal, clock };
    this.#onStatus = onStatus;
  }

  get manifest(): WorldManifest | undefined {
    return this.#world?.manifest;
  }

  connect(): Promise<WorldManifest> {
    return (this.#connecting ??= this.#connect());
  }

  /** After a refusal the link is `negotiated` again, and other choices can be tried. */
  async open(choices: SessionChoices): Promise<void> {
    if (!this.#world || this.status.phase !== 'negotiated') throw this.#notNow();
    return (this.#opening = this.#open(this.#world, choices));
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
    if (!this.#session) throw this.#notNow();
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
    const names = channels.map(({ channel }) => channel);
    requireChannels(session.manifest, names);
    const { granted } = await session.request('obs.subscribe', { channels }, ANSWER_TIMEOUT_MS);
    session.grants.want(channels);
    session.regrant({ ...session.grants.granted, channels: granted });
    this.#publish({ shortfalls: session.grants.shortfalls });
  }

  async unsubscribe(names: string[]): Promise<void> {
    const session = this.#openSession();
    requireChannels(session.manifest, names);
    const { granted } = await session.request('obs.unsubscribe', { channels: names }, ANSWER_TIMEOUT_MS);
    session.grants.stopWanting(names);
    session.regrant({ ...session.grants.granted, channels: granted });
    this.#publish({ shortfalls: session.grants.shortfalls });
  }

  async updateTask(task: Task): Promise<void> {
    const session = this.#openSession();
    requireCapability(session.manifest, 'task');
    await session.request('task.update', { task }, ANSWER_TIMEOUT_MS);
  }

  /** Resolves with a handle for `restore`. The token is a credential, and stays here. */
  async snapshot(): Promise<number> {
    requireCapability(this.#openSession().manifest, 'snapshot');
    const session = this.#sessionWith('snapshot');
    const { snapshot_token } = await session.request('world.snapshot', {}, ADMIN_TIMEOUT_MS);
    const handle = this.#snapshotTokens.push(snapshot_token);
    const tick = session.isLockstep ? session.tracker.tick : undefined;
    const takenAt = new Date().toISOString();
    this.#publish({ snapshots: [...this.status.snapshots, { handle, tick, takenAt }] });
    return handle;
  }

  async restore(handle: number): Promise<void> {
    const session = this.#sessionWith('restore');
    const snapshot_token = this.#snapshotTokens[handle - 1];
    if (snapshot_token === undefined) throw declined(`This link has taken no snapshot ${handle}`);
    const { tick } = await session.request('world.restore', { snapshot_token }, ADMIN_TIMEOUT_MS);
    if (tick !== undefined) await session.movedTo(tick);
  }

  async reset({ initial_state, seed }: Params<'world.reset'> = {}): Promise<void> {
    const session = this.#sessionWith('reset');
    const { manifest } = session;
    if (initial_state) requireOffered('initial state', [initial_state], manifest.initial_states ?? []);
    if (seed !== undefined) requireCapability(manifest, 'seed');
    const { tick } = await session.request('world.reset', { initial_state, seed }, ADMIN_TIMEOUT_MS);
    if (tick !== undefined) await session.movedTo(tick);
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

  async #open(world: Negotiation, choices: SessionChoices): Promise<void> {
    this.#idle?.abort();
    this.#publish({ phase: 'opening', problem: undefined });
    let session: Session;
    try {
      const params = toSessionOpen(world.manifest, choices);
      const ready = await world.connection.request('session.open', params, ANSWER_TIMEOUT_MS);
      const publish = (change: Partial<LinkStatus>) => this.#publish(change);
      session = this.#session = new Session({ access: this.#access, world, choices, publish }, ready);
    } catch (error) {
      await this.#onOpenFailed(world, toProblem(error));
      throw error;
    }
    await session.synchronised();
    if (this.status.phase === 'failed' || this.#life.signal.aborted) throw this.#notNow();
    session.lease?.renew();
    const phase = this.status.phase === 'opening' ? 'open' : this.status.phase;
    this.#publish({ phase, shortfalls: session.grants.shortfalls });
  }

  async #onOpenFailed(world: Negotiation, problem: Problem): Promise<void> {
    const { connection } = world;
    if (problem.kind === 'refused' || problem.kind === 'invalid-input')
      return this.#becomeIdle(world, problem);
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
    if (!this.#session || this.status.phase !== 'open') throw this.#notNow();
    return this.#session;
  }

  #sessionWith(operation: AdminOperation): Session {
    const session = this.#openSession();
    if (session.grants.allows(operation)) return session;
    throw declined(`This session does not hold the ${operation} grant`, {
      advice: 'Open a session that asks for it.',
    });
  }

  #notNow(): ProblemError {
    const { phase, problem } = this.status;
    switch (phase) {
      case 'failed':
      case 'closing':
      case 'closed':
        return new ProblemError(phase === 'failed' && problem ? problem : LINK_CLOSED);
      case 'resuming':
        return declined('The connection is being restored', {
          detail: 'Nothing is queued, since it might no longer be wanted by the time it was sent.',
          advice: 'Send it again once the session has resumed.',
        });
      case 'open':
        return declined('A session is already open');
      default:
        return declined(phase === 'negotiated' ? 'No session is open' : `The link is still ${phase}`);
    }
  }
}
