import { InvalidArgumentError, Option, type Command } from 'commander';
import { reportComparison } from '#main/analysis/comparison-report.ts';
import { isWorldUrl } from '#main/analysis/inspect-world.ts';
import { compareRuns } from '#main/analysis/queries/compare-runs.ts';
import { requireAwp } from '#main/recording/not-ours.ts';
import { shownAddress } from '#main/system/file-address.ts';
import type { ActionRow, Comparison } from '#shared/model/comparison.ts';
import { formatCount, formatTime, printable } from '#shared/base/format.ts';
import { describeDuration, describeLag } from '#shared/model/action-timing.ts';
import { areSame, describeAgreement } from '#shared/model/comparison-verdict.ts';
import { ProblemError } from '#shared/base/problem.ts';
import { EXIT_AT_FAULT, repeatableOption, tokenOption, withAddressOptions } from './conventions.ts';
import { diffWorlds, type WorldDiffOptions } from './diff-worlds.ts';
import { FILE_ARGUMENT, printJson, printLines, withFile, WITHOUT_FINDINGS } from './file-conventions.ts';

const MAX_TIMINGS = 5;

function parseTolerance(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) || !Number.isFinite(Number(text)))
    throw new InvalidArgumentError('It is a number, 0 or more, such as 0.001 or 1e-6.');
  return Number(text);
}

const lagSize = ({ a, b }: ActionRow) =>
  Math.abs((b?.ticks ?? b?.durationNs ?? 0) - (a?.ticks ?? a?.durationNs ?? 0));

function toLines(comparison: Comparison): string[] {
  const { first, rows, channels, signals, notes } = comparison;
  const numbered = rows.map((row, index) => ({ ...row, label: `action ${index + 1}, ${row.type}` }));
  const timings = numbered
    .filter(describeLag)
    .sort((x, y) => lagSize(y) - lagSize(x))
    .slice(0, MAX_TIMINGS);
  return [
    first
      ? `First divergence (${first.kind}), at ${formatTime(first.at[0])} in A and ${formatTime(first.at[1])} in B: ${first.subject}: ${first.detail}`
      : describeAgreement(comparison),
    ...numbered.flatMap(({ label, differences }) => differences.map(({ detail }) => `${label}: ${detail}`)),
    ...channels.map(
      ({ channel, compared, differing, unmatched, inconclusive }) =>
        `channel ${channel}: ${differing} of ${compared - inconclusive} differ${unmatched > 0 ? `; ${unmatched} more in one run only` : ''}`,
    ),
    ...signals.map(
      ({ channel, compared, differing }) =>
        `signals of ${channel}: differ in ${differing} of ${formatCount(compared, 'action')}`,
    ),
    ...timings.map((row) => {
      const [inA, inB] = [row.a, row.b].map((action) => action && describeDuration(action));
      return `timing of ${row.label}: ${inA} in A, ${inB} in B (${describeLag(row)})`;
    }),
    ...notes,
  ];
}

interface DiffOptions {
  json?: boolean;
  tolerance?: number;
  signal?: string[];
  ignoreChannel?: string[];
  sessionA?: string;
  sessionB?: string;
}

async function diff(
  pathA: string,
  pathB: string,
  { json, tolerance, signal, ignoreChannel, sessionA, sessionB }: DiffOptions,
): Promise<void> {
  const comparison = await withFile(
    pathA,
    (a) =>
      withFile(
        pathB,
        (b) => {
          for (const [path, { source, status }] of [
            [pathA, a],
            [pathB, b],
          ] as const) {
            requireAwp(source);
            // Two files with nothing in them must not pass for the same run.
            if (!source.fold.sessions.at())
              throw new ProblemError({
                kind: 'invalid-input',
                title: `${shownAddress(path)} holds no session`,
                detail: status.losses.join(' ') || undefined,
              });
          }
          return compareRuns(a.source, b.source, new AbortController().signal, {
            sessionA,
            sessionB,
            tolerance,
            signals: signal,
            ignoredChannels: ignoreChannel,
          });
        },
        WITHOUT_FINDINGS,
      ),
    WITHOUT_FINDINGS,
  );
  for (const { run, detail } of comparison.losses)
    console.error(printable(`${shownAddress(run === 'A' ? pathA : pathB)}: ${detail}`));
  if (!areSame(comparison)) process.exitCode = EXIT_AT_FAULT;
  if (json) printJson(reportComparison(comparison));
  else printLines(toLines(comparison));
}

export function registerDiff(program: Command): void {
  const command = program
    .command('diff')
    .description(
      'compare two runs, or the manifests of two live worlds; exit 1 if they differ, or either run is damaged',
    )
    .argument('<a>', `${FILE_ARGUMENT}; or a world’s ws:// or wss:// address`)
    .argument('<b>', 'the run or the world to compare it with')
    .option(
      '--tolerance <x>',
      'how far apart two numbers may be, in params, setpoints, signals and frames',
      parseTolerance,
    )
    .addOption(repeatableOption('--signal <expression>', 'also compare this, such as "norm(proprio.v_mps)"'))
    .addOption(repeatableOption('--ignore-channel <name>', 'leave a channel out'))
    .option('--session-a <id>', 'the session of A to compare; by default the one that both files hold')
    .option('--session-b <id>', 'the same for B')
    .addOption(tokenOption('bearer token for both worlds'))
    .addOption(new Option('--token-a <token>', 'bearer token for world A alone').env('AWP_TOKEN_A'))
    .addOption(new Option('--token-b <token>', 'the same for B').env('AWP_TOKEN_B'));
  withAddressOptions(command)
    .option('--json', 'print JSON')
    .action((a: string, b: string, options: DiffOptions & WorldDiffOptions, command: Command) => {
      if (isWorldUrl(a) !== isWorldUrl(b))
        command.error(
          'error: a live world is compared with another; to compare it with a run, record it first',
        );
      if (!isWorldUrl(a)) return diff(a, b, options);
      const { tolerance, signal, ignoreChannel, sessionA, sessionB } = options;
      if ((tolerance ?? signal ?? ignoreChannel ?? sessionA ?? sessionB) !== undefined)
        command.error(
          'error: --tolerance, --signal, --ignore-channel, --session-a and --session-b are for runs, not live worlds',
        );
      return diffWorlds(a, b, options);
    });
}
