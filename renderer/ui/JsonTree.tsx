import { ChevronDown, ChevronRight } from 'lucide-react';
import { useMemo, useState, type DragEvent, type ReactNode } from 'react';
import { unitAt } from '#shared/awp/units.ts';
import { formatCount } from '#shared/base/format.ts';
import { jsonRows, previewJson, type JsonRow, type Unfolded } from './json-rows.ts';
import { VirtualList } from './VirtualList.tsx';

interface JsonTreeProps {
  label: string;
  value: unknown;
  /** The value's JSON Schema, for the names of elements. */
  schema?: unknown;
  openLevels?: number;
  isExact?: boolean;
  /** Something that can be done with some rows: by its button, by Enter, or by dragging the row away. */
  rowAction?: {
    appliesTo(row: JsonRow): boolean;
    button(row: JsonRow): ReactNode;
    run(row: JsonRow): void;
    onDragStart(row: JsonRow, event: DragEvent): void;
  };
}

/** Any JSON value as a tree. What is folded stays folded as the value changes. */
export function JsonTree({
  label,
  value,
  schema,
  openLevels = 2,
  isExact = false,
  rowAction,
}: JsonTreeProps) {
  const [unfolded, setUnfolded] = useState<Unfolded>(new Map());
  const [activeIndex, setActiveIndex] = useState<number>();
  const rows = useMemo(
    () => jsonRows(value, unfolded, openLevels, schema),
    [value, unfolded, openLevels, schema],
  );

  const toggle = ({ pointer, isOpen, moreCount }: JsonRow) => {
    if (moreCount !== undefined)
      setUnfolded(new Map(unfolded).set(pointer, (unfolded.get(pointer) ?? 1) + 1));
    else if (isOpen !== undefined) setUnfolded(new Map(unfolded).set(pointer, Number(!isOpen)));
  };
  const onKey = (key: string) => {
    const row = rows[activeIndex ?? -1];
    if (row && key === 'Enter' && rowAction?.appliesTo(row)) rowAction.run(row);
    else if (row && ['Enter', row.isOpen ? 'ArrowLeft' : 'ArrowRight'].includes(key)) toggle(row);
  };

  const renderRow = (index: number) => {
    const row = rows[index];
    if (!row) return null;
    const { keys, isOpen, moreCount } = row;
    const action = rowAction?.appliesTo(row) ? rowAction : undefined;
    const unit =
      typeof (Array.isArray(row.value) ? row.value[0] : row.value) === 'number' && !isOpen
        ? unitAt(keys)
        : undefined;
    const click = () => {
      setActiveIndex(index);
      toggle(row);
    };
    return (
      <div
        className="list-row json-row mono"
        style={{ paddingLeft: Math.max(4, keys.length * 12 - 8) }}
        onClick={click}
        draggable={action !== undefined}
        onDragStart={(event) => action?.onDragStart(row, event)}
      >
        <span className="twisty">
          {isOpen !== undefined && (isOpen ? <ChevronDown /> : <ChevronRight />)}
        </span>
        {moreCount === undefined ? (
          <>
            <span>{row.name ?? keys.at(-1)?.slice(0, 80)}</span>
            <span
              className="clip"
              title={
                typeof row.value === 'string' ? row.value.slice(0, 1000) : previewJson(row.value, isExact)
              }
              data-type={typeof (isOpen === false && Array.isArray(row.value) ? row.value[0] : row.value)}
            >
              {previewJson(row.value, isExact)}
            </span>
            {unit && <span className="muted">{unit}</span>}
          </>
        ) : (
          <span className="muted">Show more ({formatCount(moreCount, 'item')} left)</span>
        )}
        {action?.button(row)}
      </div>
    );
  };

  return (
    <VirtualList
      label={label}
      count={rows.length}
      activeIndex={activeIndex}
      onActiveIndex={setActiveIndex}
      onKey={onKey}
    >
      {renderRow}
    </VirtualList>
  );
}
