import { ChartScatter } from 'lucide-react';
import { useCallback, useState } from 'react';
import type { PairsView } from '#shared/api/queries.ts';
import { formatNumber } from '#shared/base/format.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { useColorScheme } from '../../ui/colors.ts';
import { Empty } from '../../ui/messages.tsx';
import { useSize } from '../../ui/use-size.ts';
import { Legend } from './Legend.tsx';
import { PlotToolbar } from './PlotToolbar.tsx';
import { signalUnit, useLineLabels } from './signals.ts';
import { WHOLE } from './span.ts';
import type { PlotProps } from './TimePlot.tsx';
import { XyChart } from './xy-chart.ts';

/** Every line but the first, against the first. */
export function XyPlot({ lines, onLines, span, spanChoice, tools }: PlotProps) {
  const { id } = useSourceInfo();
  const scheme = useColorScheme();
  const [sizeRef, size] = useSize();
  const [chart] = useState(() => new XyChart());
  const mount = useCallback((host: HTMLElement | null) => chart.mount(host), [chart]);
  const [curves, setCurves] = useState<Omit<PairsView, 'points'>[]>([]);
  const [x, ...others] = lines;
  const units = lines.map(signalUnit);
  useWatch([lines, span, size, scheme], { on: 'anything' }, async (cursor, isCurrent) => {
    if (!x || size.width === 0) return false;
    const reach = span === WHOLE ? { looksAhead: true } : { spanNs: span };
    const result = await query(id, 'pairs', { x, lines: others, ...reach }, cursor);
    if (!isCurrent()) return false;
    chart.draw({ curves: result.curves, units, size, scheme });
    setCurves(result.curves.map(({ points, ...rest }) => rest));
    return !result.isComplete;
  });
  const values = [curves[0]?.cursor?.[0], ...curves.map(({ cursor }) => cursor?.[1])].map((value = NaN, at) =>
    Number.isNaN(value) ? undefined : `${formatNumber(value)} ${units[at] ?? ''}`.trim(),
  );
  const mistakes = [undefined, ...curves.map(({ mistake }) => mistake)];
  return (
    <div className="fill plot-parts">
      <PlotToolbar lines={lines} notes={[]}>
        {spanChoice}
        {tools}
      </PlotToolbar>
      <div className="fill" ref={sizeRef}>
        {others.length > 0 ? (
          <div className="plot-chart" role="img" aria-label="X–Y plot" ref={mount} />
        ) : (
          <Empty icon={ChartScatter} title="An X–Y plot needs two lines">
            The first is x. Add another to draw against it.
          </Empty>
        )}
      </div>
      <Legend {...{ lines, onLines, values, mistakes }} labels={useLineLabels(lines)} isXy />
    </div>
  );
}
