import type { Command } from 'commander';
import { summarizeFile } from '#main/analysis/file-summary.ts';
import { findSession, withSession } from '#main/analysis/queries/one-session.ts';
import { formatCount, formatTime, truncate } from '#shared/base/format.ts';
import { isForeign, isLog } from '#shared/data/file-status.ts';
import {
  describeClass,
  describeFileChain,
  describeMismatches,
  describeSkipped,
} from '#shared/model/integrity-words.ts';
import { FILE_ARGUMENT, printJson, printLines, withFile, WITHOUT_FINDINGS } from './file-conventions.ts';

const TASK_CHARACTERS = 80;

function outcomeInWords(state: string, ...why: (string | undefined)[]): string {
  const given = why.filter(Boolean).join(': ');
  return given ? `${state} (${given})` : state;
}

type Summary = ReturnType<typeof summarizeFile>;

const line = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join('  ');

const termsInWords = ({ seed, task }: { seed: number | null; task: string | null }) =>
  line(seed !== null && `seed ${seed}`, task && `task “${truncate(task, TASK_CHARACTERS)}”`);

function sessionInWords(session: Summary['sessions'][number]): string[] {
  const { id, agent, agent_version, mode, state, runs } = session;
  const name = [agent, agent_version].filter(Boolean).join(' ');
  if (runs.length < 2) return [`  ${line(id, name, mode, state, termsInWords(runs[0] ?? session))}`];
  return [
    `  ${line(id, name, mode, state, formatCount(runs.length, 'run'))}`,
    ...runs.map(
      (run) => `    ${line(formatTime(run.from_s * 1e9), `run ${run.episode}`, termsInWords(run))}`,
    ),
  ];
}

function inWords(summary: Summary): (string | false)[] {
  const { format, world, started_at, from_s, to_s, sessions, channels, actions, skipped_lines, payloads } =
    summary;
  const kind = { format, chain: summary.chain, clipOf: summary.clip_of ?? undefined };
  const [{ title, limits }, chain] = [describeClass(kind), describeFileChain(kind)];
  const hasAwp = !isForeign(summary);
  const width = (names: (string | null | undefined)[], least: number) =>
    hasAwp ? least : Math.min(60, Math.max(...names.map((name) => name?.length ?? 0)) + 1);
  const [nameWidth, typeWidth] = [
    width(
      channels.map(({ name }) => name),
      20,
    ),
    width(
      channels.map(({ type }) => type),
      18,
    ),
  ];
  return [
    hasAwp ? `${title} of ${world ?? 'an unknown world'}` : title,
    `  ${limits}`,
    !summary.complete && '  It is not complete.',
    `  ${formatTime(from_s * 1e9)} to ${formatTime(to_s * 1e9)}${started_at ? `, beginning at ${started_at}` : ''}`,
    (isLog(summary) || kind.clipOf !== undefined) && `  ${chain.title}. ${chain.meaning}`,
    payloads.checked > 0 && `  ${formatCount(payloads.checked, 'payload')} checked against their hashes.`,
    ...[
      ...describeMismatches(payloads.mismatched_lines),
      ...describeSkipped(skipped_lines),
      ...summary.losses,
      ...summary.notes,
    ].map((sentence) => `  ${sentence}`),
    hasAwp && formatCount(sessions.length, 'session'),
    ...sessions.flatMap(sessionInWords),
    formatCount(channels.length, hasAwp ? 'channel' : 'topic'),
    ...channels.map(
      ({ name, modality, type = modality, frames }) =>
        `  ${name.padEnd(nameWidth)} ${(type ?? '').padEnd(typeWidth)} ${formatCount(frames, hasAwp ? 'frame' : 'message')}`,
    ),
    hasAwp && formatCount(actions.length, 'action'),
    ...actions.map(
      ({ id, type, state, reason, detail, session, submitted_s }) =>
        `  ${formatTime(submitted_s * 1e9)}  ${type.padEnd(16)} ${outcomeInWords(state, reason, detail)}  ${id}${sessions.length > 1 ? `  ${session}` : ''}`,
    ),
  ];
}

export function registerInfo(program: Command): void {
  program
    .command('info')
    .description('summarize a recording or a log')
    .argument('<file>', FILE_ARGUMENT)
    .option('--session <id>', 'only this session, of a file that holds several')
    .option('--json', 'print JSON')
    .action(async (path: string, { json, session }: { json?: boolean; session?: string }) => {
      const summary = await withFile(
        path,
        ({ source: whole, status }) =>
          withSession(
            whole,
            session === undefined ? undefined : findSession(whole, session),
            new AbortController().signal,
            (source) => summarizeFile({ source, status }),
          ),
        WITHOUT_FINDINGS,
      );
      if (json) printJson(summary);
      else printLines(inWords(summary));
    });
}
