import type { InputSample } from '#shared/control/teleop/input-sample.ts';
import type { TeleopStatus } from '#shared/control/teleop/status.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { holdsAny, isNewlyPressed, loopStepsPressed } from '#shared/control/teleop/input.ts';
import { INPUT_CHUNK, type LoopStep, type Mapping } from '#shared/control/teleop/mapping.ts';
import { groupsOf, isCentred, type Group } from '#shared/control/teleop/mixing.ts';
import type { StopCause } from '#shared/data/drive-events.ts';
import type { Controls } from '../../awp/link/controls.ts';
import { type Clock } from '../../system/timing.ts';
import { ButtonActions } from './button-actions.ts';
import { ChunkDriver } from './chunk-driver.ts';
import type { DriveContext, Driver } from './driver.ts';
import { causeOfNews } from './own-actions.ts';
import { SetpointDriver } from './setpoint-driver.ts';
import { drivingView } from './view.ts';

export const OLDEST_INPUT_MS = 150;
const POLL_MS = 16;

export interface DriveRequest {
  controls: Controls;
  mapping: Mapping;
  /** Where the mapping must have been confirmed. */
  address: string;
  /** Asks the window to read its devices now. It rejects if the window has gone. */
  sample: () => Promise<InputSample>;
  /** Resets the world, for the demonstration loop. */
  reset?: () => Promise<void>;
  /** The other session of the studio's that holds an embodiment, as one holds the gripper after a takeover. */
  companionOf?: (embodiment: string) => Controls | undefined;
}

/**
 * A sample is dated by when the engine asked for it. It cannot have been taken earlier, so no clocks are
 * compared, and one that waited in a queue is as old as it looks.
 */
export interface DatedSample {
  sample: InputSample;
  askedNs: number;
}

interface PumpEvents {
  onArmed: () => void;
  onStopped: (cause: StopCause, problem?: Problem) => void;
  onProblem: (problem: Problem) => void;
  onStep: (step: LoopStep) => void;
  onGroup: () => void;
}

/** One spell of driving, from arming to the first stop. It cannot be started again. */
export class Pump {
  phase: TeleopStatus['phase'] = 'arming';
  group: Group;
  readonly #request: DriveRequest;
  readonly #clock: Clock;
  readonly #events: PumpEvents;
  readonly #context: DriveContext;
  readonly #driver: Driver;
  readonly #oldestInputMs: number;
  readonly #buttons: ButtonActions;
  #input: DatedSample;
  /** A button's action has taken the drive's place, and runs on under the dead-man. */
  #isPreempted = false;
  #unwatch: (() => void) | undefined;
  #cancelPoll: (() => void) | undefined;
  #cancelStep: (() => void) | undefined;

  /** Throws if the mapping cannot drive this session. */
  constructor(request: DriveRequest, input: DatedSample, clock: Clock, events: PumpEvents) {
    const { controls, mapping } = (this.#request = request);
    this.group = groupsOf(mapping)[0] ?? 0;
    this.#input = input;
    this.#clock = clock;
    this.#events = events;
    this.#context = {
      controls,
      mapping,
      clock,
      grounds: () => ({ embodiment_id: mapping.embodiment, basis_ts_mono_ns: this.#view.capturedNs }),
      group: () => this.group,
      onReady: () => this.#onReady(),
      onEnded: (cause, problem) => this.#onDriveEnded(cause, problem),
      onProblem: events.onProblem,
    };
    this.#buttons = new ButtonActions(this.#context, request.companionOf);
    this.#driver =
      mapping.type === INPUT_CHUNK ? new ChunkDriver(this.#context) : new SetpointDriver(this.#context);
    this.#oldestInputMs = Math.min(OLDEST_INPUT_MS, this.#driver.watchdogMs ?? Infinity);
  }

  get readings(): NonNullable<TeleopStatus['drive']> {
    const { embodiment, fast } = this.#request.mapping;
    const input = {
      isDeadmanHeld: this.#isDeadmanHeld,
      isFast: holdsAny(this.#input.sample, fast),
      inputAgeMs: this.#inputAgeMs,
    };
    return { ...this.#driver.readings, ...input, embodiment, viewAgeMs: this.#view.ageMs };
  }

  /** Why nothing may move just now. */
  get hazard(): StopCause | undefined {
    if (this.#inputAgeMs > this.#oldestInputMs) return 'stale-input';
    if (!this.#input.sample.hasFocus) return 'focus-lost';
    if (this.#input.sample.isPadUncalibrated) return 'pad-uncalibrated';
    if (this.#request.controls.isStreamLost) return 'stream-lost';
    return this.#view.isStale ? 'stale-view' : undefined;
  }

  start(): void {
    this.#unwatch = this.#request.controls.watch((news) => {
      const cause = causeOfNews(news);
      if (cause) this.stop(cause);
    });
    this.#poll();
    if (this.phase === 'arming') this.#driver.start();
  }

  stop(cause: StopCause, problem?: Problem): void {
    if (this.phase === 'disarmed') return;
    this.phase = 'disarmed';
    this.#cancelPoll?.();
    this.#cancelStep?.();
    this.#unwatch?.();
    this.#driver.stop(cause !== 'transferred');
    this.#buttons.end();
    this.#events.onStopped(cause, problem);
  }

  get #view() {
    return drivingView(this.#request.controls, this.#request.mapping.viewChannel, this.#input.sample);
  }

  get #inputAgeMs(): number {
    return (this.#clock.nowNs() - this.#input.askedNs) / NS_PER_MS;
  }

  get #isDeadmanHeld(): boolean {
    return holdsAny(this.#input.sample, this.#request.mapping.deadman);
  }

  /** Stops if it must, or if the work throws. */
  #guarded(work: () => void): void {
    if (this.phase === 'disarmed') return;
    try {
      const { hazard } = this;
      if (hazard) this.stop(hazard);
      else work();
    } catch (error) {
      this.stop('action-ended', toProblem(error));
    }
  }

  #poll(): void {
    this.#guarded(() => {
      if (this.#isPreempted && this.#buttons.isIdle) {
        this.stop('preempted');
        return;
      }
      const askedNs = this.#clock.nowNs();
      this.#cancelPoll = this.#clock.after(Math.min(POLL_MS, this.#oldestInputMs / 3), () => this.#poll());
      this.#request
        .sample()
        .then((sample) => this.#onSample({ sample, askedNs }))
        .catch(() => this.stop('window-lost'));
    });
  }

  #onSample(input: DatedSample): void {
    const { sample: before, askedNs } = this.#input;
    if (input.askedNs < askedNs || this.phase === 'disarmed') return;
    const { sample } = (this.#input = input);
    if (before.pad !== undefined && sample.pad !== before.pad) {
      this.stop('pad-unplugged');
      return;
    }
    const { mapping, controls } = this.#request;
    const isPressed = (buttons: string[]) => isNewlyPressed(before, sample, buttons);
    this.#guarded(() => {
      if (this.phase !== 'armed') return;
      // A pad that appears in mid-drive has not been seen centred.
      if (sample.pad !== before.pad && !isCentred(mapping, sample, controls.terms.manifest)) {
        this.stop('off-centre');
        return;
      }
      // A stick that is pushed would move the next group's joint at once.
      if (isPressed(mapping.nextGroup) && isCentred(mapping, sample, controls.terms.manifest))
        this.#nextGroup();
      if (!this.#isDeadmanHeld) this.#buttons.cancelAll();
      else for (const action of mapping.actions) if (isPressed(action.buttons)) this.#buttons.submit(action);
      for (const step of loopStepsPressed(mapping, before, sample)) this.#events.onStep(step);
    });
  }

  #nextGroup(): void {
    const groups = groupsOf(this.#request.mapping);
    this.group = groups[(groups.indexOf(this.group) + 1) % groups.length] ?? 0;
    this.#events.onGroup();
  }

  #onReady(): void {
    const { mapping, controls } = this.#request;
    this.#guarded(() => {
      // The world may have taken long, as for an approval.
      if (!isCentred(mapping, this.#input.sample, controls.terms.manifest)) {
        this.stop('off-centre');
        return;
      }
      this.phase = 'armed';
      this.#events.onArmed();
      this.#step(this.#clock.nowNs());
    });
  }

  #step(dueNs: number): void {
    this.#guarded(() => {
      const { periodMs, leastGapMs } = this.#driver;
      const nowNs = this.#clock.nowNs();
      // Time lost to a stall is not made up in a burst.
      const nextNs = Math.max(
        dueNs + periodMs * NS_PER_MS,
        nowNs + Math.max(leastGapMs, periodMs / 2) * NS_PER_MS,
      );
      this.#cancelStep = this.#clock.after(Math.ceil((nextNs - nowNs) / NS_PER_MS), () => this.#step(nextNs));
      this.#driver.step(this.#isDeadmanHeld ? this.#input.sample : undefined);
    });
  }

  #onDriveEnded(cause: StopCause, problem?: Problem): void {
    if (cause !== 'preempted' || this.#buttons.isIdle) {
      this.stop(cause, problem);
      return;
    }
    this.#isPreempted = true;
    this.#driver.stop(false);
  }
}
