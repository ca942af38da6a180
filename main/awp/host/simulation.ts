import { newToken } from '../../system/secrets.ts';
import { RequestError } from './refusal.ts';
import type { HostSettings } from './settings.ts';
import type { WorldNotice, World } from './world.ts';

/** After a longer stall a streaming world loses the time, and does not leap ahead unobserved. */
const LONGEST_CATCH_UP_NS = 250e6;

/** The world in time: the clock that all sessions share, the tick, and the readings of the present state. */
export class Simulation {
  readonly world: World;
  readonly isLockstep: boolean;
  clockAnchor = new Date().toISOString();
  /** Steps taken so far. Unlike the tick, it never goes back. */
  steps = 0;

  readonly #settings: HostSettings;
  #startNs: number;
  /** Where a lockstep clock began. */
  #originNs = 0;
  readonly #samples = new Map<string, Uint8Array | undefined>();
  readonly #brokenSensors = new Set<string>();
  readonly #snapshots = new Map<string, () => void>();
  #tick = 0;
  #advances = 0;
  #lostSteps = 0;

  constructor(world: World, settings: HostSettings) {
    this.world = world;
    this.isLockstep = world.manifest.time_models.includes('lockstep');
    this.#settings = settings;
    this.#startNs = settings.nowNs();
  }

  /** The session clock: real time in streaming, simulated time in lockstep (AWP-TIM-013). */
  get clockNs(): number {
    return this.isLockstep
      ? this.#originNs + this.#ticksToNs(this.#advances)
      : this.#settings.nowNs() - this.#startNs;
  }

  /** When the present state came to be, so that all its frames bear one stamp (AWP-CLK-004). */
  get capturedNs(): number {
    return this.isLockstep ? this.clockNs : this.#stepsToNs(this.steps + this.#lostSteps);
  }

  get tick(): number | undefined {
    return this.isLockstep ? this.#tick : undefined;
  }

  get simulatedNs(): number | undefined {
    return this.isLockstep ? this.#ticksToNs(this.#tick) : undefined;
  }

  /** How long until a streaming world's next step; at most zero when that is due. */
  untilStepNs(): number {
    const lateNs = this.clockNs - this.capturedNs - LONGEST_CATCH_UP_NS;
    if (lateNs > 0) this.#lostSteps += Math.floor((lateNs / 1e9) * this.world.stepsPerSecond);
    return this.#stepsToNs(this.steps + this.#lostSteps + 1) - this.clockNs;
  }

  /** Sets the clock as the world asks. No session may be open, since a session's clock never jumps. */
  begin(): void {
    const clockNs = this.world.begin?.();
    if (clockNs === undefined) return;
    [this.#originNs, this.#advances, this.#startNs] = [clockNs, 0, this.#settings.nowNs() - clockNs];
    this.#lostSteps = Math.floor((clockNs / 1e9) * this.world.stepsPerSecond) - this.steps;
    this.#tick = this.world.tickNow?.() ?? this.#tick;
    this.clockAnchor = new Date(Date.now() - clockNs / 1e6).toISOString();
  }

  beginTick(): void {
    this.#tick++;
    this.#advances++;
  }

  step(undisturbedSteps: number): WorldNotice[] {
    this.steps++;
    this.#samples.clear();
    return this.world.step(undisturbedSteps);
  }

  halt(embodiment: string): void {
    this.#samples.clear();
    this.world.halt(embodiment);
  }

  setHeld(embodiment: string, isHeld: boolean): void {
    this.#samples.clear();
    this.world.setHeld?.(embodiment, isHeld);
  }

  seed(seed: number): void {
    this.#samples.clear();
    this.world.seed?.(seed);
  }

  reset(initialState: string | undefined): void {
    this.#samples.clear();
    this.world.reset?.(initialState);
    this.#tick = this.world.tickNow?.() ?? 0;
  }

  snapshot(): string {
    const [token, tick, restoreWorld] = [newToken('snap'), this.#tick, this.world.snapshot?.()];
    this.#snapshots.set(token, () => {
      this.#samples.clear();
      restoreWorld?.();
      this.#tick = this.world.tickNow?.() ?? tick;
    });
    return token;
  }

  /** The function that restores a snapshot. */
  findSnapshot(token: string): () => void {
    const restore = this.#snapshots.get(token);
    if (!restore) throw new RequestError('AWP_PARAMS_INVALID', 'No snapshot has this token.');
    return restore;
  }

  /** A channel's payload, or nothing if its sensor threw. */
  read(channel: string, stepsSinceLastFrame: number): Uint8Array | undefined {
    if (this.#samples.has(channel)) return this.#samples.get(channel);
    try {
      const sensor = this.world.sensors[channel];
      if (!sensor) throw new Error(`The world has no sensor for the channel ${channel}`);
      if ('recall' in sensor) return sensor.recall(stepsSinceLastFrame);
      if ('relay' in sensor) return sensor.relay().at(-1)?.payload;
      const payload = sensor.sample();
      this.#samples.set(channel, payload);
      return payload;
    } catch (error) {
      if (!this.#brokenSensors.has(channel)) this.#settings.onError(error);
      this.#brokenSensors.add(channel);
      this.#samples.set(channel, undefined);
      return undefined;
    }
  }

  #stepsToNs(steps: number): number {
    return Math.round((steps / this.world.stepsPerSecond) * 1e9);
  }

  #ticksToNs(ticks: number): number {
    return ticks * this.#stepsToNs(this.world.stepsPerTick);
  }
}
