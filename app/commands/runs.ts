import { pipeline } from 'node:stream/promises';
import { setFlagsFromString } from 'node:v8';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { checkResultPath, writeResults, type ResultFormat } from '#main/analysis/runs/result-files.ts';
import {
  requireRecordings,
  scoreRuns,
  type RunsReport,
  type RunsRequest,
} from '#main/analysis/runs/score-runs.ts';
import { runLibrary } from '#main/library/run-library.ts';
import { shownAddress } from '#main/system/file-address.ts';
import { studioHome } from '#main/system/home.ts';
import { formatCount, printable } from '#shared/base/format.ts';
import { isObject } from '#shared/base/json.ts';
import { formatProblem, type Problem } from '#shared/base/problem.ts';
import { DEFAULT_GROUPING, GROUP_KEYS, isGroupKey, type GroupKey } from '#shared/runs/groups.ts';
import {
  EXIT_AT_FAULT,
  EXIT_COULD_NOT_RUN,
  interruption,
  repeatableOption,
  wholeNumberFrom,
} from './conventions.ts';
import { ENTRIES } from './entries.ts';
import { namedExpressionsOption } from './expression-options.ts';
import { printJson, printLines, showProgress } from './file-conventions.ts';
import { runsInWords } from './runs-in-words.ts';

const LISTED_PROBLEMS = 10;

interface RunsOptions extends Partial<Record<ResultFormat, string>> {
  metric?: Record<string, string>;
  success?: string;
  by?: GroupKey[];
  baseline?: string[];
  jobs?: number;
  list?: boolean;
  json?: boolean;
}

function addKeys(text: string, earlier: GroupKey[] = []): GroupKey[] {
  const keys = text.split(',').map((key) => key.trim());
  if (!keys.every(isGroupKey))
    throw new InvalidArgumentError(`The keys are ${Object.keys(GROUP_KEYS).join(', ')}.`);
  return [...new Set([...earlier, ...keys])];
}

/** A second condition would otherwise silently take the place of the first. */
const addCondition = (text: string, earlier?: string) =>
  earlier === undefined ? text : `(${earlier}) && (${text})`;

/** Names every file that was not read whole, and counts the other problems. Returns the exit code. */
function tellFaults(report: RunsReport, useless: Map<string, Problem>): number {
  const sides = [report, report.baseline ?? []].flat();
  const [unreadable, damaged] = [
    sides.flatMap((side) => side.unreadable),
    sides.flatMap((side) => side.damaged),
  ];
  for (const { file, problem } of unreadable) {
    const title = `Cannot read ${file}`;
    console.error(printable(problem.startsWith(title) ? problem : `${title}: ${problem}`));
  }
  for (const { file, problem } of damaged) console.error(printable(`${file} is not whole: ${problem}`));
  for (const problem of useless.values()) console.error(formatProblem(problem));
  const counts = new Map<string, number>();
  for (const { problems } of useless.size > 0 ? [] : sides.flatMap(({ runs }) => runs))
    for (const problem of problems) counts.set(problem, (counts.get(problem) ?? 0) + 1);
  for (const [problem, count] of [...counts].slice(0, LISTED_PROBLEMS))
    console.error(printable(`In ${formatCount(count, 'run')}: ${problem}`));
  if (report.baseline?.before.runs === 0) console.error('There is no judged run to hold these to.');
  if (report.baseline?.now.runs === 0 && report.runs.length > 0)
    console.error('Shadow runs cannot be held to a baseline.');

  const isComparable = report.baseline?.before.runs !== 0 && report.baseline?.now.runs !== 0;
  if (useless.size > 0 || report.runs.length === 0 || !isComparable) return EXIT_COULD_NOT_RUN;
  if (report.baseline?.regressed) return EXIT_AT_FAULT;
  return unreadable.length > 0 ? EXIT_COULD_NOT_RUN : damaged.length > 0 ? EXIT_AT_FAULT : 0;
}

/** JSON with a line for each run, so that no text is as long as all of them. */
function* jsonLines(report: object, indent = ''): Generator<string> {
  for (const [at, [key, value]] of Object.entries<unknown>({ ...report }).entries()) {
    yield `${at === 0 ? '{' : ','}\n${indent}  "${key}": `;
    if (key === 'baseline' && isObject(value)) yield* jsonLines(value, '  ');
    else if (!Array.isArray(value) || !isObject(value[0])) yield JSON.stringify(value);
    else {
      for (const [row, item] of value.entries())
        yield `${row === 0 ? '[' : ','}\n${indent}    ${JSON.stringify(item)}`;
      yield `\n${indent}  ]`;
    }
  }
  yield indent ? `\n${indent}}` : '\n}\n';
}

async function listRecordings(places: string[], json: boolean | undefined): Promise<void> {
  const files = (await requireRecordings(places, interruption(), runLibrary(studioHome()))).map(
    ({ address }) => shownAddress(address),
  );
  if (json) printJson({ files });
  else printLines(files);
}

/** Node 20 spends a tenth of its time optimizing what runs once for each file. Later ones lack the flag. */
function optimizeOnlyHotCode(): void {
  if (process.versions.v8.startsWith('11.3.')) setFlagsFromString('--interrupt-budget=700000');
}

async function score(places: string[], options: RunsOptions): Promise<void> {
  const { metric = {}, success, by = DEFAULT_GROUPING, baseline, jobs, json } = options;
  const metrics = Object.entries(metric).map(([name, expression]) => ({ name, expression }));
  const outputs = (['junit', 'parquet'] as const).flatMap((format) => {
    const path = options[format];
    return path === undefined ? [] : { format, path };
  });
  for (const { format, path } of outputs) await checkResultPath(format, path);
  const request: RunsRequest = {
    places,
    baseline,
    metrics,
    success,
    by,
    library: runLibrary(studioHome()),
  };
  optimizeOnlyHotCode();
  const { report, useless } = await scoreRuns(
    request,
    { entry: ENTRIES.dataWorker, count: jobs },
    interruption(),
    (share) => showProgress('Scoring', share),
  ).finally(() => showProgress());
  if (json) await pipeline(jsonLines(report), process.stdout, { end: false });
  else if (report.runs.length > 0) printLines(runsInWords(report, request));
  process.exitCode = tellFaults(report, useless);
  for (const { format, path } of outputs) await writeResults(format, path, report, request);
}

export function registerRuns(program: Command): void {
  program
    .command('runs')
    .description('score the runs in recordings, and hold them to a baseline')
    .argument('<path...>', 'recordings, logs, folders of them, or s3://BUCKET/PREFIX')
    .addOption(namedExpressionsOption('--metric <name=expr>', 'a value to work out for each run'))
    .option('--success <expr>', 'what holds for a run that did its job; repeatable', addCondition)
    .option(
      '--by <keys>',
      `group by ${Object.keys(GROUP_KEYS).join(', ')} (default: ${DEFAULT_GROUPING.join()})`,
      addKeys,
    )
    .addOption(
      repeatableOption('--baseline <path>', 'exit with 1 if success has fallen from that of these runs'),
    )
    .option('--junit <file>', 'write JUnit XML too')
    .option('--parquet <file>', 'write a Parquet table too')
    .option(
      '--jobs <count>',
      'how many threads read files (default: one for each core, up to 8)',
      wholeNumberFrom(1),
    )
    .addOption(new Option('--list', 'only list the recordings').conflicts(['baseline', 'junit', 'parquet']))
    .option('--json', 'print JSON')
    .action((places: string[], options: RunsOptions) =>
      options.list ? listRecordings(places, options.json) : score(places, options),
    );
}
