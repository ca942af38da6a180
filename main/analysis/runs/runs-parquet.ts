// Scored runs as one Parquet table. Its columns depend only on the metrics' names, so parts read as one table.
import { asNumber, metricNames, metricOf } from '#shared/runs/run.ts';
import { ParquetTable, type Columns, type Row } from '../exports/parquet-table.ts';
import type { RunsReport, RunsRequest } from './score-runs.ts';

const COLUMNS = {
  file: 'text',
  run_id: 'text',
  session_id: 'text',
  episode: 'integer',
  agent_name: 'text',
  agent_version: 'text',
  world: 'text',
  seed: 'integer',
  task: 'text',
  started_at: 'instant',
  from_s: 'real',
  to_s: 'real',
  length_s: 'real',
  outcome: 'text',
  actions: 'integer',
  failed_actions: 'integer',
  errors: 'integer',
  warnings: 'integer',
  basis_age_median_ms: 'real',
  basis_age_max_ms: 'real',
  interventions: 'integer',
  tags: 'text',
  success: 'flag',
  worst_s: 'real',
  problems: 'text',
  metrics: 'text',
} as const;

/** A file that could not be read has a row too, so that no query takes it for a pass. */
export async function writeRunsParquet(
  path: string,
  report: RunsReport,
  request: RunsRequest,
): Promise<void> {
  const names = metricNames(request.metrics);
  const columns: Columns = {
    ...COLUMNS,
    ...Object.fromEntries(names.map((name) => [`metric_${name}`, 'real'])),
  };
  const table = new ParquetTable(path, columns);
  for (const run of report.runs) {
    const {
      file,
      episode,
      from_s,
      to_s,
      length_s,
      outcome,
      actions,
      failed_actions,
      interventions,
      worst_s,
    } = run;
    const row: Row<typeof COLUMNS> = {
      ...{ file, episode, from_s, to_s, length_s, outcome, actions, failed_actions, interventions, worst_s },
      ...run.findings,
      run_id: run.id,
      session_id: run.session ?? undefined,
      agent_name: run.agent.name ?? undefined,
      agent_version: run.agent.version ?? undefined,
      world: run.world ?? undefined,
      seed: run.seed ?? undefined,
      task: run.task ?? undefined,
      started_at: run.started_at === null ? undefined : Date.parse(run.started_at),
      basis_age_median_ms: run.basis_age_ms?.median,
      basis_age_max_ms: run.basis_age_ms?.max,
      tags: JSON.stringify(run.tags),
      success: run.success ?? undefined,
      problems: JSON.stringify(run.problems),
      metrics: JSON.stringify(run.metrics),
    };
    const values = names.map((name) => [`metric_${name}`, asNumber(metricOf(run, name))] as const);
    await table.add({ ...row, ...Object.fromEntries(values) });
  }
  for (const { file, problem } of report.unreadable)
    await table.add({ file, outcome: 'unreadable', problems: JSON.stringify([problem]) });
  await table.finish();
}
