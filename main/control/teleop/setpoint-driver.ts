import type { InputSample } from '#shared/control/teleop/input-sample.ts';
import type { DriveReadings } from '#shared/control/teleop/status.ts';
import type { Frame } from '#shared/awp/frames.ts';
import { isTerminal } from '#shared/awp/tables/lifecycle.ts';
import { unlessTooCostly } from '#shared/awp/manifest-check.ts';
import { findActionType } from '#shared/awp/manifest.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { foreignSchemaCompiler } from '#shared/awp/validation.ts';
import { clamp } from '#shared/base/clamp.ts';
import { pointerKeys, valueAt } from '#shared/base/json.ts';
import { inFigures, LIMITS, MIB } from '#shared/base/limits.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { declined } from '#shared/base/problem.ts';
import { commandChannelOf, type FieldMapping } from '#shared/control/teleop/mapping.ts';
import { ratesOf, toSetpoint, twistOf } from '#shared/control/teleop/mixing.ts';
import { hasJsonSchema } from '#shared/control/teleop/setpoint-schema.ts';
import { jog, type JogLimit, type JointState } from '#shared/robots/jogging.ts';
import type { Transition } from '../../awp/link/actions.ts';
import type { DriveContext, Driver } from './driver.ts';
import { causeOfEnding, causeOfRefusal, OwnActions } from './own-actions.ts';
import { LEAST_STALE_MS } from './view.ts';
import { setpointRate } from '#shared/awp/setpoint-rate.ts';

/** A cancel travels on another connection than a streamed frame, and would otherwise overtake it. */
const NEUTRAL_LEAD_MS = 20;
/** A position never runs further ahead of a slow or blocked joint than it moves in this time. */
const LONGEST_LEAD_S = 0.5;
const REMEMBERED_GAPS = 50;

const decoded = new WeakMap<Frame, unknown>();

/** A frame is parsed once for all fields and steps, and not at all if that would delay a setpoint. */
function measurementsIn(frame: Frame): unknown {
  if (frame.payload.length > LIMITS.measuredBytes) return undefined;
  if (!decoded.has(frame)) decoded.set(frame, tryDecodeJson(frame.payload, LIMITS.measuredValues));
  return decoded.get(frame);
}

/** Drives by setpoints on a command channel (AWP-CMD-001..009). */
export class SetpointDriver implements Driver {
  readonly periodMs: number;
  readonly leastGapMs: number;
  readonly watchdogMs: number;
  readonly #context: DriveContext;
  readonly #channel: string;
  #actions: OwnActions | undefined;
  #values: number[];
  /** Which fields the last setpoint was moving. */
  #wasMoving: boolean[] = [];
  #isExecuting = false;
  #sentNs: number | undefined;
  #gapsMs: number[] = [];
  #clampedCount = 0;
  #jogLimit: JogLimit | undefined;

  constructor(context: DriveContext) {
    const { controls, mapping } = (this.#context = context);
    const { manifest, granted } = controls.terms;
    const channel = commandChannelOf(manifest, mapping.type);
    const grant = granted.channels.find((each) => each.channel === channel?.id);
    if (!channel || !grant)
      throw declined(`This session was not granted the command channel of ${mapping.type}`);
    this.#channel = channel.id;
    this.watchdogMs = findActionType(manifest, mapping.type)?.watchdog_ms ?? Infinity;
    const { leastGapMs, periodMs } = setpointRate(grant.rate_hz, this.watchdogMs);
    [this.leastGapMs, this.periodMs] = [leastGapMs, periodMs];
    if (this.periodMs >= this.watchdogMs)
      throw declined('The granted rate is too low for the action’s watchdog');

    this.#values = mapping.fields.map((field) => {
      const start = field.kind === 'position' ? this.#measure(field) : 0;
      if (start !== undefined) return start;
      throw declined(`The position of ${field.field} is not known`, {
        detail: `It is read from fresh JSON frames of up to ${LIMITS.measuredBytes / MIB} MiB and ${inFigures(LIMITS.measuredValues)} values.`,
        advice: `Subscribe to ${field.measured?.channel ?? 'its channel'}, and check the mapping.`,
      });
    });
    // A world would drop such a neutral, and carry on with the setpoint before it.
    const check = unlessTooCostly((setpoint) => foreignSchemaCompiler(manifest)(channel.schema)(setpoint));
    const violations = hasJsonSchema(manifest, channel) ? check(this.#setpoint) : [];
    if (violations.length > 0)
      throw declined('The mapping’s neutral does not fit the channel’s schema', { violations });
  }

  get readings(): DriveReadings {
    const hasSent = this.#sentNs !== undefined;
    return {
      sent: hasSent ? this.#setpoint : undefined,
      values: this.#context.mapping.fields.map((field, at) => ({
        sent: hasSent ? this.#values[at] : undefined,
        measured: this.#measure(field),
      })),
      clampedCount: this.#clampedCount,
      jogLimit: this.#jogLimit,
      watchdogHeadroomMs: this.watchdogMs - Math.max(this.#sinceSentMs, ...this.#gapsMs),
      rateHz: 1000 / this.periodMs,
    };
  }

  start(): void {
    const { mapping, onEnded } = this.#context;
    this.#actions = new OwnActions(this.#context, (transition) => this.#onTransition(transition));
    this.#actions
      .submit({ type: mapping.type, params: mapping.params })
      .catch((error: unknown) => onEnded(...causeOfRefusal(error)));
  }

  step(sample: InputSample | undefined): void {
    if (this.#isExecuting) this.#send(sample);
  }

  stop(canSendNeutral: boolean): void {
    const binding = canSendNeutral && this.#isExecuting ? this.#send(undefined) : undefined;
    this.#isExecuting = false;
    const actions = this.#actions;
    this.#actions = undefined;
    if (binding === 'stream') this.#context.clock.after(NEUTRAL_LEAD_MS, () => actions?.end());
    else actions?.end();
  }

  get #setpoint() {
    const { fields, constants } = this.#context.mapping;
    return toSetpoint(fields, this.#values, constants);
  }

  get #sinceSentMs(): number {
    return this.#sentNs === undefined ? 0 : (this.#context.clock.nowNs() - this.#sentNs) / NS_PER_MS;
  }

  #onTransition(transition: Transition): void {
    const { mapping, onEnded, onReady } = this.#context;
    const { state, stream } = transition;
    const clamped = valueAt(stream, ['clamped_count']);
    if (typeof clamped === 'number') this.#clampedCount = clamped;
    if (!this.#actions) return;
    if (isTerminal(state) || state === 'cancelling') {
      onEnded(...causeOfEnding(transition));
    } else if (state === 'executing' && !this.#isExecuting) {
      // Whatever ran before may have moved the joints since arming began.
      this.#wasMoving = mapping.fields.map(() => true);
      this.#isExecuting = true;
      onReady();
    }
  }

  #send(sample: InputSample | undefined) {
    const { controls, mapping, clock } = this.#context;
    const envelope = controls.terms.granted.envelopes.find(
      ({ embodiment }) => embodiment === mapping.embodiment,
    );
    this.#jogLimit = undefined;
    const rates = sample ? this.#rates(sample, envelope?.max_velocity_mps) : [];
    this.#values = mapping.fields.map((field, at) =>
      field.kind === 'position' ? this.#position(field, at, rates[at] ?? 0) : (rates[at] ?? 0),
    );
    this.#wasMoving = rates.map((rate) => rate !== 0);
    this.#gapsMs = [this.#sinceSentMs, ...this.#gapsMs].slice(0, REMEMBERED_GAPS);
    this.#sentNs = clock.nowNs();
    return controls.command(this.#channel, Buffer.from(JSON.stringify(this.#setpoint)));
  }

  #rates(sample: InputSample, maxSpeedMps: number | undefined): number[] {
    const { mapping, group } = this.#context;
    if (!mapping.cartesian || group() !== 'cartesian') return ratesOf(mapping, sample, maxSpeedMps, group());
    const states = new Map<string, JointState>();
    for (const [at, field] of mapping.fields.entries()) {
      const { joint, kind, scale: maxRate, min, max } = field;
      const measured = joint === undefined ? undefined : this.#measure(field);
      if (joint === undefined || measured === undefined) continue;
      // A target runs ahead of its joint, and it is the target that must stay inside the limits.
      if (kind === 'position')
        states.set(joint, { position: this.#values[at] ?? measured, maxRate, min, max });
      else
        states.set(joint, {
          position: measured,
          maxRate: Math.min(maxRate, max ?? maxRate, -(min ?? -maxRate)),
        });
    }
    const { rates, limit } = jog(mapping.cartesian.chain, states, twistOf(mapping, sample, maxSpeedMps));
    this.#jogLimit = limit;
    return mapping.fields.map(({ joint = '' }) => rates.get(joint) ?? 0);
  }

  #position(field: FieldMapping, at: number, rate: number): number {
    const held = this.#values[at] ?? NaN;
    if (rate === 0 && !this.#wasMoving[at]) return held;
    const measured = this.#measure(field);
    if (measured === undefined) return held;
    const [least, most] = [Math.min(field.min ?? -Infinity, held), Math.max(field.max ?? Infinity, held)];
    // The joint stops where it is, rather than catching up with a target that ran ahead.
    if (rate === 0) return clamp(measured, least, most);
    const lead = field.scale * LONGEST_LEAD_S;
    return clamp(clamp(held + (rate * this.periodMs) / 1000, measured - lead, measured + lead), least, most);
  }

  /** Nothing unless it is fresh. */
  #measure({ measured }: FieldMapping): number | undefined {
    const { controls } = this.#context;
    const latest = measured && controls.latest(measured.channel);
    if (!latest || controls.ageMs(latest.frame.ts_mono_ns) > Math.max(latest.staleAfterMs, LEAST_STALE_MS))
      return undefined;
    const value = valueAt(measurementsIn(latest.frame), pointerKeys(measured.path));
    return typeof value === 'number' && Number.isFinite(value) ? value : undefined;
  }
}
