import { ArrowDown, ArrowUp, Check, CircleHelp, X } from 'lucide-react';
import { useMemo, type CSSProperties, type MouseEvent, type UIEvent } from 'react';
import type { Run } from '#shared/runs/run.ts';
import { runNameOf, verdictOf } from '#shared/runs/run-words.ts';
import { attempt } from '../../../sdk/studio.ts';
import { Badge } from '../../../ui/messages.tsx';
import { VirtualList } from '../../../ui/VirtualList.tsx';
import { textOf, type Column } from '../state/columns.ts';
import { choose, keyOf, openRun, useRuns } from '../state/runs.ts';

const CHOICE_PX = 44;

const RESULT_LOOK = {
  pass: { tone: 'good', icon: Check },
  fail: { tone: 'fault', icon: X },
  'not judged': { tone: 'warn', icon: CircleHelp },
} as const;

function Cell({ column, run }: { column: Column; run: Run }) {
  const { id, metric, isNumeric, hint } = column;
  const text = textOf(column, run);
  const atSeconds =
    metric !== undefined && Object.hasOwn(run.metric_times_s, metric)
      ? run.metric_times_s[metric]
      : undefined;
  const isFault =
    (id === 'findings' && run.findings.errors > 0) ||
    (id === 'outcome' && ['failed', 'e_stop', 'lost'].includes(run.outcome));
  const isPlain = text === '' || (text === '0' && id !== 'seed' && metric === undefined);
  return (
    <span
      role="gridcell"
      className={isFault ? 'clip toned' : isPlain ? 'clip muted' : 'clip'}
      data-tone={isFault ? 'fault' : undefined}
      data-numeric={isNumeric}
      title={hint?.(run) ?? text}
      onClick={() => attempt(openRun(run, atSeconds))}
    >
      {id === 'result' ? <Badge {...RESULT_LOOK[verdictOf(run)]}>{text}</Badge> : text || '–'}
    </span>
  );
}

function Heading({ column: { id, title, isNumeric } }: { column: Column }) {
  const sort = useRuns((state) => state.sort);
  const [isSorted, Arrow] = [sort.column === id, sort.isDescending ? ArrowDown : ArrowUp];
  return (
    <span
      role="columnheader"
      aria-sort={isSorted ? (sort.isDescending ? 'descending' : 'ascending') : undefined}
    >
      <button
        type="button"
        data-repeats
        data-numeric={isNumeric}
        title={title}
        onClick={() =>
          useRuns.setState({ sort: { column: id, isDescending: isSorted && !sort.isDescending } })
        }
      >
        <span className="clip">{title}</span>
        {isSorted && <Arrow />}
      </button>
    </span>
  );
}

/** The headings and the rows move sideways as one. */
function scrollTogether({ currentTarget, target }: UIEvent): void {
  const { scrollLeft } = target as Element;
  for (const part of currentTarget.children) if (part !== target) part.scrollLeft = scrollLeft;
}

export function RunTable({
  runs,
  columns,
  colors,
}: {
  runs: Run[];
  columns: Column[];
  colors: Map<Run, string>;
}) {
  const chosen = useRuns((state) => state.chosen);
  const active = useRuns((state) => state.active);
  const activeIndex = useMemo(() => runs.findIndex((run) => keyOf(run) === active), [runs, active]);
  const hasAll = useMemo(() => runs.every((run) => chosen.has(keyOf(run))), [runs, chosen]);
  const widths = [CHOICE_PX, ...columns.map(({ widthPx }) => widthPx)];
  const layout = {
    '--columns': widths.map((px, at) => (at === 0 ? `${px}px` : `minmax(${px}px, ${px}fr)`)).join(' '),
    '--least-width': `${widths.reduce((sum, px) => sum + px, 0)}px`,
  } as CSSProperties;

  function onKey(key: string): void {
    const run = runs[activeIndex];
    if (key === 'Enter' && run) attempt(openRun(run));
    else if (key === ' ' && run) choose([run], !chosen.has(keyOf(run)));
    else if (key.toLowerCase() === 'a') choose(runs, !hasAll);
  }

  /** With Shift, so are those between it and the last. */
  function toggle(run: Run, index: number, { shiftKey }: MouseEvent): void {
    const other = shiftKey && activeIndex >= 0 ? activeIndex : index;
    choose(runs.slice(Math.min(index, other), Math.max(index, other) + 1), !chosen.has(keyOf(run)));
    useRuns.setState({ active: keyOf(run) });
  }

  return (
    <div
      className="fill run-table"
      role="grid"
      aria-label="Runs"
      aria-rowcount={runs.length + 1}
      aria-multiselectable
      style={layout}
      onScrollCapture={scrollTogether}
    >
      <div className="run-row run-heading" role="row">
        <span role="columnheader" className="run-choice">
          <input
            type="checkbox"
            aria-label="Choose all"
            checked={hasAll}
            onChange={() => choose(runs, !hasAll)}
          />
        </span>
        {columns.map((column) => (
          <Heading key={column.id} column={column} />
        ))}
      </div>
      <VirtualList
        label="Runs"
        role="rowgroup"
        count={runs.length}
        activeIndex={activeIndex}
        onActiveIndex={(index) => useRuns.setState({ active: runs[index] && keyOf(runs[index]) })}
        onKey={onKey}
        // The space bar would scroll the list too.
        onKeyDownCapture={(event) =>
          event.key === ' ' && event.target === event.currentTarget && event.preventDefault()
        }
        onPointerLeave={() => useRuns.setState({ hovered: undefined })}
      >
        {(index) => {
          const run = runs[index];
          return (
            run && (
              <div
                className="list-row run-row"
                role="row"
                aria-rowindex={index + 2}
                aria-selected={chosen.has(keyOf(run))}
                onPointerEnter={() => useRuns.setState({ hovered: keyOf(run) })}
              >
                <span role="gridcell" className="run-choice" onClick={(event) => toggle(run, index, event)}>
                  <input
                    type="checkbox"
                    tabIndex={-1}
                    aria-label={`Choose ${runNameOf(run)}`}
                    checked={chosen.has(keyOf(run))}
                    readOnly
                  />
                  <span className="dot" style={{ background: `var(--${colors.get(run) ?? 'muted'})` }} />
                </span>
                {columns.map((column) => (
                  <Cell key={column.id} column={column} run={run} />
                ))}
              </div>
            )
          );
        }}
      </VirtualList>
    </div>
  );
}
