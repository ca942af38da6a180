// The columns of the table. Each says how a run is shown, sorted and searched by it.
import { formatDuration, formatNumber } from '#shared/base/format.ts';
import { compareNaturally } from '#shared/runs/groups.ts';
import { asNumber, metricOf, type Run } from '#shared/runs/run.ts';
import { formatMetric, OUTCOME_WORDS, verdictOf } from '#shared/runs/run-words.ts';

export interface Column {
  /** A search can compare by it, as in `seed<10`. */
  id: string;
  title: string;
  widthPx: number;
  /** Nothing sorts last either way. */
  value: (run: Run) => number | string | null | undefined;
  text?: (run: Run) => string;
  /** What the pointer shows, if not the text. */
  hint?: (run: Run) => string;
  isNumeric?: boolean;
  /** The name of the user's metric that it is. */
  metric?: string;
}

const when = new Intl.DateTimeFormat(undefined, { dateStyle: 'short', timeStyle: 'medium' });

const BEFORE_METRICS: Column[] = [
  {
    ...{ id: 'result', title: 'Result', widthPx: 104, text: verdictOf },
    value: ({ success }) => (success === null ? 1 : 2 * Number(success)),
    hint: ({ problems }) => problems.join('\n'),
  },
  { id: 'agent', title: 'Agent', widthPx: 96, value: ({ agent }) => agent.name },
  { id: 'version', title: 'Version', widthPx: 80, value: ({ agent }) => agent.version },
  { id: 'seed', title: 'Seed', widthPx: 66, isNumeric: true, value: ({ seed }) => seed },
];

const AFTER_METRICS: Column[] = [
  {
    ...{ id: 'length', title: 'Length', widthPx: 76, isNumeric: true },
    value: ({ length_s }) => length_s,
    text: ({ length_s }) => formatDuration(length_s * 1e9),
  },
  { id: 'outcome', title: 'Outcome', widthPx: 92, value: ({ outcome }) => OUTCOME_WORDS[outcome] },
  {
    ...{ id: 'findings', title: 'Findings', widthPx: 86, isNumeric: true },
    value: ({ findings }) => findings.errors + findings.warnings,
    hint: ({ findings }) => `Errors: ${findings.errors}\nWarnings: ${findings.warnings}`,
  },
  {
    ...{ id: 'basis_age', title: 'Basis age', widthPx: 92, isNumeric: true },
    value: ({ basis_age_ms }) => basis_age_ms?.max,
    text: ({ basis_age_ms: age }) => (age ? formatDuration(age.max * 1e6) : ''),
    hint: ({ basis_age_ms: age }) =>
      age
        ? `The oldest observation that an action rested on. The median was ${formatDuration(age.median * 1e6)}.`
        : '',
  },
  {
    id: 'interventions',
    title: 'Interventions',
    widthPx: 114,
    isNumeric: true,
    value: (run) => run.interventions,
  },
  { id: 'tags', title: 'Tags', widthPx: 110, value: ({ tags }) => tags.join(', ') || null },
  { id: 'world', title: 'World', widthPx: 100, value: ({ world }) => world },
  { id: 'task', title: 'Task', widthPx: 150, value: ({ task }) => task },
  {
    ...{ id: 'started', title: 'Started', widthPx: 140 },
    value: ({ started_at }) => started_at,
    text: ({ started_at }) => (started_at === null ? '' : when.format(new Date(started_at))),
  },
  {
    ...{ id: 'file', title: 'File', widthPx: 160 },
    value: ({ file }) => file,
    text: ({ file }) => /([^/\\]+)[/\\]?$/.exec(file)?.[1] ?? file,
    hint: ({ file, session }) => [file, session].filter(Boolean).join('\n'),
  },
];

export const withUnit = (value: number, unit: string | undefined) =>
  `${formatNumber(value)} ${unit ?? ''}`.trim();

const metricColumn = (name: string, unit: string | undefined): Column => ({
  ...{ id: `metric.${name}`, title: unit ? `${name} (${unit})` : name, isNumeric: true, metric: name },
  widthPx: Math.min(180, Math.max(96, 36 + 7 * (name.length + (unit ? unit.length + 3 : 0)))),
  value: (run) =>
    asNumber(metricOf(run, name)) ??
    ((metricOf(run, name) ?? null) === null ? null : formatMetric(metricOf(run, name))),
  text: (run) => formatMetric(metricOf(run, name)),
  hint: (run) =>
    (metricOf(run, name) ?? null) === null ? run.problems.join('\n') : JSON.stringify(metricOf(run, name)),
});

export const columnsFor = (metrics: string[], units: Map<string, string>): Column[] => [
  ...BEFORE_METRICS,
  ...metrics.map((name) => metricColumn(name, units.get(name))),
  ...AFTER_METRICS,
];

/** Leaves out the columns that say nothing of any run, but for the user's own. */
export const filledColumns = (columns: Column[], runs: Run[]) =>
  columns.filter(
    ({ id, value, metric }) =>
      metric !== undefined ||
      runs.some((run) => (id === 'interventions' ? value(run) : (value(run) ?? null) !== null)),
  );

export const textOf = (column: Column, run: Run) => column.text?.(run) ?? String(column.value(run) ?? '');

function compare(a: ReturnType<Column['value']>, b: ReturnType<Column['value']>): number {
  return typeof a === 'number' && typeof b === 'number' ? a - b : compareNaturally(String(a), String(b));
}

/** Runs that tie stay in the order of their files. */
export function sortRuns(runs: Run[], column: Column | undefined, isDescending: boolean): Run[] {
  const keyed = runs.map((run) => ({ run, value: column?.value(run) ?? null }));
  keyed.sort(
    (a, b) =>
      Number(a.value === null) - Number(b.value === null) ||
      (isDescending ? -1 : 1) * (a.value === b.value ? 0 : compare(a.value, b.value)) ||
      (a.run.file === b.run.file ? a.run.from_s - b.run.from_s : compareNaturally(a.run.file, b.run.file)),
  );
  return keyed.map(({ run }) => run);
}

const SIGNS: Record<string, number[]> = { '<': [-1], '<=': [-1, 0], '=': [0], '>=': [0, 1], '>': [1] };

/** Every word has to hold. It is text to find, or a comparison such as `seed<10`; a `-` before it turns it around. */
export function searchRuns(runs: Run[], search: string, columns: Column[]): Run[] {
  const searched = columns.filter(({ isNumeric, id }) => id !== 'started' && (!isNumeric || id === 'seed'));
  const words = search
    .toLowerCase()
    .replace(/\s*(<=|>=|<|>|=)\s*/g, '$1')
    .split(/\s+/)
    .filter(Boolean);
  const tests = words.map((word) => {
    const [, not, rest = ''] = /^(-(?=.))?(.*)$/.exec(word) ?? [];
    const [, name, sign = '', operand = ''] = /^(\w+)(<=|>=|<|>|=)(.+)$/.exec(rest) ?? [];
    const column = columns.find(({ id, metric }) => (metric?.toLowerCase() ?? id) === name);
    const holds = (run: Run) => {
      if (!column) return searched.some((each) => textOf(each, run).toLowerCase().includes(rest));
      const value = column.isNumeric ? column.value(run) : textOf(column, run).toLowerCase();
      const other = typeof value === 'number' ? Number(operand) : operand;
      return (
        value !== null &&
        value !== undefined &&
        (SIGNS[sign]?.includes(Math.sign(compare(value, other))) ?? false)
      );
    };
    return (run: Run) => holds(run) !== (not !== undefined);
  });
  return tests.length === 0 ? runs : runs.filter((run) => tests.every((test) => test(run)));
}
