import { Option, type Command } from 'commander';
import { EXPORTS, findExport } from '#main/analysis/exports/registry.ts';
import { exportRecording } from '#main/api/export-recording.ts';
import { resolveTyped } from '#main/system/typed-path.ts';
import { printable } from '#shared/base/format.ts';
import { declined } from '#shared/base/problem.ts';
import { interruption, repeatableOption, secondsOption } from './conventions.ts';
import { DATASET_OPTIONS, exportLerobot, LEROBOT, type DatasetOptions } from './export-lerobot.ts';
import { namedExpressionsOption } from './expression-options.ts';
import { FILE_ARGUMENT, showProgress, withFile } from './file-conventions.ts';

const OF_EVERY_FORMAT = ['format', 'out', 'force', 'reasoning'];

interface ExportOptions extends DatasetOptions {
  format: string;
  out: string;
  from?: number;
  to?: number;
  session?: string;
  channel?: string;
  signal?: Record<string, string>;
  assert?: string[];
  reasoning: boolean;
  force?: boolean;
}

const exportFile = (
  path: string,
  { from: from_s, to: to_s, out, signal: signals, assert: assertions, ...terms }: ExportOptions,
) =>
  withFile(
    path,
    async (recording) => {
      const notes = await exportRecording(
        recording,
        { ...terms, out: resolveTyped(out), from_s, to_s, signals, assertions },
        interruption(),
        (share) => showProgress('Exporting', share),
      );
      showProgress();
      for (const note of notes) console.error(printable(note));
      console.log(out);
    },
    // An export of all of it reads all of it anyway, and one with findings trusts no tables.
    findExport(terms.format).showsFindings
      ? {}
      : { samplesPayloads: true, usesTables: (from_s ?? to_s) !== undefined },
  );

function exportFiles(paths: string[], options: ExportOptions, command: Command) {
  const isDataset = options.format === LEROBOT;
  const misplaced = command.options.find(
    (option) =>
      command.getOptionValueSource(option.attributeName()) === 'cli' &&
      !OF_EVERY_FORMAT.includes(option.attributeName()) &&
      DATASET_OPTIONS.includes(option) !== isDataset,
  );
  if (misplaced) throw declined(`${misplaced.long} is ${isDataset ? 'not' : 'only'} for --format ${LEROBOT}`);
  if (isDataset) return exportLerobot(paths, options);
  if (paths.length > 1) throw declined(`Only --format ${LEROBOT} takes several files`);
  return exportFile(paths[0] ?? '', options);
}

export function registerExport(program: Command): void {
  const command = program
    .command('export')
    .description('write a recording or a log, or a range of it, in another format')
    .argument('<file...>', `${FILE_ARGUMENT}; for ${LEROBOT}, any number, or folders of them`)
    .addOption(
      new Option('--format <format>', 'what to write')
        .choices([...EXPORTS.map(({ id }) => id), LEROBOT])
        .makeOptionMandatory(),
    )
    .requiredOption('--out <path>', 'the file to write; for parquet and lerobot, the dataset’s folder')
    .addOption(secondsOption('--from <time>', 'the start of the range, in seconds or as `info` prints it'))
    .addOption(secondsOption('--to <time>', 'the end of the range'))
    .option('--session <id>', 'only this session, of a file that holds several')
    .option('--channel <id>', 'for csv and mp4: the channel, if there are several')
    .addOption(namedExpressionsOption('--signal <name=expr>', 'for csv: a derived column'))
    .addOption(repeatableOption('--assert <expr>', 'for script: a condition to assert at its end'))
    .option('--no-reasoning', 'leave out the agent’s prompts, answers and notes')
    .option('--force', 'replace what is there')
    .action(exportFiles);
  for (const option of DATASET_OPTIONS) command.addOption(option);
}
