// What a dead engine leaves to the next one.
import { join } from 'node:path';
import type { Recovery, SourceInfo } from '#shared/api/engine.ts';
import { Shelf } from '../../library/shelf.ts';
import type { OpenPaths } from '../core/platform.ts';
import type { Files } from './files.ts';

export interface Crash {
  open: OpenPaths;
  /** It followed another closely, so what was open may be its cause. */
  isRepeat: boolean;
}

export function openPathsOf(home: string, sources: SourceInfo[]): OpenPaths {
  return [...new Set(sources.map(({ timeline }) => timeline))].map((timeline) =>
    sources
      .filter((source) => source.timeline === timeline)
      .map(({ id, file }) => ({ path: file?.path ?? join(home, 'recordings', id), isLive: !file })),
  );
}

/** Opens the recordings and files again. No world is dialled: only a person may put a machine back under control. */
export async function recover({ open, isRepeat }: Crash, files: Files, onError: (error: unknown) => void) {
  const isOnDisk = (path: string) => new Shelf(path).describe() !== undefined;
  const timelines = open.map((paths) => paths.filter(({ path, isLive }) => !isLive || isOnDisk(path)));
  for (const paths of isRepeat ? [] : timelines)
    await files.open(paths.map(({ path }) => path)).catch(onError);
  const recordings = timelines.flat().filter(({ isLive }) => isLive).length;
  return { atMs: Date.now(), recordings, isRepeat } satisfies Recovery;
}
