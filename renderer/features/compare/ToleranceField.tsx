import { useState } from 'react';
import type { PanelParams } from '../../sdk/panel.ts';
import { TextInput } from '../../ui/inputs.tsx';

const isTolerance = (value: unknown): value is number => Number.isFinite(value) && Number(value) >= 0;

export const toleranceIn = ({ tolerance }: PanelParams) => (isTolerance(tolerance) ? tolerance : undefined);

interface ToleranceFieldProps {
  value: number | undefined;
  /** The tolerance of the comparison on screen. */
  fallback: number | undefined;
  onChange: (tolerance: number | undefined) => void;
}

/** It takes effect on Enter or on leaving it, since each change reads both runs again. */
export function ToleranceField({ value, fallback, onChange }: ToleranceFieldProps) {
  const [text, setText] = useState(String(value ?? ''));
  const typed = text.trim() === '' ? undefined : Number(text);
  const isValid = typed === undefined || isTolerance(typed);
  const apply = () => isValid && typed !== value && onChange(typed);
  return (
    <TextInput
      className="compare-tolerance"
      prefix="Tolerance"
      aria-label="Tolerance"
      aria-invalid={!isValid}
      title="Tolerance: how far apart two numbers may be, as 0 or more. Empty is the default."
      placeholder={value === undefined && fallback === 0 ? 'exact' : 'auto'}
      value={text}
      onChange={setText}
      onBlur={apply}
      onKeyDown={({ key }) => key === 'Enter' && apply()}
    />
  );
}
