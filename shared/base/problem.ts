import { printable } from './format.ts';

/** One thing wrong in a JSON value; `path` is a JSON pointer. */
export interface Violation {
  path: string;
  message: string;
}

type ProblemKind =
  | 'bad-address'
  | 'needs-consent'
  | 'unreachable'
  | 'unauthorized'
  | 'bad-certificate'
  | 'not-awp'
  | 'invalid-manifest'
  | 'protocol-error'
  | 'session-lost'
  /** The world answered with an error. */
  | 'refused'
  /** The studio declined to send it, or could not read what the user gave it. */
  | 'invalid-input'
  | 'internal';

/** A failure as a person should read it. It is plain data, so it crosses process boundaries. */
export interface Problem {
  kind: ProblemKind;
  /** What happened, in a few words with no full stop. */
  title: string;
  /** The AWP or HTTP code, such as `AWP_BUSY (3002)`. */
  code?: string;
  detail?: string;
  /** What to do next. */
  advice?: string;
  /** The same for a terminal, where it differs: only there may it name a flag. */
  commandAdvice?: string;
  violations?: Violation[];
}

export class ProblemError extends Error {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(problem.title);
    this.problem = problem;
  }
}

/** The studio declines to do something, or cannot read what it was given. */
export const declined = (title: string, more: Omit<Problem, 'kind' | 'title'> = {}) =>
  new ProblemError({ kind: 'invalid-input', title, ...more });

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function toProblem(error: unknown): Problem {
  if (error instanceof ProblemError) return error.problem;
  return { kind: 'internal', title: 'The studio hit an error', detail: messageOf(error) };
}

/** A problem as lines for a terminal. */
export function formatProblem({
  title,
  code,
  detail,
  violations = [],
  advice,
  commandAdvice = advice,
}: Problem): string {
  const headline = [title, code && `[${code}]`].filter(Boolean).join(' ');
  const faults = violations.map(({ path, message }) => `${path || '/'} ${message}`);
  const lines = [headline, detail, ...faults, commandAdvice].map((line) => line && printable(line));
  return lines.filter(Boolean).join('\n  ');
}
