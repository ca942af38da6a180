import type { Frame } from '#shared/awp/frames.ts';
import { findActionType } from '#shared/awp/manifest.ts';
import { driverChannel } from '#shared/awp/shadow-extension.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import type { StudioEvent } from '#shared/data/records.ts';
import type { Intent, RelayedFrame, RunningAction, World, WorldNotice } from '../../awp/host/world.ts';
import type { Announcement, Observation, Original, Playback } from './original.ts';
import { RelayBuffer } from './relay-buffer.ts';
import { shadowAction, type ShadowTime } from './shadow-action.ts';
import { shadowManifest } from './shadow-manifest.ts';
import { TickStates, type TickState } from './tick-states.ts';

/** A streaming frame waits at most one step to be passed on. */
const STEPS_PER_SECOND = 250;
/** More than a host catches up on at once. Past these, nobody is subscribed. */
const MOST_STEPS_UNREAD = STEPS_PER_SECOND;
/** Until a lockstep original has advanced, the length of its tick is not known, and does not matter. */
const ASSUMED_TICK_NS = 20 * NS_PER_MS;
/** An agent that does as the recorded one did closes its session a little later than that one. */
const LAST_CALL_NS = 2e9;

/** What the recorded agent did, for the shadow run's own recording. */
export type DriverRecord = { event: StudioEvent } | { frame: Frame };

/** What only the host can do to its sessions. */
export interface HostControls {
  setEStop(isEngaged: boolean): void;
  reset(detail: Record<string, unknown>): void;
}

/** A world that shows what another showed, whatever its agent does. It has no means of commanding anything. */
export class ShadowWorld implements World, ShadowTime {
  readonly manifest: World['manifest'];
  readonly frameTree: World['frameTree'];
  readonly sensors: World['sensors'];
  readonly withheldChannels: string[];
  readonly bindsGroups = true;
  readonly approvesAll = true;
  readonly stepsPerTick = 1;
  readonly isLockstep: boolean;
  /** The original's session clock. */
  clockNs = 0;

  readonly #original: Original;
  readonly #host: HostControls;
  readonly #nowNs: () => number;
  readonly #buffers = new Map<string, RelayBuffer<RelayedFrame>>();
  readonly #newest = new Map<string, RelayedFrame>();
  #playback: Playback | undefined;
  #states: TickStates | undefined;
  #driverRecords: DriverRecord[] = [];
  /** The clock, less real time. */
  #offsetNs = 0;
  #endedNs = Infinity;
  #tickNs: number | undefined;
  #tick = 0;
  #stepsUnread = 0;
  /** How many states have been shown, and how many had at the last reset. */
  #shown = { states: 0, atReset: 1 };

  constructor(original: Original, host: HostControls, nowNs: () => number) {
    [this.#original, this.#host, this.#nowNs] = [original, host, nowNs];
    this.manifest = shadowManifest(original);
    this.frameTree = original.frameTree ?? { frames: [{ id: 'world', parent: null }] };
    this.isLockstep = original.mode === 'lockstep';
    for (const { channel } of original.channels) this.#buffers.set(channel, new RelayBuffer());
    this.sensors = Object.fromEntries(
      [...this.#buffers].map(([id, buffer]) => [id, { relay: () => this.#offer(buffer) }]),
    );
    this.withheldChannels = this.manifest.observation_channels
      .map(({ id }) => id)
      .filter((id) => !this.#buffers.has(id));
  }

  get stepsPerSecond(): number {
    return this.isLockstep ? 1e9 / (this.#tickNs ?? ASSUMED_TICK_NS) : STEPS_PER_SECOND;
  }

  get nextClockNs(): number {
    return this.#states?.peek()?.stampNs ?? this.clockNs;
  }

  /** Whether a recording has nothing more to show. */
  get isOver(): boolean {
    return this.#states?.isOver ?? this.clockNs > this.#endedNs + LAST_CALL_NS;
  }

  takeDriverRecords(): DriverRecord[] {
    return this.#driverRecords.splice(0);
  }

  begin(): number {
    this.#driverRecords = [];
    this.#rewind(1);
    return this.clockNs;
  }

  tickNow(): number {
    return this.#tick;
  }

  canAdvance(): boolean {
    const next = this.#states?.peek();
    if (next && next.stampNs > this.clockNs)
      this.#tickNs ??= (next.stampNs - this.clockNs) / Math.max(1, next.tick - this.#tick);
    return next !== undefined;
  }

  validate(): void {
    // Whether an action keeps to an envelope is for the world that would run it to say.
  }

  start(intent: Intent): RunningAction {
    const duration = findActionType(this.manifest, intent.type)?.duration;
    return shadowAction(duration, this.#playback?.driver?.claim(intent), this);
  }

  step(): WorldNotice[] {
    // A host that catches up after a stall takes several steps before it sends.
    if (this.isLockstep || this.#stepsUnread++ % MOST_STEPS_UNREAD === 0)
      for (const buffer of this.#buffers.values()) buffer.trim();
    if (!this.isLockstep) return this.#playUpTo(this.#nowNs() + this.#offsetNs);
    const state = this.#states?.take();
    if (!state) return [];
    // Its agent did not ask for this reset, and would take a jump of the tick for a fault.
    const reset = state.isReset
      ? [{ event: 'x-awpstudio.original_reset', detail: { tick: state.tick } }]
      : [];
    return [...reset, ...this.#show(state)];
  }

  isSettled(): boolean {
    return true;
  }

  halt(): void {
    // Nothing moves.
  }

  /** A lockstep recording goes on to its next reset, or back to its last. Anything else just carries on. */
  reset(): void {
    const states = this.#states;
    if (this.#takeReset() || !states || this.#isLive) return;
    const { atReset } = this.#shown;
    for (let state; (state = states.peek()) && !state.isReset; states.take()) this.#show(state, true);
    if (!this.#takeReset()) this.#rewind(atReset);
  }

  snapshot(): () => void {
    const { states } = this.#shown;
    return () => {
      if (!this.#takeReset() && this.#states && !this.#isLive) this.#rewind(states);
    };
  }

  #offer({ items }: RelayBuffer<RelayedFrame>): RelayedFrame[] {
    this.#stepsUnread = 0;
    return items;
  }

  get #isLive(): boolean {
    return this.#original.facts.recording === undefined;
  }

  /** Returns whether the original's own next state came of a reset. It is then the present one. */
  #takeReset(): boolean {
    const state = this.#states?.peek()?.isReset ? this.#states.take() : undefined;
    if (state) this.#show(state);
    return state !== undefined;
  }

  /** Starts the playback again, and in lockstep goes through so many states. */
  #rewind(count: number): void {
    const playback = (this.#playback = this.#original.play());
    for (const buffer of this.#buffers.values()) buffer.items = [];
    this.#host.setEStop(playback.isEStopEngaged);
    [this.clockNs, this.#endedNs, this.#shown] = [playback.clockNs, Infinity, { states: 0, atReset: 1 }];
    if (!this.isLockstep) {
      this.#newest.clear();
      for (const observation of playback.present) this.#relay(observation);
      this.#playUpTo(this.clockNs);
      // The host starts its own clock next, and any time spent in between would set the two apart for good.
      this.#offsetNs = this.clockNs - this.#nowNs();
      return;
    }
    const perTick = this.#original.channels
      .filter(({ rate_hz }) => rate_hz === null)
      .map(({ channel }) => channel);
    const states = (this.#states = new TickStates(playback, this.#isLive ? perTick : undefined));
    for (let state; this.#shown.states < count && (state = states.take());)
      this.#show(state, this.#shown.states < count - 1);
  }

  #show({ stampNs, tick, isReset, frames, events, untilNs }: TickState, skipped = false): WorldNotice[] {
    [this.clockNs, this.#tick] = [stampNs, tick];
    this.#shown.states++;
    if (isReset) this.#shown.atReset = this.#shown.states;
    for (const observation of frames) this.#relay(observation);
    if (skipped) for (const buffer of this.#buffers.values()) buffer.trim();
    this.#noteDriver(this.#playback?.driver?.reach(stampNs, untilNs, { skipped }));
    return events.flatMap((event) => this.#announce(event));
  }

  #playUpTo(clockNs: number): WorldNotice[] {
    const [playback, notices] = [this.#playback, [] as WorldNotice[]];
    if (!playback) return notices;
    this.clockNs = clockNs;
    for (let happening; (happening = playback.next(clockNs)) !== 'nothing yet';) {
      if (happening === 'over') {
        this.#endedNs = Math.min(this.#endedNs, clockNs);
        break;
      }
      if (happening.kind === 'frame') this.#relay(happening);
      else if (happening.kind === 'event') notices.push(...this.#announce(happening));
      else if (happening.kind === 'setpoint') this.#noteSetpoint(happening.channel, happening.frame);
    }
    this.#noteDriver(playback.driver?.reach(clockNs));
    return notices;
  }

  #relay({ channel, frame: { payload, ts_mono_ns, ts_sim_ns, vendor }, isKeyframe }: Observation): void {
    const last = this.#newest.get(channel);
    const number = (last?.number ?? 0) + 1;
    const stampNs = Math.max(ts_mono_ns, last?.ts_mono_ns ?? 0);
    const frame = { number, payload, ts_mono_ns: stampNs, ts_sim_ns, vendor, isKeyframe };
    this.#newest.set(channel, frame);
    this.#buffers.get(channel)?.add(frame, payload.length);
  }

  /** An e-stop and a reset also end the agent's actions, as they did the driver's. */
  #announce({ event, detail }: Announcement): WorldNotice[] {
    if (event === 'e_stop_engaged' || event === 'e_stop_released')
      this.#host.setEStop(event === 'e_stop_engaged');
    else if (event === 'world_resetting') this.#host.reset(detail);
    else return [{ event, detail }];
    return [];
  }

  #noteDriver(events: StudioEvent[] = []): void {
    for (const event of events) this.#driverRecords.push({ event });
  }

  #noteSetpoint(channel: string, frame: Frame): void {
    const { observation_channels, command_channels = [] } = this.manifest;
    const at = command_channels.findIndex(({ id }) => id === driverChannel(channel));
    if (at >= 0)
      this.#driverRecords.push({ frame: { ...frame, channel_id: observation_channels.length + at + 1 } });
  }
}
