import type { ActionIntent, LinkStatus } from '#shared/api/link.ts';
import type { SessionChoices } from '#shared/awp/choices.ts';
import type { Frame } from '#shared/awp/frames.ts';
import type { NotificationMethod } from '#shared/awp/methods.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { SessionReady } from '#shared/awp/schemas/session.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { conforms } from '#shared/awp/validation.ts';
import { valueAt } from '#shared/base/json.ts';
import { declined, toProblem, type Problem } from '#shared/base/problem.ts';
import { NOTE_METHOD } from '#shared/data/span.ts';
import { settleWithin, sleep } from '../../system/timing.ts';
import { Condition } from '../../system/waiting.ts';
import { Actions, type SubmitOptions } from './actions.ts';
import type { ControlConnection, SendRequest } from './control-connection.ts';
import { Controls } from './controls.ts';
import { closedByWorld, LINK_CLOSED, Refusal, UNCONFIRMED_CLOSE } from './failures.ts';
import { Grants } from './grants.ts';
import type { Negotiation, WorldAccess } from './handshake.ts';
import { keepAlive } from './heartbeat.ts';
import { Lease } from './lease.ts';
import { Reception } from './reception.ts';
import { resume } from './resume.ts';
import type { Socket } from './socket.ts';
import { StatusSequence } from './status-sequence.ts';
import { holdStream } from './stream.ts';
import { SubmitGate } from './submit-gate.ts';
import { TickTracker } from './tick-tracker.ts';
import { Ticker } from './ticker.ts';

const REPORT_PERIOD_MS = 2000;
const FIRST_PONG_MS = 1000;
const REPLAY_MS = 5000;
const CLOSE_MARGIN_MS = 2000;
const LONGEST_CLOSE_MS = 10_000;

interface SessionOptions {
  access: WorldAccess;
  world: Negotiation;
  choices: SessionChoices;
  publish: (change: Partial<LinkStatus>) => void;
}

/** One session from `session.ready` to its end, over however many connections that takes. */
export class Session {
  readonly id: string;
  readonly manifest: WorldManifest;
  readonly grants: Grants;
  readonly actions: Actions;
  readonly ticker: Ticker;
  readonly tracker = new TickTracker();
  readonly lease: Lease | undefined;
  readonly isLockstep: boolean;
  readonly controls: Controls;
  /** Those that it still holds. */
  embodiments: string[];
  readonly #options: SessionOptions;
  readonly #sequence = new StatusSequence();
  readonly #condition = new Condition();
  readonly #life = new AbortController();
  readonly #reception: Reception;
  readonly #gate: SubmitGate;
  #connection: ControlConnection;
  #stream: Promise<void> | undefined;
  #isCaughtUp = true;
  #isClosing = false;
  #worldSays: 'shutting-down' | 'closed' | undefined;

  constructor(options: SessionOptions, ready: SessionReady) {
    const { access, world, choices, publish } = options;
    const { clock } = access;
    this.#options = options;
    this.#connection = world.connection;
    this.#reception = new Reception(clock);
    this.#gate = new SubmitGate(world, choices.embodiments);
    this.id = ready.session_id;
    this.manifest = world.manifest;
    this.isLockstep = choices.mode === 'lockstep';
    this.grants = new Grants(world.manifest, choices, ready.granted);
    this.embodiments = choices.embodiments;
    this.controls = new Controls(this, access, () => this.#reception.offset.best?.offsetNs);
    this.actions = new Actions(this.#sequence, (transition, submission) =>
      this.controls.tell({ kind: 'action', ...transition, submission }),
    );
    this.ticker = new Ticker({
      clock,
      tracker: this.tracker,
      condition: this.#condition,
      request: () => (this.#isCaughtUp ? this.request : undefined),
      hasEnded: (id) => this.actions.hasEnded(id),
      publish: (ticking) => publish({ ticking }),
    });
    const isAgent = choices.embodiments.length > 0;
    this.lease = isAgent ? new Lease(clock, this.#watchdogMs, () => this.#onLeaseLapsed()) : undefined;
    this.#attach(world.connection, ready);
  }

  readonly request: SendRequest = (method, params, timeoutMs) =>
    this.#connection.request(method, params, timeoutMs);

  /** Waits briefly for the clock sample without which no validity can be sent (AWP-CLK-008). */
  async synchronised(): Promise<void> {
    await this.#waitFor(() => this.isLockstep || this.#reception.offset.sampleCount > 0, FIRST_PONG_MS);
  }

  async submit(intent: ActionIntent, options?: SubmitOptions): Promise<string> {
    const passed = this.#options.access.isProbing()
      ? this.#gate.passUnchecked(intent)
      : this.#gate.pass(intent, this.grants.granted.action_types);
    const { valid_for_ms, ...content } = passed;
    const valid_until_ns = this.#validUntilNs(valid_for_ms);
    if (content.basis_ts_mono_ns !== undefined) this.#reception.decided(content.basis_ts_mono_ns);
    this.controls.tell({ kind: 'submitted' });
    try {
      return await this.actions.submit({ ...content, valid_until_ns }, options);
    } catch (error) {
      if (error instanceof Refusal) this.#gate.noteRefusal(passed, error);
      throw error;
    }
  }

  /** Only a tap is told, which keeps it from the world. It is no part of the wire's record. */
  tellTap(note: object): void {
    const { socket } = this.#connection;
    if (socket.isTap && socket.isOpen())
      socket.send(JSON.stringify({ jsonrpc: '2.0', method: NOTE_METHOD, params: note }));
  }

  sendRaw(text: string): void {
    const { message, answer } = this.#connection.sendRaw(text);
    if ('method' in message) this.actions.follow(message.method, message.params, answer);
  }

  /** Takes a new grant list; channel ids can change with it. */
  regrant(granted: SessionReady['granted']): void {
    const kept = new Map(granted.channels.map(({ channel, channel_id }) => [channel_id, channel]));
    for (const { channel, channel_id } of this.grants.granted.channels) {
      if (kept.get(channel_id) === channel) continue;
      this.#reception.forget(channel_id);
      this.tracker.forget(channel_id);
      this.controls.forget(channel_id);
    }
    this.grants.granted = granted;
    this.controls.regrant(granted.channels);
    this.tracker.regrant(this.grants.observed);
    this.#condition.changed();
  }

  /** Takes the tick that a reset or restore led to, and waits briefly for its frames (AWP-PRM-006). */
  async movedTo(tick: number): Promise<void> {
    this.tracker.tick = tick;
    this.#condition.changed();
    await this.#waitFor(() => this.tracker.hasAllFrames, REPLAY_MS);
  }

  async close(): Promise<void> {
    this.controls.tell({ kind: 'lost', what: 'session' });
    this.#isClosing = true;
    this.lease?.end();
    this.ticker.stop();
    if (this.#connection.socket.isOpen()) {
      // The result comes once every action has been aborted (AWP-SES-011).
      const aborts = this.manifest.action_schemas.map(({ max_abort_ms }) => max_abort_ms ?? 0);
      const limitMs = Math.min(Math.max(...aborts) + CLOSE_MARGIN_MS, LONGEST_CLOSE_MS);
      const closed = this.request('session.close', {}).then(() => (this.#worldSays = 'closed'));
      await settleWithin(this.#options.access.clock, limitMs, closed);
    }
    this.#end(this.#worldSays === 'closed' ? LINK_CLOSED : UNCONFIRMED_CLOSE);
    await this.#connection.close();
    await this.#stream;
  }

  get #watchdogMs(): number | undefined {
    return this.manifest.safety_policy.safe_state?.watchdog_ms;
  }

  /** In lockstep a validity is only advisory (AWP-SAF-013), and there is no offset to map it through. */
  #validUntilNs(validForMs: number | undefined): number | undefined {
    if (validForMs === undefined || this.isLockstep) return undefined;
    const sync = this.#reception.offset.best;
    if (sync) return Math.round(this.#options.access.clock.nowNs() + sync.offsetNs + validForMs * NS_PER_MS);
    throw declined('The world’s clock is not known yet', {
      detail: 'A validity is stated on that clock, and the world has answered no ping.',
    });
  }

  #waitFor(holds: () => boolean, limitMs: number): Promise<void> {
    const held = this.#condition.until(holds, this.#connection.socket.signal);
    return settleWithin(this.#options.access.clock, limitMs, held);
  }

  #attach(connection: ControlConnection, ready: SessionReady): void {
    const { access, choices } = this.#options;
    const { signal } = connection.socket;
    this.#connection = connection;
    connection.listener = {
      notification: (method, params) => this.#onNotification(method, params),
      frame: (frame, id) => this.#onFrame(frame, 'inline', id),
    };
    signal.addEventListener('abort', () => this.#onDisconnected(ready));
    this.tracker.restart(ready.tick ?? 0);
    this.regrant(ready.granted);
    this.actions.attach(this.request);
    this.controls.attach(connection.socket);
    keepAlive(connection, access.clock, {
      intervalMs: ready.heartbeat_interval_ms,
      watchdogMs: this.isLockstep ? undefined : this.#watchdogMs,
      lastStatusSeq: () => this.#sequence.acknowledged,
      onSample: (sample) => {
        this.#reception.offset.add(sample);
        this.#condition.changed();
      },
    });
    if (!this.isLockstep) void this.#sendReports(connection);
    if (choices.inlineOnly) return;
    const listener = {
      opened: (socket: Socket, channels: number[] | undefined) =>
        this.controls.attachStream(socket, channels),
      frame: (frame: Frame, id: number) => this.#onFrame(frame, 'stream', id),
      toleratesInteger: () => connection.toleratesInteger(),
      integerOutOfRange: () => connection.endForIntegerRange(),
    };
    this.#stream = holdStream(access, ready, listener, signal);
  }

  async #sendReports(connection: ControlConnection): Promise<void> {
    while (await sleep(this.#options.access.clock, REPORT_PERIOD_MS, connection.socket.signal)) {
      const report = this.#reception.takeReport(this.grants.observed.map(({ channel_id }) => channel_id));
      if (report) connection.notify('obs.report', report);
    }
  }

  #onFrame(frame: Frame, binding: 'inline' | 'stream', connection: number): void {
    if (!this.#reception.accept(frame, connection)) return;
    this.#options.access.journal.record({ kind: 'frame', author: 'world', connection, binding, frame });
    this.controls.received(frame);
    if (!this.isLockstep) return;
    this.tracker.onFrame(frame);
    this.#condition.changed();
  }

  #onNotification(method: NotificationMethod, params: Record<string, unknown>): void {
    const { status_seq, event, state, reason } = params;
    if (typeof status_seq !== 'number' || !this.#sequence.accept(status_seq)) return;
    // A status that lacks only its timestamp or reason still tells what became of the action.
    if (method === 'action.status' && conforms('action-cancel-result', params)) this.actions.apply(params);
    if (method === 'world.event' && typeof event === 'string') this.controls.tell({ kind: 'event', event });
    if (method === 'world.event' && event === 'embodiment_transferred')
      this.#onTransferred(valueAt(params, ['detail', 'embodiment']));
    if (method === 'world.event' && event === 'world_resetting') this.tracker.onResetting();
    if (method === 'world.event' && event === 'world_shutdown') this.#worldSays ??= 'shutting-down';
    if (method === 'session.state' && state === 'closed') {
      this.#worldSays = 'closed';
      if (!this.#isClosing) this.#end(closedByWorld(reason));
    }
    this.#condition.changed();
  }

  #onTransferred(embodiment: unknown): void {
    const { choices, publish } = this.#options;
    this.embodiments =
      typeof embodiment === 'string' ? this.embodiments.filter((id) => id !== embodiment) : [];
    publish({ transferred: choices.embodiments.filter((id) => !this.embodiments.includes(id)) });
  }

  #onLeaseLapsed(): void {
    const { journal } = this.#options.access;
    journal.event({ event: 'lease_lapsed' });
    this.controls.tell({ kind: 'lost', what: 'lease' });
    this.ticker.stop();
    this.actions.cancelAll().catch((error: unknown) => {
      if (!this.#life.signal.aborted) journal.notice(toProblem(error));
    });
  }

  #onDisconnected(ready: SessionReady): void {
    this.#isCaughtUp = false;
    this.actions.detach();
    this.controls.tell({ kind: 'lost', what: 'control' });
    if (this.#isClosing || this.#life.signal.aborted) return;
    if (this.#connection.fault) this.#end(this.#connection.fault);
    else if (this.#worldSays === 'shutting-down') this.#end(closedByWorld('world_shutdown'));
    else void this.#resume(ready);
  }

  async #resume({ session_token, reconnect_window_ms }: SessionReady): Promise<void> {
    const { access, world, publish } = this.#options;
    publish({ phase: 'resuming' });
    const params = { session_token, last_status_seq: this.#sequence.acknowledged };
    try {
      const options = { modalities: world.modalities, params, windowMs: reconnect_window_ms };
      const { connection, ready } = await resume(access, options, this.#life.signal);
      if (this.#life.signal.aborted) {
        await connection.close();
        return;
      }
      this.#attach(connection, ready);
      // Resending is safe even if the replay never ends, since the id is the same (AWP-ACT-001).
      const isReplayed = () => this.#sequence.has(ready.replay_to_status_seq ?? 0);
      await this.#waitFor(() => isReplayed() && (!this.isLockstep || this.tracker.hasAllFrames), REPLAY_MS);
      if (connection.socket.isOpen()) this.#onCaughtUp();
    } catch (error) {
      this.#end(toProblem(error));
    }
  }

  #onCaughtUp(): void {
    if (this.#isClosing) return;
    this.#isCaughtUp = true;
    this.actions.resendUnconfirmed();
    this.controls.tell({ kind: 'restored', what: 'control' });
    this.#options.publish({ phase: 'open', shortfalls: this.grants.shortfalls });
    this.#condition.changed();
  }

  #end(problem: Problem): void {
    if (this.#life.signal.aborted) return;
    this.#life.abort();
    this.controls.tell({ kind: 'lost', what: 'session' });
    if (this.#worldSays !== 'closed') this.#options.access.journal.event({ event: 'session_lost', problem });
    this.lease?.end();
    this.ticker.stop(problem);
    this.actions.abandon(problem);
    void this.#connection.close();
    if (!this.#isClosing) this.#options.publish({ phase: 'failed', problem });
  }
}
