import { Option } from 'commander';
import { studioHome } from '#main/system/home.ts';
import { resolveTyped } from '#main/system/typed-path.ts';
import { DEFAULT_MAX_GAP_S } from '#shared/api/episodes.ts';
import { printable } from '#shared/base/format.ts';
import { interruption, repeatableOption, secondsOption, wholeNumberFrom } from './conventions.ts';
import { ENTRIES } from './entries.ts';
import { showProgress } from './file-conventions.ts';

export const LEROBOT = 'lerobot';

export interface DatasetOptions {
  out: string;
  force?: boolean;
  fps?: number;
  maxGap?: number;
  state?: string[];
  action?: string[];
  camera?: string[];
  cameras?: boolean;
  task?: string;
  success?: string;
  all?: boolean;
}

export const DATASET_OPTIONS = [
  new Option('--fps <count>', 'frames a second (default: the observations’ rate)').argParser(
    wholeNumberFrom(1),
  ),
  secondsOption(
    '--max-gap <time>',
    `leave out an episode with a longer hole (default: ${DEFAULT_MAX_GAP_S})`,
  ),
  repeatableOption('--state <expr>', 'a part of the state, in place of the proposed'),
  repeatableOption('--action <expr>', 'a part of the action, in place of the proposed'),
  repeatableOption('--camera <id>', 'a camera, in place of all'),
  new Option('--no-cameras', 'write no video').conflicts('camera'),
  new Option('--task <text>', 'the task of the episodes that have none'),
  new Option('--success <expr>', 'what holds for a success, among episodes with no label'),
  new Option('--all', 'take failed and unlabelled episodes too'),
].map((option) => option.helpGroup(`For --format ${LEROBOT}:`));

export async function exportLerobot(places: string[], options: DatasetOptions): Promise<void> {
  const [{ requireRecordings }, { fileSource }, { exportDataset }] = await Promise.all([
    import('#main/analysis/runs/score-runs.ts'),
    import('#main/datasets/dataset-sources.ts'),
    import('#main/datasets/export-dataset.ts'),
  ]);
  const { out, force, fps, maxGap, state, action, camera, cameras, task, success, all } = options;
  const signal = interruption();
  const notes = await exportDataset(
    (await requireRecordings(places, signal)).map(({ address }) =>
      fileSource(address, { signal, logWorker: ENTRIES.logWorker }),
    ),
    {
      ...{ path: resolveTyped(out), mayReplace: force, fps, maxGapS: maxGap, task, success, takesAll: all },
      ...{ state, action, cameras: cameras ? camera : [] },
    },
    { home: studioHome(), signal, onProgress: (share) => showProgress('Exporting', share) },
  ).finally(() => showProgress());
  for (const note of notes) console.error(printable(note));
  console.log(out);
}
