import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { messageOf } from '#shared/base/problem.ts';
import { Admission } from './admission.ts';
import { Approvals } from './approvals.ts';
import { Barrier } from './barrier.ts';
import { Connection, type Peer, type Socket } from './connection.ts';
import { receiveControl, receiveStream } from './inbound.ts';
import { RequestError } from './refusal.ts';
import type { HostSession } from './session.ts';
import { HostSessions } from './sessions.ts';
import { type HostSettings } from './settings.ts';
import { Simulation } from './simulation.ts';
import type { World } from './world.ts';
import { CLOSE } from '../../system/close-codes.ts';

/** What the owner of a socket tells the host. */
export interface Endpoint {
  receive(data: string | Uint8Array): void;
  closed(code?: number): void;
}

const SILENT_HEARTBEATS = 3; // AWP-SAF-002
const SESSIONLESS_IDLE_MS = 30_000; // AWP-SES-012
const MOST_BUFFERED_BYTES = 64 << 20;
const LOCKSTEP_POLL_MS = 20;

/** The world side of AWP. It takes messages and a clock, and owns no socket or timer. */
export class Host {
  readonly manifest: WorldManifest;
  readonly settings: HostSettings;
  readonly simulation: Simulation;
  readonly barrier = new Barrier();
  readonly approvals: Approvals;
  readonly admission: Admission;
  readonly sessions: HostSessions;

  readonly #connections = new Set<Connection>();

  constructor(world: World, settings: HostSettings) {
    this.manifest = world.manifest;
    this.settings = settings;
    this.approvals = new Approvals(world.manifest);
    this.admission = new Admission(world.manifest, this.approvals);
    this.simulation = new Simulation(world, settings);
    this.sessions = new HostSessions(this.simulation, settings, this.barrier);
  }

  connect(socket: Socket, peer: Peer): Endpoint {
    const connection = new Connection(socket, peer, this.settings.nowNs());
    this.#connections.add(connection);
    return {
      receive: (data) => {
        if (!this.#connections.has(connection)) return;
        if (typeof data === 'string') this.#contain(() => receiveControl(this, connection, data));
        else this.#drop(connection, CLOSE.unsupportedData, 'A control connection carries text');
      },
      closed: () => this.#forget(connection),
    };
  }

  /** The session that a stream connection may carry: one with a live control connection (AWP-SEC-004). */
  streamSession(token: string | undefined): HostSession | undefined {
    const session = this.sessions.withToken(token);
    return session?.connection && session;
  }

  connectStream(socket: Socket, session: HostSession): Endpoint {
    session.channels.attachStream(socket);
    return {
      receive: (data) => this.#contain(() => receiveStream(this, session, socket, data)),
      closed: () => session.channels.loseStream(socket),
    };
  }

  /** Does whatever is due. Call it after each message, and again within the milliseconds that it returns. */
  poll(): number {
    const { simulation } = this;
    this.#contain(() => {
      for (const connection of this.#connections) this.#keepAlive(connection);
      this.sessions.supervise();
      if (simulation.isLockstep) this.#tick();
      else this.#stream();
    });
    if (simulation.isLockstep) return this.#mayAdvance ? 0 : LOCKSTEP_POLL_MS;
    return Math.max(0, simulation.untilStepNs() / NS_PER_MS);
  }

  /** For a world whose moment to act comes between two steps: ends what is over, and starts what is due. */
  beginDueActions(): void {
    this.#contain(() => {
      for (const { actions } of this.sessions.all) {
        actions.resume();
        actions.conclude();
        actions.begin();
      }
    });
  }

  /** AWP has no method for this: it comes from the world's own operator (AWP-EVT-002). */
  setEStop(engaged: boolean): void {
    if (engaged === this.admission.isEStopEngaged) return;
    this.admission.isEStopEngaged = engaged;
    if (engaged) this.#haltAll();
    for (const session of this.sessions.all) {
      this.announceEStop(session);
      if (engaged) session.actions.endAll({ state: 'failed', reason: 'e_stop' }, 'e_stop');
    }
  }

  /** An agent hears of its own embodiment, and an observer of each (AWP-EVT-004). */
  announceEStop(session: HostSession): void {
    const event = this.admission.isEStopEngaged ? 'e_stop_engaged' : 'e_stop_released';
    for (const { id } of this.manifest.embodiments)
      if (session.grants.embodiment === undefined || session.holds(id))
        session.announce(event, { embodiment: id });
  }

  /** A reset or a restore, in the order of AWP-PRM-006. */
  replaceState(detail: Record<string, unknown>, change: () => void): void {
    for (const session of this.sessions.all) {
      session.announce('world_resetting', detail);
      session.actions.cancelAll('world_reset');
      session.actions.finishAborts();
    }
    change();
    const { tick } = this.simulation;
    for (const session of this.sessions.all) {
      this.barrier.withdraw(session, new RequestError('AWP_TICK_MISMATCH', 'The world was reset.', { tick }));
      session.channels.restart();
      session.channels.sendOwed();
    }
  }

  shutDown(): void {
    for (const session of this.sessions.all) {
      session.announce('world_shutdown', {});
      this.sessions.close(session, 'world_shutdown');
    }
    for (const connection of this.#connections)
      this.#drop(connection, CLOSE.goingAway, 'The world is shutting down');
  }

  get #mayAdvance(): boolean {
    return this.barrier.isOpen(this.sessions.all) && (this.simulation.world.canAdvance?.() ?? true);
  }

  #stream(): void {
    const { simulation } = this;
    const stepsBefore = simulation.steps;
    while (simulation.untilStepNs() <= 0) this.#advance(1);
    if (simulation.steps === stepsBefore) return;
    for (const session of this.sessions.all) {
      session.channels.sendDue();
      const report = session.telemetry?.takeReport(simulation.clockNs);
      if (report) session.connection?.notify('session.telemetry', report);
    }
  }

  /** One advance per poll, or one batch of the world's, so that a long run does not shut out pings and cancels. */
  #tick(): void {
    if (!this.#mayAdvance) return;
    const { world } = this.simulation;
    do {
      this.simulation.beginTick();
      this.#advance(world.stepsPerTick, this.barrier.advancesLeft);
      for (const session of this.sessions.all) session.channels.sendDue();
      this.barrier.release(this.simulation.tick ?? 0);
    } while (world.isAhead?.());
  }

  /** `advancesAsked` counts this advance, and those that are known to follow it. */
  #advance(steps: number, advancesAsked = 1): void {
    const sessions = this.sessions.all;
    this.approvals.settle(this.simulation.clockNs);
    for (const { actions } of sessions) actions.begin();
    const undisturbed = steps * (sessions.some(({ actions }) => actions.hasWaiting) ? 1 : advancesAsked);
    for (let step = 0; step < steps; step++) {
      for (const { actions } of sessions) actions.resume();
      this.#contain(() => {
        for (const { event, detail } of this.simulation.step(undisturbed - step))
          for (const session of sessions) session.announce(event, detail);
      });
    }
    for (const { actions } of sessions) actions.conclude();
  }

  #keepAlive(connection: Connection): void {
    const { session, socket } = connection;
    const { heartbeatMs } = this.settings;
    const nowNs = this.settings.nowNs();
    const patienceMs = session ? SILENT_HEARTBEATS * heartbeatMs : SESSIONLESS_IDLE_MS;
    if (nowNs - connection.heardNs > patienceMs * NS_PER_MS) {
      this.#drop(connection, CLOSE.goingAway, 'Nothing was heard from this peer');
    } else if (Math.max(socket.bufferedAmount, session?.channels.bufferedBytes ?? 0) > MOST_BUFFERED_BYTES) {
      this.#drop(connection, CLOSE.goingAway, 'This peer does not read what it is sent');
    } else if (session && nowNs - connection.pingedNs >= (heartbeatMs / 2) * NS_PER_MS) {
      connection.pingedNs = nowNs;
      connection.ping(this.simulation.clockNs);
    }
  }

  #drop(connection: Connection, code: number, reason: string): void {
    this.#forget(connection);
    connection.socket.close(code, reason);
  }

  #forget(connection: Connection): void {
    this.#connections.delete(connection);
    this.approvals.removeApprover(connection);
    if (connection.session) this.sessions.suspend(connection.session, 'connection_lost');
  }

  #haltAll(): void {
    for (const { id } of this.manifest.embodiments) {
      try {
        this.simulation.halt(id);
      } catch (error) {
        this.settings.onError(error);
      }
    }
  }

  /** After an error that no narrower guard caught the state is in doubt, so everything stops. */
  #contain(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.settings.onError(error);
      this.#haltAll();
      for (const { actions } of this.sessions.all)
        actions.endAll(
          { state: 'failed', reason: 'world_error', detail: messageOf(error) },
          'x-awpstudio.world_error',
        );
    }
  }
}
