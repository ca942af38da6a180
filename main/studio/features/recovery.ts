// What a dead engine leaves to the next one.
import { join } from 'node:path';
import type { Recovery, SourceInfo } from '#shared/api/engine.ts';
import { toProblem } from '#shared/base/problem.ts';
import { RecordingFolder } from '../../library/recording-folder.ts';
import type { Core } from '../core/feature.ts';
import type { OpenPaths } from '../core/platform.ts';
import type { Files } from './files.ts';

export interface Crash {
  open: OpenPaths;
  /** It followed another closely, so what was open may be its cause. */
  isRepeat: boolean;
}

function openPathsOf(home: string, sources: SourceInfo[]): OpenPaths {
  return [...new Set(sources.map(({ timeline }) => timeline))].map((timeline) =>
    sources
      .filter((source) => source.timeline === timeline && !source.file?.isPrivate)
      .map(({ id, file }) => ({ path: file?.path ?? join(home, 'recordings', id), isLive: !file })),
  );
}

/** Tells the shell what is open, and opens what a dead engine had open. */
export class CrashRecovery {
  readonly state: { recovery?: Recovery } = {};
  readonly #files: Pick<Files, 'open'>;
  readonly #report: Core['report'];

  constructor(
    { home, sources, platform, report }: Pick<Core, 'home' | 'sources' | 'platform' | 'report'>,
    files: Pick<Files, 'open'>,
  ) {
    [this.#files, this.#report] = [files, report];
    sources.on('rearranged', () => void platform.noteOpen?.(openPathsOf(home, sources.infos)));
  }

  /** No world is dialled: only a person may put a machine back under control. */
  async reopen({ open, isRepeat }: Crash): Promise<void> {
    const isOnDisk = (path: string) => new RecordingFolder(path).describe() !== undefined;
    const timelines = open.map((paths) => paths.filter(({ path, isLive }) => !isLive || isOnDisk(path)));
    for (const paths of isRepeat ? [] : timelines)
      await this.#files
        .open(paths.map(({ path }) => path))
        .catch((error: unknown) => this.#report(toProblem(error)));
    const recordings = timelines.flat().filter(({ isLive }) => isLive).length;
    this.state.recovery = { atMs: Date.now(), recordings, isRepeat };
  }
}
