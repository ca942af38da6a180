import type { Frame } from '#shared/awp/frames.ts';
import type { Notice, Params } from '#shared/awp/methods.ts';
import type { ActionStatus } from '#shared/awp/schemas/action.ts';
import type { AdminOperation, Task } from '#shared/awp/schemas/common.ts';
import { newId, newToken } from '../../system/secrets.ts';
import { HostActions } from './actions.ts';
import type { AuditLog, Sender } from './audit-log.ts';
import { Channels } from './channels.ts';
import type { Connection } from './connection.ts';
import type { HostSettings } from './settings.ts';
import type { Simulation } from './simulation.ts';
import { Telemetry } from './telemetry.ts';

type StateChange = Notice<'session.state'>;
type Sequenced = 'action.status' | 'world.event' | 'session.state';
interface Note {
  method: Sequenced;
  params: Notice<Sequenced>;
}

export interface Grants {
  /** None for an observer. */
  embodiment?: string;
  /** The other embodiments of a multi-bind session. */
  alsoBound?: string[];
  actionTypes: string[];
  admin: AdminOperation[];
}

/** One session: what it may do, and the numbered notifications that outlive its connections (AWP-CTL-008). */
export class HostSession {
  readonly id = newId('sess');
  readonly token = newToken('st');
  readonly simulation: Simulation;
  readonly settings: HostSettings;
  readonly actions: HostActions;
  readonly channels: Channels;
  /** Streaming only. */
  readonly telemetry?: Telemetry;

  grants: Grants;
  task?: Task;
  connection?: Connection;
  state: StateChange['state'] = 'ready';
  /** In real time. */
  suspendedNs = 0;
  /** When the agent last originated a message; unset once the watchdog has fired. */
  watchdogFedNs?: number;
  isInSafeState = false;
  closing?: { reason: StateChange['reason']; whenClosed: (() => void)[] };
  statusSeq = 0;

  readonly #auditLog?: AuditLog;
  #unacknowledged: Note[] = [];

  constructor(simulation: Simulation, settings: HostSettings, agent: Params<'initialize'>, grants: Grants) {
    this.simulation = simulation;
    this.settings = settings;
    this.grants = grants;
    this.actions = new HostActions(this);
    this.channels = new Channels(this, agent);
    this.telemetry = simulation.isLockstep ? undefined : new Telemetry(simulation.clockNs);
    this.#auditLog = settings.openAuditLog?.(this.id);
  }

  holds(embodiment: string): boolean {
    return this.grants.embodiment === embodiment || this.grants.alsoBound?.includes(embodiment) === true;
  }

  enter(state: StateChange['state'], reason: StateChange['reason']): void {
    this.state = state;
    this.#publish({ method: 'session.state', params: { state, reason, ...this.#nextStamp() } });
  }

  noteActivity(): void {
    if (this.state === 'ready') this.enter('active', 'first_activity');
  }

  announce(event: string, detail: Record<string, unknown>): void {
    const params = { event, detail, ...this.#nextStamp(), tick: this.simulation.tick };
    this.#publish({ method: 'world.event', params });
  }

  /** A transition that goes out in a result is still numbered, and replayed as a notification. */
  report(fields: Omit<ActionStatus, 'status_seq' | 'ts_mono_ns'>, via: 'notification' | 'result') {
    const params: ActionStatus = { ...fields, ...this.#nextStamp(), tick: this.simulation.tick };
    if (via === 'result') this.#unacknowledged.push({ method: 'action.status', params });
    else this.#publish({ method: 'action.status', params });
    return params;
  }

  acknowledge(statusSeq: number): void {
    this.#unacknowledged = this.#unacknowledged.filter(({ params }) => params.status_seq > statusSeq);
  }

  replay(): void {
    for (const { method, params } of this.#unacknowledged) this.connection?.notify(method, params);
  }

  enterSafeState(): void {
    this.actions.endAll({ state: 'failed', reason: 'connection_lost' }, 'safe_state');
    if (this.isInSafeState) return;
    this.isInSafeState = true;
    const behavior = this.simulation.world.manifest.safety_policy.safe_state?.behavior;
    this.announce('safe_state_entered', { embodiment: this.grants.embodiment, behavior });
  }

  leaveSafeState(): void {
    if (this.isInSafeState) this.announce('safe_state_exited', { embodiment: this.grants.embodiment });
    this.isInSafeState = false;
  }

  audit(sender: Sender, message: unknown): void {
    this.#auditLog?.message(this.simulation.clockNs, sender, message);
  }

  auditFrame(sender: Sender, frame: Frame): void {
    this.#auditLog?.frame(this.simulation.clockNs, sender, frame);
  }

  dispose(): void {
    this.channels.detachStream();
    this.#auditLog?.close();
    if (this.connection) this.connection.session = undefined;
    this.connection = undefined;
  }

  #nextStamp() {
    return { status_seq: ++this.statusSeq, ts_mono_ns: this.simulation.clockNs };
  }

  #publish(note: Note): void {
    this.#unacknowledged.push(note);
    if (this.connection) this.connection.notify(note.method, note.params);
    else this.audit('world', { jsonrpc: '2.0', ...note });
  }
}
