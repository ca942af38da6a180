import './export.css';
import { Plus, X } from 'lucide-react';
import type { DerivedColumn } from '#shared/api/recordings.ts';
import { query } from '../../sdk/query.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { ExpressionInput } from '../../sdk/views/ExpressionInput.tsx';
import { Button, IconButton } from '../../ui/Button.tsx';
import { TextInput } from '../../ui/inputs.tsx';

const defaultName = (at: number) => `derived_${at + 1}`;

/** Those that have an expression, each with a name. */
export const filledColumns = (columns: DerivedColumn[]): DerivedColumn[] =>
  columns
    .map(({ name, expression }, at) => ({ name: name.trim() || defaultName(at), expression }))
    .filter(({ expression }) => expression.trim() !== '');

interface DerivedColumnsProps {
  columns: DerivedColumn[];
  onChange: (columns: DerivedColumn[]) => void;
}

export function DerivedColumns({ columns, onChange }: DerivedColumnsProps) {
  const { id } = useSourceInfo();
  return (
    <>
      {columns.map((column, at) => (
        <div key={at} className="derived-column">
          <TextInput
            aria-label="Column name"
            placeholder={defaultName(at)}
            value={column.name}
            onChange={(name) => onChange(columns.with(at, { ...column, name }))}
          />
          <ExpressionInput
            label="Expression"
            placeholder="Such as norm(a.v_mps)"
            autoFocus={column.expression === ''}
            value={column.expression}
            onChange={(expression) => onChange(columns.with(at, { ...column, expression }))}
            inspect={(text, caret) => query(id, 'expression', { text, caret, over: 'samples' }, 'live')}
          />
          <IconButton icon={X} label="Remove the column" onClick={() => onChange(columns.toSpliced(at, 1))} />
        </div>
      ))}
      <div className="row">
        <Button icon={Plus} onClick={() => onChange([...columns, { name: '', expression: '' }])}>
          Add a derived column
        </Button>
      </div>
    </>
  );
}
