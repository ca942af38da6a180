// Turns what an agent did into a script's steps, with the ticks or the waits between them.
import { ERRORS } from '#shared/awp/errors.ts';
import { findActionType } from '#shared/awp/manifest.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { conforms, foreignSchemaCompiler } from '#shared/awp/validation.ts';
import { clamp } from '#shared/base/clamp.ts';
import { isObject, stableJson, textAt } from '#shared/base/json.ts';
import { declined } from '#shared/base/problem.ts';
import type { Step, StepOf } from '#shared/control/script/format.ts';
import { holdsRedaction } from '#shared/data/redaction.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { taskText, type SessionFold } from '#shared/model/session-fold.ts';
import type { ExportRun } from './export-run.ts';
import { expectedEnding, type Command, type Request } from './script-commands.ts';

/** Any other refusal came of the agent's own basis or grants, or of a fault that no script can bring about. */
const REPEATABLE_REFUSALS = new Set<number>(
  (['AWP_ENVELOPE_EXCEEDED', 'AWP_BUSY', 'AWP_QUEUE_FULL', 'AWP_PARAMS_INVALID'] as const).map(
    (name) => ERRORS[name].code,
  ),
);
/** A shorter wait is lost in the round trip of the step before it. */
const LEAST_WAIT_MS = 2;
const TICKS_WITHIN_DEFAULT_TIMEOUT = 1000;
const MS_PER_TICK = 120;

interface Named {
  name: string;
  action: ActionView;
  step: StepOf<'submit'>;
  isCited?: true;
  hasSetpoints?: true;
}

const toMs = (ns: number) => Math.round(ns / NS_PER_MS);

export class StepWriter {
  /** The last few may still change. */
  readonly steps: Step[] = [];
  readonly #run: ExportRun;
  readonly #session: SessionFold;
  readonly #manifest: WorldManifest;
  readonly #isLockstep: boolean;
  readonly #compile: ReturnType<typeof foreignSchemaCompiler>;
  readonly #open = new Map<string, Named>();
  readonly #refused = new Set<string>();
  readonly #snapshots = new Map<string, string>();
  /** Those that have ended, and are yet to be awaited. */
  #ended: Named[] = [];
  #names = 0;
  /** How far the script has come. */
  #atNs: number;
  #tick: number;
  /** A call to advance, which a submission may overtake. */
  #tickCall: { toTick: number; repliedNs: number } | undefined;
  #stream:
    | { named: Named; step: StepOf<'setpoints'>; fromNs: number; sentNs: number; text?: string }
    | undefined;

  constructor(run: ExportRun, session: SessionFold, manifest: WorldManifest, fromNs: number) {
    [this.#run, this.#session, this.#manifest, this.#atNs] = [run, session, manifest, fromNs];
    this.#isLockstep = session.facts.mode === 'lockstep';
    this.#tick = session.tickAt(fromNs) ?? 0;
    this.#compile = foreignSchemaCompiler(manifest);
  }

  take(command: Command): void {
    if (command.kind === 'submit') this.#submit(command.action, command.timeNs);
    else if (command.kind === 'ending') this.#end(command.action);
    else if (command.kind === 'setpoint') this.#setpoint(command);
    else this.#request(command);
  }

  finish(toNs: number): void {
    this.#open.clear();
    this.#reach(toNs, toNs);
  }

  /** Brings the script up to a command that was sent at `timeNs`, and that the world had taken by `takenNs`. */
  #reach(timeNs: number, takenNs: number): void {
    const call = this.#tickCall;
    if (call) {
      const isOver = call.repliedNs <= takenNs;
      this.#tickTo(isOver ? call.toTick : clamp(this.#session.tickAt(takenNs) ?? 0, this.#tick, call.toTick));
      if (isOver) this.#tickCall = undefined;
    }
    this.#closeStream(timeNs);
    // Waiting for an action takes time, in which no setpoint would be sent.
    const isDriving = [...this.#open.values()].some(({ hasSetpoints }) => hasSetpoints);
    if (!isDriving) for (const named of this.#ended.splice(0)) this.#await(named);
    const waitMs = toMs(timeNs - this.#atNs);
    if (!this.#isLockstep && waitMs >= LEAST_WAIT_MS) this.steps.push({ wait_ms: waitMs });
    this.#atNs = Math.max(this.#atNs, timeNs);
  }

  #tickTo(tick: number): void {
    const last = this.steps.at(-1);
    const earlier = last && 'tick' in last ? last.tick : 0;
    if (tick <= this.#tick) return;
    const count = earlier + tick - this.#tick;
    if (earlier > 0) this.steps.pop();
    this.steps.push({
      tick: count,
      timeout_ms:
        count > TICKS_WITHIN_DEFAULT_TIMEOUT ? Math.min(2 ** 31 - 1, count * MS_PER_TICK) : undefined,
    });
    this.#tick = tick;
  }

  #submit(action: ActionView, timeNs: number): void {
    const { action_id, type, params, embodiment_id, preempt, deadline_ms } = action.submit;
    const { error } = action.latest;
    if (holdsRedaction(params))
      throw declined(`The params of ${type} were redacted, so it cannot be sent again`, {
        advice: 'Choose a range without it.',
      });
    if (error && !this.#isRepeatable(action)) {
      this.#run.omit('refused submissions that a script would not be refused for, or may not send');
      return;
    }
    if (timeNs > action.submittedNs)
      this.#run.note(`${type} was under way as the range began, and is sent at its start.`);
    this.#reach(timeNs, Math.max(timeNs, action.steps[1]?.timeNs ?? 0));
    const submit = { type, params, embodiment_id, preempt, deadline_ms };
    const name = error ? undefined : `a${++this.#names}`;
    const refusal = Object.entries(ERRORS).find(([, { code }]) => code === error?.code)?.[0];
    const step: StepOf<'submit'> = {
      submit,
      as: name,
      expect: error ? 'refused' : 'admitted',
      error: refusal,
    };
    this.steps.push(step);
    if (name) this.#open.set(action_id, { name, action, step });
  }

  /** A rate limit in streaming is a matter of milliseconds, and the studio never repeats what was refused for good. */
  #isRepeatable({ submit: { type, params, embodiment_id }, latest: { error } }: ActionView): boolean {
    const declared = findActionType(this.#manifest, type);
    if (!declared || !error || !REPEATABLE_REFUSALS.has(error.code)) return false;
    if (error.data?.retryable) return this.#isLockstep || error.data.retry_after_ms === undefined;
    const identity = stableJson({ type, params, embodiment_id });
    const isNew = !this.#refused.has(identity);
    this.#refused.add(identity);
    return isNew && this.#compile(declared.params_schema)(params).length === 0;
  }

  #end(action: ActionView): void {
    const named = this.#open.get(action.submit.action_id);
    if (!named) return;
    if (this.#stream?.named === named) this.#closeStream(action.latest.timeNs);
    this.#open.delete(action.submit.action_id);
    if (expectedEnding(action)) this.#ended.push(named);
  }

  /** A submission that is followed by nothing but its own end becomes one step. */
  #await({ name, action, step, isCited }: Named): void {
    const { expect, reason } = expectedEnding(action) ?? {};
    const ending = { expect: expect === 'completed' ? undefined : expect, reason };
    const last = this.steps.at(-1);
    const ticksToItsEnd = last && 'tick' in last && !last.timeout_ms && action.latest.tick === this.#tick;
    if (!isCited && this.steps.at(ticksToItsEnd ? -2 : -1) === step) {
      if (ticksToItsEnd) this.steps.pop();
      Object.assign(step, { as: undefined, ...ending });
    } else this.steps.push({ await: name, ...ending });
    this.#atNs = Math.max(this.#atNs, action.latest.timeNs);
  }

  #setpoint({ timeNs, channel, value }: Extract<Command, { kind: 'setpoint' }>): void {
    const named = [...this.#open.values()].findLast(
      ({ action: { submit, steps } }) =>
        findActionType(this.#manifest, submit.type)?.command_channel === channel &&
        !steps.some((step) => step.state === 'cancelling' && step.timeNs < timeNs),
    );
    if (!isObject(value))
      throw declined(`The setpoints on ${channel} cannot be sent again`, {
        detail: 'The file has only their hashes, or they are not JSON objects.',
      });
    if (!named || (this.#stream && this.#stream.named !== named && !this.#hasLapsed(timeNs))) {
      this.#run.omit(
        named ? 'setpoints of a second action at the same time' : 'setpoints that no running action took',
      );
      return;
    }
    if (!this.#stream || this.#hasLapsed(timeNs)) {
      this.#reach(timeNs, timeNs);
      const { expect, reason } = expectedEnding(named.action) ?? {};
      const step: StepOf<'setpoints'> = {
        setpoints: [],
        action: named.name,
        for_ms: 1,
        then: 'continue',
        ...(expect === 'failed' && { expect, reason }),
      };
      this.steps.push(step);
      named.isCited = named.hasSetpoints = true;
      this.#stream = { named, step, fromNs: timeNs, sentNs: timeNs };
    }
    const [stream, text] = [this.#stream, JSON.stringify(value)];
    // A script repeats a value for as long as it stands.
    if (text !== stream.text) stream.step.setpoints.push({ at_ms: toMs(timeNs - stream.fromNs), value });
    [stream.text, stream.sentNs] = [text, timeNs];
  }

  /** Whether the agent had been silent for so long that the world may have stopped it. A script is then silent too. */
  #hasLapsed(timeNs: number): boolean {
    const { named, sentNs = 0 } = this.#stream ?? {};
    const watchdogMs = named && findActionType(this.#manifest, named.action.submit.type)?.watchdog_ms;
    return toMs(timeNs - sentNs) >= (watchdogMs ?? Infinity) * 0.9;
  }

  #closeStream(timeNs: number): void {
    const stream = this.#stream;
    if (!stream) return;
    this.#atNs = this.#hasLapsed(timeNs) ? stream.sentNs : timeNs;
    stream.step.for_ms = Math.max(
      toMs(this.#atNs - stream.fromNs),
      (stream.step.setpoints.at(-1)?.at_ms ?? 0) + 1,
    );
    this.#stream = undefined;
  }

  #request({ timeNs, ...request }: Command & Request): void {
    const { method, params, result, repliedNs } = request;
    if (result === undefined) return;
    if (method === 'world.tick' && conforms('tick', params)) {
      this.#reach(timeNs, timeNs);
      // Another session may have advanced the world, or an answer was lost with its connection.
      this.#tick = Math.min(this.#tick, params.expected_tick);
      this.#tickCall = { toTick: params.expected_tick + (params.count ?? 1), repliedNs };
      return;
    }
    const step = this.#stepOf(request);
    if (!step) return;
    this.#reach(timeNs, repliedNs);
    this.steps.push(step);
    if (conforms('tick-result', result)) [this.#tick, this.#tickCall] = [result.tick, undefined];
  }

  #stepOf({ method, params, result }: Request): Step | undefined {
    if (method === 'action.cancel') {
      const named = this.#open.get(textAt(params, 'action_id') ?? '');
      if (named) named.isCited = true;
      return named && { cancel: named.name };
    }
    if (method === 'world.reset')
      return {
        reset: conforms('reset', params) ? { initial_state: params.initial_state, seed: params.seed } : {},
      };
    if (method === 'obs.subscribe' && conforms('subscribe', params))
      return {
        subscribe: params.channels.map(({ channel, rate_hz }) => (rate_hz ? { channel, rate_hz } : channel)),
      };
    if (method === 'obs.unsubscribe' && conforms('unsubscribe', params))
      return { unsubscribe: params.channels };
    if (method === 'task.update') {
      const task = isObject(params) && !holdsRedaction(params) ? taskText(params.task) : undefined;
      return task ? { task } : undefined;
    }
    // A token is redacted, and still equal to itself.
    const token = textAt(method === 'world.snapshot' ? result : params, 'snapshot_token') ?? '';
    if (method === 'world.snapshot') {
      const snapshot = `s${++this.#names}`;
      this.#snapshots.set(token, snapshot);
      return { snapshot };
    }
    const restore = method === 'world.restore' ? this.#snapshots.get(token) : undefined;
    if (method === 'world.restore' && !restore)
      throw declined('The agent restores a snapshot that was not taken in this range', {
        advice: 'Begin the range before the snapshot, or end it before the restore.',
      });
    return restore === undefined ? undefined : { restore };
  }
}
