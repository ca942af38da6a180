import './plot.css';
import { ChartLine, ChartScatter, SquareFunction } from 'lucide-react';
import type { DragEvent } from 'react';
import type { PlotLine, SignalRef } from '#shared/api/queries.ts';
import { formatDuration } from '#shared/base/format.ts';
import { SIGNAL_DRAG_TYPE, withSignals, type PanelProps } from '../../sdk/panel.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Select } from '../../ui/inputs.tsx';
import { Empty } from '../../ui/messages.tsx';
import { DerivedPopover } from './DerivedPopover.tsx';
import { useSuggestedSignals } from './signals.ts';
import { spanOf, WHOLE, type Span } from './span.ts';
import { TimePlot } from './TimePlot.tsx';
import { XyPlot } from './XyPlot.tsx';

const SPANS_NS = [1e9, 5e9, 15e9, 60e9, 300e9, 1800e9];

function SpanChoice({ span, onSpan }: { span: Span; onSpan: (span: Span) => void }) {
  const options = [...new Set<Span>([...SPANS_NS, span, WHOLE])].map((option) => ({
    value: String(option),
    label: option === WHOLE ? 'Whole length' : `Last ${formatDuration(option)}`,
  }));
  return (
    <Select
      label="Time span"
      value={String(span)}
      options={options}
      onChange={(option) => onSpan(option === WHOLE ? WHOLE : Number(option))}
    />
  );
}

export default function PlotPanel({ params, setParams }: PanelProps) {
  const { file } = useSourceInfo();
  const suggested = useSuggestedSignals(params.signals === undefined);
  const [lines, span, isXy] = [
    params.signals ?? suggested,
    spanOf(params.spanNs, file),
    params.isXy === true,
  ];
  const onLines = (signals: PlotLine[]) => setParams({ signals });
  const drop = (event: DragEvent) => {
    const dragged = event.dataTransfer.getData(SIGNAL_DRAG_TYPE);
    if (dragged) onLines(withSignals(params.signals, JSON.parse(dragged) as SignalRef[]));
  };
  const allowDrop = (event: DragEvent) => {
    if (event.dataTransfer.types.includes(SIGNAL_DRAG_TYPE)) event.preventDefault();
  };
  const Plot = isXy ? XyPlot : TimePlot;
  return (
    <div className="panel plot" onDragOver={allowDrop} onDrop={drop}>
      {lines.length === 0 ? (
        <Empty
          icon={ChartLine}
          title="Nothing is plotted"
          action={
            <DerivedPopover
              {...{ lines, onLines }}
              trigger={<Button icon={SquareFunction}>Add a derived line</Button>}
            />
          }
        >
          Open a JSON channel, then drag a value here or use the plot button on its row.
        </Empty>
      ) : (
        <Plot
          {...{ lines, onLines, span }}
          spanChoice={<SpanChoice span={span} onSpan={(spanNs) => setParams({ spanNs })} />}
          tools={
            <>
              <DerivedPopover
                {...{ lines, onLines }}
                trigger={<IconButton icon={SquareFunction} label="Add a derived line" />}
              />
              <IconButton
                icon={ChartScatter}
                label="X–Y: plot against the first line"
                aria-pressed={isXy}
                onClick={() => setParams({ isXy: !isXy })}
              />
            </>
          }
        />
      )}
    </div>
  );
}
