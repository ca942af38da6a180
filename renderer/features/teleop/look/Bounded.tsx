import './teleop.css';
import { useState } from 'react';
import { NumberInput, type Typed } from '../../../ui/inputs.tsx';

interface BoundedProps {
  label: string;
  value: number;
  range: [least: number, most: number];
  unit?: string;
  onChange: (value: number) => void;
}

/** Passes on only a number within its range. Anything else is marked, and dropped when the field is left. */
export function Bounded({ label, value, range: [least, most], unit, onChange }: BoundedProps) {
  const [refused, setRefused] = useState<{ typed: Typed }>();
  const change = (typed: Typed) => {
    const isValid = typeof typed === 'number' && typed >= least && typed <= most;
    setRefused(isValid ? undefined : { typed });
    if (isValid) onChange(typed);
  };
  return (
    <NumberInput
      className={unit ? 'bounded-number with-unit' : 'bounded-number'}
      aria-label={label}
      aria-invalid={refused !== undefined}
      title={Number.isFinite(most) ? `From ${least} to ${most}` : `At least ${least}`}
      unit={unit}
      value={refused ? refused.typed : value}
      onChange={change}
      onBlur={() => setRefused(undefined)}
    />
  );
}
