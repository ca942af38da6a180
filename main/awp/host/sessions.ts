import { offeredAdmin } from '#shared/awp/choices.ts';
import type { Params, Result } from '#shared/awp/methods.ts';
import type { AdminOperation, Task } from '#shared/awp/schemas/common.ts';
import type { Embodiment } from '#shared/awp/schemas/manifest.ts';
import type { SessionOpen, SessionReady } from '#shared/awp/schemas/session.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { isSameSecret, newToken } from '../../system/secrets.ts';
import type { Barrier } from './barrier.ts';
import { declaredChannel } from './channels.ts';
import type { Connection } from './connection.ts';
import { RequestError } from './refusal.ts';
import { HostSession } from './session.ts';
import { type HostSettings } from './settings.ts';
import type { Simulation } from './simulation.ts';
import { CLOSE } from '../../system/close-codes.ts';

type CloseReason = NonNullable<HostSession['closing']>['reason'];

const DEFAULT_TRANSFER_MS = 30_000;

const unavailable = (detail: string) => new RequestError('AWP_EMBODIMENT_UNAVAILABLE', detail);

/** Only text blocks are understood (AWP-TSK-002). */
export function validateTask(task: Task | undefined): void {
  const block = task?.content.find(({ type }) => type !== 'text');
  if (block)
    throw new RequestError('AWP_PARAMS_INVALID', `A task cannot hold a block of type ${block.type}.`);
}

/** Every session of the world, from its opening to its end, and who holds which embodiment. */
export class HostSessions {
  all: HostSession[] = [];

  readonly #simulation: Simulation;
  readonly #settings: HostSettings;
  readonly #barrier: Barrier;
  readonly #transfers = new Map<string, { holder: HostSession; expiresNs: number }>();

  constructor(simulation: Simulation, settings: HostSettings, barrier: Barrier) {
    this.#simulation = simulation;
    this.#settings = settings;
    this.#barrier = barrier;
  }

  withToken(token: string | undefined): HostSession | undefined {
    return this.all.find((session) => isSameSecret(token, session.token));
  }

  /** Changes nothing unless it succeeds. */
  open(connection: Connection, agent: Params<'initialize'>, request: SessionOpen): HostSession {
    const { manifest } = this.#simulation.world;
    if (!manifest.time_models.includes(request.mode))
      throw new RequestError(
        'AWP_TIME_MODEL_UNSUPPORTED',
        `This world runs in ${manifest.time_models.join()}.`,
      );
    const bound = this.#claimable(request);
    const [embodiment, ...others] = bound;
    const wanted = (request.subscribe ?? []).map(
      (it) => [declaredChannel(manifest, it.channel), it] as const,
    );
    validateTask(request.task);

    if (this.all.length === 0) this.#simulation.begin();
    const session = new HostSession(this.#simulation, this.#settings, agent, {
      embodiment: embodiment?.id,
      alsoBound: others.map(({ id }) => id),
      actionTypes: [...new Set(bound.flatMap(({ action_types }) => action_types))].filter(
        (it) => request.action_types?.includes(it) ?? true,
      ),
      admin: (request.admin ?? []).filter((operation) => this.#mayGrant(operation)),
    });
    const holder = embodiment && this.#holderOf(embodiment);
    if (holder) this.#revokeEmbodiments(holder);
    if (embodiment) this.#simulation.setHeld(embodiment.id, true);
    // An observer must not change what others see.
    if (embodiment && request.seed !== undefined && manifest.capabilities?.seed)
      this.#simulation.seed(request.seed);
    for (const [channel, it] of wanted)
      if (session.channels.mayRead(channel)) session.channels.subscribe(channel, it);
    session.task = request.task;
    this.all = [...this.all, session];
    this.#attach(session, connection);
    return session;
  }

  resume(connection: Connection, { session_token, last_status_seq }: Params<'session.resume'>): HostSession {
    const session = this.withToken(session_token);
    if (!session) throw new RequestError('AWP_SESSION_UNKNOWN', 'No session has this token.');
    if (session.closing) throw new RequestError('AWP_SESSION_EXPIRED', 'The session is closing.');
    if (last_status_seq > session.statusSeq)
      throw new RequestError('Invalid params', `The session’s last status_seq is ${session.statusSeq}.`);
    const replaced = session.connection;
    if (replaced) this.suspend(session, 'connection_replaced'); // AWP-SES-010
    replaced?.socket.close(CLOSE.normal, 'The session was resumed on another connection');
    session.acknowledge(last_status_seq);
    this.#attach(session, connection);
    return session;
  }

  describe(session: HostSession, { peer }: Connection): SessionReady {
    const { world, tick, clockAnchor } = this.#simulation;
    const { actionTypes, admin } = session.grants;
    return {
      session_id: session.id,
      session_token: session.token,
      reconnect_window_ms: this.#settings.reconnectWindowMs,
      heartbeat_interval_ms: this.#settings.heartbeatMs,
      granted: {
        channels: session.channels.granted,
        action_types: actionTypes,
        envelopes: world.manifest.safety_policy.envelopes.filter((it) => session.holds(it.embodiment)),
        admin,
      },
      stream_endpoints: [{ binding: 'ws', url: peer.streamUrl }, { binding: 'inline' }],
      frame_tree: world.frameTree,
      clock_anchor: clockAnchor,
      tick,
    };
  }

  suspend(session: HostSession, reason: 'connection_lost' | 'connection_replaced'): void {
    if (session.connection) session.connection.session = undefined;
    session.connection = undefined;
    session.suspendedNs = this.#settings.nowNs();
    session.channels.detachStream();
    this.#barrier.withdraw(session);
    session.enter('suspended', reason);
  }

  /** The session ends once its actions have (AWP-SES-011). */
  close(session: HostSession, reason: CloseReason, whenClosed?: () => void): void {
    session.closing ??= { reason, whenClosed: [] };
    if (whenClosed) session.closing.whenClosed.push(whenClosed);
    this.#barrier.withdraw(session, new RequestError('AWP_SESSION_EXPIRED', 'The session is closing.'));
    session.actions.cancelAll('session_closed');
    // No step will come to carry out an abort in lockstep, and no peer will wait for one after a fault.
    if (this.#simulation.isLockstep || reason !== 'session_closed') session.actions.finishAborts();
    this.#endIfDone(session);
  }

  offerTransfer(holder: HostSession, expires_in_ms = DEFAULT_TRANSFER_MS): Result<'session.transfer'> {
    if (holder.grants.embodiment === undefined)
      throw new RequestError('AWP_FORBIDDEN', 'An observer has no embodiment to hand over.');
    const transfer_token = newToken('tt');
    this.#transfers.set(transfer_token, {
      holder,
      expiresNs: this.#settings.nowNs() + expires_in_ms * NS_PER_MS,
    });
    return { transfer_token, expires_in_ms };
  }

  /** Applies the watchdog (AWP-SAF-004) and the reconnect window (AWP-SES-005), and ends closing sessions. */
  supervise(): void {
    const { world, isLockstep } = this.#simulation;
    const nowNs = this.#settings.nowNs();
    const watchdogMs = isLockstep
      ? Infinity
      : (world.manifest.safety_policy.safe_state?.watchdog_ms ?? Infinity);
    for (const session of this.all) {
      const quietNs = nowNs - (session.watchdogFedNs ?? nowNs);
      if (session.grants.embodiment !== undefined && quietNs >= watchdogMs * NS_PER_MS) {
        session.watchdogFedNs = undefined;
        session.enterSafeState();
      }
      const awayNs = session.connection ? 0 : nowNs - session.suspendedNs;
      if (awayNs > this.#settings.reconnectWindowMs * NS_PER_MS) this.close(session, 'window_expired');
      else this.#endIfDone(session);
    }
  }

  #attach(session: HostSession, connection: Connection): void {
    session.connection = connection;
    session.watchdogFedNs = connection.pingedNs = this.#settings.nowNs();
    connection.bind(session);
  }

  #endIfDone(session: HostSession): void {
    if (!session.closing || !session.actions.isIdle) return;
    this.all = this.all.filter((other) => other !== session);
    this.#voidTransfers(session);
    if (session.grants.embodiment !== undefined) this.#simulation.setHeld(session.grants.embodiment, false);
    session.enter('closed', session.closing.reason);
    for (const tell of session.closing.whenClosed) tell();
    session.dispose();
  }

  #holderOf({ id }: Embodiment): HostSession | undefined {
    return this.all.find((session) => session.holds(id));
  }

  #claimable(request: SessionOpen): Embodiment[] {
    const { embodiment, embodiments, takeover } = request;
    if (!embodiments) return embodiment === undefined && !takeover ? [] : [this.#claim(embodiment, request)];
    if (!this.#simulation.world.bindsGroups || takeover)
      throw unavailable('A session of this world binds one embodiment.');
    const bound = embodiments.map((id) => this.#claim(id, request));
    if (bound.some(({ multi_bind_group: group }) => !group || group !== bound[0]?.multi_bind_group))
      throw unavailable('They are not in one multi_bind_group.');
    return bound;
  }

  #claim(id: string | undefined, { takeover, transfer_token = '' }: SessionOpen): Embodiment {
    const embodiment = this.#simulation.world.manifest.embodiments.find((declared) => declared.id === id);
    if (!embodiment) throw unavailable('The manifest has no such embodiment.');
    const holder = this.#holderOf(embodiment);
    if (takeover) {
      const transfer = this.#transfers.get(transfer_token);
      if (!transfer || transfer.holder !== holder || transfer.expiresNs < this.#settings.nowNs())
        throw unavailable('The transfer token is unknown, used, expired or for another embodiment.');
    } else if (holder) {
      throw unavailable(`Another session holds ${embodiment.id}.`);
    }
    return embodiment;
  }

  /** Under `barrier` nobody needs `tick`. What changes the world for all goes to one session (AWP-PRM-005). */
  #mayGrant(operation: AdminOperation): boolean {
    const { manifest } = this.#simulation.world;
    const mode = this.#simulation.isLockstep ? 'lockstep' : 'streaming';
    return (
      offeredAdmin(manifest, mode, true).includes(operation) &&
      (operation === 'snapshot' || !this.all.some(({ grants }) => grants.admin.includes(operation)))
    );
  }

  /** The holder carries on as an observer (AWP-EMB-003). */
  #revokeEmbodiments(holder: HostSession): void {
    const { embodiment, admin } = holder.grants;
    this.#voidTransfers(holder);
    this.#barrier.withdraw(
      holder,
      new RequestError('AWP_TICK_NOT_AUTHORIZED', 'The embodiment was transferred.'),
    );
    holder.actions.endAll({ state: 'preempted', reason: 'transferred' }, 'transferred');
    holder.grants = { actionTypes: [], admin };
    holder.isInSafeState = false;
    holder.announce('embodiment_transferred', { embodiment });
  }

  #voidTransfers(session: HostSession): void {
    for (const [token, { holder }] of this.#transfers) if (holder === session) this.#transfers.delete(token);
  }
}
