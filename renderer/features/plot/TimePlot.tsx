import { useCallback, useRef, useState, type ReactNode } from 'react';
import { formatDuration, formatTime } from '#shared/base/format.ts';
import type { Mistake } from '#shared/expressions/error.ts';
import { markDrawn } from '../../sdk/frames.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { useSession, useSource, useSourceInfo } from '../../sdk/source.ts';
import { Button } from '../../ui/Button.tsx';
import { useColorScheme } from '../../ui/colors.ts';
import { useSize } from '../../ui/use-size.ts';
import { Chart, type Readout, type TimeWindow } from './chart.ts';
import type { LinesProps } from './DerivedPopover.tsx';
import { Legend } from './Legend.tsx';
import { PlotToolbar } from './PlotToolbar.tsx';
import { useLineLabels } from './signals.ts';
import { WHOLE, type Span } from './span.ts';

const SHOWN_ACTIONS = 100;
const SHOWN_ACTIONS_IN_WHOLE = 500;
const READOUT_INTERVAL_MS = 100;

export interface PlotProps extends LinesProps {
  span: Span;
  /** For its toolbar. */
  spanChoice: ReactNode;
  tools: ReactNode;
}

export function TimePlot({ lines, onLines, span, spanChoice, tools }: PlotProps) {
  const { id } = useSourceInfo();
  const isLockstep = useSession()?.mode === 'lockstep';
  const selectedNs = useSource(({ selectedAction }) => selectedAction?.submittedNs);
  const scheme = useColorScheme();
  const [sizeRef, size] = useSize();
  const [zoom, setZoom] = useState<TimeWindow>();
  const [readout, setReadout] = useState<Readout>({ values: [] });
  const [shadedActions, setShadedActions] = useState<number>();
  const [mistakes, setMistakes] = useState<(Mistake | undefined)[]>([]);
  const lastReadoutMs = useRef(0);
  const [chart] = useState(() => new Chart(setZoom, setReadout));
  const mount = useCallback((host: HTMLElement | null) => chart.mount(host), [chart]);

  const reach = span === WHOLE ? { looksAhead: true } : { spanNs: span };
  const args = { signals: lines, ...reach, ...zoom, columns: Math.max(50, size.width) };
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
      chart.draw({ ...result, refs: lines, actions, selectedNs, size, scheme, looksAhead: span === WHOLE });
      const isOldestInView = (actions[0]?.steps[0]?.plotNs ?? 0) > result.fromNs;
      setShadedActions(total > actions.length && isOldestInView ? actions.length : undefined);
      for (const { newest } of result.signals) if (newest) markDrawn(id, newest);

      // Numbers that change with every frame cannot be read; a skipped one is made up for by asking again.
      const isDue = performance.now() - lastReadoutMs.current > READOUT_INTERVAL_MS;
      if (isDue) {
        lastReadoutMs.current = performance.now();
        setReadout(chart.readout());
        setMistakes(result.signals.map(({ mistake }) => mistake));
      }
      return !result.isComplete || !isDue;
    },
  );

  const notes = [
    isLockstep && 'simulated time',
    shadedActions !== undefined && `the newest ${shadedActions} actions are shaded`,
    readout.atNs !== undefined && `at ${formatTime(readout.atNs)}`,
  ];
  return (
    <div className="fill plot-parts">
      <PlotToolbar lines={lines} notes={notes}>
        {zoom ? (
          <Button look="quiet" onClick={() => setZoom(undefined)}>
            {formatDuration(zoom.spanNs)} shown · Reset zoom
          </Button>
        ) : (
          spanChoice
        )}
        {tools}
      </PlotToolbar>
      <div className="fill" ref={sizeRef}>
        <div className="plot-chart" role="img" aria-label="Plot" ref={mount} />
      </div>
      <Legend
        {...{ lines, onLines, mistakes }}
        labels={useLineLabels(lines)}
        values={readout.values}
        isXy={false}
      />
    </div>
  );
}
