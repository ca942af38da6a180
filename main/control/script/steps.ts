import type { Problem } from '#shared/base/problem.ts';
import type { ActionEnding } from '../../awp/link/actions.ts';
import { Refusal } from '../../awp/link/failures.ts';
import { sleep, systemClock } from '../../system/timing.ts';
import { stepKindsIn, type Step, type StepOf } from './format.ts';
import type { ScriptedAgent } from './scripted-agent.ts';
import { toSubscription, toTask } from './session-choices.ts';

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
  readonly #agent: ScriptedAgent;
  readonly #actionIds = new Map<string, string>();
  readonly #snapshotHandles = new Map<string, number>();

  constructor(agent: ScriptedAgent) {
    this.#agent = agent;
  }

  async perform(step: Step, signal: AbortSignal): Promise<StepOutcome> {
    if ('submit' in step) return this.#submit(step, signal);
    if ('await' in step) return judgeEnding(await this.#agent.runToEnd(this.#idOf(step.await), signal), step);

    const link = await this.#agent.ready(signal);
    if ('cancel' in step) await link.cancel(this.#idOf(step.cancel));
    else if ('wait_ms' in step) await sleep(systemClock, step.wait_ms, signal);
    else if ('tick' in step) await link.advance({ count: step.tick });
    else if ('subscribe' in step) await link.subscribe(step.subscribe.map(toSubscription));
    else if ('unsubscribe' in step) await link.unsubscribe(step.unsubscribe);
    else if ('task' in step) await link.updateTask(toTask(step.task));
    else if ('snapshot' in step) this.#snapshotHandles.set(step.snapshot, await link.snapshot());
    else if ('restore' in step) await link.restore(this.#snapshotHandles.get(step.restore) ?? 0);
    else await link.reset(step.reset);
    return { outcome: 'done' };
  }

  #idOf(name: string): string {
    return this.#actionIds.get(name) ?? name;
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
    if (step.as) this.#actionIds.set(step.as, id);
    if (awaitsEnd) return judgeEnding(await this.#agent.runToEnd(id, signal), step);
    return expect === 'admitted' ? { outcome: 'admitted' } : { outcome: 'admitted', expected };
  }
}
