import { ChartSpline, Pin, TrendingDown, TrendingUp } from 'lucide-react';
import { useMemo, type CSSProperties } from 'react';
import type { RunsSetup } from '#shared/api/runs.ts';
import { formatCount, formatNumber } from '#shared/base/format.ts';
import { inFigures } from '#shared/base/limits.ts';
import { DEFAULT_GROUPING, hasRate, type GroupKey } from '#shared/runs/groups.ts';
import { describeComparison, formatChance, formatInterval, formatPercent } from '#shared/runs/run-words.ts';
import type { Spread } from '#shared/runs/statistics.ts';
import { attempt } from '../../sdk/studio.ts';
import { IconButton } from '../../ui/Button.tsx';
import { seriesToken } from '../../ui/colors.ts';
import { Select } from '../../ui/inputs.tsx';
import { Badge, Note } from '../../ui/messages.tsx';
import { withUnit } from './state/columns.ts';
import { compareGroups, type ComparedGroup, type RunGroup } from './state/compared-groups.ts';
import { changeSetup, choose, keyOf, useRuns } from './state/runs.ts';

const LISTED_GROUPS = 100;
const LISTED_REGRESSIONS = 2;

const GROUPINGS: [keys: GroupKey[], label: string][] = [
  [DEFAULT_GROUPING, 'World, agent and version'],
  [['agent.version'], 'Version'],
  [['agent.name'], 'Agent'],
  [['world'], 'World'],
  [['task'], 'Task'],
  [['task', 'agent'], 'Task, agent and version'],
  [['seed'], 'Seed'],
  [['outcome'], 'Outcome'],
  [['tag'], 'Tag'],
  [['folder'], 'Folder'],
  [['file'], 'File'],
  [[], 'Nothing'],
];

type Scale = (value: number) => number;

const between = (from: number, to: number): CSSProperties => ({
  left: `${100 * from}%`,
  width: `${100 * (to - from)}%`,
});

/** From least to most, with a box around the middle half and a mark at the median. All groups share the scale. */
function SpreadCell({
  spread,
  scale,
  unit,
}: {
  spread: Spread | null | undefined;
  scale: Scale;
  unit: string | undefined;
}) {
  if (!spread) return <td className="muted">–</td>;
  const { count, mean, sd, min, q1, median, q3, max } = spread;
  const figures = Object.entries({
    Median: median,
    Mean: mean,
    'Standard deviation': sd,
    Least: min,
    Most: max,
  });
  const lines = figures.flatMap(([name, value]) =>
    value === null ? [] : `${name}: ${withUnit(value, unit)}`,
  );
  const title = [...lines, `Runs with a value: ${count}`].join('\n');
  return (
    <td title={title}>
      <span className="row">
        <span className="run-figure">{formatNumber(Number(median.toPrecision(3)))}</span>
        <span className="run-range" role="img" aria-label={title}>
          <i className="whisker" style={between(scale(min), scale(max))} />
          <i className="box" style={between(scale(q1), scale(q3))} />
          <i className="mark" style={between(scale(median), scale(median))} />
        </span>
      </span>
    </td>
  );
}

function Verdict({ against }: Pick<ComparedGroup, 'against'>) {
  if (!against) return null;
  const { label, comparison, hasImproved } = against;
  const title = [`Against ${label}:`, ...describeComparison(comparison)].join('\n');
  if (comparison.regressed)
    return (
      <Badge tone="fault" icon={TrendingDown} title={title}>
        Regression, {formatChance(comparison.p_value)}
      </Badge>
    );
  return (
    <Badge tone={hasImproved ? 'good' : 'muted'} icon={hasImproved ? TrendingUp : undefined} title={title}>
      {hasImproved ? 'Better' : 'No clear change'}
    </Badge>
  );
}

interface RowProps {
  each: ComparedGroup;
  color: string;
  metrics: { name: string; unit: string | undefined; scale: Scale }[];
}

function GroupRow({ each: { group, members, against }, color, metrics }: RowProps) {
  const { label, successes, runs, unjudged, success_rate, success_interval } = group;
  const isShown = useRuns(({ shownGroup }) => shownGroup === label);
  const isBaseline = useRuns(({ baseline }) => baseline === label);
  const chosen = useRuns((state) => state.chosen);
  const isChosen = members.every((run) => chosen.has(keyOf(run)));
  return (
    <tr style={{ '--tone': `var(--${color})` } as CSSProperties} data-selected={isShown}>
      <th scope="row">
        <button
          type="button"
          className="row"
          aria-pressed={isShown}
          title={`${label}\nShows only its runs in the table.`}
          onClick={() => useRuns.setState({ shownGroup: isShown ? undefined : label })}
        >
          <span className="dot" />
          <span className="clip">{label}</span>
        </button>
      </th>
      <td>
        {hasRate(group) ? (
          <span className="row">
            <strong className="run-figure">{formatPercent(success_rate)}</strong>
            <span className="run-range rate" role="img" aria-label={`95% interval ${formatInterval(group)}`}>
              <i className="box" style={between(...success_interval)} />
              <i className="mark" style={between(success_rate, success_rate)} />
            </span>
            <span className="muted run-interval">{formatInterval(group)}</span>
          </span>
        ) : (
          <span className="muted">{formatCount(runs, 'run')}, not judged</span>
        )}
      </td>
      <td className="muted">
        {hasRate(group) ? `${inFigures(successes)} of ${inFigures(runs)}` : '–'}
        {hasRate(group) && unjudged > 0 && (
          <span className="toned" data-tone="warn">
            , {unjudged} not judged
          </span>
        )}
      </td>
      <td>{isBaseline ? <Badge tone="accent">Baseline</Badge> : <Verdict against={against} />}</td>
      {metrics.map(({ name, ...terms }) => (
        <SpreadCell key={name} spread={group.metrics[name]} {...terms} />
      ))}
      <td className="run-group-tools">
        <IconButton
          icon={Pin}
          label={`Hold the others to ${label}`}
          aria-pressed={isBaseline}
          onClick={() => useRuns.setState({ baseline: isBaseline ? undefined : label })}
        />
        <IconButton
          icon={ChartSpline}
          label={`Overlay ${label}`}
          aria-pressed={isChosen}
          onClick={() => choose(members, !isChosen)}
        />
      </td>
    </tr>
  );
}

function scaleOf(groups: RunGroup[], name: string): Scale {
  const spreads = groups.flatMap(({ group }) => group.metrics[name] ?? []);
  const [least, most] = [
    Math.min(...spreads.map(({ min }) => min)),
    Math.max(...spreads.map(({ max }) => max)),
  ];
  return (value) => (most > least ? (value - least) / (most - least) : 0.5);
}

export function GroupsPanel({
  groups,
  setup,
  units,
}: {
  groups: RunGroup[];
  setup: RunsSetup;
  units: Map<string, string>;
}) {
  const baseline = useRuns((state) => state.baseline);
  const listed = useMemo(() => compareGroups(groups.slice(0, LISTED_GROUPS), baseline), [groups, baseline]);
  const metrics = setup.metrics.map(({ name }) => ({
    name,
    unit: units.get(name),
    scale: scaleOf(listed, name),
  }));
  const regressions = listed.flatMap(({ group, against }) =>
    against?.comparison.regressed ? { group, ...against } : [],
  );
  return (
    <section className="panel run-groups" aria-label="Groups">
      <div className="toolbar">
        <span className="muted">Group by</span>
        <Select
          label="Group by"
          options={GROUPINGS.map(([keys, label]) => ({ value: keys.join(), label }))}
          value={setup.by.join()}
          onChange={(keys) => attempt(changeSetup({ by: keys.split(',').filter(Boolean) }))}
        />
        <span className="grow" />
        {groups.length > listed.length && (
          <span className="muted">
            The first {listed.length} of {groups.length} groups
          </span>
        )}
      </div>
      <div className="scroll">
        <table>
          <thead>
            <tr>
              <th>Group</th>
              <th>Success, and its 95% interval</th>
              <th>Passed</th>
              <th>Change</th>
              {metrics.map(({ name, unit }) => (
                <th key={name} title="The median, the middle half, and the least and the most">
                  {unit ? `${name} (${unit})` : name}
                </th>
              ))}
              <td />
            </tr>
          </thead>
          <tbody>
            {listed.map((each, at) => (
              <GroupRow
                key={JSON.stringify([each.group.key, each.group.label])}
                each={each}
                color={seriesToken(at)}
                metrics={metrics}
              />
            ))}
          </tbody>
        </table>
        {regressions.slice(-LISTED_REGRESSIONS).map(({ group, label, comparison }) => (
          <Note key={group.label} tone="fault">
            <p>
              <strong>
                {group.label} does worse than {label}.
              </strong>{' '}
              {describeComparison(comparison).join(' ')}
            </p>
          </Note>
        ))}
      </div>
    </section>
  );
}
