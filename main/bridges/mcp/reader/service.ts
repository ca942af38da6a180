import { statSync } from 'node:fs';
import type { Cursor, QueryArgs, QueryName } from '#shared/api/queries.ts';
import { isRemote } from '#shared/base/remote-address.ts';
import type { FileStatus } from '#shared/data/file-status.ts';
import { failuresOf } from '#shared/model/outcome.ts';
import { summarizeFile } from '../../../analysis/file-summary.ts';
import { OpenedRecording } from '../../../analysis/opened-recording.ts';
import { refuseOverlap } from '../../../analysis/queries/one-session.ts';
import { SourceQueries } from '../../../analysis/queries/source-queries.ts';
import { requireAwp } from '../../../recording/not-ours.ts';
import type { Source } from '../../../recording/source.ts';
import { digest } from './digest.ts';

export type ReaderService = ReturnType<typeof createReaderService>;

/** A file, or one session of it. */
interface Subject {
  path: string;
  session?: string;
}

/** A remote file shows that it has changed by failing. */
function versionOf(path: string): string {
  const stats = isRemote(path) ? undefined : statSync(path, { throwIfNoEntry: false });
  return [stats?.ino, stats?.size, stats?.mtimeMs].join();
}

/** Reads recordings and decodes frames, which on the thread that sends heartbeats would stop the robot. */
export function createReaderService(logWorker: URL) {
  const closing = new AbortController();
  const recordings = new Map<string, { version: string; opened: OpenedRecording }>();
  const queries = new WeakMap<Source, SourceQueries>();

  function opened(path: string): OpenedRecording {
    const open = recordings.get(path) ?? {
      version: versionOf(path),
      opened: new OpenedRecording(path, { logWorker, signal: closing.signal }),
    };
    recordings.set(path, open);
    return open.opened;
  }

  async function forget(path: string, old: OpenedRecording): Promise<void> {
    if (recordings.get(path)?.opened !== old) return;
    recordings.delete(path);
    await old.close();
  }

  /** Findings are shown, so none is taken from a file's own tables. */
  const using = <Result>({ path, session }: Subject, work: (source: Source, status: FileStatus) => Result) =>
    opened(path).use(async ({ status }, sessionOf) => work(await sessionOf(session), status), {
      needsFindings: true,
    });

  return {
    digest,

    /** It is answered once the thread has loaded. */
    ready: () => undefined,

    /** Resolves once the file has been read to its end; anew, if it has changed or failed since the last call. */
    async load(subject: Subject): Promise<void> {
      const { path } = subject;
      const open = recordings.get(path);
      if (open && open.version !== versionOf(path)) await forget(path, open.opened);
      const current = opened(path);
      try {
        await using({ path }, () => undefined);
      } catch (error) {
        await forget(path, current);
        throw error;
      }
      await using(subject, () => undefined);
    },

    summary: (subject: Subject) =>
      using(subject, (source, status) => {
        const { fold, fromNs, endNs } = source;
        const failures = [...failuresOf(fold, { fromNs, toNs: endNs })];
        return { ...summarizeFile({ source, status }), failures };
      }),

    requireAwp: (subject: Subject) => using(subject, (source) => requireAwp(source)),

    /** Throws unless there is one session at a time. */
    requireOneRun: (subject: Subject) =>
      using(subject, (source) =>
        refuseOverlap(source, 'A view is of one session', { advice: 'Name one as `session`.' }),
      ),

    query: <Name extends QueryName>(subject: Subject, name: Name, args: QueryArgs<Name>, cursor: Cursor) =>
      using(subject, (source): unknown => {
        const known = queries.get(source) ?? new SourceQueries(source);
        queries.set(source, known);
        return known.ask(name, args, cursor);
      }),

    /** Removes the scratch files that logs were converted into. */
    async close(): Promise<void> {
      closing.abort();
      await Promise.allSettled([...recordings.values()].map((open) => open.opened.close()));
    },
  };
}
