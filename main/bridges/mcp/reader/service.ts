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
  const recordings = new Map<string, { version: string; recording: Recording }>();

  async function opened(path: string): Promise<Recording> {
    const open = recordings.get(path) ?? {
      version: versionOf(path),
      recording: new Recording(path, { logWorker }),
    };
    recordings.set(path, open);
    await open.recording.read;
    return open.recording;
  }

  async function forget(path: string, recording: Recording): Promise<void> {
    await recording.read.catch(() => undefined); // Whoever asked for the reading was told.
    if (recordings.get(path)?.recording !== recording) return;
    recordings.delete(path);
    await recording.close();
  }

  return {
    digest,

    /** It is answered once the thread has loaded. */
    ready: () => undefined,

    /** Resolves once the file has been read to its end; anew, if it has changed since the last call. */
    async load(path: string): Promise<void> {
      const open = recordings.get(path);
      if (open && open.version !== versionOf(path)) await forget(path, open.recording);
      await opened(path);
    },

    async summary(path: string) {
      const recording = await opened(path);
      const { fold, fromNs, endNs } = recording.source;
      return { ...summarizeFile(recording), failures: failuresOf(fold, { fromNs, toNs: endNs }) };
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
      await Promise.all([...recordings.values()].map(({ recording }) => recording.close()));
    },
  };
}
