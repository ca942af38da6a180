import { relative } from 'node:path';
import type { RunsReport, RunsRequest } from '#main/analysis/runs/score-runs.ts';
import { formatCount, formatDuration, formatNumber, formatTime, truncate } from '#shared/base/format.ts';
import { isRemote } from '#shared/base/remote-address.ts';
import { hasRate, type Group } from '#shared/runs/groups.ts';
import { agentOf, metricNames, metricOf, type Run } from '#shared/runs/run.ts';
import {
  describeComparison,
  formatInterval,
  formatMetric,
  formatPercent,
  OUTCOME_WORDS,
  verdictOf,
} from '#shared/runs/run-words.ts';

/** Of more, only those that did not pass are listed, and only so many of them. */
const LISTED_RUNS = 100;
const CELL_CHARACTERS = 40;

function aligned(rows: string[][]): string[] {
  const widths = rows[0]?.map((_, at) => Math.max(...rows.map((row) => row[at]?.length ?? 0))) ?? [];
  return rows.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

function nearby(file: string): string {
  const path = isRemote(file) ? file : relative('.', file);
  return path === '' || path.startsWith('..') ? file : path;
}

function runTable(runs: Run[], names: string[]): string[] {
  const listed =
    runs.length > LISTED_RUNS ? runs.filter(({ success }) => !success).slice(0, LISTED_RUNS) : runs;
  const rows = listed.map((run) => [
    verdictOf(run),
    ...[agentOf(run), String(run.seed ?? '–'), formatDuration(run.length_s * 1e9), OUTCOME_WORDS[run.outcome]]
      .concat(names.map((name) => formatMetric(metricOf(run, name))))
      .map((cell) => truncate(cell, CELL_CHARACTERS)),
    formatTime(run.worst_s * 1e9),
    nearby(run.file),
  ]);
  const heads = ['result', 'agent', 'seed', 'length', 'outcome', ...names, 'worst at', 'file'];
  const hidden = runs.length - listed.length;
  return [
    ...(rows.length > 0 ? aligned([heads, ...rows]) : []),
    ...(hidden > 0
      ? [`${formatCount(hidden, rows.length > 0 ? 'more run' : 'run')} not listed; --json has all.`]
      : []),
  ];
}

function groupLines(group: Group, units: RunsReport['units'], prefix = ''): string[] {
  const { label, successes, runs, unjudged, success_rate, metrics } = group;
  const rate = `${formatPercent(success_rate)}, 95% interval ${formatInterval(group)}`;
  const spreads = Object.entries(metrics).map(([name, spread]) => {
    const title = `  ${name}${Object.hasOwn(units, name) ? ` (${units[name]})` : ''}`;
    if (!spread) return [title, 'no number', '', '', '', ''];
    const { mean, sd, median, min, max, count } = spread;
    return [
      title,
      `mean ${formatNumber(mean)}`,
      `sd ${formatMetric(sd)}`,
      `median ${formatNumber(median)}`,
      `from ${formatNumber(min)} to ${formatNumber(max)}`,
      count < runs ? `in ${formatCount(count, 'run')}` : '',
    ];
  });
  const unknown = unjudged > 0 ? `; ${unjudged} not judged` : '';
  const tally = hasRate(group)
    ? `${successes} of ${runs} passed (${rate})${unknown}`
    : `${formatCount(runs, 'run')}, not judged`;
  return [`${prefix}${label}: ${tally}`, ...aligned(spreads)];
}

export function runsInWords(
  { runs, groups, units, baseline }: RunsReport,
  { metrics, success }: RunsRequest,
): string[] {
  return [
    ...runTable(runs, metricNames(metrics, runs)),
    '',
    `Success: ${success ?? 'the outcome is “completed”. To judge what the robot did, give --success.'}`,
    ...(baseline?.groups.flatMap((group) => groupLines(group, units, 'Baseline: ')) ?? []),
    ...groups.flatMap((group) => groupLines(group, units)),
    ...(baseline ? ['', ...describeComparison(baseline)] : []),
  ];
}
