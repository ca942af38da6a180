import { ChartSpline, Maximize2, Minimize2 } from 'lucide-react';
import { useMemo, useState } from 'react';
import { MOST_OVERLAID_RUNS, type RunOffers, type RunsSetup, type Traced } from '#shared/api/runs.ts';
import { formatCount, formatNumber } from '#shared/base/format.ts';
import { inFigures } from '#shared/base/limits.ts';
import { agentOf, type Run } from '#shared/runs/run.ts';
import { formatMetric, inOneLine, verdictOf } from '#shared/runs/run-words.ts';
import { attempt } from '../../../sdk/studio.ts';
import { IconButton } from '../../../ui/Button.tsx';
import { seriesToken } from '../../../ui/colors.ts';
import { Segmented, Select } from '../../../ui/inputs.tsx';
import { Empty, Loading, ProblemNote } from '../../../ui/messages.tsx';
import { RunExpression } from '../state/RunExpression.tsx';
import { keyOf, openRun, useRuns } from '../state/runs.ts';
import { DASHES, type Pointed, type RunLine } from './lines.ts';
import { OverlayPlot } from './OverlayPlot.tsx';
import { OverlayTrails } from './OverlayTrails.tsx';
import { defaultSignal, defaultTrail, traceKeyOf, useOffers, useTraces } from './use-traces.ts';

const VIEWS = [
  { value: 'plot', label: 'Plot' },
  { value: 'trails', label: 'Trails' },
] as const;
const NAMED_LINES = 8;

type Overlay = ReturnType<typeof useRuns.getState>['overlay'];
const change = (part: Partial<Overlay>) =>
  useRuns.setState(({ overlay }) => ({ overlay: { ...overlay, ...part } }));

const titleOf = (run: Run) =>
  [agentOf(run), run.seed === null ? `run ${run.episode}` : `seed ${run.seed}`].filter(Boolean).join(', ');

/** The first of too many might all be of one version. */
function evenlySpaced(runs: Run[]): Run[] {
  const share = Math.min(1, MOST_OVERLAID_RUNS / runs.length);
  return runs
    .filter((_, at) => Math.floor(at * share) > Math.floor((at - 1) * share))
    .slice(0, MOST_OVERLAID_RUNS);
}

function describe({ stroke: { line, element }, sample }: Pointed, isTrail: boolean): string {
  const { seconds, columns, elements, unit = '' } = line.trace;
  const values = columns.map((column) => column[sample] ?? null);
  const value = isTrail
    ? formatMetric(values)
    : `${elements ? `${elements[element]}: ` : ''}${formatMetric(values[element])}`;
  const time = formatNumber((seconds[sample] ?? 0) - line.zeroS);
  return `${titleOf(line.run)} (${verdictOf(line.run)}) · ${time} s · ${value} ${unit}`;
}

function TrailChoice({ offers, trail }: { offers: RunOffers; trail: Traced | undefined }) {
  const all: Traced[] = [
    ...offers.positions.map((expression) => ({ expression })),
    ...offers.frames.map((frame) => ({ frame })),
  ];
  const options = [
    ...new Map(
      [trail ?? [], all]
        .flat()
        .map((each) => [JSON.stringify(each), each.expression ?? `Frame ${each.frame}`]),
    ),
  ];
  if (options.length === 0) return null;
  return (
    <Select
      label="Trail of"
      options={options
        .map(([value, label]) => ({ value, label }))
        .sort((a, b) => a.label.localeCompare(b.label))}
      value={JSON.stringify(trail)}
      onChange={(value) => change({ trail: JSON.parse(value) as Traced })}
    />
  );
}

function Legend({ lines, isByRun, isTrail }: { lines: RunLine[]; isByRun: boolean; isTrail: boolean }) {
  const elements = isTrail ? undefined : lines[0]?.trace.elements;
  return (
    <>
      {isByRun &&
        lines.map(({ key, color, run }) => (
          <span key={key} className="row run-key">
            <span className="dot" style={{ background: `var(--${color})` }} />
            {run.seed === null ? titleOf(run) : `seed ${run.seed}`}
          </span>
        ))}
      {elements?.map((name, at) => (
        <span key={at} className="row run-key">
          <svg width={24} height={2} aria-hidden>
            <path d="M0 1h24" stroke="currentColor" strokeDasharray={DASHES[at]?.join(' ')} />
          </svg>
          {name}
        </span>
      ))}
    </>
  );
}

/** The chosen runs, one over another. They have their groups' colours, unless they are a few of one group. */
export function OverlayPanel({
  runs: chosen,
  colors,
  setup,
}: {
  runs: Run[];
  colors: Map<Run, string>;
  setup: RunsSetup;
}) {
  const overlay = useRuns((state) => state.overlay);
  const bold = useRuns((state) => state.hovered ?? state.active);
  const [pointed, setPointed] = useState<Pointed>();
  const [isEnlarged, setEnlarged] = useState(false);
  const runs = useMemo(() => evenlySpaced(chosen), [chosen]);
  const offers = useOffers(runs[0]);
  const isTrail = overlay.view === 'trails';
  const signal = overlay.signal ?? (offers && defaultSignal(setup, offers));
  const trail = overlay.trail ?? (offers && defaultTrail(offers));
  const traced = isTrail ? trail : signal === undefined ? undefined : { expression: signal };
  const traces = useTraces(runs, traced);
  const types = [
    ...new Set([...(traces?.byRun.values() ?? [])].flatMap(({ actions }) => actions.map(([type]) => type))),
  ];
  const alignAt = types.find((type) => type === overlay.alignAt);
  const isByRun = runs.length <= NAMED_LINES && new Set(runs.map((run) => colors.get(run))).size === 1;

  const { lines, leftOut } = useMemo(() => {
    const found = { lines: [] as RunLine[], leftOut: [] as string[] };
    for (const [at, run] of runs.entries()) {
      const trace = traces?.byRun.get(traceKeyOf(run));
      const zeroS = alignAt === undefined ? 0 : trace?.actions.find(([type]) => type === alignAt)?.[1];
      const color = isByRun ? seriesToken(at) : (colors.get(run) ?? 'muted');
      if (trace?.problem) found.leftOut.push(inOneLine({ ...trace.problem, detail: undefined }));
      else if (trace?.seconds.length === 0) found.leftOut.push('It has no samples.');
      else if (trace && zeroS === undefined) found.leftOut.push(`It has no “${alignAt}” action.`);
      else if (trace) found.lines.push({ run, key: keyOf(run), color, trace, zeroS: zeroS ?? 0 });
    }
    return found;
  }, [runs, traces, alignAt, isByRun, colors]);

  const shared = {
    ...{ lines, bold },
    onPoint(now: Pointed | undefined) {
      setPointed(now);
      useRuns.setState({ hovered: now?.stroke.line.key });
    },
    onPick: ({ stroke: { line }, sample }: Pointed) =>
      attempt(openRun(line.run, (line.trace.timesNs[sample] ?? 0) / 1e9)),
  };
  const problem =
    traces?.problem ?? [...(traces?.byRun.values() ?? [])].find((trace) => trace.problem)?.problem;
  const isWaiting =
    !offers || (traced !== undefined && lines.length + leftOut.length < runs.length && !traces?.problem);

  function body() {
    if (lines.length > 0)
      return isTrail ? <OverlayTrails {...shared} up={offers?.up ?? 'z'} /> : <OverlayPlot {...shared} />;
    if (isWaiting) return <Loading>Reading {formatCount(runs.length, 'run')}…</Loading>;
    if (problem)
      return (
        <div className="empty">
          <div className="runs-problem">
            <ProblemNote problem={problem} />
          </div>
        </div>
      );
    return (
      <Empty icon={ChartSpline} title={isTrail ? 'These runs have no trail' : 'There is nothing to plot'}>
        {leftOut[0] ??
          (isTrail
            ? 'A trail follows a position, such as p_m, or a frame of the transform tree.'
            : 'Type an expression above.')}
      </Empty>
    );
  }
  return (
    <>
      <div className="toolbar run-tools" data-enlarged={isEnlarged}>
        <Segmented
          label="Overlay as"
          options={VIEWS}
          value={overlay.view}
          onChange={(view) => change({ view })}
        />
        {isTrail ? (
          offers && <TrailChoice offers={offers} trail={trail} />
        ) : (
          <RunExpression
            label="Signal"
            run={runs[0]}
            wanted={{ over: 'samples' }}
            value={signal ?? ''}
            onCommit={(text) => change({ signal: text || undefined })}
          />
        )}
        <span className="muted">aligned at</span>
        <Select
          label="Aligned at"
          options={[
            { value: '', label: 'the start' },
            ...types.map((type) => ({ value: type, label: `the first ${type}` })),
          ]}
          value={alignAt ?? ''}
          onChange={(type) => change({ alignAt: type || undefined })}
        />
        <IconButton
          icon={isEnlarged ? Minimize2 : Maximize2}
          label={isEnlarged ? 'Show the table again' : 'Enlarge the overlay'}
          onClick={() => setEnlarged(!isEnlarged)}
        />
      </div>
      {body()}
      {lines.length > 0 && (
        <footer className="row muted">
          {pointed ? (
            <span className="clip">{describe(pointed, isTrail)}</span>
          ) : (
            <>
              <span>
                {isWaiting
                  ? 'Reading…'
                  : `${formatCount(lines.length, 'run')}${chosen.length > runs.length ? `, spread over the ${inFigures(chosen.length)} chosen` : ''}`}
              </span>
              <Legend lines={lines} isByRun={isByRun} isTrail={isTrail} />
              {leftOut.length > 0 && (
                <span className="toned clip" data-tone="warn">
                  {leftOut.length} left out. {leftOut[0]}
                </span>
              )}
            </>
          )}
        </footer>
      )}
    </>
  );
}
