import type { Command } from 'commander';
import { formatCount, formatTime } from '#shared/format.ts';
import { EXIT_AT_FAULT } from './conventions.ts';
import { FILE_ARGUMENT, printJson, printLines, withFile } from './file-conventions.ts';

async function check(path: string, { json }: { json?: boolean }): Promise<void> {
  const { groups, losses } = await withFile(path, ({ source, status }) => ({
    groups: source.fold.findings.groupsAt(source.endNs),
    losses: status.losses,
  }));
  const errors = groups.filter(({ severity }) => severity === 'error').length;
  if (errors > 0) process.exitCode = EXIT_AT_FAULT;
  for (const loss of losses) console.error(loss);

  if (json) {
    const findings = groups.map(({ rule, severity, side, title, detail, advice, line, timeNs, count }) => ({
      rule,
      severity,
      side,
      title,
      message: `${title}. ${detail}`,
      advice,
      line,
      time_s: timeNs / 1e9,
      count,
    }));
    printJson({ findings });
    return;
  }
  printLines([
    ...groups.flatMap(({ rule, severity, side, title, detail, advice, line, timeNs, count }) => [
      `${line === undefined ? formatTime(timeNs) : `line ${line}`}: ${severity} ${rule} (${side}): ${title}${count > 1 ? `, ${count} times` : ''}`,
      `  ${detail}`,
      `  ${advice}`,
    ]),
    `${formatCount(errors, 'error')}, ${formatCount(groups.length - errors, 'warning')}`,
  ]);
}

export function registerCheck(program: Command): void {
  program
    .command('check')
    .description('list the protocol findings in a recording or a log; exit 1 if any is an error')
    .argument('<file>', FILE_ARGUMENT)
    .option('--json', 'print JSON')
    .action(check);
}
