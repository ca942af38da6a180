import type { Command } from 'commander';
import { reportFinding } from '#main/formats/finding-report.ts';
import { formatCount, formatTime, printable } from '#shared/format.ts';
import { toProblem } from '#shared/problem.ts';
import type { FindingGroup } from '#shared/rules/findings.ts';
import { EXIT_AT_FAULT, EXIT_COULD_NOT_RUN } from './conventions.ts';
import { FILE_ARGUMENT, printJson, printLines, withFile } from './file-conventions.ts';

async function check(paths: string[], { json }: { json?: boolean }): Promise<void> {
  const prefixOf = (file: string) => (paths.length > 1 ? `${file}: ` : '');
  const groups: (FindingGroup & { file: string })[] = [];
  let unread = 0;
  for (const file of paths) {
    try {
      await withFile(file, ({ source, status }) => {
        groups.push(...source.fold.findings.groupsAt(source.endNs).map((group) => ({ ...group, file })));
        for (const note of [...status.losses, ...status.notes])
          console.error(printable(prefixOf(file) + note));
      });
    } catch (error) {
      // One file that cannot be read must not hide the findings of the others.
      if (paths.length === 1) throw error;
      const { title, detail = '' } = toProblem(error);
      console.error(printable(`${file}: ${title}. ${detail}`));
      unread += 1;
    }
  }
  const errors = groups.filter(({ severity }) => severity === 'error').length;
  if (unread > 0) process.exitCode = EXIT_COULD_NOT_RUN;
  else if (errors > 0) process.exitCode = EXIT_AT_FAULT;

  if (json) {
    const findings = groups.map((group) => ({ file: group.file, ...reportFinding(group) }));
    printJson({ findings });
    return;
  }
  printLines([
    ...groups.flatMap(({ file, rule, severity, side, title, detail, advice, line, timeNs, count }) => [
      `${prefixOf(file)}${line === undefined ? formatTime(timeNs) : `line ${line}`}: ${severity} ${rule} (${side}): ${title}${count > 1 ? `, ${count} times` : ''}`,
      `  ${detail}`,
      `  ${advice}`,
    ]),
    `${formatCount(errors, 'error')}, ${formatCount(groups.length - errors, 'warning')}${paths.length > 1 ? ` in ${formatCount(paths.length - unread, 'file')}` : ''}`,
  ]);
}

export function registerCheck(program: Command): void {
  program
    .command('check')
    .description('list the protocol findings in recordings or logs; exit 1 if any is an error')
    .argument('<files...>', `each ${FILE_ARGUMENT}`)
    .option('--json', 'print JSON')
    .action(check);
}
