import { join } from 'node:path';
import { RunsSetup } from '#shared/api/runs.ts';
import { DEFAULT_GROUPING } from '#shared/runs/groups.ts';
import { versionedFile } from '../system/versioned-file.ts';

const SETUP = versionedFile('awp-studio.runs', 1, RunsSetup);

const pathIn = (home: string) => join(home, 'runs.json');

export async function readRunsSetup(home: string): Promise<RunsSetup> {
  const { place, metrics = [], success, by = DEFAULT_GROUPING } = (await SETUP.read(pathIn(home))) ?? {};
  return { place, metrics, success, by };
}

/** It never replaces a file that cannot be understood, such as a newer studio's. */
export const saveRunsSetup = (home: string, { place, metrics, success, by }: RunsSetup) =>
  SETUP.update(pathIn(home), () => ({ place, metrics, success, by }));
