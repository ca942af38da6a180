import { ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import type { BlockingPipe } from './pipe.ts';
import { raisedWhileRunning } from './problems.ts';
import { parseText, type Answer, type Failure, type Request } from './protocol.ts';

/** The environment after a step or a reset. */
export interface State {
  reward: number;
  terminated: boolean;
  truncated: boolean;
  /** Since the episode began. */
  steps: number;
  totalReward: number;
  /** As JSON text. */
  info: Uint8Array;
  /** What follows the first three doubles of the shim's answer. */
  data: Buffer;
}

export interface Reports {
  /** An exception that the environment may recover from. */
  raised(problem: Problem, traceback: string): void;
  /** Python has gone or hangs. */
  lost(problem: Problem): void;
}

/** A batch keeps the host from hearing anything, so it is sized to take about this long. */
const BATCH_MS = 25;
const MOST_BATCH_STEPS = 1000;
const FIRST_SEED = 0;

export const isOver = ({ terminated, truncated }: State) => terminated || truncated;

function stateOf({ text, data }: Answer, before?: State): State {
  const reward = data.readDoubleLE(0);
  const goesOn = before !== undefined && !isOver(before);
  return {
    reward,
    terminated: data.readDoubleLE(8) !== 0,
    truncated: data.readDoubleLE(16) !== 0,
    steps: goesOn ? before.steps + 1 : 0,
    totalReward: goesOn ? before.totalReward + reward : 0,
    info: text,
    data: data.subarray(24),
  };
}

/** The environment in Python, as if it were here. The step after an episode's last is a reset. */
export class Environment {
  state: State;
  /** What keeps it from stepping, until a reset or a restore. */
  fault?: Problem;
  /** Steps that Python has been asked for, and `takeStep` has not taken. */
  stepsAhead = 0;
  /** How many steps are worth asking for at once. */
  batchSteps = 1;

  readonly #pipe: BlockingPipe;
  readonly #reports: Reports;
  #batch = { steps: 0, beganMs: 0 };
  #unusedSeed?: number;

  constructor(pipe: BlockingPipe, reports: Reports) {
    this.#pipe = pipe;
    this.#reports = reports;
    this.state = stateOf(this.#call({ do: 'reset', seed: FIRST_SEED }));
  }

  requestSteps(actions: number[][]): void {
    this.#unusedSeed = undefined;
    this.#pipe.send({ do: 'step', actions });
    this.stepsAhead = actions.length;
    this.#batch = { steps: actions.length, beganMs: performance.now() };
  }

  takeStep(): void {
    this.stepsAhead--;
    this.state = stateOf(this.#receive(), this.state);
    if (this.stepsAhead > 0) return;
    const { steps, beganMs } = this.#batch;
    const fitting = Math.floor((steps * BATCH_MS) / (performance.now() - beganMs));
    this.batchSteps = Math.max(1, Math.min(fitting, MOST_BATCH_STEPS));
  }

  /** Where an episode starts is random too, so one that has had no step is drawn again. */
  seed(seed: number): void {
    if (this.state.steps === 0 && !this.fault) this.state = stateOf(this.#call({ do: 'reset', seed }));
    else this.#call({ do: 'seed', seed });
    this.#unusedSeed = seed;
  }

  reset(): void {
    const seed = this.#unusedSeed;
    this.#unusedSeed = undefined;
    this.state = stateOf(this.#call({ do: 'reset', seed }));
    this.fault = undefined;
  }

  snapshot(): () => void {
    const index = parseText(this.#call({ do: 'snapshot' })) as number;
    const [state, fault, unusedSeed] = [this.state, this.fault, this.#unusedSeed];
    return () => {
      this.#call({ do: 'restore', index });
      [this.state, this.fault, this.#unusedSeed] = [state, fault, unusedSeed];
    };
  }

  /** As RGB bytes. An environment that has raised an exception is left alone. */
  render(): Uint8Array | undefined {
    return this.fault ? undefined : this.#call({ do: 'render' }).data;
  }

  #call(request: Request): Answer {
    this.#pipe.send(request);
    return this.#receive();
  }

  #receive(): Answer {
    let answer: Answer | undefined;
    try {
      answer = this.#pipe.receive();
      if (answer.kind !== 'failure') return answer;
      const failure = parseText(answer) as Failure;
      this.fault = raisedWhileRunning(failure);
      this.#reports.raised(this.fault, failure.traceback);
    } catch (error) {
      this.fault = toProblem(error);
      this.#reports.lost(this.fault);
    }
    this.stepsAhead = 0;
    throw new EnvironmentError(this.fault);
  }
}

/** It has been reported. Its message is what an agent reads in a status or a refusal. */
export class EnvironmentError extends ProblemError {
  constructor(problem: Problem) {
    super(problem);
    this.message = [`${problem.title}.`, problem.detail, problem.advice].filter(Boolean).join(' ');
  }
}
