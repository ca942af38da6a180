import {
  interventionsOn,
  NO_FAULTS,
  type Breakpoint,
  type Faults,
  type Silence,
  type TappedAgentStatus,
} from '#shared/api/tap.ts';
import { ERRORS } from '#shared/awp/errors.ts';
import { RESYNC } from '#shared/awp/frames.ts';
import { conforms } from '#shared/awp/validation.ts';
import { numberAt, textAt } from '#shared/base/json.ts';
import { declined, ProblemError, toProblem } from '#shared/base/problem.ts';
import { ALL_CLEAR } from '#shared/data/records.ts';
import { Refusal } from '../../awp/link/failures.ts';
import { Journal } from '../../awp/link/journal.ts';
import { systemClock } from '../../system/timing.ts';
import { noteEvents } from '../otlp/note.ts';
import { AllClear } from './all-clear.ts';
import type { ControlRelay } from './control-relay.ts';
import { busy, HeldRequests, type AgentRequest } from './held-requests.ts';
import type { Relay } from './relay.ts';
import { isInUse, type AgentSink, type TappedAgent } from './tapped-agent.ts';
import { type TappedSession } from './tapped-session.ts';

const STOPPED = busy('The studio has stopped this agent.');
const LONGEST_DELAY_MS = 60_000;

const describeBreakpoint = (breakpoint: Breakpoint) =>
  'type' in breakpoint && breakpoint.type ? `${breakpoint.method} ${breakpoint.type}` : breakpoint.method;

export interface AgentOwner {
  onAgent: (agent: TappedAgent) => AgentSink;
  onChange?: (agent: AgentState) => void;
  onSubmit?: (agent: AgentState, actionId: string) => void;
}

/** One agent's session and interventions, over however many connections. */
export class AgentState implements TappedAgent {
  readonly name: string | undefined;
  readonly sink: AgentSink;
  readonly streams = new Set<Relay>();
  readonly held = new HeldRequests(
    (action, detail, connection) => this.#note(action, detail, connection),
    (entry) => this.sink.redact(entry),
  );
  session: TappedSession | undefined;
  /** The connection that holds its session, or has asked for one. */
  control: ControlRelay | undefined;
  isStopped = false;
  withheldStreams: string[] = [];
  readonly #id: number;
  readonly #owner: AgentOwner;
  readonly journal = new Journal((entry) => this.sink.record(entry));
  readonly #allClear = new AllClear(() =>
    this.journal.intervention(ALL_CLEAR, 'No intervention is in force.'),
  );
  readonly #connections = new Set<number>();
  /** Whether each action had been admitted when it was cancelled. If not, it is cancelled again once it is. */
  readonly #cancelled = new Map<string, boolean>();
  #faults = NO_FAULTS;
  #isNoteRefused = false;
  #cancelExpiry: (() => void) | undefined;

  constructor(id: number, name: string | undefined, owner: AgentOwner) {
    this.#id = id;
    this.name = name;
    this.#owner = owner;
    this.sink = owner.onAgent(this);
  }

  get status(): TappedAgentStatus {
    const { session, control } = this;
    const [agentSilent, worldSilent] = [control?.toWorld.isSilenced, control?.toAgent.isSilenced];
    return {
      id: this.#id,
      name: this.name,
      isConnected: this.#connections.size > 0,
      session: session && { id: session.id, state: session.state, embodiments: session.embodiments },
      held: this.held.views,
      breakpoints: this.held.breakpoints,
      faults: this.#faults,
      silence: agentSilent ? (worldSilent ? 'both' : 'agent') : worldSilent ? 'world' : undefined,
      isStopped: this.isStopped,
      withheldStreams: this.withheldStreams.length > 0 ? this.withheldStreams : undefined,
    };
  }

  /** It has left, and nothing would apply to it if it came back. */
  get isForgettable(): boolean {
    return this.#relays.length === 0 && !isInUse(this.status) && !this.sink.isShown?.();
  }

  setBreakpoints(breakpoints: Breakpoint[]): void {
    this.held.breakpoints = structuredClone(breakpoints);
    this.#note('breakpoints', breakpoints.map(describeBreakpoint).join(', ') || 'none');
  }

  release(handle: number): void {
    this.held.release(handle);
  }

  refuse(handle: number): void {
    this.held.refuse(handle, busy('It was refused at a breakpoint in the studio.'));
  }

  step(): void {
    const tick = this.held.views.find(({ method }) => method === 'world.tick');
    if (!tick) throw declined('No tick is being held');
    this.release(tick.handle);
  }

  setFaults(change: Partial<Faults>): void {
    const { delayMs, jitterMs, dropShare } = { ...this.#faults, ...change };
    if (
      ![delayMs / LONGEST_DELAY_MS, jitterMs / LONGEST_DELAY_MS, dropShare].every((it) => it >= 0 && it <= 1)
    ) {
      const advice = `Delay and jitter are 0 to ${LONGEST_DELAY_MS} ms, and the frames to drop 0 to 100%.`;
      throw declined('That fault is out of range', { advice });
    }
    const isShorter = delayMs + jitterMs < this.#faults.delayMs + this.#faults.jitterMs;
    this.#faults = { delayMs, jitterMs, dropShare };
    const dropped = `${Math.round(dropShare * 100)}% of latest-wins frames dropped`;
    this.#note('faults', `${delayMs} ms delay, ${jitterMs} ms jitter, ${dropped}`);
    if (isShorter)
      for (const { toWorld, toAgent } of this.#relays) for (const lane of [toWorld, toAgent]) lane.flush();
  }

  cutStreams(): void {
    if (this.streams.size === 0) throw declined('The agent has no stream connection');
    for (const stream of this.streams) {
      this.#note('cut_stream', 'The stream connection was cut.', stream.log.id);
      stream.cut();
    }
  }

  cutControl(): void {
    const control = this.#requireControl();
    this.#note('cut_control', 'The control connection was cut.');
    control.cut();
  }

  silence(whose: Silence): void {
    this.#requireControl();
    for (const { toWorld, toAgent } of this.#relays) {
      toWorld.isSilenced ||= whose !== 'world';
      toAgent.isSilenced ||= whose !== 'agent';
    }
    this.#note('silence', `Messages from ${whose === 'both' ? 'both sides' : `the ${whose}`} are lost.`);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.#note('stop', 'Its actions are cancelled, and new ones refused.');
    this.#cancelled.clear();
    const answers = this.#cancelOpenActions();
    this.held.refuseSubmits(STOPPED);
    if (this.session?.state === 'suspended' && this.session.openActions.size > 0) {
      throw new ProblemError({
        kind: 'unreachable',
        title: 'The agent is not connected, so nothing could be cancelled',
        detail: 'Its actions are cancelled if it resumes. Until then only the world’s watchdog stops them.',
      });
    }
    await Promise.all(answers);
  }

  releaseStop(): void {
    if (!this.isStopped) return;
    // What the agent sent while it was stopped must not run.
    for (const { toWorld } of this.#relays) toWorld.flush();
    this.isStopped = false;
    this.#note('release_stop', 'It may act again.');
  }

  async requestTransfer(embodiment?: string): Promise<{ token: string; expiresInMs: number }> {
    const control = this.#requireControl();
    if (embodiment !== undefined && !this.session?.embodiments.includes(embodiment))
      throw declined(`The agent does not hold “${embodiment}”`);
    this.#note('transfer', `A token was requested for ${embodiment ?? 'its embodiment'}.`);
    this.held.refuseSubmits(busy('Its embodiment is being transferred.'));
    const result = await control.inject('session.transfer', {});
    if (conforms('session-transfer-result', result))
      return { token: result.transfer_token, expiresInMs: result.expires_in_ms };
    throw new ProblemError({ kind: 'protocol-error', title: 'The world’s transfer token cannot be read' });
  }

  /** Forwards, holds or refuses a submission or a tick. */
  judge(intent: AgentRequest): void {
    const isSubmit = intent.method === 'action.submit';
    // A retry starts nothing (AWP-ACT-001), and a refusal would deny that the action exists.
    if (isSubmit && this.session?.isAdmitted(intent.params)) intent.forward();
    else if (isSubmit && this.isStopped) this.held.refuseUnheld(intent, STOPPED);
    else if (this.held.matches(intent)) this.held.hold(intent, this.session?.staleAtMs(intent.params));
    else intent.forward();
  }

  /** Call it for each submission, whatever becomes of that. */
  noteSubmit(params: unknown): void {
    const actionId = textAt(params, 'action_id');
    if (actionId !== undefined) this.#owner.onSubmit?.(this, actionId);
  }

  /** Of a run of bad notes, only the first is complained of. */
  takeNote(params: unknown): void {
    try {
      for (const event of noteEvents(params, this.session?.id)) this.journal.event(event);
      this.#isNoteRefused = false;
    } catch (error) {
      if (!this.#isNoteRefused) this.journal.notice(toProblem(error), this.control?.log.id);
      this.#isNoteRefused = true;
    }
  }

  nextDelayMs(): number {
    return this.#faults.delayMs + Math.random() * this.#faults.jitterMs;
  }

  /** A resync frame is kept, since the agent could not tell its loss from an ordinary gap (AWP-DAT-009). */
  dropsFrame(header: unknown): boolean {
    if (Math.random() >= this.#faults.dropShare || (numberAt(header, 'flags') ?? 0) & RESYNC) return false;
    return this.session?.mayDrop(numberAt(header, 'channel_id')) ?? false;
  }

  connectionChanged(connection: number, isOpen: boolean): void {
    if (isOpen) this.#connections.add(connection);
    else if (!this.#connections.delete(connection)) return;
    this.changed();
  }

  sessionReady(control: ControlRelay, session: TappedSession): void {
    this.#cancelExpiry?.();
    const replaced = busy('Its connection was replaced.');
    this.held.refuseAll(replaced, ({ connection }) => connection !== control.log.id);
    this.control = control;
    this.session = session;
    this.#cancelled.clear();
    this.enforceStop();
    this.changed();
  }

  controlLost(control: ControlRelay): void {
    this.held.refuseAll(busy('Its connection was lost.'), ({ connection }) => connection === control.log.id);
    if (this.control !== control) return;
    this.control = undefined;
    if (this.session?.state === 'open') {
      this.session.state = 'suspended';
      this.#cancelExpiry = systemClock.after(this.session.reconnectWindowMs, () => this.sessionEnded());
    }
    this.changed();
  }

  sessionEnded(): void {
    this.#cancelExpiry?.();
    if (!this.session || this.session.state === 'ended') return;
    if (this.session.state === 'open') this.control = undefined;
    this.session.state = 'ended';
    this.held.refuseAll({ error: 'AWP_SESSION_EXPIRED', why: 'Its session has ended.' }, () => true);
    this.changed();
  }

  /** Cancels the actions that have become known since `stop`. */
  enforceStop(): void {
    if (!this.isStopped) return;
    Promise.all(this.#cancelOpenActions()).catch((error: unknown) => this.journal.notice(toProblem(error)));
  }

  /** The tap has closed, or forgotten it. */
  end(): void {
    this.sessionEnded();
    this.#allClear.cancel();
  }

  changed(): void {
    // A cut lasts until the agent is back.
    const isCutOff = this.session?.state === 'suspended' || (this.streams.size > 0 && !this.control);
    this.#allClear.update(isCutOff || interventionsOn(this.status).length > 0);
    this.#owner.onChange?.(this);
  }

  get #relays(): Relay[] {
    return this.control ? [this.control, ...this.streams] : [...this.streams];
  }

  #requireControl(): ControlRelay {
    if (this.control && this.session?.state === 'open') return this.control;
    throw declined('The agent has no session on a live connection');
  }

  /** Newest first, so that cancelling a running action does not start one that is queued behind it. */
  #cancelOpenActions(): Promise<void>[] {
    const { session, control } = this;
    if (!control || session?.state !== 'open') return [];
    const answers: Promise<void>[] = [];
    for (const actionId of this.#cancelled.keys())
      if (!session.openActions.has(actionId)) this.#cancelled.delete(actionId);
    for (const [actionId, { state, isAdmitted }] of [...session.openActions].reverse()) {
      if (state === 'cancelling' || this.#cancelled.get(actionId) === isAdmitted) continue;
      this.#cancelled.set(actionId, isAdmitted);
      const answer = control.cancel(actionId).catch((error: unknown) => {
        if (!(error instanceof Refusal) || error.error.code !== ERRORS.AWP_ACTION_UNKNOWN.code) throw error;
      });
      answers.push(answer);
    }
    return answers;
  }

  #note(action: string, detail: string, connection = this.control?.log.id): void {
    this.journal.intervention(action, detail, connection);
    this.#allClear.intervened();
    this.changed();
  }
}
