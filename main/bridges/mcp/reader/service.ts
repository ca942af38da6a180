import { statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { Cursor, QueryArgs, QueryName } from '#shared/api/queries.ts';
import { failuresOf } from '#shared/model/outcome.ts';
import type { FileReading } from '../../../sources/file/file-reading.ts';
import { summarizeFile } from '../../../analysis/file-summary.ts';
import { openFile } from '../../../sources/file/open-file.ts';
import { createAnswers, type Answers } from '../../../analysis/queries/answers.ts';
import { digest } from './digest.ts';

interface OpenRecording {
  version: string;
  reading: FileReading;
  answers: Promise<Answers>;
}

export type ReaderService = ReturnType<typeof createReaderService>;

function versionOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return [stats?.ino, stats?.size, stats?.mtimeMs].join();
}

/** Reads recordings and decodes frames, which on the thread that sends heartbeats would stop the robot. */
export function createReaderService(logWorker: URL) {
  const recordings = new Map<string, OpenRecording>();
  const closing = new AbortController();

  async function opened(path: string) {
    const open = recordings.get(path) ?? start(path);
    return { reading: open.reading, answers: await open.answers };
  }

  function start(path: string): OpenRecording {
    const version = versionOf(path);
    const reading = openFile(path, tmpdir(), { logWorker });
    const answers = reading
      .read({ signal: closing.signal, isFinal: true, onProgress: () => undefined })
      .then(() => createAnswers(reading.source));
    const open = { version, reading, answers };
    recordings.set(path, open);
    return open;
  }

  async function forget(path: string, open: OpenRecording): Promise<void> {
    await open.answers.catch(() => undefined); // Whoever asked for the reading was told.
    if (recordings.get(path) !== open) return;
    recordings.delete(path);
    open.reading.close();
  }

  return {
    digest,

    /** It is answered once the thread has loaded. */
    ready: () => undefined,

    /** Resolves once the file has been read to its end; anew, if it has changed since the last call. */
    async load(path: string): Promise<void> {
      const open = recordings.get(path);
      if (open && open.version !== versionOf(path)) await forget(path, open);
      await opened(path);
    },

    async summary(path: string) {
      const { reading } = await opened(path);
      const { fold, fromNs, endNs } = reading.source;
      return { ...summarizeFile(reading), failures: failuresOf(fold, { fromNs, toNs: endNs }) };
    },

    async query<Name extends QueryName>(
      path: string,
      name: Name,
      args: QueryArgs<Name>,
      cursor: Cursor,
    ): Promise<unknown> {
      const { reading, answers } = await opened(path);
      return answers[name](args, cursor === 'live' ? reading.source.endNs : cursor);
    },

    /** Removes the scratch files that logs were converted into. */
    async close(): Promise<void> {
      closing.abort();
      await Promise.all([...recordings].map(([path, open]) => forget(path, open)));
    },
  };
}
