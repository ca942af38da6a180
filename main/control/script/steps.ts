import { isTerminal } from '#shared/awp/tables/lifecycle.ts';
import { truncate } from '#shared/base/format.ts';
import { declined, type Problem } from '#shared/base/problem.ts';
import type { ActionEnding } from '../../awp/link/actions.ts';
import type { Controls } from '../../awp/link/controls.ts';
import { Refusal } from '../../awp/link/failures.ts';
import { settleWithin, sleep, systemClock } from '../../system/timing.ts';
import { conditionOf, stepKindsIn, type Step, type StepOf } from '#shared/control/script/format.ts';
import type { Conditions } from './conditions.ts';
import type { ScriptedAgent } from './scripted-agent.ts';
import { toSubscription, toTask } from './session-choices.ts';
import { sendSetpoints, type Stream } from './setpoints.ts';

export const TIMED_OUT = 'timed out';
const LABEL_CHARACTERS = 120;
/** How long an assertion waits for a streaming channel's next frame, unless that goes stale later. */
const FRESH_FRAME_MS = 2000;
/** Every sample is looked at, however many have come meanwhile. */
const POLL_MS = 5;
/** A fast channel's own bound is shorter than a busy machine's stalls. */
const LEAST_STALE_MS = 500;

/** What came of a step. `expected` is set only if that was something else. */
export interface StepOutcome {
  outcome: string;
  expected?: string;
  /** The world's own words on how an action ended. A refusal's are in its problem. */
  detail?: string;
  problem?: Problem;
}

const withDetail = (word: string, detail: string | undefined) => (detail ? `${word} (${detail})` : word);

function subjectOf(step: Step): string | number | undefined {
  if ('submit' in step) return step.submit.type;
  if ('setpoints' in step) return step.action;
  if ('assert' in step) return truncate(step.assert, LABEL_CHARACTERS);
  if ('wait_until' in step) return truncate(step.wait_until, LABEL_CHARACTERS);
  if ('await' in step) return step.await;
  if ('cancel' in step) return step.cancel;
  if ('wait_ms' in step) return step.wait_ms;
  if ('tick' in step) return step.tick;
  if ('subscribe' in step) return step.subscribe.map((item) => toSubscription(item).channel).join(',');
  if ('unsubscribe' in step) return step.unsubscribe.join(',');
  if ('snapshot' in step) return step.snapshot;
  return 'restore' in step ? step.restore : undefined;
}

/** The step's kind and what it acts on, such as `submit move_to_pose`. */
export const stepLabel = (step: Step): string => [...stepKindsIn(step), subjectOf(step)].join(' ').trim();

function judgeEnding(
  { state, reason, detail }: ActionEnding,
  { expect = 'completed', reason: expectedReason }: { expect?: string; reason?: string },
): StepOutcome {
  const isExpected = state === expect && (expectedReason === undefined || expectedReason === reason);
  const outcome = withDetail(state, reason);
  return isExpected ? { outcome, detail } : { outcome, detail, expected: withDetail(expect, expectedReason) };
}

/** Carries out a script's steps, and remembers the names that they give to actions and snapshots. */
export class Steps {
  hasWorldShutDown = false;
  readonly #agent: ScriptedAgent;
  readonly #controls: Controls;
  readonly #conditions: Conditions;
  readonly #actions = new Map<string, Stream>();
  /** By id. */
  readonly #states = new Map<string, string>();
  readonly #snapshotHandles = new Map<string, number>();

  constructor(agent: ScriptedAgent, conditions: Conditions) {
    [this.#agent, this.#conditions] = [agent, conditions];
    this.#controls = agent.link.controls();
    this.#controls.watch((news) => {
      if (news.kind === 'event' && news.event === 'world_shutdown') this.hasWorldShutDown = true;
      if (news.kind === 'action') this.#states.set(news.action_id, news.state);
    });
  }

  /** With the values, if the step was waiting on an expression. */
  describeTimeout(step: Step): string {
    const text = conditionOf(step)?.text;
    if (text === undefined) return TIMED_OUT;
    return withDetail(TIMED_OUT, this.#conditions.describe(text, this.#conditions.judge(text)));
  }

  async perform(step: Step, signal: AbortSignal): Promise<StepOutcome> {
    if ('submit' in step) return this.#submit(step, signal);
    if ('await' in step) return judgeEnding(await this.#agent.runToEnd(this.#idOf(step.await), signal), step);
    if ('setpoints' in step) return this.#setpoints(step, signal);
    if ('assert' in step) return this.#assert(step.assert, signal);
    if ('wait_until' in step) return this.#waitUntil(step, signal);

    const link = await this.#agent.ready(signal);
    const beforeNs = this.#conditions.nowNs;
    if ('cancel' in step) await link.cancel(this.#idOf(step.cancel));
    else if ('wait_ms' in step) await sleep(systemClock, step.wait_ms, signal);
    else if ('tick' in step) await link.advance({ count: step.tick });
    else if ('subscribe' in step) await link.subscribe(step.subscribe.map(toSubscription));
    else if ('unsubscribe' in step) await link.unsubscribe(step.unsubscribe);
    else if ('task' in step) await link.updateTask(toTask(step.task));
    else if ('snapshot' in step) this.#snapshotHandles.set(step.snapshot, await link.snapshot());
    else if ('restore' in step) await link.restore(this.#snapshotHandles.get(step.restore) ?? 0);
    else await link.reset(step.reset);
    // In lockstep the new state's frames come before the answer. In streaming, the old state's may.
    if ('reset' in step || 'restore' in step)
      this.#conditions.runFromNs = (this.#agent.isLockstep ? beforeNs : this.#conditions.nowNs) + 1;
    return { outcome: 'done' };
  }

  #idOf(name: string): string {
    return this.#actions.get(name)?.id ?? name;
  }

  /** It is judged on frames from after the steps before it, and fails if a channel that it reads has fallen silent. */
  async #assert(text: string, signal: AbortSignal): Promise<StepOutcome> {
    const [agent, conditions, controls] = [this.#agent, this.#conditions, this.#controls];
    await agent.ready(signal);
    const { manifest, granted } = controls.terms;
    const watched = conditions
      .channelsOf(text)
      .filter(
        (id) =>
          manifest.observation_channels.some((channel) => channel.id === id) &&
          granted.channels.some(({ channel }) => channel === id),
      );
    const sinceNs = agent.isLockstep ? conditions.runFromNs - 1 : conditions.nowNs;
    const silent = () => watched.filter((channel) => !conditions.hasFrameAfter(channel, sinceNs));
    const staleMs = watched
      .map((channel) => controls.latest(channel)?.staleAfterMs ?? 0)
      .filter(Number.isFinite);
    await settleWithin(
      systemClock,
      Math.max(FRESH_FRAME_MS, ...staleMs),
      agent.until(() => silent().length === 0, signal),
    );
    const verdict = conditions.judge(text);
    if (verdict.holds && !conditions.isOfWholeRun(text)) {
      const unheard = conditions
        .channelsOf(text)
        .filter((id) => silent().includes(id) || !granted.channels.some(({ channel }) => channel === id));
      if (unheard.length > 0)
        return { outcome: `no value, since nothing comes on ${unheard.join(', ')}`, expected: 'true' };
    }
    const outcome = conditions.describe(text, verdict);
    return verdict.holds ? { outcome } : { outcome, expected: 'true', problem: verdict.problem };
  }

  /** In lockstep the present state counts, and the world is advanced a tick at a time. */
  async #waitUntil(step: StepOf<'wait_until'>, signal: AbortSignal): Promise<StepOutcome> {
    const [agent, conditions] = [this.#agent, this.#conditions];
    const { wait_until: text, timeout_ticks = Infinity } = step;
    const look = conditions.watch(text, conditions.nowNs);
    const present = agent.isLockstep ? conditions.judge(text) : undefined;
    let momentNs = present?.holds ? present.momentNs : undefined;
    for (let ticks = 0; momentNs === undefined && !signal.aborted; ticks++, momentNs = look()) {
      if (ticks >= timeout_ticks) return { outcome: this.describeTimeout(step), expected: 'true' };
      const link = await agent.ready(signal);
      await (agent.isLockstep ? link.advance({ count: 1 }) : sleep(systemClock, POLL_MS, signal));
    }
    signal.throwIfAborted();
    return { outcome: conditions.describe(text, { holds: true, momentNs: momentNs ?? 0 }) };
  }

  /** A machine is not driven towards a condition that cannot be seen to come true. */
  #requireValue(text: string): void {
    const { link } = this.#agent;
    const controls = link.controls();
    const stale = this.#conditions.channelsOf(text).find((channel) => {
      const latest = controls.latest(channel);
      return (
        latest && controls.ageMs(latest.frame.ts_mono_ns) > Math.max(latest.staleAfterMs, LEAST_STALE_MS)
      );
    });
    const { holds, problem } = this.#conditions.judge(text);
    if (stale === undefined && holds !== undefined) return;
    throw declined('The condition of “until” has no value, so the action is cancelled', {
      detail: stale === undefined ? problem?.title : `The frames of ${stale} have gone stale.`,
      advice: problem?.advice,
    });
  }

  /** Unless it goes as written and is to `continue`, the action is cancelled, and so the machine stopped. */
  async #setpoints(step: StepOf<'setpoints'>, signal: AbortSignal): Promise<StepOutcome> {
    const [agent, conditions] = [this.#agent, this.#conditions];
    const stream = this.#actions.get(step.action);
    if (!stream) throw new Error(`There is no action ${step.action}`);
    const look = step.until === undefined ? undefined : conditions.watch(step.until, conditions.nowNs);
    let momentNs: number | undefined;
    const isDone = () => {
      if (step.until !== undefined) this.#requireValue(step.until);
      return (momentNs = look?.()) !== undefined;
    };
    let isSent = false;
    try {
      isSent = await sendSetpoints(agent, stream, step, isDone, signal);
    } finally {
      // If the cancel cannot be delivered, the world's watchdog has had no setpoint since.
      if (!(isSent && step.then === 'continue') && !isTerminal(stream.state()))
        agent.link.cancel(stream.id).catch(() => undefined);
    }
    signal.throwIfAborted();
    const reached =
      step.until !== undefined && momentNs !== undefined
        ? conditions.describe(step.until, { holds: true, momentNs })
        : undefined;
    if (isSent && step.then === 'continue') return { outcome: reached ?? 'done' };
    const ending = await agent.runToEnd(stream.id, signal);
    const cancelled = { expect: 'cancelled', reason: isSent ? undefined : 'at the end of the step' };
    const judged = judgeEnding(ending, step.expect ? step : cancelled);
    return reached && !judged.expected ? { ...judged, outcome: reached } : judged;
  }

  async #submit(step: StepOf<'submit'>, signal: AbortSignal): Promise<StepOutcome> {
    const { submit, expect = 'completed', error: expectedError } = step;
    const expected = withDetail(expect, expectedError ?? step.reason);
    const awaitsEnd = expect !== 'admitted' && expect !== 'refused';
    const expectsRefusal = (name: string) => expect === 'refused' && (expectedError ?? name) === name;
    // The basis is the studio's choice, but a validity is the script's, and a retry would extend it.
    const mayRefresh = submit.valid_for_ms === undefined && !expectsRefusal('AWP_STALE_INTENT');
    let id: string;
    try {
      id = await this.#agent.submit({ params: {}, ...submit }, { mayTick: awaitsEnd, mayRefresh }, signal);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const name = error.error.message;
      const outcome = withDetail('refused', name);
      return expectsRefusal(name) ? { outcome } : { outcome, expected, problem: error.problem };
    }
    const state = () => this.#states.get(id) ?? 'accepted';
    if (step.as) this.#actions.set(step.as, { id, type: submit.type, state, sentNs: -Infinity });
    if (awaitsEnd) return judgeEnding(await this.#agent.runToEnd(id, signal), step);
    return expect === 'admitted' ? { outcome: 'admitted' } : { outcome: 'admitted', expected };
  }
}
