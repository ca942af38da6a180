import { formatProblem, toProblem } from '#shared/base/problem.ts';
import type { ErrorKind } from './types/index.ts';

/** A problem for a program, whose user sees only the message. */
export class StudioError extends Error {
  override readonly name: string = 'StudioError';
  readonly kind: ErrorKind;
  readonly code: string | undefined;

  constructor(error: unknown) {
    const problem = toProblem(error);
    super(formatProblem({ ...problem, commandAdvice: undefined }));
    this.kind = problem.kind;
    this.code = problem.kind === 'refused' ? problem.code?.replace(/ \(-?\d+\)$/, '') : undefined;
  }
}

/** Runs `work` for a caller of the API. Once `signal` has aborted, a failure is its reason, as in Node's own functions. */
export async function explained<Result>(
  work: () => Result | Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  try {
    signal?.throwIfAborted();
    return await work();
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof StudioError ? error : new StudioError(error);
  }
}
