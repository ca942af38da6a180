// Gives a source's world a robot model.
import { create } from 'zustand';
import type { SourceId } from '#shared/api/engine.ts';
import { withRobot } from '#shared/api/preferences.ts';
import { MODEL_FILE } from '#shared/api/robots.ts';
import { chooseFiles } from '../ui/files.ts';
import { desktop } from './carrier.ts';
import { engine } from './engine.ts';
import { pathOf } from './open-files.ts';
import { savePreferences } from './preferences.ts';
import { query } from './query.ts';
import { infoOf, sourceState } from './source.ts';

/** By source: whether a model is being read, and the URDF of one that it describes and lacks the meshes of. */
export const useModelFiles = create<Record<SourceId, { isReading?: boolean; urdf?: string } | undefined>>(
  () => ({}),
);

export const patchModelFiles = (id: SourceId, change: { isReading?: boolean; urdf?: string }) =>
  useModelFiles.setState((all) => ({ [id]: { ...all[id], ...change } }));

async function addModel(id: SourceId, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const urdf = paths.some((path) => MODEL_FILE.test(path)) ? undefined : useModelFiles.getState()[id]?.urdf;
  patchModelFiles(id, { isReading: true });
  sourceState(id).dock?.reveal('scene3d');
  const robot = await engine.addModel(paths, urdf).finally(() => patchModelFiles(id, { isReading: false }));
  const carried = infoOf(id)?.file ? await query(id, 'robots', {}, 'live') : [];
  savePreferences(id, { robots: withRobot(sourceState(id).preferences?.robots ?? carried, robot) });
}

/** A browser's files are sent into one folder, where the model finds its meshes by their names. */
export async function addModelFiles(id: SourceId, files: File[]): Promise<void> {
  const uploadId = crypto.randomUUID();
  await addModel(id, await Promise.all(files.map((file) => pathOf(file, uploadId))));
}

export const chooseModel = async (id: SourceId) =>
  desktop
    ? addModel(id, await desktop.choosePaths('model'))
    : addModelFiles(id, await chooseFiles({ multiple: true }));
