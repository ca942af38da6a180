import { declined } from '#shared/base/problem.ts';
import { isRemote } from '#shared/base/remote-address.ts';
import type { SessionSearch } from '#shared/data/file-sessions.ts';
import type { FileStatus } from '#shared/data/file-status.ts';
import { Recording } from '../../analysis/recording.ts';
import { ShownSession } from '../../analysis/shown-session.ts';
import type { StoredSources } from './stored-sources.ts';
import type { WorkerHome } from './worker-home.ts';
import type { DataEvents } from './data-events.ts';
import { clipOf } from '../../library/markers.ts';
import { RecordingFolder } from '../../library/recording-folder.ts';

const REPORT_INTERVAL_MS = 150;

/** Reads files for the window, and goes on following them. */
export function fileService(
  sources: StoredSources,
  home: WorkerHome,
  events: DataEvents,
  logWorker: URL | undefined,
) {
  const recordings = new Map<string, { recording: Recording; shown: ShownSession }>();

  function shownOf(id: string): ShownSession {
    const open = recordings.get(id);
    if (!open) throw declined('That source has been closed');
    return open.shown;
  }

  function report(id: string, recording: Recording): void {
    const open = recordings.get(id);
    if (open?.recording !== recording) return;
    const [{ status }, { source, evidenceId, path }] = [open.shown, recording];
    const isSettled = status.phase !== 'reading' || source.fold.sessions.at() !== undefined;
    const identity = isSettled && { evidenceId, clip: clipOf(source.store.header, source.endNs, path) };
    const topics = source.store.tracks.map(({ topic }) => topic);
    events.onFile(id, { status, topics, lacksPayloads: source.lacksPayloads, ...identity });
  }

  /** Starts reading a file. Rejects if it plainly cannot be; the rest is told by `onFile`. */
  async function read(
    id: string,
    path: string,
    signal?: AbortSignal,
    usesTables = true,
  ): Promise<FileStatus> {
    let reportedMs = 0;
    const recording: Recording = await Recording.open(path, {
      ...home.places,
      logWorker,
      usesTables,
      onProgress() {
        if (performance.now() - reportedMs < REPORT_INTERVAL_MS) return;
        reportedMs = performance.now();
        report(id, recording);
      },
      follow: {
        onSettled: () => report(id, recording),
        async verify(stopped) {
          await sources.get(id).untilIdle(stopped);
          return home.verifyTables(path, stopped);
        },
        async onOutgrown(again) {
          const outgrown = sources.get(id);
          await read(id, path, outgrown.closing.signal, again.usesTables);
          outgrown.closing.abort();
          void release();
          events.onRevised(id);
        },
      },
    });
    // The source that this was to replace has been closed meanwhile.
    if (signal?.aborted) await recording.close();
    signal?.throwIfAborted();
    const unpin = home.library.folderOf(recording.paths[0])?.pin(0);
    const shown = new ShownSession(recording, () => report(id, recording), recordings.get(id)?.shown);
    const release = () =>
      Promise.all([shown.close(), recording.stop()])
        .then(() => recording.close())
        .finally(unpin);
    recordings.set(id, { recording, shown });
    // A link sets the cursor before the reading gets there, so what was answered meanwhile may be incomplete.
    const revise = () => recordings.has(id) && events.onRevised(id);
    void recording.read.then(revise, revise);
    sources.add(id, {
      source: recording.source,
      get queries() {
        return shown.queries;
      },
      describe: () => ({ ...recording.subject(), file: shown.status }),
      close() {
        recordings.delete(id);
        return release();
      },
    });
    return shown.status;
  }

  return {
    enterHome: (folder: string) => home.enter(folder),
    /** What the library says of the recording in that folder. */
    describeRecording: (path: string) => (isRemote(path) ? undefined : new RecordingFolder(path).describe()),
    read: (id: string, path: string) => read(id, path),
    whenRead: (id: string) => recordings.get(id)?.recording.read,
    async stopReading(id: string): Promise<void> {
      await recordings.get(id)?.recording.stop();
    },
    showSession: (id: string, number: number | undefined) => shownOf(id).show(number),
    findSessions: (id: string, search: SessionSearch) => shownOf(id).list.find(search),
  };
}
