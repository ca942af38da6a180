import { useState, type ReactElement } from 'react';
import type { PlotLine } from '#shared/api/queries.ts';
import { withSignals } from '../../sdk/panel.ts';
import { Popover } from '../../ui/overlays.tsx';
import { DerivedForm } from './DerivedForm.tsx';

export interface LinesProps {
  lines: PlotLine[];
  onLines: (lines: PlotLine[]) => void;
}

/** Adds an expression's lines, or puts them in the place of those of `edited`. */
export function DerivedPopover({
  lines,
  onLines,
  edited,
  trigger,
}: LinesProps & { edited?: string; trigger: ReactElement }) {
  const [isOpen, setOpen] = useState(false);
  const isEdited = (line: PlotLine) => 'expression' in line && line.expression === edited;
  const done = (added: PlotLine[]) => {
    const at = edited === undefined ? lines.length : lines.findIndex(isEdited);
    const after = lines.slice(at).filter((line) => !isEdited(line));
    setOpen(false);
    onLines(withSignals(lines.slice(0, at), [...added, ...after]));
  };
  return (
    <Popover label="Derived line" className="wide" trigger={trigger} open={isOpen} onOpenChange={setOpen}>
      <DerivedForm edited={edited} lines={lines} onDone={done} />
    </Popover>
  );
}
