import type { TimeModel } from '#shared/awp/schemas/common.ts';
import { printable } from '#shared/base/format.ts';
import { ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import { sleep, systemClock } from '../../system/timing.ts';
import type { Script, Step } from './format.ts';
import { ScriptedAgent, type AgentOptions } from './scripted-agent.ts';
import { sessionChoices } from './session-choices.ts';
import { stepLabel, Steps, type StepOutcome } from './steps.ts';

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

/** Races a step against its time limit, the loss of the session and an interruption. */
async function playStep(agent: ScriptedAgent, steps: Steps, step: Step, interrupt: AbortSignal) {
  const timeoutMs = step.timeout_ms ?? DEFAULT_TIMEOUT_MS + ('wait_ms' in step ? step.wait_ms : 0);
  const over = new AbortController();
  const end = () => over.abort();
  interrupt.addEventListener('abort', end);
  const failure = (outcome: string, problem: Problem | undefined) => ({ outcome, problem });
  try {
    const outcome: StepOutcome = await Promise.race([
      steps.perform(step, over.signal),
      agent.failed(over.signal).then(() => failure('session lost', agent.link.status.problem)),
      sleep(systemClock, timeoutMs, over.signal).then(() =>
        failure('timed out', timeoutProblem(agent, timeoutMs)),
      ),
    ]).catch((error: unknown) => failure('error', toProblem(error)));
    if (interrupt.aborted) return failure('interrupted', INTERRUPTED);
    const { phase, problem } = agent.link.status;
    return phase === 'failed' ? failure('session lost', problem) : outcome;
  } finally {
    interrupt.removeEventListener('abort', end);
    end();
  }
}

/** Declines a script that cannot work in this session, before any of it has moved anything. */
function requirePlayable({ steps }: Script, { link }: ScriptedAgent, mode: TimeModel): void {
  const violations = steps.flatMap((step, index) => {
    const at = `/steps/${index}`;
    if ('tick' in step && mode !== 'lockstep') return { path: at, message: 'needs a lockstep session' };
    if (!('submit' in step)) return [];
    return link
      .checkParams(step.submit.type, step.submit.params ?? {})
      .map(({ path, message }) => ({ path: `${at}/submit${path && `/params${path}`}`, message }));
  });
  if (violations.length === 0) return;
  throw new ProblemError({ kind: 'invalid-input', title: 'The script does not fit this world', violations });
}

async function playSteps(script: Script, agent: ScriptedAgent, options: PlayOptions): Promise<boolean> {
  const steps = new Steps(agent);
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
  const agent = new ScriptedAgent(options);
  const close = () => void agent.close();
  signal.addEventListener('abort', close);
  try {
    const choices = sessionChoices(script, await agent.link.connect(), options.mode);
    requirePlayable(script, agent, choices.mode);
    await agent.open(choices, signal);
    const isAsExpected = await playSteps(script, agent, options);
    signal.throwIfAborted();
    return isAsExpected;
  } catch (error) {
    throw signal.aborted ? new ProblemError(INTERRUPTED) : error;
  } finally {
    signal.removeEventListener('abort', close);
    await agent.close();
  }
}
