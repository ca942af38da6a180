import { statSync } from 'node:fs';
import type { Cursor, QueryArgs, QueryName } from '#shared/api/queries.ts';
import { failuresOf } from '#shared/model/outcome.ts';
import { summarizeFile } from '../../../analysis/file-summary.ts';
import { Recording } from '../../../analysis/recording.ts';
import { digest } from './digest.ts';

export type ReaderService = ReturnType<typeof createReaderService>;

function versionOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return [stats?.ino, stats?.size, stats?.mtimeMs].join();
}

/** Reads recordings and decodes frames, which on the thread that sends heartbeats would stop the robot. */
export function createReaderService(logWorker: URL) {
  const recordings = new Map<string, { version: string; opening: Promise<Recording> }>();

  async function opened(path: string): Promise<Recording> {
    const open = recordings.get(path) ?? {
      version: versionOf(path),
      opening: Recording.open(path, { logWorker }),
    };
    recordings.set(path, open);
    const recording = await open.opening.catch((error: unknown) => {
      if (recordings.get(path) === open) recordings.delete(path);
      throw error;
    });
    await recording.read;
    return recording;
  }

  async function forget(path: string, opening: Promise<Recording>): Promise<void> {
    await opening.then(({ read }) => read).catch(() => undefined); // Whoever asked for the reading was told.
    if (recordings.get(path)?.opening !== opening) return;
    recordings.delete(path);
    await (await opening).close();
  }

  return {
    digest,

    /** It is answered once the thread has loaded. */
    ready: () => undefined,

    /** Resolves once the file has been read to its end; anew, if it has changed since the last call. */
    async load(path: string): Promise<void> {
      const open = recordings.get(path);
      if (open && open.version !== versionOf(path)) await forget(path, open.opening);
      await opened(path);
    },

    async summary(path: string) {
      const recording = await opened(path);
      const { fold, fromNs, endNs } = recording.source;
      return { ...summarizeFile(recording), failures: [...failuresOf(fold, { fromNs, toNs: endNs })] };
    },

    async query<Name extends QueryName>(
      path: string,
      name: Name,
      args: QueryArgs<Name>,
      cursor: Cursor,
    ): Promise<unknown> {
      return (await opened(path)).queries.ask(name, args, cursor);
    },

    /** Removes the scratch files that logs were converted into. */
    async close(): Promise<void> {
      await Promise.allSettled([...recordings.values()].map(async ({ opening }) => (await opening).close()));
    },
  };
}
