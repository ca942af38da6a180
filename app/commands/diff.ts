import { Option, type Command } from 'commander';
import { isWorldUrl } from '#main/analysis/inspect-world.ts';
import { compareRuns } from '#main/analysis/queries/compare-runs.ts';
import { requireAwp } from '#main/recording/not-ours.ts';
import { shownAddress } from '#main/system/file-address.ts';
import type { ActionRow, ComparedAction, Comparison } from '#shared/model/comparison.ts';
import { formatTime, printable } from '#shared/base/format.ts';
import { describeDuration, describeLag } from '#shared/model/action-timing.ts';
import { areSame, describeAgreement } from '#shared/model/comparison-verdict.ts';
import { ProblemError } from '#shared/base/problem.ts';
import { caOption, cleartextOption, EXIT_AT_FAULT, repeatableOption, tokenOption } from './conventions.ts';
import { diffWorlds, type WorldDiffOptions } from './diff-worlds.ts';
import { FILE_ARGUMENT, printJson, printLines, withFile, WITHOUT_FINDINGS } from './file-conventions.ts';

const MAX_TIMINGS = 5;

const actionJson = (action: ComparedAction | undefined) =>
  action
    ? {
        id: action.id,
        state: action.state,
        reason: action.reason,
        detail: action.detail,
        submitted_s: action.submittedNs / 1e9,
        duration_s: action.durationNs && action.durationNs / 1e9,
        ticks: action.ticks,
      }
    : null;

/** What `diff --json` prints. Programs rely on these keys. */
function toJson(comparison: Comparison) {
  const { first, losses, rows, channels, notes } = comparison;
  const { at, ...divergence } = first ?? {};
  return {
    same: areSame(comparison),
    complete: losses.length === 0,
    losses: losses.map(({ run, detail }) => ({ run: run.toLowerCase(), detail })),
    first_divergence: at ? { ...divergence, a_s: at[0] / 1e9, b_s: at[1] / 1e9 } : null,
    actions: rows.map(({ type, a, b, differences }) => ({
      type,
      a: actionJson(a),
      b: actionJson(b),
      differences,
    })),
    channels,
    notes,
  };
}

const lagSize = ({ a, b }: ActionRow) =>
  Math.abs((b?.ticks ?? b?.durationNs ?? 0) - (a?.ticks ?? a?.durationNs ?? 0));

function toLines(comparison: Comparison): string[] {
  const { first, rows, channels, notes } = comparison;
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
    ...timings.map((row) => {
      const [inA, inB] = [row.a, row.b].map((action) => action && describeDuration(action));
      return `timing of ${row.label}: ${inA} in A, ${inB} in B (${describeLag(row)})`;
    }),
    ...notes,
  ];
}

interface DiffOptions {
  json?: boolean;
  ignoreChannel?: string[];
  sessionA?: string;
  sessionB?: string;
}

async function diff(
  pathA: string,
  pathB: string,
  { json, ignoreChannel, sessionA, sessionB }: DiffOptions,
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
  if (json) printJson(toJson(comparison));
  else printLines(toLines(comparison));
}

export function registerDiff(program: Command): void {
  program
    .command('diff')
    .description(
      'compare two runs, or the manifests of two live worlds; exit 1 if they differ, or either run is damaged',
    )
    .argument('<a>', `${FILE_ARGUMENT}; or a world’s ws:// or wss:// address`)
    .argument('<b>', 'the run or the world to compare it with')
    .addOption(repeatableOption('--ignore-channel <name>', 'leave a channel’s frames out'))
    .option('--session-a <id>', 'the session of A to compare; by default the one that both files hold')
    .option('--session-b <id>', 'the same for B')
    .addOption(tokenOption('bearer token for both worlds'))
    .addOption(new Option('--token-a <token>', 'bearer token for world A alone').env('AWP_TOKEN_A'))
    .addOption(new Option('--token-b <token>', 'the same for B').env('AWP_TOKEN_B'))
    .addOption(caOption())
    .addOption(cleartextOption())
    .option('--json', 'print JSON')
    .action((a: string, b: string, options: DiffOptions & WorldDiffOptions, command: Command) => {
      if (isWorldUrl(a) !== isWorldUrl(b))
        command.error(
          'error: a live world is compared with another; to compare it with a run, record it first',
        );
      if (!isWorldUrl(a)) return diff(a, b, options);
      if (options.ignoreChannel ?? options.sessionA ?? options.sessionB)
        command.error('error: --ignore-channel, --session-a and --session-b are for runs, not live worlds');
      return diffWorlds(a, b, options);
    });
}
