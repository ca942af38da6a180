import { useState } from 'react';
import { formatTime } from '#shared/base/format.ts';
import { useSource } from '../source.ts';
import { Segmented } from '../../ui/inputs.tsx';

/** The choice between a whole source and the range on its timeline, with the control that makes it. */
export function useRangeChoice() {
  const range = useSource((state) => state.range);
  const [part, setPart] = useState<'all' | 'range'>('range');
  const control = range ? (
    <div className="row">
      <Segmented
        label="How much"
        value={part}
        onChange={setPart}
        options={[
          { value: 'range', label: `${formatTime(range.fromNs)} to ${formatTime(range.toNs)}` },
          { value: 'all', label: 'All of it' },
        ]}
      />
    </div>
  ) : (
    <p className="muted">It takes the whole timeline. For a part, hold Shift and drag across it.</p>
  );
  return [part === 'range' ? range : undefined, control] as const;
}
