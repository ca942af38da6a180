import { useState } from 'react';
import { ExpressionError } from '#shared/expressions/error.ts';
import type { Wanted } from '#shared/expressions/evaluator.ts';
import type { Inspection } from '#shared/expressions/inspection.ts';
import { parseExpression } from '#shared/expressions/parse.ts';
import type { Run } from '#shared/runs/run.ts';
import { engine } from '../../../sdk/engine.ts';
import { attempt } from '../../../sdk/studio.ts';
import { ExpressionInput } from '../../../sdk/views/ExpressionInput.tsx';
import { keyOf, refOf } from './runs.ts';

/** A field has one line, so a longer text stands in full below it. */
const FITTING_CHARACTERS = 32;

interface RunExpressionProps {
  label: string;
  placeholder?: string;
  /** Its names are completed and checked. */
  run: Run | undefined;
  wanted: Wanted;
  value: string;
  onCommit: (text: string) => unknown;
}

function syntaxOf(text: string): Inspection {
  try {
    if (text.trim() !== '') parseExpression(text);
    return { completions: [] };
  } catch (error) {
    if (error instanceof ExpressionError) return { completions: [], mistake: error.mistake };
    throw error;
  }
}

/** What is typed takes effect with Enter, or when the field is left, unless it cannot be parsed. */
export function RunExpression({ run, wanted, value, onCommit, ...props }: RunExpressionProps) {
  const [draft, setDraft] = useState({ value, text: value });
  const text = draft.value === value ? draft.text : value;
  function commit(): void {
    const typed = text.trim();
    if (typed !== value && !syntaxOf(typed).mistake) attempt(Promise.resolve(onCommit(typed)));
  }
  // A file that cannot be read any more is no mistake of the expression's.
  const inspect = async (typed: string, caret?: number) =>
    run && (typed !== '' || caret !== undefined)
      ? engine.inspectInRun(refOf(run), { ...wanted, text: typed, caret }).catch(() => syntaxOf(typed))
      : syntaxOf(typed);
  return (
    <form
      className="run-expression"
      onBlur={commit}
      onSubmit={(event) => {
        event.preventDefault();
        commit();
      }}
    >
      <ExpressionInput
        {...props}
        value={text}
        inspect={inspect}
        subject={run && keyOf(run)}
        onChange={(typed) => setDraft({ value, text: typed })}
      />
      {text.length > FITTING_CHARACTERS && <code aria-hidden>{text}</code>}
    </form>
  );
}
