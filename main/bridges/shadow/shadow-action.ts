// What a shadow agent is told of an action, which moves nothing.
import type { ActionType } from '#shared/awp/schemas/manifest.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { ActionFailure, type RunningAction, type StepReport } from '../../awp/host/world.ts';
import type { Counterpart } from './recorded-driver.ts';

const NOT_RUN = 'It was not run.';
/** An agent that waits for each action would otherwise send them as fast as it can. */
const UNMATCHED_NS = 250 * NS_PER_MS;

/** The original's clock, now and once the coming step is taken. */
export interface ShadowTime {
  readonly isLockstep: boolean;
  readonly clockNs: number;
  readonly nextClockNs: number;
}

function* lastUntil(
  time: ShadowTime,
  endNs: number,
  failure: Counterpart['failure'],
): Generator<StepReport, string> {
  const startNs = time.clockNs;
  while (time.nextClockNs < endNs) yield { progress: (time.nextClockNs - startNs) / (endNs - startNs) };
  if (failure) throw new ActionFailure(failure.reason, `${NOT_RUN} In the recording: ${failure.detail}`);
  return NOT_RUN;
}

/** It lasts as long as the recorded agent's did, so that an agent stays in step with what it sees. */
export function shadowAction(
  duration: ActionType['duration'] | undefined,
  counterpart: Counterpart | undefined,
  time: ShadowTime,
): RunningAction {
  const { cancellingNs = Infinity, endNs = Infinity } = counterpart ?? {};
  const isSettled = () => time.clockNs < cancellingNs || time.clockNs >= endNs;
  if (duration === 'streaming')
    return { steps: { next: () => ({ value: {} }) }, command: () => 'applied', isSettled };
  const slackNs = time.isLockstep || duration === 'instant' ? 0 : UNMATCHED_NS;
  // The slack lets the agent's own cancel arrive first.
  const untilNs = counterpart ? endNs + (counterpart.isCutShort ? slackNs : 0) : time.clockNs + slackNs;
  return { steps: lastUntil(time, untilNs, counterpart?.failure), isSettled };
}
