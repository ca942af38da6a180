import './plot.css';
import { ChartLine, Clock, X } from 'lucide-react';
import { useCallback, useMemo, useRef, useState, type DragEvent } from 'react';
import type { SignalRef } from '#shared/api/queries.ts';
import { formatDuration, formatTime } from '#shared/base/format.ts';
import { isForeign, type FileStatus } from '#shared/data/file-status.ts';
import { markDrawn, useChannel, useChannelHealth } from '../../sdk/frames.ts';
import { MAX_PLOTTED_SIGNALS, SIGNAL_DRAG_TYPE, withSignals, type PanelProps } from '../../sdk/panel.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { useManifest, useSession, useSource, useSourceInfo } from '../../sdk/source.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { seriesToken, useColorScheme } from '../../ui/colors.ts';
import { Select } from '../../ui/inputs.tsx';
import { EndedBadge } from '../../sdk/views/EndedBadge.tsx';
import { Badge, Empty } from '../../ui/messages.tsx';
import { useSize } from '../../ui/use-size.ts';
import { Chart, type Readout, type TimeWindow } from './chart.ts';
import { signalLabels, useSuggestedSignals } from './signals.ts';

const SPANS_NS = [1e9, 5e9, 15e9, 60e9, 300e9, 1800e9];
const DEFAULT_SPAN_NS = 15e9;
const MOST_UNPACKED_BYTES = 200e6;
const WHOLE = 'whole';
const SHOWN_ACTIONS = 100;
const SHOWN_ACTIONS_IN_WHOLE = 500;
const READOUT_INTERVAL_MS = 100;

type Span = number | typeof WHOLE;

/** A file is shown whole until the user chooses, and a live source by its last moments, as is a file that has to be unpacked for it. */
function spanOf(chosen: unknown, file: FileStatus | undefined): Span {
  if (chosen === WHOLE || (typeof chosen === 'number' && chosen > 0)) return chosen;
  return file && !(isForeign(file) && file.totalBytes > MOST_UNPACKED_BYTES) ? WHOLE : DEFAULT_SPAN_NS;
}

export default function PlotPanel({ params, setParams }: PanelProps) {
  const { file } = useSourceInfo();
  const suggested = useSuggestedSignals(params.signals === undefined);
  const signals = params.signals ?? suggested;
  const drop = (event: DragEvent) => {
    const dragged = event.dataTransfer.getData(SIGNAL_DRAG_TYPE);
    if (dragged) setParams({ signals: withSignals(params.signals, JSON.parse(dragged) as SignalRef[]) });
  };
  const allowDrop = (event: DragEvent) => {
    if (event.dataTransfer.types.includes(SIGNAL_DRAG_TYPE)) event.preventDefault();
  };
  return (
    <div className="panel plot" onDragOver={allowDrop} onDrop={drop}>
      {signals.length === 0 ? (
        <Empty icon={ChartLine} title="Nothing is plotted">
          Open a JSON channel, then drag a value here or use the plot button on its row.
        </Empty>
      ) : (
        <Plot
          signals={signals}
          span={spanOf(params.spanNs, file)}
          onSpan={(spanNs) => setParams({ spanNs })}
          onRemove={(index) => setParams({ signals: signals.toSpliced(index, 1) })}
        />
      )}
    </div>
  );
}

/** The legend goes on showing a channel's last values, which must not pass for current. */
function StaleBadge({ channelId }: { channelId: string }) {
  const { stats, isStale } = useChannelHealth(useChannel(channelId));
  return (
    isStale && (
      <Badge tone="warn" icon={Clock}>
        {channelId} is {formatDuration(stats?.ageNs ?? 0)} old
      </Badge>
    )
  );
}

interface PlotProps {
  signals: SignalRef[];
  span: Span;
  onSpan: (span: Span) => void;
  onRemove: (index: number) => void;
}

function Plot({ signals, span, onSpan, onRemove }: PlotProps) {
  const { id } = useSourceInfo();
  const isLockstep = useSession()?.mode === 'lockstep';
  const selectedNs = useSource(({ selectedAction }) => selectedAction?.submittedNs);
  const scheme = useColorScheme();
  const [sizeRef, size] = useSize();
  const [zoom, setZoom] = useState<TimeWindow>();
  const [readout, setReadout] = useState<Readout>({ values: [] });
  const [shadedActions, setShadedActions] = useState<number>();
  const lastReadoutMs = useRef(0);
  const [chart] = useState(() => new Chart(setZoom, setReadout));
  const mount = useCallback((host: HTMLElement | null) => chart.mount(host), [chart]);

  const reach = span === WHOLE ? { looksAhead: true } : { spanNs: span };
  const args = { signals, ...reach, ...zoom, columns: Math.max(50, size.width) };
  useWatch(
    [args, size, scheme, selectedNs],
    { on: 'anything', intervalMs: 50 },
    async (cursor, isCurrent) => {
      const [result, { actions, total }] = await Promise.all([
        query(id, 'signals', args, cursor),
        span === WHOLE
          ? query(id, 'actions', { limit: SHOWN_ACTIONS_IN_WHOLE }, 'live')
          : query(id, 'actions', { limit: SHOWN_ACTIONS }, cursor),
      ]);
      if (!isCurrent() || size.width === 0) return false;
      chart.draw({ ...result, refs: signals, actions, selectedNs, size, scheme, looksAhead: span === WHOLE });
      const isOldestInView = (actions[0]?.steps[0]?.plotNs ?? 0) > result.fromNs;
      setShadedActions(total > actions.length && isOldestInView ? actions.length : undefined);
      for (const { newest } of result.signals) if (newest) markDrawn(id, newest);

      // Numbers that change with every frame cannot be read; a skipped one is made up for by asking again.
      const isDue = performance.now() - lastReadoutMs.current > READOUT_INTERVAL_MS;
      if (isDue) {
        lastReadoutMs.current = performance.now();
        setReadout(chart.readout());
      }
      return !result.isComplete || !isDue;
    },
  );

  const manifest = useManifest();
  const labels = useMemo(() => signalLabels(signals, manifest), [signals, manifest]);
  const isOneChannel = signals.every(({ channel }) => channel === signals[0]?.channel);
  const spanOptions = [...new Set<Span>([...SPANS_NS, span, WHOLE])].map((option) => ({
    value: String(option),
    label: option === WHOLE ? 'Whole length' : `Last ${formatDuration(option)}`,
  }));
  return (
    <div className="fill plot-parts">
      <div className="toolbar">
        <span className="muted clip grow">
          {[
            isOneChannel && signals[0]?.channel,
            isLockstep && 'simulated time',
            signals.length >= MAX_PLOTTED_SIGNALS && `full, at ${MAX_PLOTTED_SIGNALS} signals`,
            shadedActions !== undefined && `the newest ${shadedActions} actions are shaded`,
            readout.atNs !== undefined && `at ${formatTime(readout.atNs)}`,
          ]
            .filter(Boolean)
            .join(' · ')}
        </span>
        <EndedBadge />
        {[...new Set(signals.map(({ channel }) => channel))].map((channel) => (
          <StaleBadge key={channel} channelId={channel} />
        ))}
        {zoom ? (
          <Button look="quiet" onClick={() => setZoom(undefined)}>
            {formatDuration(zoom.spanNs)} shown · Reset zoom
          </Button>
        ) : (
          <Select
            label="Time span"
            value={String(span)}
            options={spanOptions}
            onChange={(option) => onSpan(option === WHOLE ? WHOLE : Number(option))}
          />
        )}
      </div>
      <div className="fill" ref={sizeRef}>
        <div className="plot-chart" role="img" aria-label="Plot" ref={mount} />
      </div>
      <ul className="plot-legend" aria-label="Signals">
        {signals.map((signal, index) => (
          <li key={signal.channel + signal.path} className="row">
            <span
              className="plot-swatch"
              style={{ background: `var(--${seriesToken(index)})` }}
              data-number={index + 1}
            />
            <span className="muted clip">
              {isOneChannel ? '' : `${signal.channel} `}
              {labels[index]}
            </span>
            <output className="mono clip grow" aria-live="off">
              {readout.values[index] ?? '–'}
            </output>
            <IconButton icon={X} label={`Remove ${labels[index] ?? ''}`} onClick={() => onRemove(index)} />
          </li>
        ))}
      </ul>
    </div>
  );
}
