import { writeFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { Option, type Command } from 'commander';
import { studioHome } from '#main/system/home.ts';
import { whyNotCreated } from '#main/system/file-faults.ts';
import type { Recording } from '#main/analysis/recording.ts';
import { Markers } from '#main/library/markers.ts';
import {
  DEFAULT_LEASE_S,
  DEFAULT_QUESTION,
  reviewWarnings,
  type ExcerptListing,
  type ReviewAnswer,
  type ReviewRequest,
} from '#shared/api/review.ts';
import { formatBytes, formatCount, formatTime, printable } from '#shared/base/format.ts';
import { declined } from '#shared/base/problem.ts';
import { interruption, secondsOption } from './conventions.ts';
import { FILE_ARGUMENT, printJson, printLines, withFile } from './file-conventions.ts';

interface ReviewOptions {
  executor: string;
  question: string;
  from?: number;
  to?: number;
  session?: string;
  observations: boolean;
  pictures?: boolean;
  reasoning?: boolean;
  lease: number;
  token?: string;
  save?: string;
  yes?: boolean;
  accept?: boolean;
  json?: boolean;
}

const tell = (lines: string[]) => lines.forEach((line) => console.error(printable(line)));

/** Asks on stderr and reads stdin, whose end is a no. */
function startAsking(signal: AbortSignal) {
  let input: { close(): void; lines: AsyncIterator<string, undefined> } | undefined;
  return {
    async agrees(question: string): Promise<boolean> {
      if (!input) {
        const reader = createInterface({ input: process.stdin, signal });
        input = { close: () => reader.close(), lines: reader[Symbol.asyncIterator]() };
      }
      process.stderr.write(`${question} [y/N] `);
      const { value = '' } = await input.lines.next();
      if (!process.stdin.isTTY) console.error();
      return /^y(es)?$/i.test(value.trim());
    },
    close: () => input?.close(),
  };
}

const describeExcerpt = (listing: ExcerptListing, { executor, question, token }: ReviewRequest) => [
  `This would go to ${executor}${token ? ', with your token' : ''}:`,
  `  The question: ${question} ${listing.instructions}`,
  `  ${formatTime(listing.range.fromNs)} to ${formatTime(listing.range.toNs)} of the recording, in a ZIP of ${formatBytes(listing.archiveBytes)}:`,
  ...listing.files.map(({ name, bytes }) => `  ${formatBytes(bytes).padStart(9)}  ${name}`),
  ...listing.notes,
  ...reviewWarnings(listing, executor),
];

const describeAnswer = ({ summary, markers }: ReviewAnswer) => [
  ...summary.split(/\r?\n/).filter(Boolean),
  ...markers.map(({ timeNs, note }) => `${formatTime(timeNs)}  ${note}`),
];

async function review(
  { source, evidenceId, paths }: Recording,
  options: ReviewOptions,
  request: ReviewRequest,
  signal: AbortSignal,
) {
  const [{ makeExcerpt }, { Delegation }] = await Promise.all([
    import('#main/bridges/awcp/excerpt.ts'),
    import('#main/bridges/awcp/delegation.ts'),
  ]);
  const { from = 0, to = Infinity, observations, pictures = false, save } = options;
  if (from > to) throw declined('--from is later than --to');
  const range = { fromNs: Math.round(from * 1e9), toNs: Math.round(to * 1e9) };
  const excerpt = await makeExcerpt(
    { source, evidenceId, paths, markers: [] },
    {
      range,
      session: options.session,
      hasObservations: observations,
      hasPictures: pictures,
      hasReasoning: options.reasoning,
    },
    signal,
  );
  let said = '';
  const delegation = new Delegation(excerpt, request, ({ message }) =>
    tell(message === said ? [] : [(said = message)]),
  );
  tell(describeExcerpt(excerpt.listing, request));
  if (save !== undefined)
    await writeFile(save, excerpt.archive, { flag: 'wx', mode: 0o600 }).catch((error: unknown) => {
      throw declined(`Cannot save the excerpt as ${save}`, { detail: whyNotCreated(error) });
    });

  const user = startAsking(signal);
  try {
    if (!options.yes && !(await user.agrees('Send it?')))
      throw declined('Nothing was sent', {
        advice: 'Answer y, or pass --yes. --save writes the ZIP, to look into first.',
      });
    const answer = await delegation.run(signal);
    const { summary, markers, notes } = answer;
    // Where stdout is for a program, the person still sees what they are asked about.
    (options.json ? tell : printLines)(describeAnswer(answer));
    tell(notes);
    const count = formatCount(markers.length, 'marker');
    const isAccepted =
      markers.length > 0 && (options.accept ?? (await user.agrees(`Add ${count} to the timeline?`)));
    if (isAccepted) await new Markers(studioHome(), evidenceId).set(...markers);
    tell([isAccepted ? `Added ${count}.` : 'No marker was added.']);
    const annotations = markers.map(({ timeNs, note }) => ({ time_s: timeNs / 1e9, note }));
    if (options.json) printJson({ summary, annotations, accepted: isAccepted, notes });
  } finally {
    user.close();
  }
}

export function registerReview(program: Command): void {
  program
    .command('review')
    .description('send a redacted excerpt and a question to an AWCP executor, and get markers back')
    .argument('<file>', FILE_ARGUMENT)
    .requiredOption('--executor <url>', 'the executor’s http:// or https:// address')
    .option('--question <text>', 'what to ask', DEFAULT_QUESTION)
    .addOption(secondsOption('--from <time>', 'the start of the range, in seconds or as `info` prints it'))
    .addOption(secondsOption('--to <time>', 'the end of the range'))
    .option('--session <id>', 'only this session, of a file that holds several')
    .option('--no-observations', 'send no sample of the JSON channels')
    .option('--pictures', 'send a few pictures of each camera too')
    .option('--reasoning', 'send the agent’s prompts, answers and notes too')
    .addOption(secondsOption('--lease <time>', 'how long the executor may take').default(DEFAULT_LEASE_S))
    .addOption(new Option('--token <token>', 'bearer token for the executor').env('AWCP_TOKEN'))
    .option('--save <file>', 'write the ZIP here too, before anything is sent')
    .option('--yes', 'send without asking')
    .option('--accept', 'add the markers without asking')
    .option('--no-accept', 'only print them')
    .option('--json', 'print JSON')
    .action((path: string, options: ReviewOptions) =>
      withFile(path, (reading) => {
        const { executor, token, question, lease } = options;
        return review(reading, options, { executor, token, question, leaseS: lease }, interruption());
      }),
    );
}
