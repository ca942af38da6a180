import { Rotate3d, Ruler, SquareMinus, TrendingUp } from 'lucide-react';
import { useState } from 'react';
import type { DerivedRef, PlotLine } from '#shared/api/queries.ts';
import { query, useQuery } from '../../sdk/query.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { ExpressionInput } from '../../sdk/views/ExpressionInput.tsx';
import { Button } from '../../ui/Button.tsx';

const DERIVATIONS = {
  error: { icon: SquareMinus, title: 'Command − measured' },
  length: { icon: Ruler, title: 'Length' },
  rate: { icon: TrendingUp, title: 'Rate' },
  angles: { icon: Rotate3d, title: 'Angles' },
};

function Derivations({ lines, onChoose }: { lines: PlotLine[]; onChoose: (expressions: string[]) => void }) {
  const plotted = lines.filter((line) => 'path' in line);
  const offered = useQuery('derivations', { plotted }, { on: 'control', ignoresCursor: true })?.filter(
    ({ expressions }) => !lines.some((line) => 'expression' in line && line.expression === expressions[0]),
  );
  if (!offered?.length) return null;
  return (
    <ul className="derivations" aria-label="Suggestions">
      {offered.map(({ kind, subject, expressions }) => {
        const { icon: Icon, title } = DERIVATIONS[kind];
        return (
          <li key={expressions[0]}>
            <button
              type="button"
              className="list-row"
              title={expressions.join(', ')}
              onClick={() => onChoose(expressions)}
            >
              <Icon />
              <span>{title}</span>
              <code className="muted clip">{subject}</code>
            </button>
          </li>
        );
      })}
    </ul>
  );
}

interface DerivedFormProps {
  /** The expression that is being changed. Without it one is added to `lines`. */
  edited?: string;
  lines: PlotLine[];
  onDone: (added: DerivedRef[]) => void;
}

export function DerivedForm({ edited, lines, onDone }: DerivedFormProps) {
  const { id } = useSourceInfo();
  const [text, setText] = useState(edited ?? '');
  const inspect = (typed: string, caret?: number) =>
    query(id, 'expression', { text: typed, caret, over: 'samples' }, 'live');
  /** A vector is a line for each element. A mistake stays in the field, which shows it. */
  async function submit(expressions: string[]): Promise<void> {
    const added: DerivedRef[] = [];
    for (const expression of expressions) {
      const { description } = await inspect(expression);
      if (!description) {
        // What has been typed meanwhile stays.
        setText((typed) => typed || expression);
        return;
      }
      const { unit, channel = '', elements } = description;
      const line = { expression, unit, channel };
      added.push(...(elements?.map((elementName, element) => ({ ...line, element, elementName })) ?? [line]));
    }
    onDone(added);
  }
  return (
    <form
      className="stack derived-form"
      onSubmit={(event) => {
        event.preventDefault();
        attempt(submit([text.trim()]));
      }}
    >
      <div className="row">
        <ExpressionInput
          label="Expression"
          placeholder="An expression, such as norm(a.v_mps)"
          autoFocus
          value={text}
          onChange={setText}
          inspect={inspect}
        />
        <Button look="primary" type="submit" disabled={text.trim() === ''}>
          {edited === undefined ? 'Add' : 'Change'}
        </Button>
      </div>
      {text === '' && <Derivations lines={lines} onChoose={(chosen) => attempt(submit(chosen))} />}
    </form>
  );
}
