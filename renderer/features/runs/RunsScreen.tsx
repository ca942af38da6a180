import './runs.css';
import { metricNames } from '#shared/runs/run.ts';
import { CircleStop, ListChecks, SearchX } from 'lucide-react';
import { useDeferredValue, useEffect, useMemo } from 'react';
import type { RunsSetup, ScoredRuns, ScoringStatus } from '#shared/api/runs.ts';
import { groupRuns, isGroupKey } from '#shared/runs/groups.ts';
import { attempt } from '../../sdk/studio.ts';
import { Boundary } from '../../ui/Boundary.tsx';
import { Button } from '../../ui/Button.tsx';
import { seriesToken } from '../../ui/colors.ts';
import { Empty, Loading, ProblemNote } from '../../ui/messages.tsx';
import { GroupsPanel } from './GroupsPanel.tsx';
import { OverlayPanel } from './overlay/OverlayPanel.tsx';
import { SetupPanel } from './SetupPanel.tsx';
import { columnsFor, filledColumns, searchRuns, sortRuns } from './state/columns.ts';
import { enterRuns, fetchRuns, keyOf, rescore, useRuns } from './state/runs.ts';
import { RunTable } from './table/RunTable.tsx';
import { TableTools } from './table/TableTools.tsx';

function Results({
  setup,
  scored,
  isOutdated,
}: {
  setup: RunsSetup;
  scored: ScoredRuns;
  isOutdated: boolean;
}) {
  const search = useDeferredValue(useRuns((state) => state.search));
  const result = useRuns((state) => state.result);
  const sort = useRuns((state) => state.sort);
  const shownGroup = useRuns((state) => state.shownGroup);
  const chosenKeys = useRuns((state) => state.chosen);
  const names = useMemo(() => metricNames(setup.metrics, scored.runs), [setup.metrics, scored.runs]);
  const units = useMemo(() => new Map(scored.units), [scored.units]);
  const columns = useMemo(() => columnsFor(names, units), [names, units]);
  const filled = useMemo(() => filledColumns(columns, scored.runs), [columns, scored.runs]);
  const found = useMemo(() => searchRuns(scored.runs, search, columns), [scored.runs, search, columns]);
  const groups = useMemo(
    () => groupRuns(found, setup.by.filter(isGroupKey), names),
    [found, setup.by, names],
  );
  const colors = useMemo(
    () => new Map(groups.flatMap(({ members }, at) => members.map((run) => [run, seriesToken(at)] as const))),
    [groups],
  );
  const shown = useMemo(() => {
    const members = groups.find(({ group }) => group.label === shownGroup)?.members ?? found;
    const kept = members.filter(
      ({ success }) => result === 'all' || (result === 'passed') === (success === true),
    );
    return sortRuns(
      kept,
      columns.find(({ id }) => id === sort.column),
      sort.isDescending,
    );
  }, [groups, shownGroup, found, result, columns, sort]);
  const chosen = useMemo(
    () => scored.runs.filter((run) => chosenKeys.has(keyOf(run))),
    [scored.runs, chosenKeys],
  );
  const showAll = () => useRuns.setState({ search: '', result: 'all', shownGroup: undefined });
  return (
    <div className="runs-results" aria-busy={isOutdated}>
      <GroupsPanel groups={groups} setup={setup} units={units} />
      <section className="panel" aria-label="Table of runs">
        <TableTools shown={shown} all={scored.runs.length} chosen={chosen} />
        {shown.length > 0 ? (
          <RunTable runs={shown} columns={filled} colors={colors} />
        ) : (
          <Empty icon={SearchX} title="No run matches" action={<Button onClick={showAll}>Show all</Button>} />
        )}
      </section>
      {chosen.length > 0 && (
        <section className="panel" aria-label="Overlay">
          <Boundary>
            <OverlayPanel runs={chosen} colors={colors} setup={setup} />
          </Boundary>
        </section>
      )}
    </div>
  );
}

function NoRuns({
  setup: { place },
  status,
  fault,
}: {
  setup: RunsSetup;
  status: ScoringStatus | undefined;
  fault: string | undefined;
}) {
  const again = <Button onClick={rescore}>Try again</Button>;
  if (status?.problem)
    return (
      <div className="empty">
        <div className="runs-problem">
          <ProblemNote problem={status.problem} />
        </div>
        {again}
      </div>
    );
  if (status?.phase === 'stopped')
    return <Empty icon={CircleStop} title="The scoring was stopped" action={again} />;
  if (status?.phase !== 'done')
    return <Loading>{status?.phase === 'scoring' ? 'Scoring the runs…' : 'Looking for recordings…'}</Loading>;
  return place === undefined ? (
    <Empty icon={ListChecks} title="The library has no runs yet">
      Each session that the studio has or taps is a run here, and so is each episode between resets. You can
      also score a folder or a bucket of recordings.
    </Empty>
  ) : (
    <Empty icon={ListChecks} title="There are no runs there" action={again}>
      {fault ?? 'Recordings and logs end in .mcap, .jsonl or .ndjson, with or without .gz.'}
    </Empty>
  );
}

/** The Runs workspace. It is over the library, a folder or a bucket, and not over one source. */
export default function RunsScreen({ status }: { status: ScoringStatus | undefined }) {
  const setup = useRuns((state) => state.setup);
  const scored = useRuns((state) => state.scored);
  const active = useRuns((state) => state.active);
  const sample = useMemo(
    () => scored?.runs.find((run) => keyOf(run) === active) ?? scored?.runs[0],
    [scored, active],
  );
  useEffect(() => attempt(enterRuns()), []);
  useEffect(fetchRuns, [status?.id, status?.phase, status?.scoredFiles]);
  if (!setup) return <Loading />;
  const isCurrent = scored?.id === status?.id;
  return (
    <main className="fill runs">
      <SetupPanel setup={setup} status={status} scored={isCurrent ? scored : undefined} sample={sample} />
      {scored && scored.runs.length > 0 && !status?.problem ? (
        <Results setup={setup} scored={scored} isOutdated={!isCurrent} />
      ) : (
        <div className="panel">
          <NoRuns
            setup={setup}
            fault={scored?.faulty[0]?.problem}
            status={isCurrent || status?.problem ? status : status && { ...status, phase: 'scoring' }}
          />
        </div>
      )}
    </main>
  );
}
