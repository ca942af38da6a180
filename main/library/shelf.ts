// One recording of the library on disk: a folder of segments, with small files that describe it.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import Type, { type Static } from 'typebox';
import { Outcome, type LibraryEntry } from '#shared/api/recordings.ts';
import { segmentStart } from '../store/segment-run.ts';
import { versionedFile } from './versioned-file.ts';

/** A writer renews its summary this often, which shows others that it is alive. */
export const SUMMARY_INTERVAL_MS = 5000;

/** A range that is to be kept, and has not been copied out yet. */
const Hold = Type.Object({ fromNs: Type.Number(), toNs: Type.Number(), name: Type.String() });
export type Hold = Static<typeof Hold>;

const Summary = Type.Object({
  world: Type.Optional(Type.String()),
  /** The wall time of time 0. */
  epochMs: Type.Number(),
  toNs: Type.Number(),
  outcome: Outcome,
  /** The process that is writing it, until that has finished, and when it last said so. */
  writer: Type.Optional(Type.Object({ pid: Type.Integer({ minimum: 1 }), seenMs: Type.Number() })),
  holds: Type.Array(Hold),
});
export type Summary = Static<typeof Summary>;

const SUMMARY = versionedFile('awp-studio.summary', 1, Summary);
const KEPT = versionedFile('awp-studio.kept', 1, Type.Object({ name: Type.String() }));

export function listSegments(folder: string) {
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const [fromNs, path] = [segmentStart(name), join(folder, name)];
      const stats = statSync(path, { throwIfNoEntry: false });
      return fromNs === undefined || !stats
        ? []
        : [{ path, fromNs, bytes: stats.size, writtenMs: stats.mtimeMs }];
    });
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** The segments are the evidence; a description that cannot be read must not hide them. */
function unlessUnreadable<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export class Shelf {
  readonly folder: string;
  readonly #summaryPath: string;
  readonly #keptPath: string;

  constructor(folder: string) {
    this.folder = folder;
    this.#summaryPath = join(folder, 'summary.json');
    this.#keptPath = join(folder, 'kept.json');
  }

  get segments() {
    return unlessUnreadable(() => listSegments(this.folder)) ?? [];
  }

  get summary(): Summary | undefined {
    return unlessUnreadable(() => SUMMARY.read(this.#summaryPath));
  }

  /** It is kept as long as the file is there, whatever that says. */
  get isKept(): boolean {
    return existsSync(this.#keptPath);
  }

  /** A process id may have been given to another program since, so the summary must be fresh too. */
  get isBeingWritten(): boolean {
    const writer = this.summary?.writer;
    return (
      writer !== undefined && isRunning(writer.pid) && Date.now() - writer.seenMs < 12 * SUMMARY_INTERVAL_MS
    );
  }

  describe(): LibraryEntry | undefined {
    const { summary, segments } = this;
    const [first] = segments;
    if (!first) return undefined;
    const ending = summary?.writer === undefined ? 'closed' : 'interrupted';
    return {
      id: basename(this.folder),
      path: this.folder,
      world: summary?.world,
      startedMs: summary?.epochMs ? summary.epochMs + first.fromNs / 1e6 : first.writtenMs,
      durationNs: Math.max(0, (summary?.toNs ?? 0) - first.fromNs),
      bytes: segments.reduce((sum, { bytes }) => sum + bytes, 0),
      outcome: summary?.outcome,
      state: this.isBeingWritten ? 'recording' : ending,
      keptAs: this.isKept ? (unlessUnreadable(() => KEPT.read(this.#keptPath))?.name ?? 'Kept') : undefined,
    };
  }

  writeSummary(summary: Summary): void {
    SUMMARY.write(this.#summaryPath, summary);
  }

  /** Without a name it is no longer kept. */
  keepAs(name: string | undefined): void {
    if (name === undefined) rmSync(this.#keptPath, { force: true });
    else KEPT.write(this.#keptPath, { name });
  }

  delete(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
