import { InvalidArgumentError, type Command } from 'commander';
import { addressOf, type AddressOptions } from '#main/awp/link/address-flags.ts';
import { reportFinding } from '#main/analysis/finding-report.ts';
import { inspectWorld, isWorldUrl } from '#main/analysis/inspect-world.ts';
import { shownAddress } from '#main/system/file-address.ts';
import { PROFILES, type Profile } from '#shared/awp/tables/profiles.ts';
import { formatCount, formatTime, printable } from '#shared/base/format.ts';
import { formatProblem, toProblem, type Problem } from '#shared/base/problem.ts';
import type { FindingGroup } from '#shared/model/finding.ts';
import {
  EXIT_AT_FAULT,
  EXIT_COULD_NOT_RUN,
  repeatableOption,
  tokenOption,
  withAddressOptions,
} from './conventions.ts';
import { FILE_ARGUMENT, printJson, printLines, requireTraffic, withFile } from './file-conventions.ts';

interface FileFinding extends Omit<FindingGroup, 'id'> {
  file: string;
  /** Whether its file has several sessions, so that its own has to be named. */
  namesSession?: boolean;
}

interface CheckOptions extends AddressOptions {
  json?: boolean;
  token?: string;
  profile?: Profile[];
}

const UNREADABLE = 'FILE-UNREADABLE';

const unreadable = (file: string, { title, detail = '', advice = '' }: Problem): FileFinding => ({
  file,
  rule: UNREADABLE,
  severity: 'error',
  side: 'log',
  title,
  detail,
  advice,
  timeNs: 0,
  count: 1,
});

/** Its user and its query are left out, since either may hold a secret. */
const shownWorld = (url: string) => url.replace(/[?#].*/s, '').replace(/\/\/.*@/s, '//');

async function findingsOfWorld(url: string, file: string, options: CheckOptions): Promise<FileFinding[]> {
  const { findings } = await inspectWorld(addressOf(url, options), options.token, options.profile);
  return findings.map((group) => ({ ...group, file }));
}

const findingsOfFile = (
  address: string,
  file: string,
  prefix: string,
  profiles?: Profile[],
): Promise<FileFinding[]> =>
  withFile(
    address,
    (reading) => {
      const { fold, endNs } = reading.source;
      requireTraffic(reading);
      for (const note of reading.status.notes) console.error(printable(prefix + note));
      const namesSession = fold.sessions.countUpTo(endNs) > 1;
      return fold.findings.groupsAt(endNs).map((group) => ({ ...group, file, namesSession }));
    },
    { profiles },
  );

function describeFinding(finding: FileFinding, prefix: string): string[] {
  const { rule, severity, side, title, detail, advice, line, timeNs, count, session, namesSession } = finding;
  const inFile = line === undefined ? formatTime(timeNs) : `line ${line}`;
  const place = isWorldUrl(finding.file) ? 'manifest' : inFile;
  const who = namesSession && session ? `${side}, session ${session.id}` : side;
  return [
    `${prefix}${place}: ${severity} ${rule} (${who}): ${title}${count > 1 ? `, ${count} times` : ''}`,
    `  ${detail}`,
    `  ${advice}`,
  ];
}

async function check(paths: string[], options: CheckOptions): Promise<void> {
  const prefixOf = (file: string) => (paths.length > 1 ? `${file}: ` : '');
  const byFile: FileFinding[][] = [];
  for (const address of paths) {
    const file = isWorldUrl(address) ? shownWorld(address) : shownAddress(address);
    const finding = isWorldUrl(address)
      ? findingsOfWorld(address, file, options)
      : findingsOfFile(address, file, prefixOf(file), options.profile);
    // One file that cannot be read must not hide the findings of the others.
    const found = await finding.catch((error: unknown) => {
      const problem = toProblem(error);
      console.error(printable(prefixOf(file)) + formatProblem(problem));
      return [unreadable(file, problem)];
    });
    byFile.push(found);
  }
  const findings = byFile.flat();
  const ofReadFiles = findings.filter(({ rule }) => rule !== UNREADABLE);
  const unread = findings.length - ofReadFiles.length;
  const errors = ofReadFiles.filter(({ severity }) => severity === 'error').length;
  if (unread > 0) process.exitCode = EXIT_COULD_NOT_RUN;
  else if (errors > 0) process.exitCode = EXIT_AT_FAULT;

  if (options.json) {
    printJson({ findings: findings.map((finding) => ({ file: finding.file, ...reportFinding(finding) })) });
  } else if (unread < paths.length) {
    const counts = `${formatCount(errors, 'error')}, ${formatCount(ofReadFiles.length - errors, 'warning')}`;
    const files = paths.length > 1 ? ` in ${formatCount(paths.length - unread, 'file')}` : '';
    printLines([
      ...ofReadFiles.flatMap((finding) => describeFinding(finding, prefixOf(finding.file))),
      counts + files + (unread > 0 ? `; ${formatCount(unread, 'file')} could not be read` : ''),
    ]);
  }
}

const profileOption = () =>
  repeatableOption('--profile <name>', `hold the world to a profile: ${PROFILES.join(', ')}`).argParser(
    (text, earlier?: Profile[]) => {
      const profile = PROFILES.find((name) => name === text);
      if (!profile) throw new InvalidArgumentError(`It is one of ${PROFILES.join(', ')}.`);
      return [...new Set([...(earlier ?? []), profile])];
    },
  );

export function registerCheck(program: Command): void {
  const command = program
    .command('check')
    .description(
      'list the protocol findings in recordings, logs or a live world’s manifest; exit 1 if any is an error, as a skipped record is',
    )
    .argument('<files...>', `each ${FILE_ARGUMENT}; or a world’s ws:// or wss:// address`)
    .addOption(profileOption())
    .addOption(tokenOption('bearer token for a live world'));
  withAddressOptions(command).option('--json', 'print JSON').action(check);
}
