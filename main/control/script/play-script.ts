import type { TimeModel } from '#shared/awp/schemas/common.ts';
import { printable } from '#shared/base/format.ts';
import { ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import { sleep, systemClock } from '../../system/timing.ts';
import type { Script, Step } from '#shared/control/script/format.ts';
import { Conditions } from './conditions.ts';
import { LiveFeed } from './live-feed.ts';
import { requireConditions, requirePlayable } from './playable.ts';
import { ScriptedAgent, type AgentOptions } from './scripted-agent.ts';
import { sessionChoices } from './session-choices.ts';
import { stepLabel, Steps, TIMED_OUT, type StepOutcome } from './steps.ts';

/** Above the 60 s for which a world waits for an approver by default. */
const DEFAULT_TIMEOUT_MS = 120_000;

interface StepResult extends StepOutcome {
  /** Counts from 1. */
  number: number;
  label: string;
  verdict: 'ok' | 'failed' | 'skipped';
}

interface PlayOptions extends AgentOptions {
  onWarning: NonNullable<AgentOptions['onWarning']>;
  /** Overrides the script's. */
  mode: TimeModel | undefined;
  /** Interrupts the script; the session is still closed. */
  signal: AbortSignal;
  onStep: (result: StepResult) => void;
}

const INTERRUPTED: Problem = { kind: 'invalid-input', title: 'The script was interrupted' };

/** One line of output. A world's words cannot break it in two, or drive the terminal. */
export function formatStepResult({ verdict, number, label, outcome, expected }: StepResult): string {
  const line = `${verdict} ${number} ${label}: ${outcome}${expected ? `, expected ${expected}` : ''}`;
  return printable(line);
}

function timeoutProblem({ link }: ScriptedAgent, timeoutMs: number): Problem {
  const wait = link.status.ticking?.stalled;
  const lacking = wait?.awaitsResult ? 'the world’s answer' : `frames on ${wait?.awaitsChannels.join(', ')}`;
  return {
    kind: 'unreachable',
    title: `The step took more than ${timeoutMs} ms`,
    detail: wait && `Tick ${wait.tick} was waiting for ${lacking}.`,
    advice: 'If it needs longer, give it a timeout_ms.',
  };
}

const lengthMsOf = (step: Step) =>
  'wait_ms' in step ? step.wait_ms : 'for_ms' in step ? (step.for_ms ?? 0) : 0;

/** Races a step against its time limit, the loss of the session and an interruption. */
async function playStep(agent: ScriptedAgent, steps: Steps, step: Step, interrupt: AbortSignal) {
  const timeoutMs = step.timeout_ms ?? DEFAULT_TIMEOUT_MS + lengthMsOf(step);
  const over = new AbortController();
  const end = () => over.abort();
  interrupt.addEventListener('abort', end);
  const failure = (outcome: string, problem: Problem | undefined) => ({ outcome, problem });
  // A world that shuts down, as a recording does at its end, leaves an assertion its frames to judge.
  const outlastsSession = () => 'assert' in step && steps.hasWorldShutDown;
  try {
    const performed = steps.perform(step, over.signal);
    const outcome: StepOutcome = await Promise.race([
      performed,
      agent
        .failed(over.signal)
        .then(() => (outlastsSession() ? performed : failure('session lost', agent.link.status.problem))),
      sleep(systemClock, timeoutMs, over.signal).then(() =>
        failure(TIMED_OUT, timeoutProblem(agent, timeoutMs)),
      ),
    ]).catch((error: unknown) => failure('error', toProblem(error)));
    end();
    if (outcome.outcome === TIMED_OUT) outcome.outcome = steps.describeTimeout(step);
    if (interrupt.aborted) return failure('interrupted', INTERRUPTED);
    const { phase, problem } = agent.link.status;
    return phase === 'failed' && !outlastsSession() ? failure('session lost', problem) : outcome;
  } finally {
    interrupt.removeEventListener('abort', end);
    end();
  }
}

async function playSteps(
  script: Script,
  agent: ScriptedAgent,
  steps: Steps,
  options: PlayOptions,
): Promise<boolean> {
  const warned = new Set<string>();
  const warnOfShortfalls = () => {
    for (const shortfall of agent.link.status.shortfalls) {
      if (!warned.has(shortfall)) options.onWarning(shortfall);
      warned.add(shortfall);
    }
  };
  warnOfShortfalls();
  let hasFailed = false;
  for (const [index, step] of script.steps.entries()) {
    const place = { number: index + 1, label: stepLabel(step) };
    // Later steps assume that this one went as written, so they are not safe to run.
    if (hasFailed || options.signal.aborted) {
      options.onStep({ ...place, verdict: 'skipped', outcome: 'not run' });
      continue;
    }
    const outcome: StepOutcome = await playStep(agent, steps, step, options.signal);
    hasFailed = outcome.expected !== undefined || outcome.problem !== undefined;
    options.onStep({ ...place, verdict: hasFailed ? 'failed' : 'ok', ...outcome });
    warnOfShortfalls();
  }
  return !hasFailed;
}

/** Resolves with whether every step ended as expected; rejects if the script could not be run to its verdict. */
export async function playScript(script: Script, options: PlayOptions): Promise<boolean> {
  const { signal } = options;
  const feed = new LiveFeed(() => systemClock.nowNs());
  const conditions = new Conditions(feed);
  const agent = new ScriptedAgent({
    ...options,
    record(entry) {
      options.record(entry);
      feed.take(entry);
    },
  });
  const close = () => void agent.close();
  signal.addEventListener('abort', close);
  try {
    const manifest = await agent.link.connect();
    const choices = sessionChoices(script, manifest, options.mode);
    requirePlayable(script, agent.link, manifest, choices.mode);
    feed.declare(manifest);
    requireConditions(script, (text) => conditions.channelsOf(text).forEach((channel) => feed.hold(channel)));
    await agent.open(choices, signal);
    // The types of values show only in frames.
    requireConditions(script, (text) => conditions.check(text));
    const isAsExpected = await playSteps(script, agent, new Steps(agent, conditions), options);
    signal.throwIfAborted();
    return isAsExpected;
  } catch (error) {
    throw signal.aborted ? new ProblemError(INTERRUPTED) : error;
  } finally {
    signal.removeEventListener('abort', close);
    await agent.close();
  }
}
