import { statSync } from 'node:fs';
import type { IndexCache } from '../../recording/index-cache.ts';
import type { SavedSource } from '../../recording/source.ts';
import type { FileIndex } from './file-reading.ts';
import { recordingStatus } from './recording-file.ts';

/** Keeps what was derived while recording as the index of the finished files, so that they open at once. */
export async function indexRecording(
  indexes: IndexCache,
  paths: string[],
  source: SavedSource,
): Promise<void> {
  const entry = paths.length === source.startsNs.length ? indexes.entryFor<FileIndex>(paths) : undefined;
  if (!entry) return;
  const status = recordingStatus(
    source.fold.losses,
    paths.reduce((sum, path) => sum + statSync(path).size, 0),
  );
  await entry.save({ source, status, evidenceId: source.header.id });
}
