import { complete, type Completion } from './completion.ts';
import { ExpressionError, type Mistake } from './error.ts';
import type { Description, Evaluator, Wanted } from './evaluator.ts';

/** What a field shows of an expression while it is typed. */
export interface Inspection {
  description?: Description;
  mistake?: Mistake;
  completions: Completion[];
}

export interface Typing extends Wanted {
  text: string;
  /** Without it there are no completions. */
  caret?: number;
}

export function inspect(
  evaluator: Evaluator,
  { text, caret, ...wanted }: Typing,
  hasTime: () => boolean,
): Inspection {
  const completions = caret === undefined ? [] : complete(evaluator.feed, text.slice(0, caret));
  try {
    return { description: evaluator.describe(text, wanted, hasTime), completions };
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    return { mistake: error.mistake, completions };
  }
}
