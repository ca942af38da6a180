import type { Command } from 'commander';
import { summarizeFile } from '#main/formats/file-summary.ts';
import { formatCount, formatTime } from '#shared/format.ts';
import { describeChain, FILE_CLASSES } from '#shared/model/integrity-words.ts';
import { FILE_ARGUMENT, printJson, printLines, withFile } from './file-conventions.ts';

function inWords(summary: ReturnType<typeof summarizeFile>): (string | false)[] {
  const { format, world, started_at, from_s, to_s, sessions, channels, actions, skipped_lines, payloads } =
    summary;
  const chain = describeChain(summary.chain);
  return [
    `${FILE_CLASSES[format].title} of ${world ?? 'an unknown world'}`,
    `  ${FILE_CLASSES[format].limits}`,
    `  ${formatTime(from_s * 1e9)} to ${formatTime(to_s * 1e9)}${started_at ? `, beginning at ${started_at}` : ''}`,
    format !== 'mcap' && `  ${chain.title}. ${chain.meaning}`,
    payloads.checked > 0 && `  ${formatCount(payloads.checked, 'payload')} checked against their hashes.`,
    payloads.mismatched_lines.length > 0 &&
      `  Payloads that do not match, by line: ${payloads.mismatched_lines.join(', ')}`,
    skipped_lines.length > 0 && `  Lines that could not be read: ${skipped_lines.join(', ')}`,
    ...summary.losses.map((loss) => `  ${loss}`),
    formatCount(sessions.length, 'session'),
    ...sessions.map(
      ({ id, agent, mode, state }) => `  ${[id, agent, mode, state].filter(Boolean).join('  ')}`,
    ),
    formatCount(channels.length, 'channel'),
    ...channels.map(
      ({ name, modality, frames }) =>
        `  ${name.padEnd(20)} ${(modality ?? '').padEnd(18)} ${formatCount(frames, 'frame')}`,
    ),
    formatCount(actions.length, 'action'),
    ...actions.map(
      ({ id, type, state, reason, submitted_s }) =>
        `  ${formatTime(submitted_s * 1e9)}  ${type.padEnd(16)} ${[state, reason && `(${reason})`].filter(Boolean).join(' ')}  ${id}`,
    ),
  ];
}

export function registerInfo(program: Command): void {
  program
    .command('info')
    .description('summarize a recording or a log')
    .argument('<file>', FILE_ARGUMENT)
    .option('--json', 'print JSON')
    .action(async (path: string, { json }: { json?: boolean }) => {
      const summary = await withFile(path, summarizeFile);
      if (json) printJson(summary);
      else printLines(inWords(summary));
    });
}
